package fileio

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const folderMode = 0o755

// list returns the files, and the folders below the root, each in byte order.
func list(tree fs.FS) (files, folders []string, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			folders = append(folders, name)
		default:
			files = append(files, name)
		}
		return err
	})
	slices.Sort(files)
	slices.Sort(folders)
	return files, folders, err
}

// withFile calls use on the content of a file.
func withFile(tree fs.FS, name string, use func(fs.FileInfo, io.Reader) error) error {
	file, err := tree.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(info, file)
}

// WriteTar writes a tree of regular files as a tar, in byte order and without entries for folders.
func WriteTar(w io.Writer, tree fs.FS) error {
	files, _, err := list(tree)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(w)
	for _, name := range files {
		err := withFile(tree, name, func(info fs.FileInfo, content io.Reader) error {
			err := archive.WriteHeader(&tar.Header{
				Typeflag: tar.TypeReg, Format: tar.FormatPAX, ModTime: info.ModTime(),
				Name: name, Size: info.Size(), Mode: int64(info.Mode()),
			})
			if err == nil {
				_, err = Copy(archive, content)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// Extract writes a tree of regular files into dir, which must be missing or empty
// and whose parent must exist. Whatever the umask, files keep their modes and
// folders have 0755. On failure dir is as it was. It flushes nothing to disk.
func Extract(dir string, tree fs.FS) error {
	created, err := claimFolder(dir)
	if err != nil {
		return fmt.Errorf("unpack into %s: %w", dir, Cause(err))
	}
	if err = extract(dir, tree); err == nil {
		return nil
	}
	err = fmt.Errorf("unpack into %s: %w", dir, err)
	if created {
		return errors.Join(err, os.RemoveAll(dir))
	}
	entries, _ := fs.ReadDir(tree, ".") // if this fails, nothing was written
	for _, entry := range entries {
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

func extract(dir string, tree fs.FS) error {
	files, folders, err := list(tree)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	setFolderMode(root, ".")
	for _, folder := range folders {
		if err := root.Mkdir(folder, folderMode); err != nil {
			return fmt.Errorf("create %s: %w", folder, Cause(err))
		}
		setFolderMode(root, folder)
	}
	for _, name := range files {
		err := withFile(tree, name, func(info fs.FileInfo, content io.Reader) error {
			return Create(root.OpenFile, name, content, info.Mode())
		})
		if err != nil {
			return fmt.Errorf("write %s: %w", name, Cause(err))
		}
	}
	return nil
}

func setFolderMode(root *os.Root, name string) {
	if runtime.GOOS != "windows" {
		_ = root.Chmod(name, folderMode) // as for a file
	}
}
