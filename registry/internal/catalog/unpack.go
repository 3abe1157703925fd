package catalog

import (
	"context"
	"fmt"
	"io"

	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/skill/bundle"
)

// Unpack returns a release's files, which the caller closes. It is recorded as [Catalog.Open] is, and is no download to count.
func (c *Catalog) Unpack(ctx context.Context, caller account.Caller, release *Release) (*bundle.Bundle, error) {
	content, err := c.Open(ctx, caller, release, release.Bundle)
	if err != nil {
		return nil, err
	}
	return readFiles(content, release.Bundle)
}

// SubmittedFiles reads a version's files from the store. Close them.
func (c *Catalog) SubmittedFiles(ctx context.Context, s *Submission) (*bundle.Bundle, error) {
	content, err := c.openBlob(ctx, s.bundle)
	if err != nil {
		return nil, err
	}
	return readFiles(content, s.bundle)
}

// readFiles unpacks an archive's content, and closes that.
func readFiles(content io.ReadCloser, archive Blob) (*bundle.Bundle, error) {
	defer content.Close()
	files, err := bundle.ReadStored(content)
	if err != nil {
		return nil, fmt.Errorf("reading the blob %s: %w", archive.SHA256, err)
	}
	return files, nil
}
