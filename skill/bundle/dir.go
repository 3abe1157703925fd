package bundle

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"clawhub.example/clawhub/internal/fileio"
)

const packagesFolder = "node_modules"

// FromDir normalises the skill in a folder. Besides what is always left out, it
// skips node_modules and whatever the .gitignore, .clawhubignore and
// .clawdhubignore beside the manifest match. These are read in that order as
// one list, without regard to letter case, and cannot exclude the manifest.
// Folders that are left out are not entered, and no link within dir is followed
// to a file that ships.
func FromDir(dir string) (*Bundle, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the skill's folder %s: %w", dir, fileio.Cause(err))
	}
	defer root.Close()
	w := &walker{root: root}
	defer w.builder.Close()
	if err := w.findSkill("."); err != nil {
		return nil, err
	}
	return w.builder.Finish()
}

type walker struct {
	root     *os.Root
	builder  Builder
	ignore   ignoreList
	manifest string
}

// findSkill goes down through wrapper folders and takes in the skill below
// them. It gives up at once on any other folder, such as a home folder.
func (w *walker) findSkill(folder string) error {
	if err := w.ignore.read(w.root, folder); err != nil {
		return err
	}
	entries, err := readFolder(w.root, folder)
	if err != nil {
		return err
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry.Name())
		}
	}
	if i := findManifest(files); i >= 0 {
		w.manifest = path.Join(folder, files[i])
		return w.walk(folder, entries)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return w.omit(folder, entry, true) })
	if len(entries) != 1 || !entries[0].IsDir() {
		return noManifest()
	}
	return w.findSkill(path.Join(folder, entries[0].Name()))
}

func (w *walker) walk(folder string, entries []fs.DirEntry) error {
	for _, entry := range entries {
		if w.omit(folder, entry, folder == path.Dir(w.manifest)) {
			continue
		}
		name := path.Join(folder, entry.Name())
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if err := w.builder.add(name, info.Mode(), func() (io.ReadCloser, error) { return w.root.Open(name) }); err != nil {
			return err
		}
		if !entry.IsDir() {
			continue
		}
		inner, err := readFolder(w.root, name)
		if err != nil {
			return err
		}
		if err := w.walk(name, inner); err != nil {
			return err
		}
	}
	return nil
}

// omit reports whether an entry is left out, and records why. The folder is at
// the top if it holds or wraps the skill.
func (w *walker) omit(folder string, entry fs.DirEntry, top bool) bool {
	name := path.Join(folder, entry.Name())
	if name == w.manifest {
		return false
	}
	_, reason := leftOver(name)
	if top {
		_, reason = leftOver(entry.Name())
	}
	switch {
	case reason != "":
	case entry.Name() == packagesFolder:
		reason = reasonPackages
	default:
		reason = w.ignore.reason(name, entry.IsDir())
	}
	if reason == "" {
		return false
	}
	if entry.IsDir() {
		name += "/"
	}
	w.builder.omitted.add(norm.NFC.String(name), reason)
	return true
}

// readFolder is fs.ReadDir without its demand that names be UTF-8, so that a
// bad name gets a proper refusal.
func readFolder(root *os.Root, name string) ([]fs.DirEntry, error) {
	folder, err := root.OpenFile(name, os.O_RDONLY|fileio.Quick, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, byName)
	return entries, err
}

// ScanDir hashes an installed skill as it is, so that local edits show in a
// comparison with the files or the digest that were installed. It skips only
// .clawhub and .clawdhub at the root, applies no limit and keeps no content.
// A link or a device is not opened, and has a hash that no file's content has.
// The result is sorted by path, with paths in NFC.
func ScanDir(dir string) ([]File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, err := scanFolder(root, ".", nil)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", dir, err)
	}
	slices.SortFunc(files, byPath)
	return files, nil
}

func scanFolder(root *os.Root, folder string, files []File) ([]File, error) {
	entries, err := readFolder(root, folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case name == ".clawhub" || name == ".clawdhub":
		case entry.IsDir():
			if files, err = scanFolder(root, name, files); err != nil {
				return nil, err
			}
		default:
			file, err := scanFile(root, name, entry)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func scanFile(root *os.Root, name string, entry fs.DirEntry) (File, error) {
	file := File{Path: norm.NFC.String(name)}
	info, err := entry.Info()
	if err != nil {
		return File{}, err
	}
	if !info.Mode().IsRegular() {
		target, _ := root.Readlink(name) // empty for a device
		// Another hash function, so that no content can pass for this.
		sum := sha512.Sum512_256([]byte(info.Mode().Type().String() + target))
		file.SHA256 = hex.EncodeToString(sum[:])
		return file, nil
	}
	r, err := root.OpenFile(name, os.O_RDONLY|fileio.Quick, 0)
	if err != nil {
		return File{}, err
	}
	defer r.Close()
	hash := sha256.New()
	file.Size, err = fileio.Copy(hash, r)
	file.SHA256 = hex.EncodeToString(hash.Sum(nil))
	file.Executable = info.Mode()&0o111 != 0
	return file, err
}
