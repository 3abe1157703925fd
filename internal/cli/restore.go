package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"clawhub.example/clawhub/installer"
)

// restoreFlags are those of install that concern the lock.
type restoreFlags struct{ frozen, prune, offline bool }

func (f *restoreFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.frozen, "frozen", false, "install only what skills.lock lists, and never change it")
	cmd.Flags().BoolVar(&f.prune, "prune", false, "remove the skills that clawhub installed and skills.lock no longer lists")
	cmd.Flags().BoolVar(&f.offline, "offline", false, "restore from the cache, without the network")
}

// restore is install from the lock: all of it, or what meets the requests.
func (a *app) restore(ctx context.Context, requests []installer.Request, flags installFlags, lock restoreFlags) error {
	a.offline = lock.offline
	folders, err := a.openWorkFoldersOnline(ctx)
	if err != nil {
		return err
	}
	flags.restoring, flags.noTools = true, flags.noTools || lock.offline
	progress := &downloadProgress{out: a.stderr}
	opts := installer.RestoreOptions{
		InstallOptions: a.installOptions(ctx, flags, progress),
		Only:           requests, Frozen: lock.frozen, Prune: lock.prune, Offline: lock.offline,
	}
	if folders.remote.named {
		opts.Mirror = folders.remote.registry
	}
	stopPreloading := preload(ctx, folders.machine)
	results, err := folders.installers[0].Restore(ctx, opts)
	stopPreloading()
	progress.close()
	if errors.Is(err, installer.ErrNoLock) && len(requests) == 0 {
		return usagef("%w; name a skill to install, or the folder with --workdir", err)
	}
	if err != nil {
		return err
	}
	if len(results) == 0 {
		a.report().Printf("The lock lists no skills\n")
	}
	return a.concludeInstall(ctx, folders.machine, results, flags)
}
