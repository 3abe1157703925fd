package scan

import (
	"iter"
	"path"
	"slices"
	"strings"

	"clawhub.example/clawhub/skill/scan/internal/behaviour"
)

// fileKind is the part that a file plays in a skill.
type fileKind int

const (
	kindAsset  fileKind = iota // data, markup, images
	kindProse                  // read by the agent or the user
	kindScript                 // run by an interpreter
)

// file is one file of a skill, prepared for the rules.
type file struct {
	path string
	kind fileKind
	// binary is set for content that is not text. It still has a text.
	binary bool
	// format names what the stored bytes are, if the rules cannot read that.
	format string
	// text is the content as UTF-8 with LF line ends, without invisible
	// characters, and with continued lines joined.
	text string
	// lower is text with ASCII letters in lower case, at the same offsets.
	lower string
	// joins holds the offsets in text at which a line end was removed.
	joins []int32
	// hidden holds the first runs of each sort of invisible character.
	hidden []hiddenRun
	// matches is the behaviour in text.
	matches []behaviour.Match
}

func (f *file) ext() string { return strings.ToLower(path.Ext(f.path)) }

func (f *file) classify(executable bool) fileKind {
	switch f.ext() {
	case ".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".adoc":
		if !strings.HasPrefix(f.text, "#!") {
			return kindProse
		}
	case ".sh", ".bash", ".zsh", ".fish", ".ksh", ".command", ".ps1", ".psm1", ".bat", ".cmd", ".vbs",
		".py", ".pyw", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".rb", ".pl", ".php", ".lua",
		".r", ".go", ".rs", ".swift", ".applescript", ".scpt", ".awk", ".nu":
		return kindScript
	}
	if strings.HasPrefix(f.text, "#!") || executable && f.ext() == "" {
		return kindScript
	}
	return kindAsset
}

// line returns the line of the stored file that holds an offset in text.
func (f *file) line(offset int) int {
	if offset < 0 {
		return 0
	}
	offset = min(offset, len(f.text))
	joined, _ := slices.BinarySearch(f.joins, int32(offset)+1) //nolint:gosec // A file has at most 10 MiB.
	return 1 + joined + strings.Count(f.text[:offset], "\n")
}

// has reports whether the text holds any of the lower-case needles.
func (f *file) has(needles ...string) bool { return containsAny(f.lower, needles...) }

// lines yields, once each and in order, the offset and the lower-case text of
// the lines that hold any of the lower-case needles.
func (f *file) lines(needles ...string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		next := make([]int, len(needles))
		for i, needle := range needles {
			next[i] = indexFrom(f.lower, needle, 0)
		}
		for hit := slices.Min(next); hit < len(f.lower); hit = slices.Min(next) {
			start, end := strings.LastIndexByte(f.lower[:hit], '\n')+1, indexFrom(f.lower, "\n", hit)
			if !yield(start, f.lower[start:end]) {
				return
			}
			for i, needle := range needles {
				if next[i] <= end {
					next[i] = indexFrom(f.lower, needle, end+1)
				}
			}
		}
	}
}

// occurrences yields the offset of each needle in s.
func occurrences(s, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := indexFrom(s, needle, 0); at < len(s) && yield(at); {
			at = indexFrom(s, needle, at+len(needle))
		}
	}
}

// indexFrom returns the offset of the first needle in s[from:], or len(s).
func indexFrom(s, needle string, from int) int {
	if from < len(s) {
		if i := strings.Index(s[from:], needle); i >= 0 {
			return from + i
		}
	}
	return len(s)
}

func containsAny(s string, needles ...string) bool {
	return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(s, needle) })
}

func lowerASCII(s string) string { return borrow(appendLower(nil, s)) }

func appendLower(b []byte, s string) []byte {
	b = append(b, s...)
	added := b[len(b)-len(s):]
	for i, c := range added {
		if 'A' <= c && c <= 'Z' {
			added[i] += 'a' - 'A'
		}
	}
	return b
}
