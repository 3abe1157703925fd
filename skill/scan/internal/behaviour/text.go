package behaviour

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// text is a file reduced to what a shell or a reader makes of it, so that
// letter case, emphasis, padding and split words do not change what matches.
type text struct {
	plain      string
	trigrams   trigrams // of plain
	lineStarts []int    // where each line of the original begins in plain
	found      map[*clue][]span
	windows    int  // how many were asked for
	encoded    bool // it was found in base64 or hex
	stop       <-chan struct{}
}

func (t *text) stopped() bool {
	select {
	case <-t.stop:
		return true
	default:
		return false
	}
}

// span is a range of text.plain.
type span struct{ start, end int }

// fillers are dropped: each splits a word or a command without changing it.
var fillers = []string{"**", `" + "`, `' + '`, `"+"`, `'+'`}

// newText keeps plain in scratch, if that has room.
func newText(original string, scratch []byte) *text {
	t := &text{lineStarts: make([]int, 1, 1+strings.Count(original, "\n")), found: map[*clue][]span{}}
	plain := slices.Grow(scratch[:0], len(original))
	last, continued := '\n', false
	for i, next := 0, 0; i < len(original); i = next {
		if run := settledRun(original[i:]); run > 0 {
			plain = append(plain, original[i:i+run]...)
			next, last = i+run, rune(original[i+run-1])
			continue
		}
		if n := fillerAt(original[i:], last); n > 0 {
			next = i + n
			continue
		}
		r, size := utf8.DecodeRuneInString(original[i:])
		next = i + size
		switch {
		case r == '\\' && (strings.HasPrefix(original[i+1:], "\n") || strings.HasPrefix(original[i+1:], "\r\n")):
			continued = true
			continue
		case r == '\n':
			if !continued && last != '\n' {
				plain = append(plain, '\n')
				last = '\n'
			}
			continued = false
			t.lineStarts = append(t.lineStarts, len(plain))
			continue
		case r == '\r':
			continue
		case r == unicode.ReplacementChar:
			r = '?' // keeps binary data from growing
		case unicode.IsSpace(r):
			if last == ' ' || last == '\n' {
				continue
			}
			r = ' '
		case r >= '！' && r <= '～':
			r -= '！' - '!'
		}
		last = unicode.ToLower(r)
		plain = utf8.AppendRune(plain, last)
	}
	t.plain = unsafe.String(unsafe.SliceData(plain), len(plain)) //nolint:gosec // No part of it outlives the search.
	t.trigrams.add(t.plain)
	return t
}

// settledRun is the length of the start of s that needs no reducing, as most
// of a text does not: lower-case words, with single spaces after them.
func settledRun(s string) int {
	for i := range len(s) {
		c := s[i]
		if !isLetter(c) && (c < ',' || c > '9') && (c != ' ' || i == 0 || s[i-1] == ' ') {
			return i
		}
	}
	return len(s)
}

// fillerAt is the length of the filler that s starts with, or 0.
func fillerAt(s string, last rune) int {
	switch s[0] {
	case '\\': // as JSON and Markdown tables escape them
		if len(s) > 1 && strings.IndexByte(`/|"`, s[1]) >= 0 {
			return 1
		}
	case '*', '"', '\'':
		if len(s) > 2 && s[1] == s[0] && unicode.IsLetter(last) && unicode.IsLetter(rune(s[2])) {
			return 2
		}
		for _, filler := range fillers {
			if strings.HasPrefix(s, filler) {
				return len(filler)
			}
		}
	}
	return 0
}

// line is the line of the original, from 1, that holds an offset of plain.
func (t *text) line(offset int) int {
	n, _ := slices.BinarySearch(t.lineStarts, offset+1)
	return n
}
