package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"clawhub.example/clawhub/installer"
	"clawhub.example/clawhub/installer/openclaw"
	"clawhub.example/clawhub/internal/terminal"
	"clawhub.example/clawhub/skill"
)

func (a *app) installCommands() []*cobra.Command {
	return []*cobra.Command{a.installCommand(), a.setupCommand(), a.updateCommand(), a.outdatedCommand(), a.rollbackCommand(), a.pinCommand(), a.unpinCommand(), a.listCommand(), a.auditCommand(), a.uninstallCommand(), a.cacheCommand()}
}

// installFlags are shared by the commands that put skills in place.
type installFlags struct {
	force, noTools, strict, dryRun bool
	// updating keeps quiet about the skills that did not change.
	updating bool
	// restoring is set if the skills come from the lock.
	restoring bool
	// brief counts each new skill's capabilities, instead of listing them.
	brief bool
}

func (a *app) addInstallFlags(cmd *cobra.Command, flags *installFlags) {
	cmd.Flags().BoolVar(&flags.force, "force", false, "replace local edits or another skill, keeping a backup")
	cmd.Flags().BoolVar(&a.flags.forceInstall, "force-install", false, "take a skill that ClawHub keeps on GitHub before it is scanned")
	cmd.Flags().BoolVar(&a.flags.acceptRisk, "accept-risk", false, "take a skill that the scan or the registry calls suspicious")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "say what would happen, and change nothing")
	cmd.Flags().BoolVar(&flags.noTools, "no-tools", false, "do not offer to install missing programs")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 3 if a skill is not ready, or does not fit in the catalog")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.strict && !a.forOpenClaw() {
			return usagef("--strict asks whether OpenClaw loads a skill, so it does not go with --for")
		}
		return nil
	}
	a.addYesFlag(cmd, "run tool installers, allow new capabilities and confirm questions, without asking")
	a.addJSONFlag(cmd)
	a.addMachineFlags(cmd)
}

func (a *app) installCommand() *cobra.Command {
	var (
		flags       installFlags
		lock        restoreFlags
		version, as string
	)
	cmd := &cobra.Command{
		Use:   "install [[@OWNER/]SLUG[@VERSION|RANGE|TAG]...]",
		Short: "Install skills, set up their programs, and check that OpenClaw loads them",
		Long: `Install skills, set up the programs that they need, and check that OpenClaw loads them.

A skill may also be a ./FOLDER, a .tar.gz or .zip file, or a git URL[#REF[:FOLDER]].

With no skill named, make the skills folder match .clawhub/skills.lock.

Every skill is scanned first. A malicious one is refused, and a suspicious one
needs --accept-risk. Another version that adds a secret, a host, a script or an
install spec needs --yes. On a terminal, both are asked instead.

Exits 0 once the files are in place, ready or not; 1 if a skill or a tool's
installer failed; 3 under --strict if a skill is not ready or does not fit in the
catalog; and 4 if files were refused as untrusted.`,
		Example: `  clawhub install commit-message
  clawhub install @acme/deploy@^1.2 release-notes@beta --yes
  clawhub install --frozen --prune
  clawhub install ./my-skill notes-1.0.0.zip --for claude
  clawhub install https://git.example.com/acme/skills.git#main:deploy`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && lock.prune {
				return usagef("--prune restores the whole lock, so it takes no skill")
			}
			if len(args) != 1 && (version != "" || as != "") {
				return usagef("--version and --as go with one skill")
			}
			if err := skill.CheckSlug(as); as != "" && err != nil {
				return usagef("--as: %w", err)
			}
			requests := make([]installer.Request, len(args))
			for i, arg := range args {
				var err error
				if requests[i], err = a.parseRequest(arg, version, as); err != nil {
					return err
				}
			}
			if len(args) == 0 || lock.frozen || lock.offline {
				return a.restore(cmd.Context(), requests, flags, lock)
			}
			return a.install(cmd.Context(), requests, flags)
		},
	}
	cmd.Flags().StringVar(&version, "version", "", "the `version`, range or tag, instead of the latest")
	cmd.Flags().StringVar(&as, "as", "", "install under another folder `name`")
	lock.add(cmd)
	a.addInstallFlags(cmd, &flags)
	return cmd
}

func (a *app) install(ctx context.Context, requests []installer.Request, flags installFlags) error {
	folders, err := a.openWorkFoldersOnline(ctx)
	if err != nil {
		return err
	}
	if folders.remote.named {
		for i := range requests {
			requests[i].Registry = folders.remote.registry
		}
	}
	progress := &downloadProgress{out: a.stderr}
	stopPreloading := preload(ctx, folders.machine)
	results, err := folders.installers[0].Install(ctx, requests, a.installOptions(ctx, flags, progress))
	stopPreloading()
	progress.close()
	if err != nil {
		return err
	}
	a.noteKeptRanges(requests, results)
	return a.concludeInstall(ctx, folders.machine, results, flags)
}

// preload reads OpenClaw's other skills during an install, as the verdict after it needs them.
func preload(ctx context.Context, machine *openclaw.Machine) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loading sync.WaitGroup
	loading.Go(func() { machine.Preload(ctx) })
	return func() {
		cancel()
		loading.Wait()
	}
}

// noteKeptRanges explains why a bare name may not have brought the latest version.
func (a *app) noteKeptRanges(requests []installer.Request, results []installer.Result) {
	for _, r := range results {
		typed := slices.ContainsFunc(requests, func(req installer.Request) bool { return req.Ref.Slug == r.Slug && req.Ref.Want != "" })
		if r.Err == nil && r.Range != "" && !typed && !r.Direct() {
			a.stderr.Printf("%s keeps to %s, as you asked before; name it as %s@latest to lift that.\n", r.Name, r.Range, r.Ref().Name())
		}
	}
}

func (a *app) installOptions(ctx context.Context, flags installFlags, progress *downloadProgress) installer.InstallOptions {
	return installer.InstallOptions{
		Force:    flags.force,
		DryRun:   flags.dryRun,
		Progress: progress.set,
		AcceptRisk: func(r installer.Result) bool {
			progress.close()
			return a.acceptRisk(ctx, r)
		},
		ConfirmCapabilities: func(r installer.Result) bool {
			progress.close()
			return a.confirmCapabilities(ctx, r)
		},
		ConfirmReplace: func(s installer.Skill, other *openclaw.Skill) bool {
			progress.close()
			return a.confirm(ctx, fmt.Sprintf("%s calls itself %q, so it would replace %s. Go ahead?", s.Ref(), other.Name, a.shortPath(other.Dir)))
		},
	}
}

// downloadProgress shows a bar from the first byte on.
type downloadProgress struct {
	out *terminal.Printer
	bar *terminal.Bar
}

func (p *downloadProgress) set(done, total int64) {
	if p.bar == nil {
		p.bar = p.out.NewBar("Downloading", total)
	}
	p.bar.Set(done)
}

func (p *downloadProgress) close() {
	if p.bar != nil {
		p.bar.Close()
		p.bar = nil
	}
}
