package atomicfile

import (
	"bytes"
	"encoding/json"
	"slices"
)

// MarshalJSON formats v for a file that people read: two-space indent, no
// HTML escapes, a final newline.
func MarshalJSON(v any) ([]byte, error) {
	var out indented
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return out, err
}

// indented takes one whole, compact document from an encoder. It gives what
// [json.Indent] does, which spends most of its time on checking the syntax.
type indented []byte

func (out *indented) Write(compact []byte) (int, error) {
	text, depth := slices.Grow(*out, len(compact)*3/2), 0
	newLine := func(deeper int) {
		text, depth = append(text, '\n'), depth+deeper
		for range depth {
			text = append(text, "  "...)
		}
	}
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; c {
		case '"':
			end := closingQuote(compact, i)
			text, i = append(text, compact[i:end+1]...), end
		case '{', '[':
			if text = append(text, c); compact[i+1] == '}' || compact[i+1] == ']' {
				text, i = append(text, compact[i+1]), i+1
			} else {
				newLine(1)
			}
		case '}', ']':
			newLine(-1)
			text = append(text, c)
		case ',':
			text = append(text, c)
			newLine(0)
		case ':':
			text = append(text, ": "...)
		default:
			text = append(text, c)
		}
	}
	*out = text
	return len(compact), nil
}

// closingQuote returns where the string that opens at an offset ends.
func closingQuote(document []byte, at int) int {
	for {
		at += 1 + bytes.IndexByte(document[at+1:], '"')
		escapes := 0
		for document[at-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return at
		}
	}
}
