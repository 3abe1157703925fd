// Package highlight turns strangers' text into HTML lines, coloured by the
// classes of web/styles/code.css. Colour is a courtesy: text that is too long,
// too slow to read or in another language comes back whole and plain.
package highlight

import (
	"context"
	"crypto/sha256"
	"html/template"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"

	"clawhub.example/clawhub/registry/internal/bounded"
	"clawhub.example/clawhub/registry/internal/cachestats"
)

// Limits on the colouring of one text.
const (
	maxBytes = 64 << 10
	maxTime  = 500 * time.Millisecond
)

// lexing holds a place for each lexer at work, so that slow files cannot take every processor.
var lexing = make(chan struct{}, max(2, runtime.GOMAXPROCS(0)/2))

// A span gives a class to the text from the end of the span before it.
type span struct {
	end   int
	class string
}

// File returns a file's lines without their endings. Its name, or else its "#!" line, tells the language.
func File(ctx context.Context, name, text string) []template.HTML {
	return lines(ctx, lexerOfFile(name, text), text)
}

func lines(ctx context.Context, lexer chroma.Lexer, text string) []template.HTML {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	spans := slices.Concat(spansOf(ctx, lexer, text), []span{{end: len(text)}})
	var all []template.HTML
	var at int
	for line := range strings.Lines(text) {
		var out strings.Builder
		next := at + len(line)
		for end := at + len(strings.TrimSuffix(line, "\n")); at < end; {
			for spans[0].end <= at {
				spans = spans[1:]
			}
			piece := text[at:min(end, spans[0].end)]
			writeSpan(&out, spans[0].class, piece)
			at += len(piece)
		}
		all, at = append(all, template.HTML(out.String())), next //nolint:gosec // writeSpan escapes.
	}
	return all
}

func writeSpan(out *strings.Builder, class, text string) {
	if class == "" {
		writeText(out, text)
		return
	}
	out.WriteString(`<span class="hl-` + class + `">`)
	writeText(out, text)
	out.WriteString(`</span>`)
}

// known has the spans of recent texts, since chroma takes tens of milliseconds over an ordinary file.
var known = bounded.New[[]span](maxKnownTexts)

// Cache describes the process's cache of highlighted texts.
func Cache() cachestats.Stats { return known.Stats() }

// These keep known under 25 MiB.
const (
	maxKnownTexts = 128
	maxKnownSpans = 8000
)

func spansOf(ctx context.Context, lexer chroma.Lexer, text string) []span {
	if lexer == nil || len(text) > maxBytes || !utf8.ValidString(text) {
		return nil
	}
	sum := sha256.Sum256([]byte(text))
	key := string(sum[:]) + lexer.Config().Name
	spans, ok := known.Get(key)
	known.Count(ok)
	if !ok {
		if spans = spansInTime(ctx, lexer, text); spans != nil && len(spans) <= maxKnownSpans {
			known.Put(key, slices.Clone(spans), 1)
		}
	}
	return spans
}

// spansInTime does not wait for a late lexer, which can be stopped only between tokens.
func spansInTime(ctx context.Context, lexer chroma.Lexer, text string) []span {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	select {
	case lexing <- struct{}{}:
	case <-ctx.Done():
		return nil
	}
	done := make(chan []span, 1)
	go func() {
		defer func() {
			if recover() != nil { // chroma's iterators report errors so
				done <- nil
			}
			<-lexing
		}()
		done <- lex(ctx, lexer, text)
	}()
	select {
	case spans := <-done:
		return spans
	case <-ctx.Done():
		return nil
	}
}

// lex takes only positions from the lexer, so a rule that drops or alters text cannot change what is shown.
func lex(ctx context.Context, lexer chroma.Lexer, text string) (spans []span) {
	if ctx.Err() != nil {
		return nil
	}
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil
	}
	var end int
	for token := next(); token != chroma.EOF; token = next() {
		if ctx.Err() != nil {
			return nil
		}
		if !strings.HasPrefix(text[end:], token.Value) {
			break
		}
		end += len(token.Value)
		if class := classOf(token.Type); len(spans) > 0 && spans[len(spans)-1].class == class {
			spans[len(spans)-1].end = end
		} else {
			spans = append(spans, span{end, class})
		}
	}
	return spans
}

func classOf(token chroma.TokenType) string {
	switch {
	case token == chroma.GenericHeading, token == chroma.GenericSubheading:
		return "heading"
	case token.InCategory(chroma.Comment):
		return "comment"
	case token.InCategory(chroma.Keyword), token == chroma.OperatorWord, token == chroma.GenericDeleted:
		return "keyword"
	case token.InSubCategory(chroma.LiteralString), token == chroma.GenericInserted:
		return "string"
	case token.InSubCategory(chroma.LiteralNumber), token.InSubCategory(chroma.NameVariable), token == chroma.NameAttribute:
		return "value"
	case token.InSubCategory(chroma.NameFunction), token.InSubCategory(chroma.NameBuiltin), token == chroma.NameTag, token == chroma.NameClass:
		return "name"
	}
	return ""
}
