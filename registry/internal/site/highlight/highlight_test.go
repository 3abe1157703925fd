package highlight

import (
	"context"
	"html"
	"html/template"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2"

	"clawhub.example/clawhub/internal/bundlediff"
)

func TestLanguageOfFile(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"SKILL.md", "", "markdown"},
		{"scripts/RUN.PY", "", "Python"},
		{"hook.mjs", "", "JavaScript"},
		{"icon.svg", "", "XML"},
		{"run", "#!/bin/sh\r\n", "Bash"},
		{"run", "#!/usr/bin/env -S python3.12 -u\n", "Python"},
		{"run", "#!/usr/bin/env node\n", "JavaScript"},
		{"LICENSE", "MIT", ""},
		{"query.jsonata", "", ""},
	} {
		var got string
		if lexer := lexerOfFile(tc.name, tc.text); lexer != nil {
			got = lexer.Config().Name
		}
		if got != tc.want {
			t.Errorf("%s %q is %q, want %q", tc.name, tc.text, got, tc.want)
		}
	}
}

func TestLines(t *testing.T) {
	for _, tc := range []struct {
		name, text string
		want       []template.HTML
	}{
		{"a.txt", "", nil},
		{"a.txt", "<b>\r\n\r\na\rb\xff", []template.HTML{"&lt;b&gt;", "", `a<mark class="spelt">&lt;U+000D&gt;</mark>b<mark class="spelt">&lt;FF&gt;</mark>`}},
		{"a.js", "/* a\n\u202e */\n", []template.HTML{
			`<span class="hl-comment">/* a</span>`, `<span class="hl-comment"><mark class="spelt">&lt;U+202E&gt;</mark> */</span>`,
		}},
	} {
		if got := File(t.Context(), tc.name, tc.text); !slices.Equal(got, tc.want) {
			t.Errorf("%q gives %q, want %q", tc.text, got, tc.want)
		}
	}
}

func TestEveryLanguageKeepsTheText(t *testing.T) {
	ours := regexp.MustCompile(`<span class="hl-[a-z]+">|<mark class="spelt">|</span>|</mark>`)
	pieces := []string{"\n", "\n", " ", "\t", "---", "```", "```sh\n", "<script>", "</span>", "<!--", "&amp;", `"`, "'", `\`, "#", "/*", "${", "}", "if", "a: ", "1", "é", "\u202e", "\x1b"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, lexer := range languages().Lexers {
		for range 10 {
			var written strings.Builder
			for range 40 {
				written.WriteString(pieces[random.IntN(len(pieces))])
			}
			text := written.String()
			var got, want []string
			for line := range strings.Lines(text) {
				want = append(want, bundlediff.Visible(strings.TrimSuffix(line, "\n")))
			}
			for _, line := range lines(t.Context(), lexer, text) {
				bare := ours.ReplaceAllString(string(line), "")
				if strings.ContainsAny(bare, `<>"`) {
					t.Errorf("%s leaves markup in %q", lexer.Config().Name, line)
				}
				got = append(got, html.UnescapeString(bare))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s shows %q as %q", lexer.Config().Name, want, got)
			}
		}
	}
}

// faultyLexer runs a fault in place of its first token.
type faultyLexer struct {
	chroma.Lexer
	fault func()
}

func (l faultyLexer) Tokenise(*chroma.TokeniseOptions, string) (chroma.Iterator, error) {
	return func() chroma.Token { l.fault(); return chroma.Token{Type: chroma.Keyword, Value: "other"} }, nil
}

func TestTextSurvivesItsLexer(t *testing.T) {
	for name, fault := range map[string]func(giveUp func()){
		"alters": func(func()) {},
		"panics": func(func()) { panic("unknown state") },
		"stalls": func(giveUp func()) { giveUp(); <-t.Context().Done() },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		got := lines(ctx, faultyLexer{lexerNamed("go"), func() { fault(cancel) }}, "a\nb")
		cancel()
		if !slices.Equal(got, []template.HTML{"a", "b"}) {
			t.Errorf("a lexer that %s gives %q", name, got)
		}
	}
}

func BenchmarkFile(b *testing.B) {
	for _, tc := range []struct{ name, unit string }{
		{"prose.md", "Run `tides` for the **next** high water, and see [the notes](notes.md).\n"},
		{"code.py", "def tide(port):\n    return fetch(f\"{BASE}/{port}\", 3)  # metres\n"},
		{"unclosed.md", "<!--["},
		{"unclosed.yaml", "a \" "},
	} {
		text := strings.Repeat(tc.unit, 16<<10/len(tc.unit))
		b.Run(tc.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				known.Clear()
				File(b.Context(), tc.name, text)
			}
		})
		b.Run(tc.name+" again", func(b *testing.B) {
			File(b.Context(), tc.name, text)
			for b.Loop() {
				File(b.Context(), tc.name, text)
			}
		})
	}
}
