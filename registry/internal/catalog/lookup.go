package catalog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/database"
)

// A lookup is a caller's read by name. Those of different requests share a query.
type lookup struct {
	caller *account.Caller
	name   Name
	// A release is asked for by its tag, or else by its precedence.
	tag    string
	number []byte
}

// lookups is the relation w of a query for [Catalog.lookUp].
const lookups = `unnest($3::text[], $4::text[], $5::text[], $6::bytea[], $7::int[]) WITH ORDINALITY AS w (owner, slug, tag, precedence, reader, position)`

// lookUp runs a query that went through [forEachReader], and calls each for every row.
func (c *Catalog) lookUp(ctx context.Context, sql string, all []lookup, each func(pgx.Row) error) error {
	var readers readers
	owners, slugs, tags := make([]string, len(all)), make([]string, len(all)), make([]string, len(all))
	numbers, places := make([][]byte, len(all)), make([]int32, len(all))
	for i, one := range all {
		if i == 0 || one.caller != all[i-1].caller {
			readers.add(*one.caller)
		}
		owners[i], slugs[i], tags[i], numbers[i], places[i] = one.name.Owner, one.name.Slug, one.tag, one.number, readers.count
	}
	rows, _ := database.Keyed{Pool: c.pool}.Query(ctx, sql, readers.visibilities, readers.ids, owners, slugs, tags, numbers, places)
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// The limits in these queries keep the planner to index look-ups, however many are wanted.
var (
	detailsQuery = forEachReader(`
		SELECT w.position, found.* FROM ` + lookups + ` CROSS JOIN LATERAL (
			SELECT ` + skillColumns + `, s.stars,
				(SELECT coalesce(json_object_agg(t.name, v.version), '{}') FROM tags t JOIN versions v ON v.id = t.version_id
					WHERE t.skill_id = s.id AND v.state = 'published'),
				(SELECT count(*) FROM versions WHERE skill_id = s.id AND state = 'published'),
				(SELECT ` + versionObject + ` FROM versions v WHERE v.id = latest.version_id AND v.state = 'published'),
				` + scanOf("latest.version_id") + `
			FROM skills s JOIN owners o ON o.id = s.owner_id LEFT JOIN tags latest ON latest.skill_id = s.id AND latest.name = 'latest'
			WHERE ` + skillLookedUp + ` LIMIT 1) found`)

	// A tag that had nothing to fall back to gives its revoked version, or for latest an awaited mirrored one.
	releasesQuery = forEachReader(`
		SELECT w.position, s.handle, s.slug, s.visibility::text, coalesce(v.version, ''), coalesce(v.state, ''),
			CASE WHEN v.state = 'published' THEN '' WHEN ` + insider + ` OR ` + awaitedMirrored + ` THEN coalesce(v.state_reason, '')
				WHEN v.state = 'revoked' AND is_revoked(v.digest) THEN v.state_reason ELSE '' END,
			coalesce(v.digest, ''), coalesce(v.changelog, ''),
			coalesce(v.bundle_sha256, ''), coalesce(v.bundle_size, 0), coalesce(v.zip_sha256, ''), coalesce(v.zip_size, 0),
			` + scanOf("v.id") + `, s.id, s.owner_id
		FROM ` + lookups + `
		CROSS JOIN LATERAL (
			SELECT s.id, s.owner_id, s.slug, s.visibility, o.handle FROM skills s JOIN owners o ON o.id = s.owner_id
			WHERE ` + skillLookedUp + ` LIMIT 1) s
		LEFT JOIN LATERAL (
			SELECT * FROM versions WHERE id = CASE WHEN w.tag = ''
				THEN (SELECT id FROM versions WHERE skill_id = s.id AND precedence = w.precedence)
				ELSE coalesce((SELECT version_id FROM tags WHERE skill_id = s.id AND name = w.tag), (
					SELECT id FROM versions WHERE skill_id = s.id AND state = 'revoked' AND w.tag = ANY(revoked_tags)
					ORDER BY precedence DESC LIMIT 1), (
					SELECT id FROM versions WHERE skill_id = s.id AND w.tag = 'latest' AND ` + awaitedMirrored + `
					ORDER BY precedence DESC LIMIT 1)) END LIMIT 1) v ON true`)

	skillLookedUp = `s.id = ` + nameHolder("w.owner", "w.slug") + ` AND s.deleted_at IS NULL AND ` + readable
)

// findDetails gives nil where the caller has no such skill to read.
func (c *Catalog) findDetails(ctx context.Context, all []lookup) ([]*Detail, error) {
	found := make([]*Detail, len(all))
	return found, c.lookUp(ctx, detailsQuery, all, func(row pgx.Row) error {
		var position int
		var d Detail
		into := append(append([]any{&position}, d.fields()...), &d.starCount, &d.Tags, &d.Versions, &d.Latest, &d.latestScan)
		if err := row.Scan(into...); err != nil {
			return err
		}
		found[position-1] = &d
		return nil
	})
}

// A foundRelease is a readable skill, and a version in any state. The state is empty if it has no such version.
type foundRelease struct {
	Release
	state  api.State
	reason string
}

// findReleases gives nil where the caller has no such skill to read.
func (c *Catalog) findReleases(ctx context.Context, all []lookup) ([]*foundRelease, error) {
	found := make([]*foundRelease, len(all))
	err := c.lookUp(ctx, releasesQuery, all, func(row pgx.Row) error {
		var position int
		var r foundRelease
		if err := row.Scan(&position, &r.Name.Owner, &r.Name.Slug, &r.Visibility, &r.Version, &r.state, &r.reason, &r.Digest, &r.Changelog,
			&r.Bundle.SHA256, &r.Bundle.Size, &r.Zip.SHA256, &r.Zip.Size, &r.Scan, &r.skillKey, &r.ownerKey); err != nil {
			return err
		}
		found[position-1] = &r
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("resolving references: %w", err)
	}
	return found, nil
}
