package behaviour

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"clawhub.example/clawhub/internal/lazy"
)

// A clue is one thing a text may say, harmless or not. Its pattern is compiled
// on first use and tried only in short windows around its literal anchors,
// which keeps the time linear whatever the pattern.
type clue struct {
	anchors []string
	pattern func() *regexp.Regexp
	accept  func(match string) bool // optional
	needs   []string                // optional; every match holds one of these too
}

// A window reaches lookBehind before an anchor, serves the anchors of the next
// stride bytes, and leaves lookAhead for a match to end in.
const (
	lookBehind = 160
	stride     = 200
	lookAhead  = 400
)

// maxWindows bounds the work on a text that is made of anchors.
const maxWindows = 25_000

// newClue takes anchors separated by commas. Every match must hold one of them.
func newClue(anchors, pattern string) *clue {
	return &clue{
		anchors: strings.Split(anchors, ","),
		pattern: lazy.Regexp(pattern),
	}
}

// phrases is a clue of literal phrases, separated by commas. One that starts
// with an ASCII letter matches only at the start of a word.
func phrases(list string) *clue { return &clue{anchors: strings.Split(list, ",")} }

func (c *clue) where(accept func(match string) bool) *clue {
	c.accept = accept
	return c
}

// needing spares the pattern each window that holds none of the literals,
// separated by commas. It pays where the anchors are common.
func (c *clue) needing(literals string) *clue {
	c.needs = strings.Split(literals, ",")
	return c
}

// spans gives the places where the text has the clue, in order and disjoint.
func (t *text) spans(c *clue) []span {
	if found, ok := t.found[c]; ok {
		return found
	}
	found := c.anchorsIn(t)
	if c.pattern != nil {
		found = t.matchesAround(c, found)
	}
	t.found[c] = found
	return found
}

func (c *clue) anchorsIn(t *text) []span {
	s := t.plain
	var found []span
	for _, anchor := range c.anchors {
		if !t.trigrams.mayHold(anchor) {
			continue
		}
		for end := 0; ; {
			i := strings.Index(s[end:], anchor)
			if i < 0 {
				break
			}
			start := end + i
			end = start + len(anchor)
			if c.pattern != nil || start == 0 || !isLetter(anchor[0]) || !isLetter(s[start-1]) {
				found = append(found, span{start, end})
			}
		}
	}
	return disjoint(found)
}

func (t *text) matchesAround(c *clue, anchors []span) []span {
	s := t.plain
	var found []span
	served := 0
	for _, anchor := range anchors {
		if anchor.end <= served {
			continue
		}
		if t.windows++; t.windows > maxWindows || t.stopped() {
			break
		}
		served = anchor.start + stride
		from, to := max(anchor.start-lookBehind, 0), min(served+lookAhead, len(s))
		if c.needs != nil && !slices.ContainsFunc(c.needs, func(n string) bool { return strings.Contains(s[from:to], n) }) {
			continue
		}
		for _, m := range c.pattern().FindAllStringIndex(s[from:to], -1) {
			at := span{from + m[0], from + m[1]}
			// The window's edges are not the edges of words.
			cut := at.start == from && from > 0 || at.end == to && to < len(s) && at.start > served
			if !cut && (c.accept == nil || c.accept(s[at.start:at.end])) {
				found = append(found, at)
			}
		}
	}
	return disjoint(found)
}

// disjoint sorts spans and drops each that overlaps an earlier one.
func disjoint(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	kept := spans[:0]
	for _, s := range spans {
		if len(kept) == 0 || s.start >= kept[len(kept)-1].end {
			kept = append(kept, s)
		}
	}
	return kept
}

func isLetter(b byte) bool { return b >= 'a' && b <= 'z' }

// A condition tells something of the surroundings of a span.
type condition func(*text, span) bool

// near holds when one of the clues is at most reach bytes away.
func near(reach int, clues ...*clue) condition {
	return func(t *text, at span) bool {
		return slices.ContainsFunc(clues, func(c *clue) bool {
			spans := t.spans(c)
			i := sort.Search(len(spans), func(i int) bool { return spans[i].end >= at.start-reach })
			return i < len(spans) && spans[i].start <= at.end+reach
		})
	}
}

// inside holds when one of the clues overlaps the span.
func inside(clues ...*clue) condition { return near(-1, clues...) }

func not(c condition) condition {
	return func(t *text, at span) bool { return !c(t, at) }
}
