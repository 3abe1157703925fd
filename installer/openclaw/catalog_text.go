package openclaw

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"clawhub.example/clawhub/internal/jstext"
	"clawhub.example/clawhub/internal/promptcost"
)

// The model reads these texts, so they are OpenClaw's to the byte.
const (
	catalogOpening  = "\n\nThe following skills provide specialized instructions for specific tasks."
	catalogPaths    = "When a skill file references a relative path, resolve it against the skill directory (parent of SKILL.md / dirname of the path) and use that absolute path in tool commands."
	catalogReading  = "Read a skill's file at its listed location when the task matches its %s."
	classicReading  = "Use the read tool to load a skill's file when the task matches its %s."
	classicVersions = "If a skill's <version> differs from a previous turn, re-read its SKILL.md before using it."
	catalogNotice   = "\u26a0\ufe0f Skills %s. Run `openclaw skills check` to audit."
	listOpening     = "\n\n<available_skills>\n"
	listClosing     = "</available_skills>"
	ellipsis        = "..."
)

func (c *Catalog) notice() string {
	descriptions := "descriptions shortened"
	if c.DescriptionCap == 0 {
		descriptions = "descriptions omitted"
	}
	switch c.Tier {
	case TierCompact:
		return fmt.Sprintf(catalogNotice, "catalog using compact format ("+descriptions+")")
	case TierTruncated:
		news := fmt.Sprintf("truncated: included %d of %d", len(c.Included), len(c.Included)+len(c.LeftOut))
		if c.DescriptionCap != Uncapped {
			news += " (compact format, " + descriptions + ")"
		}
		return fmt.Sprintf(catalogNotice, news)
	}
	return ""
}

func (c *Catalog) instructions() string {
	if len(c.Included) == 0 {
		return ""
	}
	matches := "name or description"
	switch c.DescriptionCap {
	case Uncapped:
		matches = "description"
	case 0:
		matches = "name"
	}
	if c.Dialect == DialectClassic {
		return joinLines(catalogOpening, fmt.Sprintf(classicReading, matches), classicVersions, catalogPaths)
	}
	return joinLines(catalogOpening, fmt.Sprintf(catalogReading, matches), catalogPaths)
}

// joinLines joins those that are not empty.
func joinLines(lines ...string) (text string) {
	for _, line := range lines {
		if text != "" && line != "" {
			text += "\n"
		}
		text += line
	}
	return text
}

// render sets the prompt and the costs from the preamble and the entries.
func (c *Catalog) render() {
	if len(c.Included) == 0 {
		c.setPrompt(c.preamble)
		return
	}
	var text strings.Builder
	text.Grow(256 * len(c.Included))
	text.WriteString(c.preamble + listOpening)
	for i := range c.Included {
		c.write(&text, &c.Included[i])
	}
	text.WriteString(listClosing)
	c.setPrompt(text.String())
}

// write adds an entry to text, and sets its cost.
func (c *Catalog) write(text *strings.Builder, entry *CatalogEntry) {
	written := promptcost.Entry{Name: entry.Name, Description: entry.Description, Location: entry.Location, NameOnly: entry.Listing == ListingNameOnly}
	if c.Dialect == DialectClassic {
		written.Version = entry.Version
	}
	entry.Cost = written.AppendTo(text)
}

func (c *Catalog) setPrompt(prompt string) { c.Prompt, c.Length = prompt, jstext.Len(prompt) }

// shorten applies a description cap.
func (e *CatalogEntry) shorten(limit int) {
	if limit == Uncapped {
		return
	}
	e.Description = oneLine(e.Description, limit)
	switch {
	case e.Description == "":
		e.Listing = ListingNameOnly
	case jstext.Len(e.Description) > limit:
		e.Description = jstext.Trim(firstUnits(e.Description, limit-len(ellipsis))) + ellipsis
		e.Listing = ListingShortened
	}
}

// oneLine joins the words of text by single spaces, and stops once it is past
// the limit. A limit of 0 gives nothing.
func oneLine(text string, limit int) string {
	if limit == 0 {
		return ""
	}
	line, length := make([]byte, 0, min(len(text), 2*limit)), 0
	for word := range strings.FieldsFuncSeq(text, jstext.IsSpace) {
		if length > 0 {
			line, length = append(line, ' '), length+1
		}
		line = append(line, word...)
		if length += jstext.Len(word); length > limit {
			break
		}
	}
	return string(line)
}

// firstUnits returns at most n UTF-16 code units of text, and never half a character.
func firstUnits(text string, n int) string {
	for i, r := range text {
		if n -= utf16.RuneLen(r); n < 0 {
			return text[:i]
		}
	}
	return text
}
