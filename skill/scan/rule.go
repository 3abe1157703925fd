package scan

import (
	"context"
	"slices"
)

// RulesVersion rises whenever the rules may judge the same files differently.
const RulesVersion = 1

// rule is one kind of finding. It sets one of the two checks, or both.
// A check takes time linear in the size of what it reads.
type rule struct {
	id     string
	advice string
	// file is called for every file, binary ones too.
	file func(f *file, report reporter)
	// skill is called once. Its findings point at SKILL.md as a whole.
	skill func(s *subject, report func(Severity, string))
}

// reporter records a finding at an offset in file.text, or at wholeFile.
// The message is fixed text: it never quotes the file.
type reporter func(offset int, severity Severity, message string)

const wholeFile = -1

func allRules(ctx context.Context) []rule {
	return slices.Concat(contentRules(), behaviourRules(ctx))
}
