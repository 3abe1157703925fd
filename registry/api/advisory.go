package api

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"
)

// ExtensionAdvisories is GET /api/v1/advisories, and the key "digests" of a resolve request.
const ExtensionAdvisories = "advisories"

// MaxAdvisoryPage is the most entries in one reply of GET /advisories.
const MaxAdvisoryPage = 1000

// Advisory says that the files with one digest are revoked, under every name,
// or that this was lifted. Of the advisories on a digest, the latest holds.
type Advisory struct {
	// ID is opaque. As a cursor, it selects the entries after this one.
	ID     string    `json:"id"`
	Digest string    `json:"digest"`
	At     time.Time `json:"at"`
	// Lifted is set if this entry ends an earlier revocation.
	Lifted bool `json:"lifted,omitempty"`
	// The rest is empty unless the caller may read a skill that has these files.
	Reason  string `json:"reason,omitempty"`
	Owner   string `json:"owner,omitempty"`
	Slug    string `json:"slug,omitempty"`
	Version string `json:"version,omitempty"`
}

// AdvisoryPage is the reply of GET /advisories.
type AdvisoryPage struct {
	// Items are oldest first.
	Items []Advisory `json:"items"`
	// Cursor continues after this page, now or at any later time. An entry is
	// never added before a cursor that was given out.
	Cursor string `json:"cursor"`
	// More is set if further entries are there already.
	More bool `json:"more"`
}

// Advisories returns the page of the feed that follows a cursor, or for "" the first.
func (c *Client) Advisories(ctx context.Context, cursor string) (*AdvisoryPage, error) {
	query := url.Values{}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	page, err := call[AdvisoryPage](ctx, c, request{path: "/api/v1/advisories", query: query})
	if err == nil && page.More && page.Cursor == cursor {
		return nil, fmt.Errorf("%s sent a page of advisories that leads back to itself", c.URL())
	}
	return page, err
}

// onDigests drops what a registry says of files that it was not asked about.
func onDigests(advisories []Advisory, digests []string) []Advisory {
	return slices.DeleteFunc(advisories, func(a Advisory) bool { return !slices.Contains(digests, a.Digest) })
}
