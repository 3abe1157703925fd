package bundle

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Open implements [fs.FS]. A regular file is also an [io.Seeker] and an [io.ReaderAt].
func (b *Bundle) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	if i, found := b.search(name); found {
		return &openFile{b.content(i), infoOf(b.Files[i])}, nil
	}
	if entries := b.list(name); len(entries) > 0 {
		return &openFolder{name, entries}, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// list returns what lies directly in a folder, sorted by name.
func (b *Bundle) list(folder string) []fs.DirEntry {
	prefix := folder + "/"
	if folder == "." {
		prefix = ""
	}
	var entries []fs.DirEntry
	first, _ := b.search(prefix)
	for _, f := range b.Files[first:] {
		rest, inside := strings.CutPrefix(f.Path, prefix)
		if !inside {
			break
		}
		name, _, deeper := strings.Cut(rest, "/")
		if !deeper {
			entries = append(entries, fs.FileInfoToDirEntry(infoOf(f)))
		} else if len(entries) == 0 || entries[len(entries)-1].Name() != name {
			entries = append(entries, fs.FileInfoToDirEntry(folderInfo(name)))
		}
	}
	slices.SortFunc(entries, byName)
	return entries
}

func byName(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }

type openFile struct {
	*io.SectionReader
	info fileInfo
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFile) Close() error               { return nil }

type openFolder struct {
	path   string
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return folderInfo(path.Base(f.path)), nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.path, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := f.unread[:n:n]
	f.unread = f.unread[n:]
	return entries, nil
}

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func infoOf(f File) fileInfo          { return fileInfo{path.Base(f.Path), f.Size, fileMode(f.Executable)} }
func folderInfo(name string) fileInfo { return fileInfo{name, 0, fs.ModeDir | 0o755} }

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.size }
func (i fileInfo) Mode() fs.FileMode  { return i.mode }
func (i fileInfo) ModTime() time.Time { return epoch() }
func (i fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i fileInfo) Sys() any           { return nil }
