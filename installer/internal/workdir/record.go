package workdir

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/internal/atomicfile"
)

// pendingLockfiles are written in full, but not yet under their names.
type pendingLockfiles struct {
	folder string
	files  []*atomicfile.Pending
}

// prepareLockfiles applies changes to s, and writes those lockfiles that then differ.
// The caller flushes the batch before it commits them.
func (s *State) prepareLockfiles(changes []change, batch *atomicfile.Batch) (*pendingLockfiles, error) {
	marshallers, before := s.marshallers(), map[string][sha256.Size]byte{}
	for path, marshal := range marshallers {
		content, err := marshal()
		if err != nil {
			return nil, err
		}
		before[path] = sha256.Sum256(content)
	}
	if !s.Frozen {
		s.adoptStockChanges()
	}
	for _, c := range changes {
		if err := s.apply(c); err != nil {
			return nil, err
		}
	}
	s.share()
	pending := &pendingLockfiles{folder: filepath.Join(s.Root, lockfile.Folder)}
	for path, marshal := range marshallers {
		content, err := marshal()
		if err == nil && sha256.Sum256(content) != before[path] {
			err = pending.add(path, content, batch)
		}
		if err != nil {
			pending.discard()
			return nil, fmt.Errorf("writing %s: %w", path, err)
		}
	}
	return pending, nil
}

// marshallers give the content of each lockfile that may be written, by path.
// A large lock's are never in memory together.
func (s *State) marshallers() map[string]func() ([]byte, error) {
	all := map[string]func() ([]byte, error){
		lockfile.StockPath(s.Root):    s.stock.Marshal,
		lockfile.SharedPath(s.Skills): func() ([]byte, error) { return atomicfile.MarshalJSON(append([]string{}, s.shared...)) },
	}
	if !s.Frozen {
		all[lockfile.Path(s.Root)] = s.lock.Marshal
	}
	return all
}

func (s *State) apply(c change) error {
	switch {
	case c.From != "":
		s.move(c.From, c.Name)
		return nil
	case c.Pin != nil:
		s.setPin(c.Name, *c.Pin)
		return nil
	case c.Entry == nil:
		delete(s.lock.Skills, c.Name)
	default:
		s.lock.Skills[c.Name] = *c.Entry
	}
	if c.Stock == nil {
		s.stock.Delete(c.Name)
		return nil
	}
	return s.stock.Set(c.Name, *c.Stock)
}

func (p *pendingLockfiles) add(path string, content []byte, batch *atomicfile.Batch) error {
	if err := errors.Join(os.MkdirAll(p.folder, folderMode), os.MkdirAll(filepath.Dir(path), folderMode)); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	file, err := batch.Prepare(path, bytes.NewReader(content), mode)
	if err == nil {
		p.files = append(p.files, file)
	}
	return err
}

func (p *pendingLockfiles) commit() error {
	if len(p.files) == 0 {
		return nil
	}
	for _, file := range p.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	p.files = nil
	return atomicfile.SyncDir(p.folder)
}

func (p *pendingLockfiles) discard() {
	for _, file := range p.files {
		file.Discard()
	}
}
