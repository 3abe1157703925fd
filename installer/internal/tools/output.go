package tools

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"clawhub.example/clawhub/internal/lazy"
)

const (
	maxEchoBytes   = 256 << 10 // of one command's output that is shown
	maxLineBytes   = 4 << 10
	maxReasonRunes = 200
)

// echo shows the lines of a command's two streams, up to a limit.
type echo struct {
	mu    sync.Mutex
	to    io.Writer
	shown int
}

func (e *echo) print(line string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.to == nil || e.shown > maxEchoBytes {
		return
	}
	if e.shown += len(line) + 1; e.shown > maxEchoBytes {
		line = "(further output is not shown)"
	}
	fmt.Fprintln(e.to, line)
}

// transcript reads one stream by lines, in constant memory, and keeps those
// that may explain a failure.
type transcript struct {
	echo    *echo
	partial []byte

	startsWithError, mentionsError, last string
}

func (t *transcript) Write(p []byte) (int, error) {
	for _, b := range p {
		if b == '\n' || b == '\r' {
			t.endLine()
		} else if len(t.partial) < maxLineBytes {
			t.partial = append(t.partial, b)
		}
	}
	return len(p), nil
}

var (
	terminalEscape = lazy.Regexp(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*)`)
	errorMention   = lazy.Regexp(`(?i)\b(err!|err_\w+|error:|failed\b)|^npm error `)
	// npm wraps its message in lines that say nothing by themselves.
	npmFraming = lazy.Regexp(`^npm (warn |WARN |notice|(error|ERR!)($| (code|errno|syscall|path|A complete log) ))`)
)

func (t *transcript) endLine() {
	line := printable(string(t.partial))
	t.partial = t.partial[:0]
	if strings.TrimSpace(line) == "" {
		return
	}
	t.echo.print(line)
	line = strings.TrimSpace(line)
	switch {
	case npmFraming().MatchString(line) && t.last != "":
		return
	case npmFraming().MatchString(line):
	case strings.HasPrefix(line, "cause: ") && t.last == t.startsWithError:
		t.startsWithError += ": " + strings.TrimPrefix(line, "cause: ") // uv's second line has the facts
	case strings.HasPrefix(strings.ToLower(line), "error"):
		t.startsWithError = cmp.Or(t.startsWithError, line)
	case t.mentionsError == "" && errorMention().MatchString(line):
		t.mentionsError = line
	}
	t.last = line
}

// failureLine picks the installer's own account of its failure from the first
// stream that has any text.
func failureLine(streams ...*transcript) string {
	var reason string
	for _, stream := range streams {
		stream.endLine()
		reason = cmp.Or(reason, stream.startsWithError, stream.mentionsError, stream.last)
	}
	if runes := []rune(reason); len(runes) > maxReasonRunes {
		return string(runes[:maxReasonRunes-1]) + "…"
	}
	return cmp.Or(reason, "it printed nothing")
}

// printable strips what could move the cursor or disguise text in a terminal.
func printable(text string) string {
	if strings.Contains(text, "\x1b") {
		text = terminalEscape().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}
