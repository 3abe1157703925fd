// Package lockfile reads and formats the records of what is installed.
//
// In a work folder:
//
//	.clawhub/skills.lock             ours: sorted, without timestamps, made to be committed
//	.clawhub/lock.json               the stock clients'; kept up, with unknown keys preserved
//	skills/NAME/.clawhub/receipt.json  ours: what this folder was made from, and its file hashes
//	skills/NAME/.clawhub/origin.json   the stock clients'
//
// Any of them may come from a stranger's repository, so names are checked
// before they become paths. A file that cannot be read is refused, never reset.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"clawhub.example/clawhub/installer/internal/source"
	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/skill"
)

const (
	// Folder holds the records, in a work folder and in each skill.
	Folder = ".clawhub"
	// legacyFolder is read when Folder lacks a stock client's file.
	legacyFolder = ".clawdhub"

	lockName      = "skills.lock"
	formatVersion = 1
	maxFileBytes  = 64 << 20
)

// Lock is skills.lock.
type Lock struct {
	Version int `json:"version"`
	// Skills is keyed by the name of each skill's folder.
	Skills map[string]Entry `json:"skills"`
}

// Entry says where one skill comes from.
type Entry struct {
	// Source is the registry's address, unless the entry is [Entry.Direct].
	Source string `json:"source"`
	Owner  string `json:"owner,omitempty"`
	Slug   string `json:"slug"`
	// Formerly is the reference that it was installed by, if the registry has
	// since renamed, merged or transferred it.
	Formerly string `json:"formerly,omitempty"`
	// GitHub is set if the registry points there for the files. Version is then a commit.
	GitHub GitHub `json:"github,omitzero"`
	// Range is the range or tag that updates keep to. Empty means latest.
	Range   string `json:"range,omitempty"`
	Version string `json:"version"`
	Digest  string `json:"digest"`
	Pin
}

// GitHub is a folder in a repository.
type GitHub struct {
	Repo string `json:"repo"`
	Path string `json:"path"`
}

// Pin keeps a skill as it is. Both lockfiles spell it alike.
type Pin struct {
	Pinned    bool   `json:"pinned,omitempty"`
	PinReason string `json:"pinReason,omitempty"`
}

// FormerRef is Formerly as a reference. It is zero if there is none.
func (e Entry) FormerRef() skill.Ref {
	ref, _ := skill.ParseRef(e.Formerly)
	return ref
}

// Ref names the skill and the range asked for.
func (e Entry) Ref() skill.Ref { return skill.Ref{Owner: e.Owner, Slug: e.Slug, Want: e.Range} }

// Direct reports whether the skill comes from a folder, an archive or a git
// repository. It then has no Owner, Range is its git ref, and Version its commit or content hash.
func (e Entry) Direct() bool { return source.Recorded(e.Source) }

// Check reports why the entry cannot be used.
func (e Entry) Check() error {
	_, rangeErr := skill.ParseWant(e.Range)
	_, versionErr := skill.ParseVersion(e.Version)
	if e.GitHub.Repo != "" && e.Version != "" && strings.Trim(e.Version, "0123456789abcdef") == "" {
		versionErr = nil
	}
	originErr := errors.Join(skill.CheckHandle(e.Owner), rangeErr, versionErr)
	if e.Direct() {
		originErr = source.CheckRecord(e.Source, e.Range, e.Version)
	}
	if err := errors.Join(skill.CheckSlug(e.Slug), originErr); err != nil {
		return err
	}
	if e.Source == "" || !strings.HasPrefix(e.Digest, "h1:") {
		return errors.New(`it needs a "source" and an "h1:" digest`)
	}
	return nil
}

// CheckName reports why name cannot be a skill's folder: one plain name, or
// "@owner/slug" as the stock client nests them.
func CheckName(name string) error {
	last := name
	if owner, rest, nested := strings.Cut(name, "/"); nested {
		handle, marked := strings.CutPrefix(owner, "@")
		if !marked || skill.CheckHandle(handle) != nil {
			return fmt.Errorf("%.120q is not the name of a skill's folder", name)
		}
		last = rest
	}
	unsafe := func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\:*?"<>|@`, r) }
	if !filepath.IsLocal(last) || last[0] == '.' || strings.ContainsFunc(last, unsafe) {
		return fmt.Errorf("%.120q is not the name of a skill's folder", name)
	}
	return nil
}

// Path returns the place of skills.lock in a work folder.
func Path(workdir string) string { return filepath.Join(workdir, Folder, lockName) }

// Exists reports whether a folder has a lockfile, ours or the stock clients'.
func Exists(workdir string) bool {
	for _, path := range []string{Path(workdir), StockPath(workdir), filepath.Join(workdir, legacyFolder, stockLockName)} {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}

// Read returns a work folder's lock, which is empty if there is none.
func Read(workdir string) (*Lock, error) {
	path := Path(workdir)
	lock := &Lock{}
	err := readJSON(path, lock)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		lock.Version = formatVersion
	case lock.Version > formatVersion:
		return nil, fmt.Errorf("%s has format version %d, which is newer than this clawhub: upgrade clawhub", path, lock.Version)
	case err != nil:
		return nil, damaged(path, err)
	case lock.Version != formatVersion:
		return nil, damaged(path, errors.New(`it has no "version"`))
	}
	for name, entry := range lock.Skills {
		if err := errors.Join(CheckName(name), entry.Check()); err != nil {
			return nil, damaged(path, fmt.Errorf("entry %.120q: %w", name, err))
		}
	}
	if lock.Skills == nil {
		lock.Skills = map[string]Entry{}
	}
	return lock, nil
}

// Marshal returns the file's content.
func (l *Lock) Marshal() ([]byte, error) { return atomicfile.MarshalJSON(l) }

func damaged(path string, cause error) error {
	return fmt.Errorf("cannot read %s: %w\nNothing was changed. Mend the file, restore it from version control, or move it away to start a new one", path, cause)
}

func readJSON(path string, v any) error {
	data, _, err := fileio.Read(path, maxFileBytes)
	if err != nil {
		return err
	}
	if len(data) > maxFileBytes {
		return fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err = json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if bytes.Contains(data, []byte("\n<<<<<<< ")) {
			return errors.New("it has an unresolved merge conflict")
		}
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	return err
}
