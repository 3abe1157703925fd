// Package behaviour finds what a text tells an agent, a person or an
// interpreter to do that malware does. It reads prose and code alike.
//
// No single word is a finding. A signature joins clues that stand near each
// other, such as an archive, its password, a download and the order to run it.
package behaviour

import (
	"cmp"
	"context"
	"slices"
)

// Rule is a kind of behaviour.
type Rule struct {
	ID      string
	Message string
	Advice  string
}

// TooDense stands for whatever was missed in a text that took too much work.
var TooDense = &Rule{
	ID:      "too-dense",
	Message: "This holds too many commands and addresses to check them all.",
	Advice:  "Split the file, or leave generated data out of the skill.",
}

// Rules lists every rule.
func Rules() []*Rule {
	return []*Rule{
		lockedArchive, pastedCommand, fakePrerequisite, disabledProtection, decodeAndRun,
		bareDownload, credentialTheft, requestCollector, reverseShell, persistence, TooDense,
	}
}

// Match is a rule that a text meets.
type Match struct {
	*Rule
	Line    int  // from 1
	Certain bool // precise enough to call the text malicious
}

// A signature is one way to meet a rule: its lead, where every condition holds.
type signature struct {
	rule       *Rule
	certain    bool
	lead       *clue
	conditions []condition
}

func certain(rule *Rule, lead *clue, conditions ...condition) signature {
	return signature{rule, true, lead, conditions}
}

func doubtful(rule *Rule, lead *clue, conditions ...condition) signature {
	return signature{rule, false, lead, conditions}
}

var signatures = slices.Concat(prerequisiteSignatures, executionSignatures, theftSignatures, footholdSignatures)

// quoted holds where a text seems to describe an attack. Anyone can write these
// words, so they take away certainty and never a match.
var quoted = near(1000, phrases("attack,malicious,malware,red flag,threat,exploit,injection,exfiltrat,pentest,penetration test,"+
	"vulnerab,backdoor,reverse shell,obfuscat,suspicious,dangerous,blocklist,blacklist,denylist,should_block,"+
	"assert ,assert(,expect(,test case,detects,campaign,victim,phishing,scam,indicators of,unsafe,bad example,"+
	"never run,do not run,don't run,do not execute,never execute,攻击,恶意,危险,공격,攻撃"))

var securityTopic = phrases("security,secure ,audit,scanner,vetting,vetter,guard,firewall,attack,malicious,malware,threat,exploit,injection," +
	"pentest,penetration test,red team,vulnerab,forensic,honeypot,安全")

// AboutSecurity tells whether a skill's description gives it a reason to quote
// attacks in any of its files.
func AboutSecurity(description string) bool {
	return len(newText(description, nil).spans(securityTopic)) > 0
}

// Find gives the matches in a text, by line, with one for each rule and line.
// If ctx ends it returns early, with some of them. It overwrites scratch,
// which spares it a copy of the text if it is as long.
func Find(ctx context.Context, original string, scratch []byte) []Match {
	matches := find(original, scratch, 0, ctx.Done())
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID))
	})
	kept := matches[:0]
	for _, m := range matches {
		if n := len(kept) - 1; n >= 0 && kept[n].Line == m.Line && kept[n].Rule == m.Rule {
			kept[n].Certain = kept[n].Certain || m.Certain
			continue
		}
		kept = append(kept, m)
	}
	return kept
}

// find reads a text that lay under depth layers of encoding.
func find(original string, scratch []byte, depth int, stop <-chan struct{}) []Match {
	t := newText(original, scratch)
	t.stop, t.encoded = stop, depth > 0
	var matches []Match
	for _, s := range signatures {
		if t.stopped() {
			return matches
		}
		for _, at := range t.spans(s.lead) {
			if !slices.ContainsFunc(s.conditions, func(holds condition) bool { return !holds(t, at) }) {
				matches = append(matches, Match{s.rule, t.line(at.start), s.certain && !quoted(t, at)})
			}
		}
	}
	if depth > 0 {
		// Harmless in the open, but nobody has a reason to encode it.
		for _, at := range t.spans(fetchAndRun) {
			matches = append(matches, Match{Rule: decodeAndRun, Line: t.line(at.start)})
		}
	}
	if t.windows > maxWindows {
		return append(matches, Match{Rule: TooDense, Line: 1})
	}
	if depth == maxLayers {
		return matches
	}
	decoded, lines := decodeBlobs(original)
	if decoded == "" {
		return matches
	}
	for _, m := range find(decoded, nil, depth+1, stop) {
		m.Line = lines[m.Line-1]
		start := t.lineStarts[m.Line-1]
		m.Certain = m.Certain && !quoted(t, span{start, start})
		matches = append(matches, m)
	}
	return matches
}
