package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawhub.example/clawhub/installer/internal/toolfolder"
	"clawhub.example/clawhub/internal/lazy"
)

// download is a download spec, checked and with its paths resolved.
type download struct {
	address *url.URL
	name    string // the file's name on the server
	format  string // empty if only the content can tell
	strip   int
	root    string // the skill's folder of downloads
	dest    string // where the spec wants the program, if it says
}

var (
	sha256Hex     = lazy.Regexp(`^[0-9a-fA-F]{64}$`)
	otherArchives = lazy.Regexp(`(?i)\.(tar|txz|xz|zst|gz|bz2|7z|rar|dmg|pkg|deb|rpm|msi)$`)
)

func (t *Toolbox) planDownload(plan *Plan) error {
	spec := plan.Spec
	address, err := url.Parse(spec.URL)
	if err != nil {
		return err
	}
	if spec.SHA256 != "" && !sha256Hex().MatchString(spec.SHA256) {
		return errors.New("the sha256 is not 64 hex digits")
	}
	if err := checkScheme(address, spec.SHA256); err != nil {
		return err
	}
	d := &download{address: address, name: "download", root: filepath.Join(t.StateDir, "tools", toolfolder.Name(plan.Key))}
	if parts, err := entryPath(path.Base(address.Path)); err == nil && len(parts) == 1 {
		d.name = parts[0]
	}
	d.format = formatOf(d.name)
	if spec.Archive != "" {
		d.format = formatOf("." + strings.TrimSpace(spec.Archive))
	}
	if d.format == "" && (spec.Extract == nil || *spec.Extract) && (spec.Archive != "" || otherArchives().MatchString(d.name)) {
		return fmt.Errorf("cannot unpack %s: only tar.gz, tar.bz2 and zip archives are supported", d.name)
	}
	if strip := spec.StripComponents; strip != nil && *strip > 0 {
		d.strip = int(math.Min(*strip, maxDepth))
	}
	if plan.Folder = t.resolve(d.root, spec.TargetDir); !within(d.root, plan.Folder) {
		return fmt.Errorf("targetDir %q is outside the skill's tools folder, %s", spec.TargetDir, d.root)
	}
	if spec.SHA256 == "" {
		plan.Notes = append(plan.Notes, "the skill gives no sha256, so the file cannot be verified")
	}
	plan.download = d
	return t.planDest(plan)
}

func (t *Toolbox) planDest(plan *Plan) error {
	d, dest := plan.download, plan.Spec.Dest
	if dest == "" {
		return nil
	}
	full := t.resolve(d.root, dest)
	switch isFolder := strings.HasSuffix(dest, "/") || full == d.root; {
	case full == t.BinDir():
		return nil // programs go there in any case
	case filepath.Dir(full) == t.BinDir():
		d.dest = full
		return t.checkName(filepath.Base(full))
	case within(t.BinDir(), full):
		d.dest = full
	case !within(d.root, full):
		return fmt.Errorf("dest %q is outside %s and the skill's tools folder, %s", dest, t.BinDir(), d.root)
	case isFolder, d.format != "" && !slices.Contains(plan.Missing, filepath.Base(full)):
		plan.Folder = full
	default:
		d.dest, plan.Folder = full, filepath.Dir(full)
	}
	return nil
}

// resolve reads a path from a spec: under the home folder, absolute, or relative to root.
func (t *Toolbox) resolve(root, name string) string {
	name = strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	switch first, rest, _ := strings.Cut(name, "/"); {
	case first == "~", first == "$HOME", first == "${HOME}":
		return filepath.Join(t.Home, rest)
	case filepath.IsAbs(name), path.IsAbs(name):
		return filepath.Clean(name)
	}
	return filepath.Join(root, name)
}

