package tools

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawhub.example/clawhub/installer/internal/toolfolder"
	"clawhub.example/clawhub/internal/lazy"
	"clawhub.example/clawhub/internal/shell"
	"clawhub.example/clawhub/skill"
)

// Command is one run of a package manager, without a shell.
type Command struct {
	// Settings are "NAME=value" entries laid over the user's environment.
	Settings []string
	// AddPath lists folders appended to PATH.
	AddPath []string
	Args    []string
}

var (
	brewFormula = lazy.Regexp(`^[a-z0-9][a-z0-9+._@-]*(/[a-z0-9][a-z0-9+._@-]*){0,2}$`)
	nodePackage = lazy.Regexp(`^(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*(@[A-Za-z0-9][A-Za-z0-9._+-]*)?$`)
	goModule    = lazy.Regexp(`^[A-Za-z0-9][\w.-]*(/\w[\w.~-]*)*(/\.\.\.)?@[A-Za-z0-9][\w.+-]*$`)
	uvPackage   = lazy.Regexp(`(?i)^[a-z0-9][\w.-]*(\[[\w,.-]+\])?(` + uvBound + `(,` + uvBound + `)*)?$`)
	// The managers take a name with such an ending for a local file.
	localFile = lazy.Regexp(`(?i)\.(tgz|tbz2?|txz|tar(\.\w+)?|zip|whl|rb|json)($|\[)`)
)

const uvBound = `([<>]=?|[!~]=|===?)[\w.*+!-]+`

// target returns what to hand to the spec's manager, having made sure that it
// can only be read as the name of a package: never a flag, a path or a URL.
func target(spec skill.InstallSpec) (name string, notes []string, err error) {
	valid := false
	switch spec.Kind {
	case skill.KindBrew:
		name = spec.Formula
		if spec.Tap != "" && !strings.Contains(name, "/") {
			name = spec.Tap + "/" + name
		}
		name = strings.ToLower(name)
		valid = brewFormula().MatchString(name)
	case skill.KindNode:
		name = spec.Package
		valid = nodePackage().MatchString(name)
	case skill.KindUV:
		name = spec.Package
		valid = uvPackage().MatchString(name)
	case skill.KindGo:
		name = spec.Module
		if !strings.Contains(name, "@") {
			name += "@latest"
			notes = append(notes, "the skill names no version of "+spec.Module+", so @latest is used")
		}
		valid = goModule().MatchString(name)
	}
	if !valid || localFile().MatchString(name) {
		return "", nil, fmt.Errorf("%q is not a plain %s package name", name, spec.Kind)
	}
	return name, notes, nil
}

func (t *Toolbox) planCommands(plan *Plan) error {
	name, notes, err := target(plan.Spec)
	if err != nil {
		return err
	}
	plan.Notes = notes
	kind := plan.Spec.Kind
	manager := t.Manager(kind)
	managerPath, found := t.find(manager)
	if !found {
		if managerPath, found = t.find("brew"); !found || kind != skill.KindGo && kind != skill.KindUV {
			return fmt.Errorf("%s is not installed", manager)
		}
		plan.Commands = []Command{t.reaching(managerPath, Command{Args: []string{"brew", "install", manager}})}
		plan.Notes = append(plan.Notes, manager+" is missing, so brew installs it first")
	}
	plan.MayBuild = kind == skill.KindBrew || kind == skill.KindUV || len(plan.Commands) > 0
	if kind == skill.KindBrew {
		brewBin := filepath.Dir(managerPath)
		plan.Folder = filepath.Dir(brewBin)
		// A keg-only formula is left out of brew's own folder of programs.
		plan.binDirs = []string{filepath.Join(plan.Folder, "opt", path.Base(name), "bin"), brewBin}
		plan.Commands = []Command{t.reaching(managerPath, Command{Args: []string{"brew", "install", name}})}
		return nil
	}
	plan.prefix = filepath.Join(t.DataDir, manager, toolfolder.Name(name))
	plan.Folder = plan.prefix
	command, err := t.installInto(plan, manager, name)
	plan.Commands = append(plan.Commands, t.reaching(managerPath, command))
	return err
}

// installInto builds the command that installs a package under plan.prefix,
// whatever global folders the user has configured for the manager.
func (t *Toolbox) installInto(plan *Plan, manager, name string) (Command, error) {
	bin, global := filepath.Join(plan.prefix, "bin"), filepath.Join(plan.prefix, "global")
	plan.binDirs = []string{bin}
	switch manager {
	case "npm":
		if t.Platform == windows {
			plan.binDirs = []string{plan.prefix}
		}
		return Command{
			Settings: append([]string{"NPM_CONFIG_PREFIX=" + plan.prefix}, t.npmGlobalConfig()...),
			Args:     []string{"npm", "install", "-g", "--ignore-scripts", name},
		}, nil
	case "pnpm":
		plan.useShims = true // older pnpm shims find their package relative to $0
		return Command{
			Settings: []string{"PNPM_HOME=" + plan.prefix},
			AddPath:  []string{bin}, // pnpm refuses a folder that is not on PATH
			Args: []string{"pnpm", "add", "-g", "--ignore-scripts",
				"--config.global-dir=" + global, "--config.global-bin-dir=" + bin, name},
		}, nil
	case "yarn":
		return Command{
			Settings: []string{"YARN_IGNORE_SCRIPTS=true"}, // "yarn global" runs scripts in spite of the flag
			Args:     []string{"yarn", "global", "add", "--ignore-scripts", "--prefix", plan.prefix, "--global-folder", global, name},
		}, nil
	case "bun":
		return Command{
			Settings: []string{"BUN_INSTALL_GLOBAL_DIR=" + global, "BUN_INSTALL_BIN=" + bin},
			Args:     []string{"bun", "add", "-g", "--ignore-scripts", name},
		}, nil
	case "go":
		return Command{Settings: []string{"GOBIN=" + bin}, Args: []string{"go", "install", name}}, nil
	case "uv":
		return Command{
			Settings: []string{"UV_TOOL_DIR=" + global, "UV_TOOL_BIN_DIR=" + bin},
			Args:     []string{"uv", "tool", "install", name},
		}, nil
	}
	return Command{}, fmt.Errorf("unknown node manager %q: use npm, pnpm, yarn or bun", manager)
}

