package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"
	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
)

// maxRangesPerSkill bounds the work of one call, as each range is tried
// against every version of its skill.
const maxRangesPerSkill = 20

// awaitedMirrored holds for a row of versions that is mirrored and yet to be
// published. Any reader is told of it, and why: no publisher here would know.
const awaitedMirrored = `(state IN ('pending', 'held') AND provenance IS NOT NULL)`

// Selector asks for one version of one skill.
type Selector struct {
	Name Name
	Want skill.Want
}

// Blob locates stored bytes.
type Blob struct {
	SHA256 string
	Size   int64
}

// Release is a published version that the caller may fetch.
type Release struct {
	// Name is the skill's full, current name.
	Name       Name
	Visibility api.Visibility
	Version    string
	Digest     string
	Changelog  string
	// Bundle is the tar.gz, and Zip the same files as stock clients want them.
	Bundle, Zip Blob
	// Scan is nil if the version has had none.
	Scan *Scan

	skillKey, ownerKey int64
}

// Resolution is a release, or the refusal that says why there is none.
type Resolution struct {
	Release *Release
	Err     error
}

// Release resolves one selector.
func (c *Catalog) Release(ctx context.Context, caller account.Caller, selector Selector) (*Release, error) {
	results, err := c.Resolve(ctx, caller, []Selector{selector})
	if err != nil {
		return nil, err
	}
	return results[0].Release, results[0].Err
}

// Resolve answers each selector, in order, in three queries at most. A range
// means the highest published version in it.
func (c *Catalog) Resolve(ctx context.Context, caller account.Caller, selectors []Selector) ([]Resolution, error) {
	err := c.refresh(ctx, caller, selectors...)
	unfetched, partial := errors.AsType[UnfetchedError](err)
	if err != nil && !partial {
		return nil, err
	}
	results, err := c.resolveCached(ctx, caller, selectors)
	for i, result := range results {
		if refused := unfetched[selectors[i].Name]; refused != nil && refusal.KindOf(result.Err) == refusal.NotFound {
			results[i].Err = refused
		}
	}
	return results, err
}

func (c *Catalog) resolve(ctx context.Context, caller account.Caller, selectors []Selector) ([]Resolution, error) {
	matches, err := c.matchRanges(ctx, caller, selectors)
	if err != nil {
		return nil, err
	}
	wanted := make([]lookup, len(selectors))
	for i, selector := range selectors {
		one := &wanted[i]
		if one.caller = &caller; !selector.Name.valid() {
			continue
		}
		one.name = selector.Name
		switch want := selector.Want; {
		case want.Version != nil:
			one.number = precedence(want.Version)
		case want.Range != nil:
			one.number = matches[selector.Name][want.Range.String()].number
		case skill.CheckTag(want.Tag) == nil:
			one.tag = want.Tag
		}
	}
	found := make([]*foundRelease, 1)
	if len(wanted) == 1 {
		found[0], err = c.releaseLookups.Ask(ctx, wanted[0])
	} else {
		found, err = c.findReleases(ctx, wanted)
	}
	if err != nil {
		return nil, err
	}
	results := make([]Resolution, len(selectors))
	for i, one := range found {
		switch {
		case one == nil:
		case one.state == api.Published:
			results[i].Release = &one.Release
		case one.state == "":
			results[i].Err = noSuchVersion(one.Name, selectors[i].Want)
		default:
			results[i].Err = unavailable(one.Name, one.Version, one.state, one.reason)
		}
	}
	return results, c.explainMisses(ctx, caller, selectors, results)
}

// explainMisses gives each result that is still empty its refusal.
func (c *Catalog) explainMisses(ctx context.Context, caller account.Caller, selectors []Selector, results []Resolution) error {
	var positions []int
	var names []Name
	for i, result := range results {
		if result.Release == nil && result.Err == nil {
			positions, names = append(positions, i), append(names, selectors[i].Name)
		}
	}
	refusals, err := absences(ctx, c.pool, caller, names)
	for i, refused := range refusals {
		results[positions[i]].Err = refused
	}
	return err
}

// rangeMatch is a range and the precedence of the highest version in it, if any.
type rangeMatch struct {
	constraints *semver.Constraints
	number      []byte
}

// matchRanges tries the ranges among selectors. It returns them by skill and text.
func (c *Catalog) matchRanges(ctx context.Context, caller account.Caller, selectors []Selector) (map[Name]map[string]*rangeMatch, error) {
	matches := map[Name]map[string]*rangeMatch{}
	var owners, slugs []string
	for _, selector := range selectors {
		name, constraints := selector.Name, selector.Want.Range
		if constraints == nil || !name.valid() {
			continue
		}
		if matches[name] == nil {
			matches[name] = map[string]*rangeMatch{}
			owners, slugs = append(owners, name.Owner), append(slugs, name.Slug)
		}
		matches[name][constraints.String()] = &rangeMatch{constraints: constraints}
		if len(matches[name]) > maxRangesPerSkill {
			return nil, refusal.New(refusal.TooLarge, "one request resolves at most %d different ranges of %s", maxRangesPerSkill, name)
		}
	}
	if len(matches) == 0 {
		return nil, nil
	}

	var name Name
	var versions []string
	rows, _ := c.pool.Query(ctx, `
		SELECT w.owner, w.slug, ARRAY(
			SELECT version FROM versions WHERE (state = 'published' OR `+awaitedMirrored+`)
				AND skill_id = (SELECT s.id FROM skills s WHERE s.id = `+skillNamed("w.owner", "w.slug")+` AND `+readable+`)
			ORDER BY state <> 'published', precedence DESC)
		FROM unnest($3::text[], $4::text[]) AS w (owner, slug)`, asReader(caller, owners, slugs)...)
	_, err := pgx.ForEachRow(rows, []any{&name.Owner, &name.Slug, &versions}, func() error {
		return matchHighest(matches[name], versions)
	})
	if err != nil {
		return nil, fmt.Errorf("matching ranges: %w", err)
	}
	return matches, nil
}

// matchHighest reads descending versions until every range has its match.
func matchHighest(ranges map[string]*rangeMatch, descending []string) error {
	unmatched := len(ranges)
	for _, text := range descending {
		version, err := semver.StrictNewVersion(text)
		if err != nil {
			return err
		}
		for _, match := range ranges {
			if match.number == nil && match.constraints.Check(version) {
				match.number = precedence(version)
				unmatched--
			}
		}
		if unmatched == 0 {
			break
		}
	}
	return nil
}
