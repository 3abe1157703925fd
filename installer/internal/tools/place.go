package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/internal/lazy"
	"clawhub.example/clawhub/internal/shell"
	"clawhub.example/clawhub/skill"
)

// stagePrefix starts the name of everything temporary.
const stagePrefix = ".clawhub-tool-"

var (
	programName = lazy.Regexp(`^\w[\w.+@-]*$`)
	// A skill never gets to supply what the system and OpenClaw trust by name,
	// even on a machine that lacks it today.
	reservedProgram = lazy.Regexp(`(?i)^(sudo|doas|su|sh|bash|zsh|env|ssh|git|node|npm|npx|openclaw)(\.(exe|com|cmd|bat))?$`)
	windowsDevice   = lazy.Regexp(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// checkName says why no program of this name may go in the folder of programs.
func (t *Toolbox) checkName(program string) error {
	if !programName().MatchString(program) || t.Platform == windows && windowsDevice().MatchString(program) {
		return fmt.Errorf("%q is not a plain program name", program)
	}
	if reservedProgram().MatchString(program) {
		return fmt.Errorf("a skill's package may not supply %s; install it from its makers or your system's packages", program)
	}
	if path, found := t.find(program); found && filepath.Dir(path) != t.BinDir() {
		return fmt.Errorf("another %s would shadow %s", program, path)
	}
	return nil
}

// checkProgram is checkName, and also refuses a name that is in use.
func (t *Toolbox) checkProgram(record *Record, program string) error {
	if err := t.checkName(program); err != nil {
		return err
	}
	placed := record.files()
	for _, name := range t.fileNames(program) {
		if _, err := t.replaceable(placed, filepath.Join(t.BinDir(), name)); err != nil {
			return err
		}
	}
	return nil
}

// replaceable returns what is at path, and an error unless that is nothing or ours.
func (t *Toolbox) replaceable(placed map[string]File, path string) (File, error) {
	current, err := describe(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return File{}, nil
	case err != nil:
		return File{}, err
	// A link into a private prefix comes from a pasted line or a killed run.
	case placed[path] == current, current.Link != "" && within(t.DataDir, current.Link):
		return current, nil
	}
	return current, fmt.Errorf("%s is in the way and clawhub did not place it, or it has changed since; move it away", path)
}

// transaction places files so that either all of them stay, and are recorded, or none.
type transaction struct {
	*Toolbox
	plan    *Plan
	record  *Record
	placed  map[string]File // as recorded before this transaction
	tool    Tool
	outcome Outcome
	undo    []func() error
	backups []string
}

// change runs apply under the lock, and records or undoes what it did.
func (t *Toolbox) change(ctx context.Context, plan *Plan, apply func(*transaction) error) (*Outcome, error) {
	lock, err := t.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if len(t.stillMissing(plan.Programs)) == 0 {
		return nil, ErrNothingToDo
	}
	record, err := ReadRecord(t.DataDir)
	if err != nil {
		return nil, err
	}
	sweep(t.DataDir)
	tx := &transaction{
		Toolbox: t, plan: plan, record: record, placed: record.files(),
		tool: Tool{Spec: plan.Spec, Skills: []string{plan.Skill}, Prefix: plan.prefix, Files: []File{}},
	}
	if err = apply(tx); err == nil {
		err = tx.commit()
	}
	if err != nil {
		for _, undo := range slices.Backward(tx.undo) {
			err = errors.Join(err, undo())
		}
		return nil, err
	}
	return &tx.outcome, nil
}

func (tx *transaction) commit() error {
	if len(tx.tool.Files) > 0 || tx.tool.Prefix != "" {
		tx.record.add(tx.tool)
		if err := tx.record.write(tx.DataDir); err != nil {
			return err
		}
	}
	for _, backup := range tx.backups {
		os.Remove(backup) // a leftover is harmless
	}
	return nil
}

func (tx *transaction) makeDir(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := tx.makeDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		if info, statErr := os.Stat(dir); statErr == nil && info.IsDir() {
			return nil // another program made it first
		}
		return err
	}
	tx.undo = append(tx.undo, func() error {
		os.Remove(dir) // it stays if others have begun to use it
		return nil
	})
	return nil
}

func (tx *transaction) makePrefix(prefix string) error {
	if _, err := os.Stat(prefix); err == nil {
		return nil
	}
	if err := tx.makeDir(prefix); err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.RemoveAll(prefix) })
	return nil
}

