package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clawhub.example/clawhub/installer"
	"clawhub.example/clawhub/installer/openclaw"
	"clawhub.example/clawhub/internal/terminal"
)

// installReport is one skill in the JSON of install and update.
type installReport struct {
	installer.Result
	Error string `json:"error,omitempty"`
	// Ready is left out under --for.
	Ready *bool `json:"ready,omitempty"`
	// OpenClaw is its view of the skill, once that is in place.
	OpenClaw *openclaw.Skill        `json:"openclaw,omitempty"`
	Setup    *installer.SetupResult `json:"setup,omitempty"`
}

// concludeInstall reports results, sets up tools, and ends with what OpenClaw makes of each skill.
func (a *app) concludeInstall(ctx context.Context, machine *openclaw.Machine, results []installer.Result, flags installFlags) error {
	var outcome outcome
	reports := make([]*installReport, len(results))
	var placed []*installReport
	fresh := 0
	for _, result := range results {
		if result.Action == installer.Installed {
			fresh++
		}
	}
	flags.brief = fresh > maxDetailedInstalls
	for i, result := range results {
		result.Err = a.suggestForResult(ctx, result)
		reports[i] = &installReport{Result: result}
		if a.forOpenClaw() {
			reports[i].Ready = new(false)
		}
		a.printResult(result, flags)
		if result.Err != nil {
			reports[i].Error = result.Err.Error()
			outcome.failed(result.Err)
		} else if !flags.dryRun && !flags.unlocked(result) {
			placed = append(placed, reports[i])
		}
	}
	// An update that brought nothing prints no verdict, so it need not look at OpenClaw.
	if slices.ContainsFunc(placed, func(r *installReport) bool { return a.flags.json || flags.strict || !flags.passesOver(r.Result) }) {
		a.makeReady(ctx, machine, placed, flags, &outcome)
	}
	if a.flags.json {
		if err := a.printJSON(map[string]any{"skills": reports, "dryRun": flags.dryRun}); err != nil {
			return err
		}
	}
	return outcome.err()
}

func (a *app) makeReady(ctx context.Context, machine *openclaw.Machine, placed []*installReport, flags installFlags, outcome *outcome) {
	inventory := machine.Scan()
	for _, report := range placed {
		report.OpenClaw = inventory.At(report.Dir)
		if flags.noTools || flags.passesOver(report.Result) || ctx.Err() != nil {
			continue
		}
		var err error
		if report.Setup, err = a.setUpTools(ctx, machine, report.OpenClaw); err != nil {
			a.printError(err)
			report.Error = err.Error()
		}
		if err != nil || report.Setup.Failed() {
			outcome.failed(err)
		}
	}
	if !a.forOpenClaw() {
		for _, report := range placed {
			report.OpenClaw = nil
		}
		return
	}
	// Only now, as one skill's program may be what another lacked.
	if slices.ContainsFunc(placed, func(r *installReport) bool { return r.Setup != nil && len(r.Setup.Steps) > 0 }) {
		inventory.Reevaluate()
	}
	var added []*openclaw.Skill
	var last *openclaw.Skill
	hidden := slices.DeleteFunc(slices.Clone(inventory.Skills), func(s *openclaw.Skill) bool { return s.HiddenBy == nil })
	for _, report := range placed {
		if report.Action == installer.Installed {
			added = append(added, report.OpenClaw)
		}
		for _, other := range hidden {
			if other.HiddenBy == report.OpenClaw && bringsFiles(report.Result) {
				a.warnf("%s takes the place of %s, which is also named %q", report.Name, a.shortPath(other.Dir), other.Name)
			}
		}
		report.OpenClaw = reevaluated(machine, inventory, report.OpenClaw)
		report.Ready = new(report.OpenClaw.Ready())
		fails := flags.strict && !report.OpenClaw.Works()
		if fails || !flags.passesOver(report.Result) {
			a.printVerdictAfter(last, report.OpenClaw)
			last = report.OpenClaw
		}
		outcome.notReady = outcome.notReady || fails
	}
	switch {
	case len(added) == 0:
	case !machine.SendsCatalog():
		a.warnf("the model is told of no skill, as openclaw.json withholds the read tool; `clawhub check` shows how to mend that")
	default:
		a.warnOfCrowding(inventory, added)
	}
}

// printVerdictAfter spares a restore of many skills from repeating one fix for each.
func (a *app) printVerdictAfter(last, s *openclaw.Skill) {
	if last == nil || last.Ready() || s.Ready() || !slices.Equal(last.Problems, s.Problems) || !slices.Equal(last.Notes, s.Notes) {
		a.printVerdict(s)
		return
	}
	a.report().Printf("%s is %s, for the same reason\n", terminal.Bold(s.Name), terminal.Warn("not ready"))
}

func bringsFiles(r installer.Result) bool {
	return r.Action == installer.Installed || r.Action == installer.Updated || r.Action == installer.RolledBack
}

// unlocked reports whether a restore only came across the skill.
func (f installFlags) unlocked(r installer.Result) bool {
	return f.restoring && (r.Action == installer.Removed || r.Action == installer.Skipped)
}

func (f installFlags) passesOver(r installer.Result) bool { return f.updating && !bringsFiles(r) }

