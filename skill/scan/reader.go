package scan

import (
	"bytes"
	"context"
	"io"
	"unsafe"

	"clawhub.example/clawhub/skill/bundle"
	"clawhub.example/clawhub/skill/scan/internal/behaviour"
)

// reader prepares a skill's files for the rules, all in the same two buffers.
type reader struct {
	files *bundle.Bundle
	// stored takes a file, which then becomes its text in place.
	stored []byte
	// spare is lent to the search for behaviour, and then holds the text in lower case.
	spare []byte
}

func newReader(files *bundle.Bundle) *reader {
	var largest int64
	for _, entry := range files.Files {
		largest = max(largest, entry.Size)
	}
	return &reader{files, make([]byte, largest), make([]byte, largest)}
}

// read overwrites the file that it returned before: clone any part of that which is kept.
func (r *reader) read(ctx context.Context, entry bundle.File) (*file, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	source, err := r.files.Open(entry.Path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	raw := r.stored[:entry.Size]
	if _, err := io.ReadFull(source, raw); err != nil {
		return nil, err
	}
	content := decode(raw)
	f := &file{path: entry.Path, binary: bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0}
	f.format = opaqueFormat(raw, f.binary)
	f.text = borrow(f.normalise(content))
	f.kind = f.classify(entry.Executable)
	f.matches = behaviour.Find(ctx, f.text, r.spare)
	f.lower = borrow(appendLower(r.spare[:0], f.text))
	return f, nil
}

// borrow returns b as a string without copying it.
func borrow(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b)) //nolint:gosec // A string lasts only until the next file is read.
}
