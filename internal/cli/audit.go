package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"clawhub.example/clawhub/installer"
	"clawhub.example/clawhub/internal/terminal"
	"clawhub.example/clawhub/skill/scan"
)

const afterRevocation = "Start a new OpenClaw session. If the agent ran it, change the secrets that it could reach"

func (a *app) auditCommand() *cobra.Command {
	var opts installer.AuditOptions
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Check the installed skills for advisories, local changes and findings",
		Long: `Check the installed skills for advisories, local changes and findings.

It covers every skill in the skills folder, whoever put it there, and by default
OpenClaw's workspace too. Each skill's own registry is asked whether it is revoked.

The exit code is 4 if a skill is revoked or malicious, even after --fix, and
else 1 if a registry could not be asked or a skill could not be read.`,
		Example: "  clawhub audit\n  clawhub audit --fix\n  clawhub audit --offline --json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.audit(cmd.Context(), opts) },
	}
	cmd.Flags().BoolVar(&opts.Fix, "fix", false, "move revoked skills out of OpenClaw's sight, keeping their files")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "ask no registry; go by the advisories already known")
	a.addJSONFlag(cmd)
	return cmd
}

type auditedSkill struct {
	installer.Audited
	Error string `json:"error,omitempty"`
}

type auditReport struct {
	Skills []auditedSkill `json:"skills"`
	// Errors name the registries and work folders that could not be checked.
	Errors  []string `json:"errors"`
	Offline bool     `json:"offline"`
}

func (a *app) audit(ctx context.Context, opts installer.AuditOptions) error {
	a.offline, a.worksFromCache = opts.Offline, true
	folders, err := a.openWorkFoldersOnline(ctx)
	if err != nil {
		return err
	}
	opts.AskChosen = folders.remote.named
	report := auditReport{Skills: []auditedSkill{}, Errors: []string{}, Offline: opts.Offline}
	var faults []error
	for _, in := range folders.installers {
		audit, err := in.Audit(ctx, opts)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", a.shortPath(in.Workdir()), err))
		}
		if audit != nil {
			faults = append(faults, audit.Unasked...)
			for _, s := range audit.Skills {
				report.Skills = append(report.Skills, auditedSkill{Audited: s})
			}
		}
	}
	var outcome outcome
	for i, s := range report.Skills {
		a.printAudited(s.Audited)
		if s.Err != nil {
			report.Skills[i].Error, outcome.failure = s.Err.Error(), true
			a.printError(fmt.Errorf("%s: %w", s.Name, s.Err))
		}
		outcome.untrusted = outcome.untrusted || s.Advisory != nil || s.Verdict == scan.Malicious
	}
	for _, fault := range faults {
		if !slices.Contains(report.Errors, fault.Error()) {
			report.Errors, outcome.failure = append(report.Errors, fault.Error()), true
			a.printError(fault)
		}
	}
	if len(report.Skills) > 0 {
		a.printAuditSummary(report, !outcome.failure)
	} else if !outcome.failure {
		a.noteNoSkills(folders.installers[0].Workdir())
	}
	if a.flags.json {
		if err := a.printJSON(report); err != nil {
			return err
		}
	}
	return outcome.err()
}

// printAudited is silent on a skill that needs no attention.
func (a *app) printAudited(s installer.Audited) {
	findings := slices.DeleteFunc(slices.Clone(s.Findings), func(f scan.Finding) bool { return f.Severity == scan.SeverityNote })
	if a.flags.json || s.Advisory == nil && s.Warning == "" && s.Integrity != installer.Changed && len(findings) == 0 {
		return
	}
	out, title := a.stdout, s.Name
	if s.Slug != "" {
		title = s.Ref().Name() + " " + shortVersion(s.Version)
	}
	out.Printf("%s in %s\n", terminal.Bold(title), a.shortPath(s.Dir))
	if s.Advisory != nil {
		out.Printf("  %s by %s: %s\n", terminal.Bad("revoked"), s.Advisory.Registry, s.Advisory.Reason)
	}
	if s.Warning != "" {
		out.Printf("  %s by its registry: %s\n", terminal.Warn("doubted"), s.Warning)
	}
	if s.Integrity == installer.Changed {
		out.Printf("  %s since it was installed\n", terminal.Warn("changed"))
		a.printAuditedEdits(s.Edits)
	}
	printFindings(out, findings)
	switch {
	case s.MovedTo != "":
		out.Printf("  Moved out of OpenClaw's sight, to %s\n  %s.\n", a.shortPath(s.MovedTo), afterRevocation)
	case s.Advisory != nil:
		out.Printf("  `clawhub audit --fix` moves it out of OpenClaw's sight.\n")
	case s.Verdict == scan.Malicious && s.Slug != "":
		out.Printf("  It is %s; `clawhub uninstall %s` removes it.\n", terminal.Bad("malicious"), s.Name)
	case s.Verdict == scan.Malicious:
		out.Printf("  It is %s; delete its folder.\n", terminal.Bad("malicious"))
	}
	out.Printf("\n")
}

func (a *app) printAuditedEdits(edits []installer.Edit) {
	const most = 10
	for _, edit := range edits[:min(len(edits), most)] {
		a.stdout.Printf("    %-7s %s\n", edit.Change, edit.Path)
	}
	if len(edits) > most {
		a.stdout.Printf("    and %d more\n", len(edits)-most)
	}
}

func (a *app) printAuditSummary(report auditReport, complete bool) {
	var revoked, changed, unverified int
	verdicts := map[scan.Verdict]int{}
	for _, s := range report.Skills {
		if verdicts[s.Verdict]++; s.Advisory != nil {
			revoked++
		}
		switch s.Integrity {
		case installer.Changed:
			changed++
		case installer.Unverified:
			unverified++
		case installer.Intact:
		}
	}
	out := a.report()
	out.Printf("Audited %s: %d revoked, %d malicious, %d suspicious, %d changed\n",
		terminal.Count(len(report.Skills), "skill"), revoked, verdicts[scan.Malicious], verdicts[scan.Suspicious], changed)
	if unverified > 0 {
		out.Printf("No record vouches for the files of %s, so changes there cannot be seen.\n", terminal.Count(unverified, "skill"))
	}
	if report.Offline {
		out.Printf("No registry was asked: only the advisories already known were checked.\n")
	}
	if !complete {
		out.Printf("The audit is %s.\n", terminal.Warn("incomplete"))
	}
}
