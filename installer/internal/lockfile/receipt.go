package lockfile

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/skill/bundle"
)

const receiptName = "receipt.json"

// Receipt is kept inside an installed skill. It moves with the folder, so it
// tells what is there even when the lock says otherwise.
type Receipt struct {
	Version int `json:"version"`
	// Skill has no Range or Pin, which belong to the lock.
	Skill Entry `json:"skill"`
	// Previous is what the last update replaced, with its range. It has not been
	// checked, and has no digest if a stock client installed it.
	Previous *Entry `json:"previous,omitempty"`
	// As is the folder's name, if that is not the slug. It tells the folder from a copy of it.
	As string `json:"as,omitempty"`
	// Files maps each path to its SHA-256.
	Files map[string]string `json:"files"`
}

// NewReceipt describes files that were installed from entry.
func NewReceipt(entry Entry, previous *Entry, files []bundle.File) *Receipt {
	entry.Range, entry.Pin = "", Pin{}
	receipt := &Receipt{Version: formatVersion, Skill: entry, Previous: previous, Files: make(map[string]string, len(files))}
	for _, f := range files {
		receipt.Files[f.Path] = f.SHA256
	}
	return receipt
}

// In notes the skill's name in the lock, and returns r.
func (r *Receipt) In(name string) *Receipt {
	if folder := filepath.Base(name); folder != r.Skill.Slug {
		r.As = folder
	}
	return r
}

// ReadReceipt returns the receipt in a skill's folder, or nil if it has no
// sound one. Such a folder counts as the user's own, so nothing in it is lost.
func ReadReceipt(dir string) *Receipt {
	var receipt Receipt
	if readJSON(filepath.Join(dir, Folder, receiptName), &receipt) != nil || receipt.Version != formatVersion || receipt.Skill.Check() != nil {
		return nil
	}
	if bundle.Digest(receipt.List()) != receipt.Skill.Digest {
		return nil
	}
	return &receipt
}

// List returns the files, with their paths and hashes only.
func (r *Receipt) List() []bundle.File {
	files := make([]bundle.File, 0, len(r.Files))
	for path, sum := range r.Files {
		files = append(files, bundle.File{Path: path, SHA256: sum})
	}
	return files
}

// A Writer is [atomicfile.Write], or a plain write into a staged folder that is flushed later.
type Writer func(path string, r io.Reader, perm fs.FileMode) error

// Write puts the receipt in a skill's folder.
func (r *Receipt) Write(dir string, write Writer) error {
	return writeRecord(dir, receiptName, r, write)
}

func writeRecord(dir, name string, v any, write Writer) error {
	data, err := atomicfile.MarshalJSON(v)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, Folder), 0o755); err != nil {
		return err
	}
	return write(filepath.Join(dir, Folder, name), bytes.NewReader(data), 0o644)
}
