package bundle

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"clawhub.example/clawhub/internal/fileio"
)

const spoolMemory = 1 << 20

// A spool is an append-only store that moves from memory to a temporary file
// once it outgrows spoolMemory.
type spool struct {
	size int64

	mu     sync.RWMutex // lets Close run beside readers
	memory []byte
	file   *os.File
	linked bool // the file still has a name, as Windows cannot remove an open one
	closed bool
}

func (s *spool) Write(p []byte) (int, error) {
	if s.file == nil && len(s.memory)+len(p) <= spoolMemory {
		s.memory = append(s.memory, p...)
	} else if err := s.writeFile(p); err != nil {
		return 0, fmt.Errorf("write to the temporary folder %s: %w", os.TempDir(), fileio.Cause(err))
	}
	s.size += int64(len(p))
	return len(p), nil
}

func (s *spool) writeFile(p []byte) error {
	if s.file == nil {
		file, err := os.CreateTemp("", "clawhub-bundle-")
		if err != nil {
			return err
		}
		s.file = file
		s.linked = os.Remove(file.Name()) != nil
		if _, err := file.Write(s.memory); err != nil {
			return err
		}
		s.memory = nil
	}
	_, err := s.file.Write(p)
	return err
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.closed:
		return 0, fs.ErrClosed
	case s.file != nil:
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

func (s *spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.file
	s.closed, s.memory, s.file = true, nil, nil
	if file == nil {
		return nil
	}
	err := file.Close()
	if s.linked {
		return os.Remove(file.Name())
	}
	return err
}
