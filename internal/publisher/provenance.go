package publisher

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"clawhub.example/clawhub/internal/lazy"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
)

// Source is the place on GitHub that a publisher says the files came from.
type Source struct {
	// Repo is "owner/name" or a URL.
	Repo, Commit string
	// Ref defaults to Commit, and Path to the repository's root.
	Ref, Path string
}

var gitHubRepo = lazy.Regexp(`(?i)^(?:(?:(?:git\+)?(?:https?|ssh|git)://(?:[^/@]+@)?(?:www\.)?github\.com/|git@github\.com:)([\w-]+/[\w.-]+?)(?:\.git)?(?:[/?#].*)?|([\w-]+/[\w.-]+?)(?:\.git)?)$`)

// parse returns nil for an empty source.
func (s Source) parse() (*api.GitSource, error) {
	repo, commit, ref, dir := strings.TrimSpace(s.Repo), strings.TrimSpace(s.Commit), strings.TrimSpace(s.Ref), strings.TrimSpace(s.Path)
	if repo+commit+ref+dir == "" {
		return nil, nil //nolint:nilnil // a source is optional
	}
	if repo == "" || commit == "" {
		return nil, errors.New("a source needs both --source-repo and --source-commit")
	}
	match := gitHubRepo().FindStringSubmatch(repo)
	if match == nil { // not quoted, as a remote's URL may hold a password
		return nil, errors.New("--source-repo must be a GitHub repository, as owner/name or its URL")
	}
	repo = match[1] + match[2]
	return &api.GitSource{
		Kind: "github", URL: "https://github.com/" + repo, Repo: repo, Ref: cmp.Or(ref, commit), Commit: commit,
		Path: path.Clean(strings.ReplaceAll(dir, `\`, "/")), ImportedAt: time.Now().UnixMilli(),
	}, nil
}

// parseFork returns nil for empty text.
func parseFork(text string) (*api.ForkOf, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil //nolint:nilnil // most skills are no fork
	}
	ref, err := skill.ParseRef(text)
	if err != nil {
		return nil, fmt.Errorf("--fork-of: %w", err)
	}
	fork := &api.ForkOf{Slug: ref.Slug, OwnerHandle: ref.Owner}
	if ref.Want != "" {
		version, err := skill.ParseVersion(ref.Want)
		if err != nil {
			return nil, fmt.Errorf("--fork-of: %w", err)
		}
		fork.Version = version.String()
	}
	return fork, nil
}

const maxOriginBytes = 1 << 20

// forkedFrom names the skill that a folder was installed from, if that is
// another skill at this destination.
func (to *Destination) forkedFrom(d *Draft) string {
	file := filepath.Join(d.Folder, ".clawhub", "origin.json")
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxOriginBytes {
		return ""
	}
	var origin struct{ Registry, OwnerHandle, Slug, InstalledVersion string }
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &origin) != nil {
		return ""
	}
	from, ref := skill.Ref{Owner: lower(origin.OwnerHandle), Slug: origin.Slug, Want: origin.InstalledVersion}, to.Ref(d)
	if registry, err := api.CanonicalURL(origin.Registry); err != nil || registry != to.URL() ||
		from.Slug == ref.Slug && cmp.Or(from.Owner, ref.Owner) == ref.Owner {
		return ""
	}
	if _, err := parseFork(from.String()); err != nil {
		return ""
	}
	return from.String()
}
