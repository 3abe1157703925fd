package scan

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
)

// decode returns raw as UTF-8. UTF-16 is known by the zero bytes of its ASCII,
// since a byte order mark can be left off, or put before other text.
func decode(raw []byte) []byte {
	var zeros [2]int
	head := raw[:min(len(raw), 4096)]
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	order, high, low := xunicode.LittleEndian, zeros[1], zeros[0]
	if low > high {
		order, high, low = xunicode.BigEndian, low, high
	}
	marked := bytes.HasPrefix(raw, []byte("\xff\xfe")) || bytes.HasPrefix(raw, []byte("\xfe\xff"))
	if high > 8*low && (marked || high > len(head)/4) && !holdsPlainText(raw) {
		if text, err := xunicode.UTF16(order, xunicode.UseBOM).NewDecoder().Bytes(raw); err == nil {
			return text
		}
	}
	return bytes.TrimPrefix(raw, []byte("\ufeff"))
}

// holdsPlainText reports whether raw has a stretch of ASCII, which reading it as UTF-16 would garble.
func holdsPlainText(raw []byte) bool {
	const stretch = 32
	run := 0
	for _, c := range raw {
		if run++; c < ' ' || c >= utf8.RuneSelf {
			run = 0
		} else if run >= stretch {
			return true
		}
	}
	return false
}

// normalise turns decoded content into the file's text, in place: no step
// writes more than it has read.
func (f *file) normalise(content []byte) []byte {
	text := content[:0]
	for i := 0; i < len(content); {
		c := content[i]
		switch {
		case c == '\n' || c == '\r':
			if i++; c == '\r' && i < len(content) && content[i] == '\n' {
				i++
			}
			if f.continues(text) {
				text = text[:len(text)-1]
				f.joins = append(f.joins, int32(len(text))) //nolint:gosec // A file has at most 10 MiB.
			} else {
				text = append(text, '\n')
			}
		case c == 0: // Shells skip it.
			i++
		case c < utf8.RuneSelf:
			text = append(text, c)
			i++
		default:
			r, size := utf8.DecodeRune(content[i:])
			switch {
			case invisible(r):
				text, size = f.dropInvisible(text, content[i:])
			case unicode.Is(unicode.Zs, r):
				text = append(text, ' ')
			case '！' <= r && r <= '～' && (unicode.IsLetter(r) || unicode.IsDigit(r)):
				text = append(text, byte(r-'！'+'!')) //nolint:gosec // Full-width forms map onto ASCII.
			default:
				text = append(text, content[i:i+size]...)
			}
			i += size
		}
	}
	return text
}

// continues reports whether text ends in the mark of a continued line.
func (f *file) continues(text []byte) bool {
	if len(text) == 0 || len(f.joins) > 0 && int(f.joins[len(f.joins)-1]) == len(text) {
		return false
	}
	switch text[len(text)-1] {
	case '\\':
		return true
	case '`':
		return bytes.HasSuffix(text, []byte(" `")) || f.ext() == ".ps1"
	case '^':
		return f.ext() == ".bat" || f.ext() == ".cmd"
	}
	return false
}
