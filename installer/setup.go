package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"clawhub.example/clawhub/installer/internal/tools"
	"clawhub.example/clawhub/installer/openclaw"
	"clawhub.example/clawhub/internal/abridge"
	"clawhub.example/clawhub/internal/environ"
	"clawhub.example/clawhub/skill"
)

// DefaultSetupTimeout bounds one installer command or download, as in OpenClaw.
const DefaultSetupTimeout = 5 * time.Minute

// SetupOptions control [Setup]. With the zero value nothing is run.
type SetupOptions struct {
	// Env is the environment, as NAME=value entries. Nil means [os.Environ].
	Env []string
	// Consent is asked before each step runs. Nil declines them all.
	Consent func(step SetupStep) bool
	// Done is told of each step once its status is known.
	Done func(step SetupStep)
	// Progress follows a download. The total is -1 if it is unknown.
	Progress func(done, total int64)
	// Output receives a bounded amount of what installers print, as clean lines.
	Output io.Writer
	// Timeout bounds each command and download. Zero means [DefaultSetupTimeout].
	Timeout time.Duration
}

// StepStatus says how a [SetupStep] ended.
type StepStatus string

// The ways in which a step ends.
const (
	StepDone       StepStatus = "done"       // OpenClaw finds the programs
	StepDeclined   StepStatus = "declined"   // there was no consent, so nothing ran
	StepFailed     StepStatus = "failed"     // the installer or the download failed
	StepIncomplete StepStatus = "incomplete" // it succeeded, yet a program is still missing
	StepManual     StepStatus = "manual"     // it cannot be run here, and is left to a person
)

// SetupStep is one install spec: what running it means, and then how it went.
// Its texts may quote a skill's author, so escape them for a terminal.
type SetupStep struct {
	Spec skill.InstallSpec `json:"spec"`
	// Programs are the missing programs that it is expected to supply.
	Programs []string `json:"programs"`
	// Commands are exactly what is run, written as for a shell. A download has none.
	Commands []string `json:"commands,omitempty"`
	// Script is a line for a POSIX shell that does the whole step, if there is one.
	Script string `json:"script,omitempty"`
	// Folder is where the package or the download goes.
	Folder string `json:"folder,omitempty"`
	// MayBuild reports whether the commands may run the package's build code.
	MayBuild bool     `json:"mayBuild"`
	Notes    []string `json:"notes,omitempty"`

	Status StepStatus `json:"status"`
	// Message explains a failed, incomplete or manual step.
	Message string `json:"message,omitempty"`
	// Placed lists what was added to ~/.local/bin.
	Placed []string `json:"placed,omitempty"`
}

// SetupResult is what [Setup] did.
type SetupResult struct {
	Steps []SetupStep `json:"steps"`
	// Missing lists the programs that the skill still lacks.
	Missing []string `json:"missing"`
}

// Failed reports whether an installer failed and no other made up for it.
func (r *SetupResult) Failed() bool {
	return slices.ContainsFunc(r.Steps, func(step SetupStep) bool {
		return step.Status == StepFailed && slices.ContainsFunc(step.Programs, func(program string) bool {
			return slices.Contains(r.Missing, program)
		})
	})
}

// Setup runs a skill's install specs, best first, while programs that it
// requires are missing. It does nothing if none is. It is safe to run in
// several processes at once.
//
// An installer's failure is a step of the result. An error means that set-up
// could not go on at all; the result then holds the steps taken so far. It is
// [ErrUntrusted] for a skill that the scan finds malicious.
func Setup(ctx context.Context, machine *openclaw.Machine, s *openclaw.Skill, opts SetupOptions) (*SetupResult, error) {
	run := &setupRun{machine: machine, skill: s, reading: s.Manifest.Lenient, opts: opts}
	var err error
	if len(run.outstanding()) > 0 {
		err = run.all(ctx)
	}
	return &SetupResult{
		Steps:   append([]SetupStep{}, run.steps...),
		Missing: append([]string{}, run.reading.Requires.MissingPrograms(run.found)...),
	}, err
}

// setupRun is the state of one call of Setup.
type setupRun struct {
	machine *openclaw.Machine
	skill   *openclaw.Skill
	reading skill.Reading
	opts    SetupOptions
	toolbox *tools.Toolbox

	steps []SetupStep
	tried []skill.InstallSpec
	// settled holds missing programs for which another spec would be no better:
	// the user said no, or they are in place and OpenClaw does not look there.
	settled []string
}

func (r *setupRun) all(ctx context.Context) (err error) {
	if len(r.reading.Install) > 0 {
		if err := refuseMalicious(ctx, r.skill); err != nil {
			return err
		}
	}
	if r.toolbox, err = newToolbox(r.machine, r.opts); err != nil {
		return err
	}
	for ctx.Err() == nil {
		host := skill.Host{
			OS: r.toolbox.Platform, Arch: r.toolbox.Arch, PreferBrew: r.machine.PreferBrew(),
			Managers: r.toolbox.Managers(), Missing: r.outstanding(),
		}
		usable, manual := r.reading.ChooseInstall(host)
		if usable = slices.DeleteFunc(usable, r.wasTried); len(usable) > 0 {
			r.tried = append(r.tried, usable[0])
			if err := r.try(ctx, usable[0], host.Missing); err != nil {
				return err
			}
			continue
		}
		for _, spec := range slices.DeleteFunc(manual, r.wasTried) {
			step := SetupStep{Spec: spec, Programs: r.reading.Supplies(spec, host.Missing)}
			r.finish(step, StepManual, r.toolbox.ManualStep(spec))
		}
		break
	}
	return ctx.Err()
}