func (a *app) printResult(r installer.Result, flags installFlags) {
	out, name, dir := a.report(), terminal.Bold(r.Ref().Name()), a.shortPath(r.Dir)
	r.Version, r.Previous = shortVersion(r.Version), shortVersion(r.Previous)
	verb := func(done, planned string) string {
		if flags.dryRun {
			return "Would " + planned
		}
		return done
	}
	switch r.Action {
	case installer.Failed:
		a.printError(fmt.Errorf("%s: %w", r.Ref(), r.Err))
		a.hintAtFolder(r)
	case installer.Installed:
		out.Printf("%s %s %s in %s\n", verb("Installed", "install"), name, r.Version, dir)
	case installer.Updated:
		out.Printf("%s %s from %s to %s in %s\n", verb("Updated", "update"), name, r.Previous, r.Version, dir)
		a.printChangelog(r)
	case installer.RolledBack:
		out.Printf("%s %s from %s to %s in %s\n", verb("Rolled back", "roll back"), name, r.Previous, r.Version, dir)
		out.Printf("  The next update takes it to %s again; `clawhub pin %s` keeps it at %s\n", updateGoal(r.Range), r.Name, r.Version)
	case installer.Adopted:
		out.Printf("%s %s %s in %s, which another client installed\n", verb("Adopted", "adopt"), name, r.Version, dir)
	case installer.Removed:
		out.Printf("%s %s %s from %s\n", verb("Uninstalled", "uninstall"), name, r.Version, dir)
	case installer.Pinned:
		out.Printf("Pinned %s%s at %s%s\n", name, folderNote(r), r.Version, inBrackets(r.PinReason))
	case installer.Unpinned:
		out.Printf("Unpinned %s%s\n", name, folderNote(r))
	case installer.Skipped:
		out.Printf("Skipped %s%s: %s\n", name, folderNote(r), r.Reason)
	case installer.Unchanged:
		a.printUnchanged(r, flags)
	}
	a.printTrust(r, flags)
	if r.MovedFrom != "" {
		out.Printf("  Moved %s to %s, where OpenClaw can update it too\n", a.shortPath(r.MovedFrom), dir)
	}
	if r.RenamedFrom != "" && r.Err == nil {
		out.Printf("  The registry now has %s under another name; its folder is still %s\n", r.RenamedFrom, r.Name)
	}
	if r.Backup != "" {
		out.Printf("  What was there is kept in %s\n", a.shortPath(r.Backup))
	}
	if r.Warning != "" && r.Err == nil {
		a.warnf("%s is flagged as suspicious: %s", r.Ref(), r.Warning)
	}
}

// folderNote tells the copies of one skill apart, in a line that has no path.
func folderNote(r installer.Result) string {
	if r.Name == r.Slug {
		return ""
	}
	return " (as " + r.Name + ")"
}

func updateGoal(want string) string {
	if want == "" {
		return "the latest version"
	}
	return "the newest match for " + want
}

// These keep one publisher's notes from burying the other results.
const maxChangelogLines, maxChangelogRunes = 12, 1500

func (a *app) printChangelog(r installer.Result) {
	whole, rest := strings.TrimSpace(terminal.CleanBlock(r.Changelog)), r.Ref().Name()+"@"+r.Version
	if len(r.Passed) > 0 {
		var notes []string
		for _, note := range append([]installer.VersionNote{{Version: r.Version, Changelog: whole}}, r.Passed...) {
			if text := strings.TrimSpace(terminal.CleanBlock(note.Changelog)); text != "" {
				notes = append(notes, note.Version+": "+text)
			}
		}
		whole, rest = strings.Join(notes, "\n"), r.Ref().Name()+" --versions"
	}
	lines := strings.SplitAfterN(fmt.Sprintf("%.*s", maxChangelogRunes, whole), "\n", maxChangelogLines+1)
	shown := strings.TrimSpace(strings.Join(lines[:min(len(lines), maxChangelogLines)], ""))
	if shown != "" {
		// The bar tells the publisher's words from ours.
		a.report().Printf("  | %s\n", terminal.Block(shown, "  | "))
	}
	if shown != whole {
		a.report().Printf("  The rest is in `clawhub inspect %s`\n", rest)
	}
}

func (a *app) printUnchanged(r installer.Result, flags installFlags) {
	state := "already installed"
	switch {
	case r.Reason != "":
		state = r.Reason
	case flags.updating && r.Range != "" && !r.Direct():
		state = "up to date within " + r.Range
	case flags.updating:
		state = "up to date"
	}
	out := a.report()
	out.Printf("%s %s%s is %s\n", terminal.Bold(r.Ref().Name()), r.Version, folderNote(r), state)
	if len(r.Edits) > 0 {
		out.Printf("  It has %s, left in place; --force restores it and keeps a backup.\n", terminal.Count(len(r.Edits), "local change"))
	}
}

// outcome gathers the exit code of a command that acts on several skills.
type outcome struct{ untrusted, failure, notReady bool }

func (o *outcome) failed(err error) {
	o.failure = true
	o.untrusted = o.untrusted || errors.Is(err, installer.ErrUntrusted)
}

func (o *outcome) err() error {
	switch {
	case o.untrusted:
		return exitUntrusted
	case o.failure:
		return exitFailed
	case o.notReady:
		return exitNotReady
	}
	return nil
}
