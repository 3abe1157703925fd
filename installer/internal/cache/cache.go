// Package cache keeps the files of skills that were fetched, as one tar.gz each.
//
// It takes no lock and never syncs: an archive gets its name by a rename, and is
// checked against its digest on every read. So a parallel process, a kill or a
// power cut can cost a download, but never gives other files.
package cache

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/skill/bundle"
)

const (
	archiveSuffix = ".tar.gz"
	tempSuffix    = ".tmp"
	nameLength    = 2 * sha256.Size
	// abandonedAfter is far longer than any write takes.
	abandonedAfter = time.Hour
)

// Cache is a folder of archives. The zero value keeps nothing.
type Cache struct {
	folder string
	limit  int64
}

// New returns the cache in dir, which [Cache.Trim] keeps to limit bytes. It touches nothing on disk.
func New(dir string, limit int64) Cache {
	if dir == "" {
		return Cache{}
	}
	return Cache{folder: filepath.Join(dir, "bundles"), limit: limit}
}

// Key names a set of files. The digest leaves modes out, so it alone would
// confuse a version with the next one that only makes a script executable.
type Key struct{ Digest, Slug, Version string }

func (c Cache) path(key Key) string {
	sum := sha256.Sum256([]byte(key.Digest + "\n" + key.Slug + "\n" + key.Version))
	return filepath.Join(c.folder, hex.EncodeToString(sum[:])+archiveSuffix)
}

// Get returns the files, which the caller must close, or nil. It drops a damaged archive.
func (c Cache) Get(key Key) *bundle.Bundle {
	if c.folder == "" || key.Digest == "" {
		return nil
	}
	path := c.path(key)
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	files, err := bundle.ReadStored(bufio.NewReader(f))
	f.Close()
	if err == nil && files.Digest() == key.Digest {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // a read-only cache still serves
		return files
	}
	if err == nil {
		files.Close()
	}
	if _, damaged := errors.AsType[*bundle.Error](err); damaged || err == nil {
		_ = os.Remove(path) // else the next Put replaces it
	}
	return nil
}

// Put keeps the files, readable by this user alone, as they may be private.
func (c Cache) Put(key Key, files *bundle.Bundle) error {
	if c.folder == "" {
		return nil
	}
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return err
	}
	path := c.path(key)
	temp, err := os.CreateTemp(c.folder, filepath.Base(path)+".*"+tempSuffix)
	if err != nil {
		return err
	}
	if err = errors.Join(writeArchive(temp, files), temp.Close()); err == nil {
		err = atomicfile.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // else Trim does
	}
	return err
}

// A packer is large beside most skills, so it is used again.
type packer struct {
	gzip *gzip.Writer
	out  *bufio.Writer
}

var packers = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.NoCompression) // only a bad level fails
	return &packer{w, bufio.NewWriterSize(nil, 32<<10)}
}}

// writeArchive does not compress: every install would pay for that, and few archives are read again.
func writeArchive(w io.Writer, files *bundle.Bundle) error {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	p.out.Reset(w)
	p.gzip.Reset(p.out)
	return errors.Join(fileio.WriteTar(p.gzip, files), p.gzip.Close(), p.out.Flush())
}

// Usage is an amount of archives.
type Usage struct {
	Archives int
	Bytes    int64
}

// Usage returns what the cache holds.
func (c Cache) Usage() (Usage, error) {
	files, err := c.list()
	var usage Usage
	for _, f := range files {
		usage.add(f)
	}
	return usage, err
}

func (u *Usage) add(f fs.FileInfo) {
	u.Bytes += f.Size()
	if !isTemp(f) {
		u.Archives++
	}
}

// Trim drops the archives that were used longest ago until the rest fit the
// limit, and what killed processes left.
func (c Cache) Trim() error {
	var kept int64
	_, err := c.remove(func(f fs.FileInfo) bool {
		if isTemp(f) {
			return time.Since(f.ModTime()) > abandonedAfter
		}
		if f.Size() > c.limit {
			return true // without pushing out the others
		}
		kept += f.Size()
		return kept > c.limit
	})
	return err
}

// Clean empties the cache, and returns what it removed.
func (c Cache) Clean() (Usage, error) {
	return c.remove(func(fs.FileInfo) bool { return true })
}

// remove offers each file to drop, the last used first.
func (c Cache) remove(drop func(fs.FileInfo) bool) (removed Usage, err error) {
	files, err := c.list()
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range files {
		if !drop(f) {
			continue
		}
		switch failure := os.Remove(filepath.Join(c.folder, f.Name())); {
		case failure == nil:
			removed.add(f)
		case err == nil && !errors.Is(failure, fs.ErrNotExist):
			err = failure
		}
	}
	return removed, err
}

// list returns only files that Put named, as the user may have chosen a folder with other things in it.
func (c Cache) list() ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(c.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if strings.Index(entry.Name(), archiveSuffix) != nameLength || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	return files, err
}

func isTemp(f fs.FileInfo) bool { return strings.HasSuffix(f.Name(), tempSuffix) }
