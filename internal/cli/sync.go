package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clawhub.example/clawhub/internal/publisher"
	"clawhub.example/clawhub/internal/terminal"
)

const maxSyncConcurrency = 32

type syncFlags struct {
	publishFlags
	roots       []string
	concurrency int
}

func (a *app) syncCommand() *cobra.Command {
	var opts syncFlags
	cmd := &cobra.Command{
		Use:   "sync [--root DIR...]",
		Short: "Publish the new and changed skills of a repository",
		Example: `  clawhub sync --dry-run
  clawhub sync --all --owner acme --changelog "Monthly update"
  clawhub sync --root team-a team-b --bump minor`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && len(opts.roots) == 0 {
				return usagef("name further folders with --root")
			}
			opts.roots = append(opts.roots, args...)
			return a.sync(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.roots, "root", nil, "further `folders` to search, besides the current one and its skills folder")
	flags.BoolVar(&a.flags.yes, "all", false, "publish the plan without asking")
	a.addYesFlag(cmd, "as --all")
	flags.StringVar((*string)(&opts.Bump), "bump", "patch", "the `part` of a changed skill's version to raise: patch, minor or major")
	flags.IntVar(&opts.concurrency, "concurrency", 6, "the `number` of skills to handle at once, up to 32")
	a.addPublishFlags(cmd, &opts.publishFlags)
	return cmd
}

func (a *app) sync(ctx context.Context, opts syncFlags) error {
	if err := opts.clean(); err != nil {
		return err
	}
	if opts.concurrency < 1 || opts.concurrency > maxSyncConcurrency {
		return usagef("--concurrency must be between 1 and %d", maxSyncConcurrency)
	}
	roots, err := a.syncRoots(opts.roots)
	if err != nil {
		return err
	}
	run, err := publisher.NewSync(roots, opts.Options, opts.concurrency)
	if err != nil {
		return err
	}
	if len(run.Items) == 0 {
		return fmt.Errorf("found no skill in or directly under %s; name their folder with --root", strings.Join(roots, ", "))
	}
	to, err := a.destination(ctx, opts.Options)
	if err != nil {
		return err
	}
	bar := a.stderr.NewBar("Comparing "+terminal.Count(len(run.Items), "skill"), 0)
	run.Plan(ctx, to)
	bar.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	a.printSyncPlan(run, to)

	if due := run.Report(to).Summary.WouldPublish; due > 0 && !opts.DryRun {
		if err = a.agreeToSync(ctx, to, due, opts.AcceptLicense); err == nil {
			run.Publish(ctx, to, true, a.printSynced)
		}
	}
	if opts.wait && err == nil {
		run.Wait(ctx, to, opts.timeout(), a.printSynced)
	}
	report := run.Report(to)
	a.printSyncSummary(report)
	if a.flags.json {
		err = errors.Join(err, a.printJSON(report))
	}
	if err == nil && !report.OK {
		return exitFailed
	}
	return err
}

// syncRoots never falls back to OpenClaw's folders, which hold other people's skills.
func (a *app) syncRoots(named []string) ([]string, error) {
	roots := slices.Compact([]string{a.publishFolder("."), a.publishFolder(a.flags.dir)})
	for _, name := range named {
		root := a.publishFolder(name)
		if info, err := os.Stat(root); name == "" || err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--root %q is not a folder", name)
		}
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

// agreeToSync gets consent to the plan, and to the registry's terms.
func (a *app) agreeToSync(ctx context.Context, to *publisher.Destination, due int, termsAccepted bool) error {
	if !a.confirm(ctx, fmt.Sprintf("Publish %s?", terminal.Count(due, "skill"))) {
		return errors.New("nothing was published; --all publishes this plan without asking")
	}
	if terms := to.Terms(); terms != nil && !termsAccepted {
		return a.acceptTerms(ctx, terms)
	}
	return nil
}

func (a *app) printSyncPlan(run *publisher.Sync, to *publisher.Destination) {
	out := a.report()
	out.Printf("%s for %s at %s\n", terminal.Bold("Plan"), terminal.Count(len(run.Items), "skill"), to.URL())
	var rows [][]any
	for _, item := range run.Items {
		if item.Due() {
			rows = append(rows, a.syncPlanRow(item, to))
		}
	}
	out.Table("  ", rows)
	for _, item := range run.Items {
		switch {
		case item.Err != nil:
			a.printSynced(item)
		case item.DuplicateOf != "":
			a.warnf("skipped %s, as %s has the same slug", a.shortPath(item.Folder), a.shortPath(item.DuplicateOf))
		case item.Due() && item.Result.LeftBehind():
			a.warnf("%s: %s", item.Slug, leftBehind(item.Result))
		}
	}
	if len(rows) > 0 {
		out.Printf("\n")
	}
}

func (a *app) syncPlanRow(item *publisher.Item, to *publisher.Destination) []any {
	plan := item.Result
	change := "new " + plan.Version
	if plan.LatestVersion != nil {
		change = *plan.LatestVersion + " -> " + plan.Version
	}
	notes := []string{terminal.Count(plan.FileCount, "file")}
	if item.ForkOf != "" {
		notes = append(notes, "a fork of "+item.ForkOf)
	}
	if terms := to.Terms(); terms != nil && item.License != "" && !strings.EqualFold(item.License, terms.License) {
		notes = append(notes, fmt.Sprintf("under %s there, not %.40s", terms.License, item.License))
	}
	if len(plan.Problems) > 0 {
		notes = append(notes, terminal.Count(len(plan.Problems), "lint problem"))
	}
	return []any{plan.Ref().Name(), change, visibilityName(plan), strings.Join(notes, ", "), terminal.Dim(a.shortPath(item.Folder))}
}

func (a *app) printSynced(item *publisher.Item) {
	if item.Err != nil {
		a.printError(fmt.Errorf("%s: %w", item.Slug, item.Err))
		return
	}
	outcome := terminal.Good("Published")
	if !item.Result.Installable() {
		outcome = terminal.Warn("Submitted")
	} else if item.Result.Status == publisher.Unchanged {
		outcome = terminal.Dim("Unchanged")
	}
	a.report().Printf("%s %s %s\n", outcome, item.Result.Ref().Name(), item.Result.Version)
}

func (a *app) printSyncSummary(report *publisher.SyncReport) {
	sum := report.Summary
	parts := []string{fmt.Sprintf("%d published", sum.Published)}
	if report.DryRun || sum.WouldPublish > 0 {
		parts[0] = fmt.Sprintf("%d to publish", sum.WouldPublish)
	}
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(sum.Submitted, "not yet released")
	add(sum.AlreadySynced, "unchanged")
	add(sum.Skipped, "skipped")
	add(sum.Failed, "failed")
	a.report().Printf("%s.\n", strings.Join(parts, ", "))
	if report.DryRun {
		a.report().Printf("This was a dry run; nothing was stored.\n")
	}
}
