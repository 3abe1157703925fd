// Package atomicfile replaces files so that a reader, or a machine that lost
// power, sees all of the old content or all of the new.
package atomicfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"clawhub.example/clawhub/internal/fileio"
)

// TempPattern matches the temporary files that a killed process may leave.
const TempPattern = ".*.tmp"

// Write replaces path with the content of r. The folder must exist.
func Write(path string, r io.Reader, perm fs.FileMode) error {
	pending, err := Prepare(path, r, perm)
	if err != nil {
		return err
	}
	if err := pending.Commit(); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// Pending is new content that is on disk, but not yet under its name.
type Pending struct{ temp, path string }

// Prepare does the part of [Write] that needs space on the disk.
func Prepare(path string, r io.Reader, perm fs.FileMode) (*Pending, error) {
	return prepare(path, r, perm, (*os.File).Sync)
}

func prepare(path string, r io.Reader, perm fs.FileMode, flush func(*os.File) error) (*Pending, error) {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+TempPattern)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(temp, r)
	if err == nil {
		_ = temp.Chmod(perm) // some mounts refuse modes; the file then stays private
		err = flush(temp)
	}
	pending := &Pending{temp: temp.Name(), path: path}
	if err = errors.Join(err, temp.Close()); err != nil {
		pending.Discard()
		return nil, err
	}
	return pending, nil
}

// Commit gives the content its name. [SyncDir] makes that durable.
func (p *Pending) Commit() error {
	err := Rename(p.temp, p.path)
	if err != nil {
		p.Discard()
	}
	return err
}

// Discard drops the content, unless it was committed.
func (p *Pending) Discard() { _ = os.Remove(p.temp) }

// WriteJSON replaces path with v, as [MarshalJSON] formats it.
func WriteJSON(path string, v any, perm fs.FileMode) error {
	data, err := MarshalJSON(v)
	if err != nil {
		return err
	}
	return Write(path, bytes.NewReader(data), perm)
}

// SyncDir makes the creations, renames and removals in dir durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be flushed there
	}
	return syncPath(dir, os.O_RDONLY)
}

func syncPath(path string, access int) error {
	f, err := os.OpenFile(path, access|fileio.Quick, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
