package fileio

import (
	"archive/tar"
	"io"
	"io/fs"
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