func newToolbox(machine *openclaw.Machine, opts SetupOptions) (*tools.Toolbox, error) {
	env := environ.Env(opts.Env)
	if env == nil {
		env = os.Environ()
	}
	dirs, err := env.Dirs()
	return &tools.Toolbox{
		Env: env, Platform: machine.Platform(), Arch: runtime.GOARCH,
		Home: machine.Home(), DataDir: filepath.Join(dirs.Data, "clawhub", "tools"), StateDir: machine.StateDir(),
		NodeManager: machine.NodeManager(), LookPath: machine.LookPath,
		Timeout: cmp.Or(opts.Timeout, DefaultSetupTimeout), Output: opts.Output, Progress: opts.Progress,
	}, err
}

// try plans one spec, asks, and runs it.
func (r *setupRun) try(ctx context.Context, spec skill.InstallSpec, missing []string) error {
	step := SetupStep{Spec: spec, Programs: r.reading.Supplies(spec, missing)}
	plan, err := r.toolbox.Plan(tools.Request{
		Skill: r.skill.Name, Key: cmp.Or(r.reading.SkillKey, r.skill.Key),
		Spec: spec, Programs: step.Programs, Missing: missing,
	})
	if errors.Is(err, tools.ErrRecord) {
		return err
	} else if err != nil {
		r.finish(step, StepManual, err.Error())
		return nil
	}
	step.Programs, step.Folder, step.MayBuild, step.Notes = plan.Programs, plan.Folder, plan.MayBuild, plan.Notes
	step.Script = r.toolbox.Script(plan)
	for _, command := range plan.Commands {
		step.Commands = append(step.Commands, command.Line(r.toolbox.Platform))
	}
	if r.opts.Consent == nil || !r.opts.Consent(step) {
		if err := ctx.Err(); err != nil {
			return err // an interrupted question is not a no
		}
		r.settled = append(r.settled, step.Programs...)
		r.finish(step, StepDeclined, "")
		return nil
	}
	outcome, err := r.toolbox.Run(ctx, plan)
	switch {
	case errors.Is(err, tools.ErrNothingToDo):
		r.finish(step, StepDone, "")
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		r.finish(step, StepFailed, err.Error())
	default:
		r.judge(step, outcome)
	}
	return nil
}

// judge does not take an installer's word for its success.
func (r *setupRun) judge(step SetupStep, outcome *tools.Outcome) {
	step.Placed = outcome.Placed
	missing := r.reading.Requires.MissingPrograms(r.found)
	absent := slices.DeleteFunc(slices.Clone(step.Programs), func(program string) bool { return !slices.Contains(missing, program) })
	// A spec that names no programs promises only to supply some.
	if len(absent) == 0 || len(step.Spec.Bins) == 0 && len(absent) < len(step.Programs) {
		step.Programs = slices.DeleteFunc(slices.Clone(step.Programs), func(program string) bool { return !r.found(program) })
		r.finish(step, StepDone, "")
		return
	}
	var where string
	switch {
	case len(outcome.Placed) > 0 && !slices.Contains(r.machine.SearchPath(), r.toolbox.BinDir()):
		r.settled = append(r.settled, absent...)
		where = fmt.Sprintf("It went to %s; add %s to OpenClaw's PATH", r.paths(outcome.Placed, 5), r.toolbox.BinDir())
	case len(outcome.Offered) > 0:
		where = "It supplied " + r.paths(outcome.Offered, 5)
	default:
		where = "It left no program that we could find in " + r.machine.Abbreviate(step.Folder)
	}
	r.finish(step, StepIncomplete, fmt.Sprintf("the installer succeeded, but OpenClaw still does not find %s.\n%s.\nSearched: %s",
		strings.Join(absent, ", "), where, r.paths(r.machine.SearchPath(), 50)))
}

func (r *setupRun) paths(paths []string, limit int) string {
	return abridge.List(paths, limit, r.machine.Abbreviate)
}

func (r *setupRun) finish(step SetupStep, status StepStatus, message string) {
	step.Status, step.Message = status, message
	r.steps = append(r.steps, step)
	if r.opts.Done != nil {
		r.opts.Done(step)
	}
}

func (r *setupRun) wasTried(spec skill.InstallSpec) bool {
	return slices.ContainsFunc(r.tried, func(tried skill.InstallSpec) bool { return reflect.DeepEqual(tried, spec) })
}

func (r *setupRun) found(program string) bool {
	_, found := r.machine.LookPath(program)
	return found
}

func (r *setupRun) outstanding() []string {
	return r.reading.Requires.MissingPrograms(func(program string) bool {
		return slices.Contains(r.settled, program) || r.found(program)
	})
}
