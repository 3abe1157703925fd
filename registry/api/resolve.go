package api

import (
	"context"
	"fmt"
	"net/http"

	"clawhub.example/clawhub/internal/wire"
	"clawhub.example/clawhub/skill"
)

// MaxResolveRefs is the most references, and the most digests, that one resolve request may carry.
const MaxResolveRefs = 2000

// ResolveResults is the reply of POST /skills/-/resolve: one result for each
// reference, in order.
type ResolveResults struct {
	Results []Resolution `json:"results"`
	// Advisories has the latest advisory on each of the request's digests that has one.
	Advisories []Advisory `json:"advisories,omitempty"`
	// Stock is set by the client if the registry has only ClawHub's routes, and so no advisories.
	Stock bool `json:"-"`
}

// Resolution holds either a release or the reason why there is none.
type Resolution struct {
	Release *Release `json:"release,omitempty"`
	Error   *Error   `json:"error,omitempty"`
}

// Release is one installable version of one skill.
type Release struct {
	Owner   string `json:"owner"`
	Slug    string `json:"slug"`
	Version string `json:"version"`
	// Digest is the "h1:" hash of the files. It is empty for a release on GitHub.
	Digest string `json:"digest"`
	// Size is that of the tar.gz, in bytes, or 0 if the registry does not say.
	Size      int64  `json:"size"`
	Changelog string `json:"changelog,omitempty"`
	// Suspicious is set if the registry doubts the skill, for the reason in Warning.
	Suspicious bool   `json:"suspicious,omitempty"`
	Warning    string `json:"warning,omitempty"`
	// GitHub is set if the files are kept there. Version is then the commit.
	GitHub *GitHubSource `json:"github,omitempty"`
}

// Ref returns the reference that names exactly this release.
func (r Release) Ref() skill.Ref {
	return skill.Ref{Owner: r.Owner, Slug: r.Slug, Want: r.Version}
}

// check keeps a faulty registry's names out of paths and lockfiles.
func (r Release) check() error {
	if err := skill.CheckHandle(r.Owner); err != nil {
		return err
	}
	if err := skill.CheckSlug(r.Slug); err != nil {
		return err
	}
	if r.GitHub != nil {
		return r.GitHub.check()
	}
	_, err := skill.ParseVersion(r.Version)
	return err
}

// Resolve finds the release that each reference means, in order. That takes one
// request, or a few for each reference at a registry without [ExtensionResolve].
func (c *Client) Resolve(ctx context.Context, refs []skill.Ref) ([]Resolution, error) {
	resolved, err := c.ResolveAndCheck(ctx, refs, nil)
	if err != nil {
		return nil, err
	}
	return resolved.Results, nil
}

// ResolveAndCheck is [Client.Resolve] that also returns the latest advisory on each
// of the digests that has one. Either list may be empty. A registry without
// [ExtensionAdvisories] has no advisories.
func (c *Client) ResolveAndCheck(ctx context.Context, refs []skill.Ref, digests []string) (*ResolveResults, error) {
	return withFallback(ctx, c, ExtensionResolve,
		func() (*ResolveResults, error) { return c.resolveBatches(ctx, refs, digests) },
		func() (*ResolveResults, error) {
			results, err := c.resolveStock(ctx, refs)
			return &ResolveResults{Results: results, Stock: true}, err
		})
}

func (c *Client) resolveBatches(ctx context.Context, refs []skill.Ref, digests []string) (*ResolveResults, error) {
	all := &ResolveResults{Results: make([]Resolution, 0, len(refs))}
	for len(refs) > 0 || len(digests) > 0 {
		batch := refs[:min(len(refs), MaxResolveRefs)]
		body := wire.ResolveRequest{Refs: make([]string, len(batch)), Digests: digests[:min(len(digests), MaxResolveRefs)]}
		refs, digests = refs[len(batch):], digests[len(body.Digests):]
		for i, ref := range batch {
			body.Refs[i] = ref.String()
		}
		reply, err := call[ResolveResults](ctx, c, request{method: http.MethodPost, path: "/api/v1/skills/-/resolve", json: body, repeatable: true})
		if err != nil {
			return nil, err
		}
		if err := reply.check(len(batch)); err != nil {
			return nil, fmt.Errorf("%s sent a faulty resolution: %w", c.URL(), err)
		}
		all.Results = append(all.Results, reply.Results...)
		all.Advisories = append(all.Advisories, onDigests(reply.Advisories, body.Digests)...)
	}
	return all, nil
}

func (r ResolveResults) check(want int) error {
	if len(r.Results) != want {
		return fmt.Errorf("%d results for %d references", len(r.Results), want)
	}
	for i, result := range r.Results {
		if (result.Release == nil) == (result.Error == nil) {
			return fmt.Errorf("result %d must hold a release or an error", i+1)
		}
		if result.Release != nil {
			if err := result.Release.check(); err != nil {
				return err
			}
		}
	}
	return nil
}
