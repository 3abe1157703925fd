package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clawhub.example/clawhub/internal/preflight"
	"clawhub.example/clawhub/internal/publisher"
	"clawhub.example/clawhub/internal/terminal"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/scan"
)

func (a *app) printDraft(draft *publisher.Draft) {
	out, files := a.report(), draft.Bundle
	out.Printf("%s %s, %s, from %s\n", terminal.Bold("Ships"),
		terminal.Count(len(files.Files), "file"), terminal.Bytes(files.Size()), a.shortPath(draft.Folder))
	var rows [][]any
	for _, file := range files.Files {
		row := []any{file.Path, terminal.Bytes(file.Size)}
		if file.Path == skill.ManifestName && files.Renamed != "" {
			row = append(row, terminal.Dim("renamed from "+files.Renamed))
		} else if file.Executable {
			row = append(row, terminal.Dim("executable"))
		}
		rows = append(rows, row)
	}
	out.Table("  ", rows)

	if len(files.Omitted) > 0 {
		out.Printf("%s\n", terminal.Bold("Left out"))
		rows = nil
		for _, omission := range files.Omitted {
			rows = append(rows, []any{omission.Path, terminal.Dim(omission.Reason)})
		}
		out.Table("  ", rows)
	}
	out.Printf("\n")

	for _, p := range draft.Problems {
		printProblem(a.stderr, "", p)
	}
	if len(draft.Findings) > 0 {
		a.stderr.Printf("%s\n", terminal.Bold("Findings"))
		printFindings(a.stderr, draft.Findings)
	}
	if skill.FirstError(draft.Problems) != nil && draft.Options.Force {
		a.warnf("OpenClaw will not load this skill")
	}
}

func (a *app) printPublishFact(label, value string) {
	a.report().Printf("%s %s\n", terminal.Dim(fmt.Sprintf("%-11s", label)), value)
}

func (a *app) printPublished(draft *publisher.Draft, result *publisher.Result) {
	a.printPublishFact("Version", result.Version+versionReason(result, draft.Manifest.Version))
	a.printPublishFact("Visibility", visibilityName(result)+visibilityMeaning(result))
	a.printPublishFact("Digest", result.Digest)
	if result.State != "" && result.State != api.Published {
		a.printPublishFact("State", strings.TrimSuffix(string(result.State)+": "+result.StateReason, ": "))
	}
	further := slices.DeleteFunc(slices.Clone(result.Findings), func(f scan.Finding) bool { return slices.Contains(draft.Findings, f) })
	if len(further) > 0 {
		a.stderr.Printf("%s\n", terminal.Bold("The registry's findings"))
		printFindings(a.stderr, further)
	}
	if want := draft.Options.Visibility; want != "" && want != result.Visibility {
		a.warnf("the skill is %s, not %s as you asked", result.Visibility, want)
	}
	if result.Status == publisher.Unchanged && slices.ContainsFunc(draft.Options.Tags, func(tag string) bool { return tag != skill.LatestTag }) {
		a.warnf("no tag was moved, as --tags applies to a new version only")
	}
	if result.LeftBehind() {
		a.warnf("%s, or pass --version", leftBehind(result))
	}
	a.printPublishOutcome(result, draft.Options.DryRun)
}

func leftBehind(result *publisher.Result) string {
	return "the frontmatter's version is below " + *result.LatestVersion + ", which stays the latest; raise it"
}

func (a *app) printPublishOutcome(result *publisher.Result, dryRun bool) {
	out, ref := a.report(), result.Ref()
	release := ref.Name() + " " + result.Version
	switch result.Status {
	case publisher.WouldPublish:
		out.Printf("\nWould publish %s.\n", terminal.Bold(release))
	case publisher.Unchanged:
		out.Printf("\n%s is unchanged; no new version was made.\n", terminal.Bold(release))
	case publisher.Published:
		out.Printf("\n%s %s.\n", terminal.Good("Published"), terminal.Bold(release))
	default:
		out.Printf("\n%s %s. It cannot be installed until the registry releases it.\n", terminal.Warn("Submitted"), terminal.Bold(release))
	}
	if dryRun {
		out.Printf("This was a dry run; nothing was stored.\n")
	} else if result.Installable() {
		command := "clawhub install " + ref.String()
		if result.Registry != api.DefaultURL {
			command += " --registry " + result.Registry
		}
		out.Printf("Install it with: %s\n", terminal.Bold(command))
	}
}

// versionReason says why the registry chose a number. declared is the frontmatter's.
func versionReason(result *publisher.Result, declared string) string {
	if result.Status == publisher.Unchanged {
		return " (already holds these files)"
	}
	var reason string
	switch result.VersionSource {
	case api.VersionFrontmatter:
		return " (from the frontmatter)"
	case api.VersionRequested:
		reason = "from --version"
	case api.VersionFirst:
		reason = "the first version"
	case api.VersionNextPatch:
		reason = "the next patch"
	default:
		return ""
	}
	if why := preflight.PassedOver(declared, result.Version, result.VersionSource); why != "" {
		reason += "; " + why
	}
	return " (" + reason + ")"
}

// visibilityName allows for a dry run without a login, which is not told it.
func visibilityName(result *publisher.Result) string {
	return cmp.Or(string(result.Visibility), "unknown")
}

func visibilityMeaning(result *publisher.Result) string {
	switch result.Visibility {
	case api.Public:
		return " (anyone who can reach the registry)"
	case api.Internal:
		return " (anyone who is logged in)"
	case api.Private:
		return " (only @" + result.OwnerHandle + ")"
	}
	return ""
}
