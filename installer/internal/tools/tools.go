// Package tools runs install specs and puts the programs that they supply
// where OpenClaw looks.
//
// A package manager never writes to the user's folder of programs. Each package
// gets a prefix of its own, and only the programs that a skill lacks are linked
// from there, so a package's other programs can neither replace nor shadow any.
//
//	~/.local/bin/PROGRAM                       a link, a shim or a downloaded program
//	DATA/clawhub/tools/MANAGER/PACKAGE/        a private prefix
//	DATA/clawhub/tools/placed.json             what we placed; see [Record]
//	DATA/clawhub/tools/placed.lock             held while any of these change
//	STATE/tools/KEY/                           a skill's downloads, as in OpenClaw
package tools

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"time"

	"clawhub.example/clawhub/internal/environ"
	"clawhub.example/clawhub/skill"
)

const windows = "win32"

// ErrNothingToDo means that another run supplied the programs in the meantime.
var ErrNothingToDo = errors.New("the programs are already there")

// Toolbox sets up programs on one machine.
type Toolbox struct {
	Env environ.Env
	// Platform is the OS by Node's name, and Arch the CPU by Go's.
	Platform, Arch string
	// Home is the user's, DataDir ours, and StateDir OpenClaw's.
	Home, DataDir, StateDir string
	// NodeManager is npm, pnpm, yarn or bun.
	NodeManager string
	// LookPath finds a program as OpenClaw would at this moment.
	LookPath func(program string) (path string, found bool)

	// Timeout bounds each command and each download.
	Timeout time.Duration
	// Output receives what installers print, without control characters.
	Output io.Writer
	// Progress follows a download. The total is -1 if the server gives none.
	Progress func(done, total int64)
}

// Request asks for the programs of one install spec.
type Request struct {
	// Skill is the skill's name, and Key its key in OpenClaw's configuration.
	Skill, Key string
	Spec       skill.InstallSpec
	// Programs are the missing programs that Spec is expected to supply.
	Programs []string
	// Missing are all that the skill lacks. Any that Spec supplies are placed.
	Missing []string
}

// Plan is what running a request would do.
type Plan struct {
	Request
	// Commands run in order. A download has none.
	Commands []Command
	// MayBuild reports whether the commands may run the package's build code.
	MayBuild bool
	// Notes tell where the plan departs from the spec as written.
	Notes []string
	// Folder is where the package or the download goes.
	Folder string

	prefix   string   // the private prefix, if the commands write to one
	binDirs  []string // where the commands leave programs
	useShims bool     // those programs do not work through a link
	download *download
}

// Outcome is what a plan that ran without error left behind.
type Outcome struct {
	// Placed lists what was added to the folder of programs.
	Placed []string
	// Offered lists programs that the package came with, to explain a miss.
	Offered []string
}

// BinDir is the folder of programs that OpenClaw searches and we write to.
func (t *Toolbox) BinDir() string { return filepath.Join(t.Home, ".local", "bin") }

// Managers lists the kinds whose package manager is on this machine.
func (t *Toolbox) Managers() []skill.Kind {
	kinds := []skill.Kind{skill.KindBrew, skill.KindNode, skill.KindGo, skill.KindUV}
	return slices.DeleteFunc(kinds, func(kind skill.Kind) bool {
		_, found := t.find(t.Manager(kind))
		return !found
	})
}

// Manager names the program that installs specs of a kind.
func (t *Toolbox) Manager(kind skill.Kind) string {
	if kind == skill.KindNode {
		return t.NodeManager
	}
	return string(kind)
}

// Plan works out how to run a request, and changes nothing. An error says why
// the request must not be run.
func (t *Toolbox) Plan(request Request) (*Plan, error) {
	plan := &Plan{Request: request}
	build := t.planCommands
	if request.Spec.Kind == skill.KindDownload {
		build = t.planDownload
	}
	if err := build(plan); err != nil {
		return nil, err
	}
	if request.Spec.Kind == skill.KindBrew {
		return plan, nil // it has its own folder of programs, and guards it
	}
	record, err := ReadRecord(t.DataDir)
	if err != nil {
		return nil, err
	}
	var refusals []error
	plan.Programs = slices.DeleteFunc(slices.Clone(plan.Programs), func(program string) bool {
		err := t.checkProgram(record, program)
		if err != nil {
			refusals, plan.Notes = append(refusals, err), append(plan.Notes, err.Error())
		}
		return err != nil
	})
	if len(plan.Programs) == 0 {
		return nil, errors.Join(refusals...)
	}
	return plan, nil
}

// Run carries out a plan. If it fails, what it placed is taken away again.
func (t *Toolbox) Run(ctx context.Context, plan *Plan) (*Outcome, error) {
	if plan.download != nil {
		return t.runDownload(ctx, plan)
	}
	return t.change(ctx, plan, func(tx *transaction) error {
		return t.runCommands(ctx, plan, tx)
	})
}

// find prefers the user's own PATH, so that their choice of npm or go is kept.
func (t *Toolbox) find(program string) (string, bool) {
	if path, found := t.lookIn(t.userPath(), program); found {
		return path, true
	}
	return t.LookPath(program)
}

func (t *Toolbox) userPath() []string {
	path, _ := t.Env.Lookup("PATH")
	return filepath.SplitList(path)
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
