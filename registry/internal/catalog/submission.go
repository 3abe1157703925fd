package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
)

// A Submission is a version in any state, as scanning and review see it. What
// returns one by its id checks no access.
type Submission struct {
	ID, SkillID, OwnerID int64
	// PublisherID is 0 for an import.
	PublisherID int64
	Name        Name
	Version     string
	Digest      string
	State       api.State
	Reason      string
	// Standing is State, or for a withdrawn version the state that it would return to.
	Standing api.State
	// Purged means that its files are erased.
	Purged bool
	// Hold is zero unless the version is mirrored.
	Hold MirrorHold

	bundle   Blob
	rejected bool
	mirrored bool
}

// Submission returns the version with an id.
func (c *Catalog) Submission(ctx context.Context, id int64) (*Submission, error) {
	return readSubmission(ctx, c.pool, id)
}

// LockSubmission locks the skill of the version with an id, and returns the version as it then is.
func LockSubmission(ctx context.Context, tx pgx.Tx, id int64) (*Submission, error) {
	if _, err := tx.Exec(ctx, `SELECT FROM skills WHERE id = (SELECT skill_id FROM versions WHERE id = $1) FOR NO KEY UPDATE`, id); err != nil {
		return nil, fmt.Errorf("locking a skill: %w", err)
	}
	return readSubmission(ctx, tx, id)
}

func readSubmission(ctx context.Context, db querier, id int64) (*Submission, error) {
	s := &Submission{ID: id}
	err := db.QueryRow(ctx, `
		SELECT s.id, o.id, coalesce(v.publisher_id, 0), o.handle, s.slug, v.version, v.digest, v.state, v.state_reason,
			CASE v.state WHEN 'withdrawn' THEN coalesce(v.withdrawn_from, 'published') ELSE v.state END, v.bundle_sha256, v.bundle_size,
			v.rejection <> '', v.purged_at IS NOT NULL, s.mirror_source IS NOT NULL, coalesce(v.mirror_hold, '{}')
		FROM versions v JOIN skills s ON s.id = v.skill_id JOIN owners o ON o.id = s.owner_id WHERE v.id = $1`, id,
	).Scan(&s.SkillID, &s.OwnerID, &s.PublisherID, &s.Name.Owner, &s.Name.Slug, &s.Version, &s.Digest, &s.State, &s.Reason,
		&s.Standing, &s.bundle.SHA256, &s.bundle.Size, &s.rejected, &s.Purged, &s.mirrored, &s.Hold)
	if err != nil {
		return nil, fmt.Errorf("reading version %d: %w", id, err)
	}
	return s, nil
}

// SetState makes a version from [LockSubmission] pending, held or published, and
// keeps its tags and the search entry right. A withdrawn version stays so, and
// takes the state if it is restored. A revoked one is refused. The caller checks
// access and writes the audit entry, and calls this last.
func SetState(ctx context.Context, tx pgx.Tx, s *Submission, state api.State, reason string) error {
	if s.rejected {
		return nil // only a reviewer undoes a rejection
	}
	switch s.State {
	case api.Revoked:
		return unavailable(s.Name, s.Version, s.State, "")
	case api.Withdrawn:
		s.Standing = state
		_, err := tx.Exec(ctx, `UPDATE versions SET withdrawn_from = $2 WHERE id = $1`, s.ID, state)
		return err
	}
	was := s.State
	s.State, s.Standing, s.Reason = state, state, Line(reason, maxNoteLength)
	if _, err := tx.Exec(ctx, `UPDATE versions SET state = $2, state_reason = $3 WHERE id = $1`, s.ID, state, s.Reason); err != nil {
		return err
	}
	switch {
	case was != api.Published && state == api.Published && s.mirrored:
		return followUpstreamTags(ctx, tx, s.SkillID)
	case was != api.Published && state == api.Published:
		return grantTags(ctx, tx, s)
	case was == api.Published && state != api.Published:
		// Other tags stay, and answer as the version does.
		_, err := tx.Exec(ctx, `
			UPDATE versions SET wanted_tags = ARRAY(SELECT name FROM tags WHERE skill_id = $2 AND name = 'latest' AND version_id = $1)
			WHERE id = $1`, s.ID, s.SkillID)
		if err != nil {
			return err
		}
		return settleLatest(ctx, tx, s.SkillID)
	}
	return nil
}

// grantTags gives a version the tags that it waited for, but for those that a
// later publish has taken since.
func grantTags(ctx context.Context, tx pgx.Tx, s *Submission) error {
	var (
		tags        []string
		wantsLatest bool
		latest      *semver.Version
	)
	err := tx.QueryRow(ctx, `
		SELECT ARRAY(SELECT unnest(wanted_tags) EXCEPT SELECT name FROM tags WHERE skill_id = $2 AND version_id > $1), 'latest' = ANY(wanted_tags),
			(SELECT v.version FROM tags t JOIN versions v ON v.id = t.version_id WHERE t.skill_id = $2 AND t.name = 'latest')
		FROM versions WHERE id = $1`, s.ID, s.SkillID).Scan(&tags, &wantsLatest, &latest)
	number, parseErr := semver.NewVersion(s.Version)
	if err := errors.Join(err, parseErr); err != nil {
		return err
	}
	tags = slices.DeleteFunc(tags, func(tag string) bool { return tag == skill.LatestTag })
	if err := checkTagCount(ctx, tx, s.SkillID, tags); refusal.KindOf(err) != 0 {
		tags = []string{} // the skill filled up meanwhile, which must not keep the version back
	} else if err != nil {
		return err
	}
	if latest == nil || wantsLatest && supersedes(number, latest) {
		tags = append(tags, skill.LatestTag)
	}
	if _, err := tx.Exec(ctx, `UPDATE versions SET wanted_tags = '{}' WHERE id = $1`, s.ID); err != nil {
		return err
	}
	return moveTags(ctx, tx, s.SkillID, s.ID, tags)
}