// npmGlobalConfig keeps the machine's npmrc in force. npm looks for it under
// the prefix, so moving the prefix would swap a company's registry for the public one.
func (t *Toolbox) npmGlobalConfig() []string {
	if t.Env.Get("NPM_CONFIG_GLOBALCONFIG", "npm_config_globalconfig") != "" {
		return nil
	}
	prefix := t.Env.Get("npm_config_prefix", "NPM_CONFIG_PREFIX")
	if prefix == "" {
		node, _ := t.find("node")
		node, err := filepath.EvalSymlinks(node)
		if err != nil || !filepath.IsAbs(node) {
			return nil
		}
		if prefix = filepath.Dir(node); t.Platform != windows {
			prefix = filepath.Dir(prefix)
		}
	}
	npmrc := filepath.Join(prefix, "etc", "npmrc")
	if _, err := os.Stat(npmrc); err != nil {
		return nil
	}
	return []string{"NPM_CONFIG_GLOBALCONFIG=" + npmrc}
}

// reaching makes a manager that only OpenClaw's wider PATH has reachable by name.
func (t *Toolbox) reaching(managerPath string, command Command) Command {
	dir := filepath.Dir(managerPath)
	if !slices.ContainsFunc(t.userPath(), func(entry string) bool { return filepath.Clean(entry) == dir }) {
		command.AddPath = append([]string{dir}, command.AddPath...)
	}
	return command
}

// Line writes a command for a POSIX shell or, on Windows, for PowerShell.
func (c Command) Line(platform string) string {
	var words []string
	if platform == windows {
		for _, setting := range c.Settings {
			name, value, _ := strings.Cut(setting, "=")
			words = append(words, "$env:"+name+"="+quotePowerShell(value)+";")
		}
		if len(c.AddPath) > 0 {
			words = append(words, "$env:PATH+="+quotePowerShell(";"+strings.Join(c.AddPath, ";"))+";")
		}
		words = append(words, c.Args[0])
		for _, arg := range c.Args[1:] {
			if shell.Quote(arg) != arg || strings.ContainsAny(arg, "@,") {
				arg = quotePowerShell(arg)
			}
			words = append(words, arg)
		}
		return strings.Join(words, " ")
	}
	for _, setting := range c.Settings {
		name, value, _ := strings.Cut(setting, "=")
		words = append(words, name+"="+shell.Quote(value))
	}
	if len(c.AddPath) > 0 {
		words = append(words, `PATH="$PATH":`+shell.Quote(strings.Join(c.AddPath, ":")))
	}
	for _, arg := range c.Args {
		words = append(words, shell.Quote(arg))
	}
	return strings.Join(words, " ")
}

// Script is one line for a POSIX shell that does what the plan does, linking
// included. It is empty for a download and on Windows, where there is none.
func (t *Toolbox) Script(plan *Plan) string {
	if plan.download != nil || t.Platform == windows {
		return ""
	}
	var steps []string
	for _, command := range plan.Commands {
		steps = append(steps, command.Line(t.Platform))
	}
	if plan.prefix == "" {
		return strings.Join(steps, " && ")
	}
	line := strings.Join(append(steps, "mkdir -p "+shell.Quote(t.BinDir())), " && ")
	var links []string
	for _, program := range plan.Programs {
		from, to := filepath.Join(plan.binDirs[0], program), shell.Quote(filepath.Join(t.BinDir(), program))
		link := "ln -s " + shell.Quote(from) + " " + to
		if plan.useShims {
			lines := strings.Split(shellShim(from), "\n")
			link = fmt.Sprintf(`(set -C; printf '%%s\n' %s %s >%s) && chmod +x %[3]s`, shell.Quote(lines[0]), shell.Quote(lines[1]), to)
		}
		links = append(links, "test -e "+shell.Quote(from)+" && "+link)
	}
	if len(links) == 1 {
		return line + " && " + links[0]
	}
	return line + " && { " + strings.Join(links, "; ") + "; }"
}

func quotePowerShell(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// ManualStep tells a person what to do about a spec that cannot be run here.
func (t *Toolbox) ManualStep(spec skill.InstallSpec) string {
	if spec.Manual != "" {
		return "the skill asks for a step that clawhub does not run: " + spec.Manual
	}
	name, _, err := target(spec)
	if err != nil {
		return err.Error()
	}
	manager := t.Manager(spec.Kind)
	if spec.Kind == skill.KindBrew {
		return fmt.Sprintf("brew is not installed: install Homebrew and run `brew install %s`, or get the program another way", name)
	}
	return fmt.Sprintf("%s is not installed, and %s needs it: install %[1]s, then run `clawhub setup` for this skill", manager, name)
}
