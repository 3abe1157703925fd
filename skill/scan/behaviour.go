package scan

import (
	"context"
	"slices"
	"strings"
	"sync"

	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/scan/internal/behaviour"
)

// behaviourRules judge what a skill does, or tells its reader to do. They share
// one reading of the manifest, so a set of them serves one scan.
func behaviourRules(ctx context.Context) []rule {
	var (
		mayQuote bool
		inSpecs  func() []behaviour.Match
	)
	var rules []rule
	for _, kind := range behaviour.Rules() {
		r := rule{id: kind.ID, advice: kind.Advice}
		r.skill = func(s *subject, report func(Severity, string)) {
			if inSpecs == nil {
				mayQuote = behaviour.AboutSecurity(s.manifest.Lenient.Description)
				inSpecs = sync.OnceValue(func() []behaviour.Match { return behaviour.Find(ctx, specsAsText(s.manifest), nil) })
			}
			severity := SeverityNote
			for _, m := range inSpecs() {
				if m.Rule == kind && severity != SeverityCritical {
					severity = severityOfMatch(m)
				}
			}
			if severity != SeverityNote {
				report(severity, "An install spec"+strings.TrimPrefix(kind.Message, "This"))
			}
		}
		r.file = func(f *file, report reporter) {
			offset, line := 0, 1
			for _, m := range f.matches {
				if m.Rule != kind {
					continue
				}
				for ; line < m.Line; line++ {
					offset = indexFrom(f.text, "\n", offset) + 1
				}
				m.Certain = m.Certain && !mayQuote
				report(offset, severityOfMatch(m), kind.Message)
			}
		}
		rules = append(rules, r)
	}
	return rules
}

func severityOfMatch(m behaviour.Match) Severity {
	if m.Certain {
		return SeverityCritical
	}
	return SeverityWarning
}

// specsAsText words the install specs as the instructions they amount to. They
// are read as parsed, since YAML and JSON escapes can hide them in the file.
func specsAsText(m *skill.Manifest) string {
	var b strings.Builder
	for _, spec := range slices.Concat(m.Exact.Install, m.Lenient.Install) {
		if spec.URL != "" {
			b.WriteString("required: download " + spec.URL + "\n")
		}
		b.WriteString(strings.Join([]string{spec.Label, spec.Formula, spec.Package, spec.Module, spec.Manual, ""}, "\n"))
	}
	return b.String()
}
