package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"clawhub.example/clawhub/internal/bundlediff"
	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/internal/terminal"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/scan"
)

type reviewShowFlags struct {
	stat bool
	save string
}

func (a *app) reviewShowCommand() *cobra.Command {
	var flags reviewShowFlags
	cmd := &cobra.Command{
		Use:   "show SKILL@VERSION",
		Short: "Show a version's findings, and what differs from the published one before it",
		Example: `  clawhub review show @acme/tides@1.4.0
  clawhub review show @acme/tides@1.4.0 --stat --save tides-1.4.0`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			refs, err := parseSubmissions(args)
			if err != nil {
				return err
			}
			return a.showReview(cmd.Context(), refs[0], flags)
		},
	}
	cmd.Flags().BoolVar(&flags.stat, "stat", false, "list the files that differ, without their lines")
	cmd.Flags().StringVar(&flags.save, "save", "", "also write the version's files to a new `folder`, which no agent should read")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) showReview(ctx context.Context, ref skill.Ref, flags reviewShowFlags) error {
	client, err := a.client(ctx)
	if err != nil {
		return err
	}
	review, err := client.Review(ctx, ref)
	if err != nil {
		return err
	}
	files := []bundlediff.File{}
	// The files of a withdrawn or revoked version are served to nobody, but its record is.
	if gone := review.State == api.Withdrawn || review.State == api.Revoked; !gone || flags.save != "" {
		if files, err = a.compareSubmission(ctx, client, review, flags.save); err != nil {
			return err
		}
	}
	for i := range files {
		if flags.stat {
			files[i].Hunks = nil
		}
	}
	if a.flags.json {
		return a.printJSON(struct {
			*api.Review
			Files []bundlediff.File `json:"files"`
		}{review, files})
	}
	printReview(a.stdout, review)
	a.printReviewFiles(review, files, flags)
	if review.State == api.Held && review.CannotApprove != "" {
		a.stderr.Printf("\nNote: %s.\n", review.CannotApprove)
	} else if review.State == api.Held {
		a.stderr.Printf("\nTo approve it: clawhub review approve %s --digest %s\n", review.Ref(), review.Digest)
	}
	return nil
}

// compareSubmission compares files that it has checked against the digests, so what is read is what gets approved.
func (a *app) compareSubmission(ctx context.Context, client *api.Client, review *api.Review, saveTo string) ([]bundlediff.File, error) {
	files, err := client.FetchSubmission(ctx, review.Submission)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	if saveTo != "" {
		if err := fileio.Extract(a.absolute(saveTo), files); err != nil {
			return nil, fmt.Errorf("saving the files: %w", err)
		}
	}
	if review.Baseline == nil {
		return bundlediff.Compare(bundlediff.Tree{}, bundlediff.Of(files))
	}
	before, err := client.FetchSubmission(ctx, *review.Baseline)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	return bundlediff.Compare(bundlediff.Of(before), bundlediff.Of(files))
}

func printReview(out *terminal.Printer, review *api.Review) {
	out.Printf("%s\n", terminal.Bold(review.Ref().String()))
	rows := [][]any{
		{terminal.Dim("State"), review.State},
		{terminal.Dim("Reason"), review.StateReason},
		{terminal.Dim("Publisher"), cmp.Or(review.Publisher, "no account of this registry")},
		{terminal.Dim("Digest"), review.Digest},
		{terminal.Dim("Verdict"), scanOutcome(review.Submission)},
		{terminal.Dim("Changelog"), review.Changelog},
	}
	out.Table("  ", slices.DeleteFunc(rows, func(row []any) bool { return row[1] == "" }))
	if len(review.Findings) > 0 {
		out.Printf("\n%s\n", terminal.Bold("Findings"))
		printFindings(out, review.Findings)
	}
	section := func(title string, asked *scan.Capabilities) {
		if asked != nil && !asked.Empty() {
			out.Printf("\n%s\n", terminal.Bold(title))
			printCapabilities(out, *asked)
		}
	}
	section("Asks for", review.Capabilities)
	if review.Baseline != nil {
		section("New since "+review.Baseline.Version, review.Added)
		section("No longer asks for", review.Dropped)
	}
	for _, decision := range review.Decisions {
		verb := "Rejected"
		if decision.Approved {
			verb = "Approved"
		}
		out.Printf("\n%s by @%s on %s: %s\n", terminal.Bold(verb), decision.Reviewer, decision.CreatedAt.Format(time.DateOnly), cmp.Or(decision.Reason, "no reason given"))
		for _, finding := range decision.Waived {
			out.Printf("  waived %s in %s\n", finding.Rule, cmp.Or(finding.File, "the skill"))
		}
	}
}

func (a *app) printReviewFiles(review *api.Review, files []bundlediff.File, flags reviewShowFlags) {
	if len(files) == 0 {
		if review.Baseline != nil && review.Baseline.Digest == review.Digest {
			a.stdout.Printf("\nIts files are those of %s.\n", review.Baseline.Version)
		}
		return
	}
	title := "Files (no other version is published)"
	if review.Baseline != nil {
		title = "Changes since " + review.Baseline.Version
	}
	a.stdout.Printf("\n%s\n", terminal.Bold(title))
	a.printDiffStat(files)
	if flags.stat {
		return
	}
	a.stdout.Printf("\n")
	for _, file := range files {
		a.printPatch(file)
		if file.Omitted != "" && file.To != nil && flags.save == "" {
			a.warnf("%s is not shown (%s); --save writes it to a folder", bundlediff.Visible(file.Path), file.Omitted)
		}
	}
}
