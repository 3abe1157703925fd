package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"clawhub.example/clawhub/internal/jstext"
	"clawhub.example/clawhub/internal/promptcost"
)

// CatalogSkill is what a catalog can say about a skill.
type CatalogSkill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Location is the path of SKILL.md, as the model is to read it.
	Location string `json:"location"`
	// Version stands for the file's content. Only [DialectClassic] shows it.
	Version string `json:"version,omitempty"`
}

// CatalogLimits is a catalog's budget. Zero is a real limit, so start from [DefaultCatalogLimits].
type CatalogLimits struct {
	MaxSkills int `json:"maxSkills"`
	// MaxChars counts UTF-16 code units, as does every length in a catalog.
	MaxChars int `json:"maxChars"`
}

// DefaultCatalogLimits returns the budget that OpenClaw has unless it is configured otherwise.
func DefaultCatalogLimits() CatalogLimits {
	return CatalogLimits{MaxSkills: promptcost.DefaultMaxSkills, MaxChars: promptcost.DefaultMaxChars}
}

// Tier says how much a catalog gave up to meet its budget.
type Tier string

// The tiers, best first.
const (
	TierFull      Tier = "full"      // every skill, as its author described it
	TierCompact   Tier = "compact"   // every skill, with descriptions capped or omitted
	TierTruncated Tier = "truncated" // some skills are left out
)

// Uncapped is the [Catalog.DescriptionCap] of descriptions that are left as they are.
const Uncapped = -1

// Listing says how a skill appears to the model.
type Listing string

// The listings. A [CatalogEntry] has one of the first three.
const (
	ListingFull      Listing = "full"      // with its whole description
	ListingShortened Listing = "shortened" // with the start of its description
	ListingNameOnly  Listing = "name-only" // without a description
	ListingLeftOut   Listing = "left-out"  // not at all, for lack of room
	ListingManual    Listing = "manual"    // not at all, because of disable-model-invocation
)

// CatalogEntry is a skill in a catalog. Its Description is the one shown, before escaping.
type CatalogEntry struct {
	CatalogSkill
	Listing Listing `json:"listing"`
	// Cost is the length that the entry adds to the prompt.
	Cost int `json:"cost"`
}

// Catalog is the list of skills in a model's system prompt.
type Catalog struct {
	// Prompt is the exact text, with any notice. Without skills it is empty.
	Prompt string `json:"prompt"`
	// Length is that of Prompt, to set against Limits.MaxChars.
	Length  int           `json:"length"`
	Dialect Dialect       `json:"dialect"`
	Limits  CatalogLimits `json:"limits"`
	Tier    Tier          `json:"tier"`
	// DescriptionCap is the greatest length of a description: [Uncapped], or 0 if they are omitted.
	DescriptionCap int `json:"descriptionCap"`
	// Included and LeftOut divide the skills between them, in the catalog's order.
	Included []CatalogEntry `json:"included"`
	LeftOut  []CatalogSkill `json:"leftOut"`

	preamble string // the notice and the instructions
}

const (
	minCap, maxCap = 4, 220
	minContextCap  = 64
	// tokensPerChar is how many tokens of context earn the catalog one character.
	tokensPerChar = 5
	// classicReserve is what the classic dialect sets aside for its notice.
	classicReserve = 150
)

// BuildCatalog returns the catalog that OpenClaw makes of these skills, which
// may come in any order. It reads nothing and leaves its arguments unchanged.
func BuildCatalog(skills []CatalogSkill, limits CatalogLimits, dialect Dialect) *Catalog {
	b := builder{slices.Clone(skills), limits, cmp.Or(dialect, DialectCurrent), make([]CatalogEntry, len(skills))}
	slices.SortStableFunc(b.skills, func(x, y CatalogSkill) int { return jstext.Collate(x.Name, y.Name) })
	count := max(0, min(len(skills), limits.MaxSkills))
	if b.dialect == DialectClassic {
		return b.fitClassic(count)
	}
	return b.fit(count)
}

// builder tries layouts of sorted skills against a budget.
type builder struct {
	skills  []CatalogSkill
	limits  CatalogLimits
	dialect Dialect
	// nameOnly holds the skills without descriptions, each priced when it is first needed.
	nameOnly []CatalogEntry
}

// layout is one way to write a catalog.
type layout struct {
	count, descriptionCap int
	notice                bool
}

func (b builder) fits(l layout) bool { return b.length(l) <= b.limits.MaxChars }

