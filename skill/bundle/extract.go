package bundle

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"clawhub.example/clawhub/internal/fileio"
)

const folderMode = 0o755

// Extract writes the files into dir, which must be missing or empty and whose
// parent must exist. Whatever the umask, modes are 0644 and 0755. On failure dir
// is as it was. It flushes nothing to disk, so that a caller can flush many skills at once.
func (b *Bundle) Extract(dir string) error {
	created, err := claimFolder(dir)
	if err != nil {
		return fmt.Errorf("unpack into %s: %w", dir, fileio.Cause(err))
	}
	if err = b.extract(dir); err == nil {
		return nil
	}
	err = fmt.Errorf("unpack into %s: %w", dir, err)
	if created {
		return errors.Join(err, os.RemoveAll(dir))
	}
	for _, entry := range b.list(".") {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}

func claimFolder(dir string) (created bool, err error) {
	if err := os.Mkdir(dir, folderMode); !errors.Is(err, fs.ErrExist) {
		return err == nil, err
	}
	entries, err := os.ReadDir(dir)
	if err == nil && len(entries) > 0 {
		err = fmt.Errorf("the folder is not empty: %w", fs.ErrExist)
	}
	return false, err
}

func (b *Bundle) extract(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	setFolderMode(root, ".")
	for _, folder := range b.folders() {
		if err := root.Mkdir(folder, folderMode); err != nil {
			return fmt.Errorf("create %s: %w", folder, fileio.Cause(err))
		}
		setFolderMode(root, folder)
	}
	for i, f := range b.Files {
		if err := writeFile(root, f, b.content(i)); err != nil {
			return fmt.Errorf("write %s: %w", f.Path, fileio.Cause(err))
		}
	}
	return nil
}

// folders returns every folder but the root, parents first.
func (b *Bundle) folders() []string {
	var folders []string
	for _, f := range b.Files {
		for folder := path.Dir(f.Path); folder != "."; folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func writeFile(root *os.Root, f File, content io.Reader) error {
	mode := fileMode(f.Executable)
	file, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err := fileio.Copy(file, content); err != nil {
		file.Close()
		return err
	}
	// FAT and some network mounts refuse modes, and the content is no worse for it.
	_ = file.Chmod(mode)
	return file.Close()
}

func setFolderMode(root *os.Root, name string) {
	if runtime.GOOS != "windows" {
		_ = root.Chmod(name, folderMode) // as for a file
	}
}
