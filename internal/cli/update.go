package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"clawhub.example/clawhub/installer"
	"clawhub.example/clawhub/skill"
)

// updateTarget is a skill as the user named it, and the version, range or tag that they want.
type updateTarget struct{ name, want string }

func (a *app) updateCommand() *cobra.Command {
	var (
		flags   = installFlags{updating: true}
		version string
		all     bool
	)
	cmd := &cobra.Command{
		Use:   "update {NAME[@VERSION|RANGE|TAG]... | --all}",
		Short: "Update skills, each from the registry that it came from",
		Long: `Update skills, each from the registry that it came from.

A skill keeps to the range or tag that it was installed with, and never goes back
unless a version, range or tag asks for that. Local edits stop its update.
One that adds a secret, a host, a script or an install spec asks, or needs --yes.
Skills that another client installed are adopted.

A revoked version is moved out of OpenClaw's sight, even if pinned or edited, and
the exit code is then 4. A good version takes its place, unless it was pinned.

One failure does not stop the rest. Exit codes are those of install.`,
		Example: `  clawhub update --all --dry-run
  clawhub update commit-message
  clawhub update deploy --version 1.4.0`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case all == (len(args) > 0):
				return usagef("name a skill or pass --all, but not both")
			case version != "" && len(args) != 1:
				return usagef("--version goes with one skill")
			}
			targets := make([]updateTarget, len(args))
			for i, arg := range args {
				var err error
				if targets[i], err = parseTarget(arg, version); err != nil {
					return err
				}
			}
			return a.update(cmd.Context(), targets, flags)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "update every skill that is not pinned")
	cmd.Flags().StringVar(&version, "version", "", "the `version`, range or tag to go to")
	a.addInstallFlags(cmd, &flags)
	return cmd
}

// parseTarget reads NAME[@WANT]. want comes from a flag or another argument.
func parseTarget(arg, want string) (updateTarget, error) {
	// A folder's name need not be a reference.
	if ref, _ := skill.ParseRef(arg); ref.Want == "" && want == "" {
		return updateTarget{name: arg}, nil
	}
	ref, err := parseRef(arg, want)
	return updateTarget{ref.Name(), ref.Want}, err
}

// update acts on every skill if there are no targets.
func (a *app) update(ctx context.Context, targets []updateTarget, flags installFlags) error {
	folders, err := a.openWorkFoldersOnline(ctx)
	if err != nil {
		return err
	}
	progress := &downloadProgress{out: a.stderr}
	opts := a.installOptions(ctx, flags, progress)
	var results []installer.Result
	shares := shareOut(ctx, folders, targets)
	for _, in := range folders.installers {
		var updated []installer.Result
		switch {
		case len(targets) == 0:
			updated, err = in.UpdateAll(ctx, opts)
		case len(shares[in]) > 0:
			updated, err = in.Update(ctx, shares[in], opts)
		default:
			continue
		}
		progress.close()
		if err != nil {
			updated = []installer.Result{failedResult(a.shortPath(in.Workdir()), err)}
		}
		results = append(results, updated...)
	}
	if len(results) == 0 {
		a.noteNoSkills(folders.installers[0].Workdir())
	}
	err = a.concludeInstall(ctx, folders.machine, results, flags)
	// The agent may have run it, so a replacement is no reason to pass.
	for _, r := range results {
		if r.Advisory != nil && r.Action == installer.Updated {
			a.printError(fmt.Errorf("%s: version %s was revoked by %s: %s\n%s", r.Ref(), r.Previous, r.Advisory.Registry, r.Advisory.Reason, afterRevocation))
			err = exitUntrusted
		}
	}
	return err
}

// shareOut gives each target to the first work folder that has it, or else to the first, to report it.
func shareOut(ctx context.Context, folders *workFolders, targets []updateTarget) map[*installer.Installer][]installer.UpdateRequest {
	shares := map[*installer.Installer][]installer.UpdateRequest{}
	for _, target := range targets {
		holder := slices.IndexFunc(folders.installers, func(in *installer.Installer) bool {
			_, err := in.Find(ctx, target.name)
			return !errors.Is(err, installer.ErrNotInstalled)
		})
		in := folders.installers[max(holder, 0)]
		shares[in] = append(shares[in], installer.UpdateRequest{Name: target.name, Want: target.want})
	}
	return shares
}