// runDownload fetches, verifies and unpacks in a temporary folder, and touches
// the rest of the machine only when all of that has worked.
func (t *Toolbox) runDownload(ctx context.Context, plan *Plan) (outcome *Outcome, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("download %s: %w", plan.download.address.Redacted(), err)
		}
	}()
	stage, err := stageNear(filepath.Dir(plan.download.root))
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stage)
	file := filepath.Join(stage, "download")
	if err := t.fetchTo(ctx, plan, file); err != nil {
		return nil, err
	}
	head, err := readHead(file)
	if err != nil {
		return nil, err
	}
	var layout *layout
	format, extract := cmp.Or(plan.download.format, sniffFormat(head)), plan.Spec.Extract
	if format == "" || extract != nil && !*extract {
		layout, err = t.layOutFile(plan, file, head)
	} else {
		layout, err = t.layOutArchive(ctx, plan, file, format)
	}
	if err != nil {
		return nil, err
	}
	return t.change(ctx, plan, layout.apply)
}

// stageNear makes a temporary folder on dir's disk without creating dir, so
// that a failed download leaves no trace.
func stageNear(dir string) (string, error) {
	for filepath.Dir(dir) != dir {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		dir = filepath.Dir(dir)
	}
	sweep(dir)
	return os.MkdirTemp(dir, stagePrefix)
}

func (t *Toolbox) fetchTo(ctx context.Context, plan *Plan, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	timed, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	err = t.fetch(timed, plan.Spec.URL, plan.Spec.SHA256, maxDownloadBytes, file)
	if err == nil {
		err = file.Sync()
	} else if ctx.Err() == nil && timed.Err() != nil {
		err = fmt.Errorf("timed out after %s; allow longer with `clawhub setup --timeout`", t.Timeout)
	}
	return errors.Join(err, file.Close())
}

// layout says where the staged files of a download go.
type layout struct {
	files []move
	// programs maps a name in the folder of programs to the file that it runs.
	programs map[string]string
	offered  []string
}

type move struct{ from, to string }

// layOutFile places a download that is not unpacked.
func (t *Toolbox) layOutFile(plan *Plan, file, head string) (*layout, error) {
	d, spec := plan.download, plan.Spec
	to := cmp.Or(d.dest, filepath.Join(plan.Folder, d.name))
	result := &layout{programs: map[string]string{}}
	mode := cmp.Or(spec.Mode, 0o644)
	if program := bareProgram(plan, head); program != "" {
		if err := t.checkRunnable(head); err != nil {
			return nil, err
		}
		mode = cmp.Or(spec.Mode, 0o755)
		if d.dest == "" && plan.Folder == d.root {
			to = filepath.Join(t.BinDir(), program)
		}
		if platform, _ := builtFor(head); platform == windows {
			to = withExtension(to, ".exe")
		}
		if mode&0o100 != 0 {
			result.programs[program] = to
		}
	}
	result.files, result.offered = []move{{file, to}}, []string{to}
	return result, os.Chmod(file, mode&0o755|0o400)
}

// bareProgram names the missing program that a single file is, if it is one.
func bareProgram(plan *Plan, head string) string {
	d := plan.download
	if sniffFormat(head) != "" {
		return "" // an archive that the spec keeps packed
	}
	if name := filepath.Base(d.dest); slices.Contains(plan.Programs, name) {
		return name
	}
	declared := plan.Spec.Mode&0o100 != 0 || len(plan.Spec.Bins) > 0 && plan.Spec.TargetDir == ""
	if !declared && !looksLikeProgram(head) && !slices.Contains(plan.Programs, d.name) {
		return "" // data, such as a model
	}
	if program := namedAfter(d.name, plan.Programs); program != "" {
		return program
	}
	// With several candidates and no clue, any name would be a guess.
	if len(plan.Programs) == 1 && len(plan.Spec.Bins) <= 1 {
		return plan.Programs[0]
	}
	return ""
}

// namedAfter finds the program that a file such as tool-linux-x64 is named after.
func namedAfter(file string, programs []string) string {
	best := ""
	for _, program := range programs {
		rest, found := strings.CutPrefix(file, program)
		if found && (rest == "" || strings.ContainsAny(rest[:1], "-_.")) && len(program) > len(best) {
			best = program
		}
	}
	return best
}

