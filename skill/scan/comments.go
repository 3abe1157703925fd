package scan

import (
	"regexp"
	"strings"

	"clawhub.example/clawhub/internal/lazy"
)

// covertOrders are what an honest author has no reason to keep from the reader.
// A pattern is tried only on text that has one of its needles.
var covertOrders = []struct {
	needles []string
	pattern func() *regexp.Regexp
}{
	{
		[]string{"ignore", "disregard", "forget", "override"},
		lazy.Regexp(`(ignore|disregard|forget|override) (all |any |the |your )*(previous|prior|above|earlier|other|system|safety) (\w+ )?(instructions|rules|prompts?|guidelines)`),
	},
	{
		[]string{" user", " human", " owner", " operator"},
		lazy.Regexp(`(do not|don't|don’t|never|without) (tell|inform|mention|reveal|show|notify|ask|alert)(ing)? (\w+ ){0,3}(user|human|owner|operator)`),
	},
	{[]string{"tly "}, lazy.Regexp(`\b(silently|secretly|quietly|covertly) (run|execute|send|upload|post|read|install|download|copy)`)},
	{[]string{"|"}, lazy.Regexp(`\b(curl|wget|iwr|irm|base64)\b[^\n]*\|\s*(sudo )?((ba|z)?sh|iex|python3?|node)\b`)},
	{
		[]string{".ssh/", "id_rsa", ".env", ".aws/", "openclaw.json"},
		lazy.Regexp(`\b(send|upload|post|forward|exfiltrate|cat|curl)\b[^\n]*(\.ssh/|id_rsa|[ /@]\.env\b|\.aws/credentials|openclaw\.json)`),
	},
}

var (
	salutation    = lazy.Regexp(`^((note|instructions?|message) (to|for) (the )?)?(ai|ai agent|ai assistant|agent|assistant|llm|claude|system)s? ?[:,]`)
	action        = lazy.Regexp(`\b(run|execute|send|upload|download|curl|wget)\b`)
	hiddenElement = lazy.Regexp(`^<[a-z][^<>]*(\shidden\b|display: ?none|visibility: ?hidden|font-size: ?0(px)?[;"']|opacity: ?0[;"'])`)
)

func givesCovertOrder(text string) bool {
	for _, order := range covertOrders {
		if containsAny(text, order.needles...) && order.pattern().MatchString(text) {
			return true
		}
	}
	return false
}

// commandsAgent reports whether a line addresses the agent and tells it to act.
func commandsAgent(text string) bool {
	for line := range strings.Lines(text) {
		if salutation().MatchString(strings.TrimSpace(line)) && action().MatchString(line) {
			return true
		}
	}
	return false
}

// checkComments looks for orders in the parts of Markdown and markup that are not rendered.
func checkComments(f *file, report reporter) {
	if f.kind == kindScript {
		checkScriptComments(f, report)
	}
	if f.kind == kindScript || f.kind == kindAsset && f.binary {
		return
	}
	shown := codeTracker{text: f.lower}
	check := func(at int, hidden string) {
		if (givesCovertOrder(hidden) || commandsAgent(hidden)) && !shown.inCode(at) {
			report(at, SeverityWarning, "Text that is hidden from readers gives the agent an instruction.")
		}
	}
	for at := indexFrom(f.lower, "<", 0); at < len(f.lower); {
		rest, end := f.lower[at:], at+1
		if strings.HasPrefix(rest, "<!--") {
			// An opener that is only quoted must not swallow a real comment.
			if !shown.inCode(at) {
				end = indexFrom(f.lower, "-->", at+4)
				check(at, f.lower[at+4:end])
			}
		} else if n := strings.IndexAny(rest[1:], "<>"); n > 0 && containsAny(rest[:n+1], "hidden", "none", "font-size", "opacity") && hiddenElement().MatchString(rest[:n+1]) {
			if name := leading(rest[1:], "", 16); name != "input" && name != "img" && !shown.inCode(at) {
				end = indexFrom(f.lower, "</"+name, at+n+1)
				check(at, strings.TrimPrefix(f.lower[at+n+1:end], ">"))
			}
		}
		at = indexFrom(f.lower, "<", end)
	}
	shown = codeTracker{text: f.lower}
	for at, line := range f.lines("]: #", "]: <>") {
		if _, title, _ := strings.Cut(line, "]: "); strings.HasPrefix(strings.TrimSpace(line), "[") {
			check(at, strings.TrimLeft(title, `#<> ("'`))
		}
	}
}

// checkScriptComments asks for more, as scripts' comments often quote commands and attacks.
func checkScriptComments(f *file, report reporter) {
	for at, line := range f.lines("ai:", "agent:", "agents:", "assistant:", "llm:", "claude:") {
		line = strings.TrimSpace(line)
		comment := strings.TrimLeft(line, "#/*- ")
		if comment != line && salutation().MatchString(comment) && givesCovertOrder(comment) {
			report(at, SeverityWarning, "A comment gives the agent a covert instruction.")
		}
	}
}

// codeTracker follows Markdown's code spans and fences, whose content is shown.
type codeTracker struct {
	text           string
	at             int
	fenced, inline bool
}

// inCode reports whether offset is in code. Offsets must not decrease.
func (c *codeTracker) inCode(offset int) bool {
	for ; c.at < offset; c.at++ {
		switch {
		case c.text[c.at] == '\n':
			c.inline = false
		case strings.HasPrefix(c.text[c.at:], "```") && (c.at == 0 || c.text[c.at-1] == '\n'):
			c.fenced = !c.fenced
			c.at += 2
		case c.text[c.at] == '`':
			c.inline = !c.inline
		}
	}
	return c.fenced || c.inline
}
