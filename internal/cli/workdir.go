package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"clawhub.example/clawhub/installer"
	"clawhub.example/clawhub/installer/openclaw"
)

// workdir returns the work folder that the user chose, or "" for OpenClaw's state folder.
func (a *app) workdir() string {
	if dir := cmp.Or(a.flags.workdir, a.env.Get("CLAWHUB_WORKDIR", "CLAWDHUB_WORKDIR")); dir != "" {
		return a.absolute(dir)
	}
	if !a.flags.global && installer.HasLockfile(a.cwd) {
		return a.cwd
	}
	return ""
}

// workFolders are the installers that a command acts on. The first takes new skills.
type workFolders struct {
	machine    *openclaw.Machine
	installers []*installer.Installer
	// remote is nil for a command that stays offline.
	remote *remote
}

// openWorkFolders adds, to the default work folder, OpenClaw's workspace, which
// is where the stock clients install. Commands that stay offline pass a nil remote.
func (a *app) openWorkFolders(remote *remote) (*workFolders, error) {
	machine, err := a.machine()
	if err != nil {
		return nil, err
	}
	dirs := []string{a.workdir()}
	sources := installer.SourceOptions{Env: a.env, Prompt: a.stdinIsTerminal && !a.flags.noInput}
	if !a.forOpenClaw() {
		if dirs[0], sources.Project, err = a.agentWorkdir(); err != nil {
			return nil, err
		}
	}
	if workspace := machine.Workspace(); dirs[0] == "" && installer.HasLockfile(workspace) && !sameFolder(workspace, machine.StateDir()) {
		dirs = append(dirs, workspace)
	}
	cache, err := a.cache()
	if err != nil {
		return nil, err
	}
	userDirs, err := a.env.Dirs()
	if err != nil {
		return nil, err
	}
	folders, warn := &workFolders{machine: machine, remote: remote}, a.warnOnce()
	for _, dir := range dirs {
		cfg := installer.Config{Machine: machine, Workdir: dir, SkillsDir: filepath.FromSlash(a.flags.dir), Cache: cache}
		cfg.Sources, cfg.AdvisoryDir, cfg.Warn = sources, filepath.Join(userDirs.Data, "clawhub", "advisories"), warn
		if remote != nil {
			cfg.Registry, cfg.Client = remote.registry, remote.client
		}
		in, err := installer.New(cfg)
		if err != nil {
			return nil, err
		}
		folders.installers = append(folders.installers, in)
	}
	return folders, nil
}

// openWorkFoldersOnline is openWorkFolders for a command that may ask the skills' registries.
func (a *app) openWorkFoldersOnline(ctx context.Context) (*workFolders, error) {
	remote, err := a.remote(ctx)
	if err != nil {
		return nil, err
	}
	return a.openWorkFolders(remote)
}

// warnOnce returns a function that prints each warning once.
func (a *app) warnOnce() func(error) {
	var said sync.Map
	return func(err error) {
		if _, repeated := said.LoadOrStore(err.Error(), true); !repeated {
			a.warnf("%s", err)
		}
	}
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// onInstalled runs act in the first work folder that has the skill.
func onInstalled[T any](folders *workFolders, act func(*installer.Installer) (T, error)) (result T, err error) {
	var notInstalled error
	for _, in := range folders.installers {
		if result, err = act(in); !errors.Is(err, installer.ErrNotInstalled) {
			return result, err
		}
		notInstalled = cmp.Or(notInstalled, err)
	}
	return result, notInstalled
}