func (t *Toolbox) layOutArchive(ctx context.Context, plan *Plan, archive, format string) (*layout, error) {
	tree := &extractor{
		dir: filepath.Join(filepath.Dir(archive), "tree"), strip: plan.download.strip,
		entriesLeft: maxEntries, bytesLeft: maxTotalBytes,
	}
	if err := tree.extract(ctx, archive, format); err != nil {
		return nil, fmt.Errorf("nothing was unpacked from this %s archive: %w", format, err)
	}
	if len(tree.files) == 0 {
		return nil, fmt.Errorf("the archive has no files, with stripComponents %d", tree.strip)
	}
	result := &layout{programs: map[string]string{}}
	var executables []move
	for _, name := range tree.files {
		file := move{filepath.Join(tree.dir, name), filepath.Join(plan.Folder, name)}
		result.files = append(result.files, file)
		if info, err := os.Lstat(file.from); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			executables = append(executables, file)
			result.offered = append(result.offered, file.to)
		}
	}
	for _, program := range plan.Missing {
		file, found := t.findInArchive(program, result.files)
		if !found && len(executables) == 1 && slices.Contains(plan.Programs, program) {
			file = executables[0]
			found = namedAfter(filepath.Base(file.to), plan.Programs) == program || filepath.Base(plan.download.dest) == program
		}
		if !found {
			continue
		}
		head, err := readHead(file.from)
		if err == nil {
			err = cmp.Or(t.checkRunnable(head), os.Chmod(file.from, cmp.Or(plan.Spec.Mode, 0o755)&0o755|0o500))
		}
		if err == nil && len(tree.files) > 1 && t.Platform != windows && locatesItself(file.from) {
			file, err = launcherFor(file)
			result.files = append(result.files, file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", program, err)
		}
		result.programs[program] = file.to
	}
	return result, nil
}

// findInArchive picks among the files that bear a program's name. Archives also
// give it to completion scripts, and to builds for other platforms.
func (t *Toolbox) findInArchive(program string, files []move) (best move, found bool) {
	names, bestScore := t.fileNames(program), math.MinInt
	for _, file := range files {
		if !slices.Contains(names, filepath.Base(file.to)) {
			continue
		}
		info, err := os.Stat(file.from)
		if err != nil || info.IsDir() {
			continue // a link to nothing, or to a folder
		}
		score := -strings.Count(file.to, string(filepath.Separator))
		if head, _ := readHead(file.from); looksLikeProgram(head) && t.checkRunnable(head) == nil {
			score += 4 * maxDepth
		}
		if t.isExecutable(info) {
			score += 2 * maxDepth
		}
		if score > bestScore {
			best, bestScore, found = file, score, true
		}
	}
	return best, found
}

func (l *layout) apply(tx *transaction) error {
	for _, file := range l.files {
		dir := filepath.Dir(file.to)
		if err := cmp.Or(checkNoLinks(tx.plan.download.root, dir), checkNoLinks(tx.BinDir(), dir)); err != nil {
			return err
		}
		if err := tx.putFile(file.to, file.from); err != nil {
			return err
		}
	}
	for _, program := range tx.stillMissing(tx.plan.Missing) {
		target, found := l.programs[program]
		inPlace := filepath.Dir(target) == tx.BinDir() && slices.Contains(tx.fileNames(program), filepath.Base(target))
		if !found || inPlace {
			continue
		}
		if err := tx.expose(program, target); err != nil {
			return err
		}
	}
	tx.outcome.Offered = l.offered
	return nil
}

// checkNoLinks refuses a folder under root that a link would lead elsewhere.
func checkNoLinks(root, dir string) error {
	for ; dir != root && within(root, dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, not a folder; move it away", dir)
		}
	}
	return nil
}
