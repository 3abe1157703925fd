package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// flushers wait side by side, so that the disk can serve many with one commit.
const flushers = 16

// A Batch is files and folders that are written first and flushed together,
// which costs the wait of a few flushes rather than of each. It is safe for
// concurrent use, and the zero value is empty.
type Batch struct {
	mu             sync.Mutex
	files, folders []string
}

// Add takes in files and folders that were written by other means.
func (b *Batch) Add(files, folders []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.files, b.folders = append(b.files, files...), append(b.folders, folders...)
}

// Prepare is [Prepare] for content that must not be committed before [Batch.Flush].
func (b *Batch) Prepare(path string, r io.Reader, perm fs.FileMode) (*Pending, error) {
	pending, err := prepare(path, r, perm, func(*os.File) error { return nil })
	if err == nil {
		b.Add([]string{pending.temp}, nil)
	}
	return pending, err
}

// Flush puts all of it on disk, and empties the batch. A full disk may show only here.
func (b *Batch) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(flushers)
	for _, path := range b.files {
		group.Go(func() error { return unlessUnsupported(syncFile(path)) })
	}
	slices.Sort(b.folders)
	for _, path := range slices.Compact(b.folders) {
		group.Go(func() error { return unlessUnsupported(SyncDir(path)) })
	}
	b.files, b.folders = nil, nil
	return group.Wait()
}

func syncFile(path string) error {
	if runtime.GOOS == "windows" {
		return syncPath(path, os.O_WRONLY) // it flushes only what is open for writing
	}
	return syncPath(path, os.O_RDONLY)
}

func unlessUnsupported(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
