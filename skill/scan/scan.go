// Package scan lists what a skill asks for, and looks for signs of malice in
// its files. It runs nothing and uses no network, and the same files and
// options always give the same report.
//
// Static rules miss many attacks: show a [Clean] verdict as "no findings",
// never as "safe".
package scan

import (
	"cmp"
	"context"
	"slices"

	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
)

// Limits on the findings of a report. The worst are kept.
const (
	maxFindingsPerFile = 3 // of one rule and severity
	maxFindings        = 100
)

// Options says under which name a skill is offered. The zero value is valid.
type Options struct {
	// Slug is the skill's name in a registry, or its folder's name.
	Slug string
	// Owner is its publisher's handle, if known.
	Owner string
	// Popular lists well-known skills, as "slug" or "@owner/slug", whose names
	// must not be imitated. OpenClaw's bundled skills are always included.
	Popular []string
}

// subject is the skill as a whole.
type subject struct {
	Options
	files    []bundle.File
	manifest *skill.Manifest
}

// Bundle scans every file of b, whole, in memory of about twice the largest.
// It does not fail: if ctx ends or a file cannot be read, the report has a
// [RuleIncomplete] finding and is at best [Suspicious].
func Bundle(ctx context.Context, b *bundle.Bundle, opts Options) Report {
	s := &subject{Options: opts, files: b.Files, manifest: b.Manifest(opts.Slug)}
	rules := allRules(ctx)
	asked := declaredBy(s.manifest)
	var found findings
	for _, r := range rules {
		if r.skill != nil {
			r.skill(s, func(severity Severity, message string) {
				found.add(Finding{r.id, severity, skill.ManifestName, 0, message, r.advice})
			})
		}
	}
	files := newReader(b)
	for _, entry := range b.Files {
		f, err := files.read(ctx, entry)
		if err == nil {
			asked.addFile(f)
			err = found.check(ctx, f, rules)
		}
		if err != nil {
			found.add(Finding{
				RuleIncomplete, SeverityWarning, entry.Path, 0,
				"The scan stopped here, so this file and those after it were not checked.", "Scan again.",
			})
			break
		}
	}
	if asked.overflowed {
		found.add(Finding{
			RuleIncomplete, SeverityWarning, skill.ManifestName, 0,
			"The skill names over 1,000 hosts or secrets, so the list of what it asks for is cut short.", "Read its files before trusting it.",
		})
	}
	kept := found.worst()
	return Report{Verdict: VerdictOf(kept), Findings: kept, Capabilities: asked.list()}
}

type findings []Finding

func (found *findings) add(f Finding) { *found = append(*found, f) }

// check applies the rules to one file.
func (found *findings) check(ctx context.Context, f *file, rules []rule) error {
	for _, r := range rules {
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.file == nil {
			continue
		}
		var counts [3]int
		first := len(*found)
		r.file(f, func(offset int, severity Severity, message string) {
			if counts[severity.rank()]++; counts[severity.rank()] > maxFindingsPerFile {
				return
			}
			finding := Finding{r.id, severity, f.path, f.line(offset), message, r.advice}
			if !slices.Contains((*found)[first:], finding) {
				found.add(finding)
			}
		})
	}
	return nil
}

// worst sorts the findings and cuts them to maxFindings. Each rule keeps its
// first, so that a flood of one kind hides no other.
func (found findings) worst() []Finding {
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(b.Severity.rank()-a.Severity.rank(), cmp.Compare(a.File, b.File), a.Line-b.Line,
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	unseen := map[string]bool{}
	for _, f := range found {
		unseen[f.Rule] = true
	}
	kept := []Finding{}
	for _, f := range found {
		if unseen[f.Rule] || len(kept)+len(unseen) < maxFindings {
			kept = append(kept, f)
			delete(unseen, f.Rule)
		}
	}
	return kept
}