// length is that of the layout's prompt. It adds up those without descriptions, as many are tried.
func (b builder) length(l layout) int {
	if l.descriptionCap != 0 || l.count == 0 {
		return b.build(l).Length
	}
	c := b.frame(l, b.nameOnly[:l.count])
	length := jstext.Len(c.preamble + listOpening + listClosing)
	var text strings.Builder
	for i := range c.Included {
		if entry := &c.Included[i]; entry.Cost == 0 {
			*entry = CatalogEntry{CatalogSkill: b.skills[i], Listing: ListingNameOnly}
			c.write(&text, entry)
		}
		length += c.Included[i].Cost
	}
	return length
}

// fit gives up the ends of descriptions, then descriptions, then skills, and last the notice.
func (b builder) fit(count int) *Catalog {
	if full := b.build(layout{count, Uncapped, true}); full.Length <= b.limits.MaxChars {
		return full
	}
	n := largest(0, count, func(n int) bool { return b.fits(layout{n, 0, true}) })
	if n == 0 && count > 0 {
		if bare := (layout{count, Uncapped, false}); b.fits(bare) {
			return b.build(bare)
		}
		n = largest(0, count, func(n int) bool { return b.fits(layout{n, 0, false}) })
	}
	chosen := layout{n, 0, b.fits(layout{n, 0, true})}
	fitsCap := func(limit int) bool { return b.fits(layout{n, limit, chosen.notice}) }
	if n > 0 && fitsCap(minCap) {
		chosen.descriptionCap = largest(minCap, maxCap, fitsCap)
	}
	return b.build(chosen)
}

// fitClassic never shortens a description, and does not count the notice.
func (b builder) fitClassic(count int) *Catalog {
	if b.fits(layout{count, Uncapped, false}) {
		return b.build(layout{count, Uncapped, true})
	}
	n := largest(0, count, func(n int) bool {
		return b.length(layout{n, 0, false}) <= b.limits.MaxChars-classicReserve
	})
	return b.build(layout{n, 0, true})
}

// largest bisects for the greatest number up to high that fits. It is low if no greater one does.
func largest(low, high int, fits func(int) bool) int {
	for low < high {
		if mid := (low + high + 1) / 2; fits(mid) {
			low = mid
		} else {
			high = mid - 1
		}
	}
	return low
}

func (b builder) build(l layout) *Catalog {
	c := b.frame(l, make([]CatalogEntry, l.count))
	c.LeftOut = append([]CatalogSkill{}, c.LeftOut...)
	for i, s := range b.skills[:l.count] {
		c.Included[i] = CatalogEntry{CatalogSkill: s, Listing: ListingFull}
		c.Included[i].shorten(l.descriptionCap)
	}
	c.render()
	return c
}

// frame returns a catalog whose entries and prompt are yet to be filled in.
func (b builder) frame(l layout, entries []CatalogEntry) *Catalog {
	c := &Catalog{Dialect: b.dialect, Limits: b.limits, Tier: TierFull, DescriptionCap: l.descriptionCap, Included: entries, LeftOut: b.skills[l.count:]}
	if len(c.LeftOut) > 0 {
		c.Tier = TierTruncated
	} else if l.descriptionCap != Uncapped {
		c.Tier = TierCompact
	}
	c.preamble = c.instructions()
	if l.notice {
		c.preamble = joinLines(c.notice(), c.preamble)
	}
	return c
}

// ForContext returns the catalog as OpenClaw sends it to a model whose context
// holds this many tokens. The prompt is trimmed, and if it has more characters
// than a fifth of that number its descriptions are cut again, to no fewer than
// 64. No skill is dropped and no notice added. With tokens of 0, and in the
// classic dialect, the prompt is only trimmed.
func (c *Catalog) ForContext(tokens int) *Catalog {
	recut := func(limit int) *Catalog {
		run := *c
		run.Included = slices.Clone(c.Included)
		for i := range run.Included {
			run.Included[i].shorten(limit)
		}
		run.render()
		run.setPrompt(jstext.Trim(run.Prompt))
		return &run
	}
	trimmed, target := recut(Uncapped), tokens/tokensPerChar
	if tokens <= 0 || trimmed.Length <= target || c.Dialect == DialectClassic || c.DescriptionCap == 0 {
		return trimmed
	}
	limit := largest(minContextCap, maxCap, func(limit int) bool { return recut(limit).Length <= target })
	run := recut(limit)
	if run.Length >= trimmed.Length {
		return trimmed
	}
	run.DescriptionCap = limit
	if run.Tier == TierFull {
		run.Tier = TierCompact
	}
	return run
}
