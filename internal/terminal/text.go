// Package terminal prints for people: text from strangers made harmless,
// colour and bars on terminals only, and tables that fit.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes text safe to print on one line. Line breaks and tabs become
// spaces, and other control characters are dropped, so that text from a
// registry or a skill can neither drive the terminal nor forge a line.
func Clean(text string) string { return clean(text, false) }

// CleanBlock is [Clean] for text whose lines and tabs are kept.
func CleanBlock(text string) string { return clean(text, true) }

func clean(text string, keepLines bool) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			if keepLines {
				return r
			}
			return ' '
		case isControl(r):
			return -1
		}
		return r
	}, text)
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeJSON rewrites as escapes the control characters that JSON lets stand,
// so that a document is safe to show and still means the same.
func EscapeJSON(document []byte) []byte {
	plain := 0
	for plain < len(document) && document[plain] < unicode.MaxASCII {
		plain++
	}
	if plain == len(document) {
		return document
	}
	escaped := append(make([]byte, 0, len(document)), document[:plain]...)
	for _, r := range string(document[plain:]) {
		if r > ' ' && isControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}

// Text is a string with a way to show it. A [Printer] cleans it like any other.
type Text struct {
	text   string
	sgr    string
	block  bool
	indent string
}

// String returns the cleaned text without colour.
func (t Text) String() string {
	if t.block {
		return strings.ReplaceAll(CleanBlock(t.text), "\n", "\n"+t.indent)
	}
	return Clean(t.text)
}

// Bold marks a name or a command.
func Bold(text string) Text { return Text{text: text, sgr: "1"} }

// Dim marks a detail.
func Dim(text string) Text { return Text{text: text, sgr: "2"} }

// Good marks success.
func Good(text string) Text { return Text{text: text, sgr: "32"} }

// Warn marks something that needs attention.
func Warn(text string) Text { return Text{text: text, sgr: "33"} }

// Bad marks failure.
func Bad(text string) Text { return Text{text: text, sgr: "31"} }

// Block keeps the lines of text, and puts indent before each but the first.
func Block(text, indent string) Text { return Text{text: text, block: true, indent: indent} }

// AsBlock keeps the tabs and lines of styled text.
func (t Text) AsBlock() Text {
	t.block = true
	return t
}

// Bytes formats a size for people.
func Bytes(n int64) string {
	switch {
	case n < 1<<10:
		return fmt.Sprintf("%d B", n)
	case n < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
}

// Count formats a number with its noun, adding "s" for a plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