// put clears path of anything of ours, has create fill it, and records the result.
func (tx *transaction) put(path string, create func() error) error {
	current, err := tx.replaceable(tx.placed, path)
	if err != nil {
		return err
	}
	if current.Path != "" {
		backup := filepath.Join(filepath.Dir(path), stagePrefix+rand.Text())
		if err := atomicfile.Rename(path, backup); err != nil {
			return err
		}
		tx.backups = append(tx.backups, backup)
		tx.undo = append(tx.undo, func() error { return atomicfile.Rename(backup, path) })
	}
	if err := tx.makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := create(); err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.Remove(path) })
	file, err := describe(path)
	tx.tool.Files = append(tx.tool.Files, file)
	if filepath.Dir(path) == tx.BinDir() {
		tx.outcome.Placed = append(tx.outcome.Placed, path)
	}
	return err
}

// putFile gives path the content and mode of source. A file that already has
// that content, from OpenClaw's own installer or a killed run, is left alone.
func (tx *transaction) putFile(path, source string) error {
	if target, err := os.Readlink(source); err == nil {
		if current, _ := os.Readlink(path); current == target {
			return nil
		}
		return tx.put(path, func() error { return os.Symlink(target, path) })
	}
	if current, err := tx.replaceable(tx.placed, path); err != nil {
		if wanted, _ := describe(source); current.SHA256 != "" && current.SHA256 == wanted.SHA256 {
			return nil
		}
		return err
	}
	return tx.put(path, func() error {
		// A hard link appears whole, and never replaces anything.
		if err := os.Link(source, path); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
		content, err := os.Open(source)
		if err != nil {
			return err
		}
		defer content.Close()
		info, err := content.Stat()
		if err != nil {
			return err
		}
		return atomicfile.Write(path, content, info.Mode().Perm())
	})
}

// expose makes the program at target available under its required name.
func (tx *transaction) expose(program, target string) error {
	if err := tx.checkProgram(tx.record, program); err != nil {
		if slices.Contains(tx.plan.Programs, program) {
			return err
		}
		return nil // the plan did not promise it
	}
	path := filepath.Join(tx.BinDir(), program)
	shim := shellShim(target)
	switch kind := tx.plan.Spec.Kind; {
	case tx.Platform != windows && !tx.plan.useShims:
		return tx.put(path, func() error { return os.Symlink(target, path) })
	case tx.Platform != windows:
	case kind == skill.KindGo, kind == skill.KindUV:
		// These need no file beside them, and an .exe can be run without a shell.
		return tx.putFile(withExtension(path, ".exe"), target)
	default:
		path, shim = withExtension(path, ".cmd"), batchShim(target, tx.Home)
	}
	return tx.put(path, func() error { return atomicfile.Write(path, strings.NewReader(shim), 0o755) })
}

func withExtension(path, ext string) string {
	if strings.EqualFold(filepath.Ext(path), ext) {
		return path
	}
	return path + ext
}

func shellShim(target string) string {
	return "#!/bin/sh\nexec " + shell.Quote(target) + " \"$@\"\n"
}

// batchShim stands in for a link, which takes privileges on Windows. cmd.exe
// does not read UTF-8, so the path avoids the user's name where it can.
func batchShim(target, home string) string {
	base := ""
	if rel, err := filepath.Rel(home, target); err == nil && filepath.IsLocal(rel) {
		base, target = `%~dp0..\..\`, rel
	}
	target = strings.NewReplacer("%", "%%", "/", `\`).Replace(target)
	return `@"` + base + target + "\" %*\r\n"
}

// sweep removes the temporary folders that killed runs left in dir.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagePrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
