package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/skill"
)

// Builder normalises files that arrive one at a time, in any order. The zero
// value is ready to use. After an error, every call returns that error.
type Builder struct {
	stored  bool // check, but do not normalise
	spool   *spool
	files   []spooledFile
	omitted omissions
	entries int
	err     error
}

type spooledFile struct {
	File
	offset int64
}

var errFinished = errors.New("bundle: use of a finished Builder")

// Add takes in one file, under a slash-separated path. It reads r to its end,
// unless the file is left out or refused.
func (b *Builder) Add(path string, executable bool, r io.Reader) error {
	mode := fileMode(executable)
	if b.err == nil {
		b.err = b.add(path, mode, func() (io.ReadCloser, error) { return io.NopCloser(r), nil })
	}
	return b.err
}

// add takes in an entry of any type, and opens it only if it ships.
func (b *Builder) add(raw string, mode fs.FileMode, open func() (io.ReadCloser, error)) error {
	if b.entries++; b.entries > MaxEntries {
		return tooManyEntries()
	}
	path, err := cleanPath(raw)
	if err != nil || mode.IsDir() {
		return err
	}
	if b.stored {
		if err := checkStoredPath(raw, path); err != nil {
			return err
		}
	} else if part, reason := leftOver(path); part != "" {
		b.omitted.add(part, reason)
		return nil
	}
	switch {
	case path == "" || strings.HasSuffix(raw, "/"):
		return invalid(raw, "a file has no name", "give it one")
	case mode&fs.ModeSymlink != 0:
		return invalid(path, "it is a link, which a skill cannot hold", "put a copy in its place, or leave it out")
	case !mode.IsRegular():
		return invalid(path, "it is not a regular file", "leave it out")
	case len(b.files) == MaxFiles:
		return tooLarge(path, fmt.Sprintf("the skill has more than %d files", MaxFiles), fixLeaveOut)
	}
	r, err := open()
	if err != nil {
		return err
	}
	defer r.Close()
	return b.store(path, mode&0o111 != 0, r)
}

func tooManyEntries() error {
	return tooLarge("", fmt.Sprintf("there are more than %d entries, counting those left out", MaxEntries), "pack the skill without folders such as .git")
}

// checkStoredPath refuses what no registry stores. Clients keep their own state
// in dot files, so a registry must not be able to plant one.
func checkStoredPath(raw, clean string) error {
	const fix = "tell the registry's operator"
	switch {
	case raw != clean:
		return invalid(raw, "the path is not in its normal form", fix)
	case isHidden(clean) || strings.Contains(clean, "/."):
		return invalid(raw, "a stored skill cannot hold hidden files", fix)
	}
	return nil
}

func (b *Builder) store(path string, executable bool, r io.Reader) error {
	if b.spool == nil {
		b.spool = new(spool)
	}
	offset := b.spool.size
	room := min(MaxFileBytes, MaxBytes-offset)
	hash := sha256.New()
	size, err := fileio.Copy(io.MultiWriter(b.spool, hash), io.LimitReader(r, room+1))
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", printable(path), err)
	case size > MaxFileBytes:
		return tooLarge(path, "the file is larger than "+mebibytes(MaxFileBytes), "leave it out, or fetch it with a download install spec")
	case size > room:
		return tooLarge(path, "with this file the skill is larger than "+mebibytes(MaxBytes), fixLeaveOut)
	}
	if !executable && !b.stored && size >= 2 {
		var start [2]byte
		if _, err := b.spool.ReadAt(start[:], offset); err != nil {
			return err
		}
		executable = string(start[:]) == "#!"
	}
	file := File{Path: path, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil)), Executable: executable}
	b.files = append(b.files, spooledFile{file, offset})
	return nil
}

// Finish checks the files as a whole and returns them as a bundle, which the
// caller must close. Whatever the outcome, the builder is then closed.
func (b *Builder) Finish() (*Bundle, error) {
	defer b.Close()
	if b.err != nil {
		return nil, b.err
	}
	bundle := &Bundle{spool: b.spool}
	if !b.stored {
		wrapper := b.unwrap()
		bundle.Wrapper = strings.TrimSuffix(wrapper, "/")
		bundle.Omitted = b.omitted.list(wrapper)
		bundle.Renamed = b.nameManifest()
	}
	slices.SortFunc(b.files, func(a, b spooledFile) int { return strings.Compare(a.Path, b.Path) })
	for _, f := range b.files {
		bundle.Files = append(bundle.Files, f.File)
		bundle.offsets = append(bundle.offsets, f.offset)
	}
	if b.err = bundle.check(); b.err != nil {
		return nil, b.err
	}
	b.spool = nil
	return bundle, nil
}

// Close discards what was added. It does not affect a bundle that
// [Builder.Finish] returned, so it can be deferred.
func (b *Builder) Close() error {
	if b.err == nil {
		b.err = errFinished
	}
	if b.spool == nil {
		return nil
	}
	return b.spool.Close()
}

// unwrap drops the folders that hold every file, and returns them as a prefix.
func (b *Builder) unwrap() (wrapper string) {
	for len(b.files) > 0 {
		top, _, _ := strings.Cut(b.files[0].Path, "/")
		top += "/"
		if slices.ContainsFunc(b.files, func(f spooledFile) bool { return !strings.HasPrefix(f.Path, top) }) {
			break
		}
		wrapper += top
		kept := b.files[:0]
		for _, f := range b.files {
			f.Path = f.Path[len(top):]
			if part, reason := leftOver(f.Path); part != "" {
				b.omitted.add(wrapper+part, reason)
			} else {
				kept = append(kept, f)
			}
		}
		b.files = kept
	}
	return wrapper
}

// nameManifest gives the manifest its proper name and returns its former one, if other.
func (b *Builder) nameManifest() string {
	paths := make([]string, len(b.files))
	for i, f := range b.files {
		paths[i] = f.Path
	}
	i := findManifest(paths)
	if i < 0 || paths[i] == skill.ManifestName {
		return ""
	}
	b.files[i].Path = skill.ManifestName
	return paths[i]
}

// findManifest returns the index of the path that serves as the manifest, or -1.
func findManifest(paths []string) int {
	if i := slices.Index(paths, skill.ManifestName); i >= 0 {
		return i
	}
	for _, name := range []string{"skill.md", "skills.md"} {
		found := -1
		for i, path := range paths {
			// The lowest path wins, so that the order of arrival does not matter.
			if strings.EqualFold(path, name) && (found < 0 || path < paths[found]) {
				found = i
			}
		}
		if found >= 0 {
			return found
		}
	}
	return -1
}

func (b *Bundle) check() error {
	paths := tree{nodes: make(map[treeKey]treeNode, len(b.Files))}
	for _, f := range b.Files {
		if err := checkPath(f.Path); err != nil {
			return err
		}
		if err := paths.addFile(f.Path); err != nil {
			return err
		}
	}
	if _, found := b.search(skill.ManifestName); !found {
		return noManifest()
	}
	return nil
}
