package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"clawhub.example/clawhub/internal/bench/seed"
	"clawhub.example/clawhub/skill"
)

// BenchmarkVersions times requests for a skill with 5,000 versions, and for one with 500.
func BenchmarkVersions(b *testing.B) {
	const many, few = 5000, 500
	withVersions := func(versions int) *servedCatalog {
		c := newSeededCatalog(b)
		check(b, seed.Fill(b.Context(), c.DatabaseURL, seed.Options{To: 1, Versions: versions}))
		c.Skills = 1
		return serveCatalog(b, c.growTo(b, sized(1000, 10)).storage, c.Skills)
	}
	long, short := withVersions(many), withVersions(few)
	slug := seed.At(0).Slug
	for _, work := range []timedWork{
		resolving("Resolve a range of old versions", 1, func(_ *servedCatalog, r *rand.Rand) skill.Ref {
			return skill.Ref{Slug: slug, Want: fmt.Sprintf("<1.%d.0", 1+r.IntN(few-1))}
		}),
		uncachedMetadata(slug),
		reading("List of versions", func(_ *servedCatalog, r *rand.Rand) string {
			return fmt.Sprintf("/api/v1/skills/%s/versions?limit=%d", slug, 20+r.IntN(80))
		}),
		publishing("Publish the next version", func(*servedCatalog, *rand.Rand) string { return slug }),
	} {
		ofLong, ofShort := compareP95(b, work, long, short)
		record(row{work.name + ", p95 with " + number(many) + " versions", ofLong, number(few), ofShort, atMostTimes(many / few)})
	}
	record(row{"Server's peak memory, " + number(many) + " versions", megabytes(long.peakRSS(b)), number(few), megabytes(short.peakRSS(b)), flatServerMemory})
}

// uncachedMetadata reads a skill just after a star has come and gone, which drops it from the cache.
func uncachedMetadata(slug string) timedWork {
	read := reading("Skill's metadata, uncached", func(*servedCatalog, *rand.Rand) string { return "/api/v1/skills/" + slug })
	return timedWork{read.name, func(t testing.TB, c *servedCatalog, r *rand.Rand) func(context.Context) error {
		_, err := c.member.Star(t.Context(), skill.Ref{Slug: slug})
		check(t, err)
		_, err = c.member.Unstar(t.Context(), skill.Ref{Slug: slug})
		check(t, err)
		return read.draw(t, c, r)
	}}
}

// flatMemory allows for the collector's slack, where ten times the work would otherwise take ten times the memory.
var flatMemory = atMostTimes(1.5)

var flatServerMemory = target{
	Text: flatMemory.Text + ", and " + memoryTarget.Text,
	Met:  func(ours, theirs float64) bool { return flatMemory.Met(ours, theirs) && memoryTarget.Met(ours, theirs) },
}
