package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
)

// Name asks for a skill. Without an owner it means the holder of the bare slug.
type Name struct {
	Owner, Slug string
}

// NewName reads a name as people type it: in any case, and perhaps with "@" before the owner.
func NewName(owner, slug string) Name {
	tidy := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	return Name{Owner: strings.TrimPrefix(tidy(owner), "@"), Slug: tidy(slug)}
}

func (n Name) String() string { return skill.Ref{Owner: n.Owner, Slug: n.Slug}.Name() }

// valid reports whether a skill could have the name. No other reaches the database.
func (n Name) valid() bool {
	return skill.CheckSlug(n.Slug) == nil && (n.Owner == "" || skill.CheckHandle(n.Owner) == nil)
}

// notFound begins with the words by which stock clients recognise a new skill.
func (n Name) notFound() error {
	return refusal.New(refusal.NotFound, "Skill not found: %s", clip(cleanLine(n.String()), 140))
}

// skillNamed returns a subquery for the id of the skill with a [Name], given
// the SQL expressions for its two parts. A deleted skill has none.
func skillNamed(owner, slug string) string {
	return `(SELECT id FROM skills named WHERE named.id = ` + nameHolder(owner, slug) + ` AND deleted_at IS NULL)`
}

// nameHolder is [skillNamed] for deleted skills too.
func nameHolder(owner, slug string) string {
	return `CASE WHEN ` + owner + ` = ''
		THEN ` + bareHolder(slug) + `
		ELSE (SELECT skill_id FROM skill_names WHERE slug = ` + slug + `
			AND owner_id = (SELECT id FROM owners WHERE handle = ` + owner + `)) END`
}

// bareHolder is the id of the skill that answers to a slug alone: a mirrored one only if no local one took it.
func bareHolder(slug string) string {
	return `coalesce((SELECT skill_id FROM skill_names WHERE slug = ` + slug + ` AND bare),
		(SELECT skill_id FROM skill_names WHERE slug = ` + slug + ` AND stand_in))`
}

// Owner is a user, an organisation, or the owner of mirrored skills.
type Owner struct {
	Handle      string
	DisplayName string

	id       int64
	mirrored bool
}

// Skill describes a skill apart from any one version.
type Skill struct {
	Owner       Owner
	Slug        string
	Visibility  api.Visibility
	DisplayName string
	Summary     string
	Topics      []string
	Downloads   int64
	CreatedAt   time.Time
	UpdatedAt   time.Time

	id      int64
	insider bool
}

// Name returns the skill's full, current name.
func (s *Skill) Name() Name { return Name{Owner: s.Owner.Handle, Slug: s.Slug} }

// skillColumns are read from skills s and owners o into [Skill.fields].
const skillColumns = `s.id, o.id, o.handle, o.display_name, o.kind = 'mirror', s.slug, s.visibility::text, s.display_name,
	s.summary, s.topics, s.downloads, s.created_at, s.updated_at, ` + insider

func (s *Skill) fields() []any {
	return []any{&s.id, &s.Owner.id, &s.Owner.Handle, &s.Owner.DisplayName, &s.Owner.mirrored, &s.Slug, &s.Visibility, &s.DisplayName,
		&s.Summary, &s.Topics, &s.Downloads, &s.CreatedAt, &s.UpdatedAt, &s.insider}
}

// findSkill returns the skill with a name, if the caller may read it.
func findSkill(ctx context.Context, db querier, caller account.Caller, name Name) (*Skill, error) {
	if !name.valid() {
		return nil, name.notFound()
	}
	var found Skill
	err := db.QueryRow(ctx, `
		SELECT `+skillColumns+` FROM skills s JOIN owners o ON o.id = s.owner_id
		WHERE s.id = `+skillNamed("$3", "$4")+` AND `+readable,
		asReader(caller, name.Owner, name.Slug)...).Scan(found.fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, absent(ctx, db, caller, name)
	}
	if err != nil {
		return nil, fmt.Errorf("looking up %s: %w", name, err)
	}
	return &found, nil
}

// lockSkill keeps others from changing a skill, its versions and its tags until
// the transaction ends. It does nothing if the caller has no such skill to read.
//
// It refuses the name of a merged skill: whoever deletes or publishes under
// that name does not mean the skill that it leads to now.
func lockSkill(ctx context.Context, tx pgx.Tx, caller account.Caller, name Name) error {
	if !name.valid() {
		return nil
	}
	_, err := tx.Exec(ctx, `SELECT FROM skills s WHERE s.id = `+nameHolder("$3", "$4")+` AND `+readable+` FOR NO KEY UPDATE`,
		asReader(caller, name.Owner, name.Slug)...)
	if err != nil {
		return err
	}
	return refuseMerged(ctx, tx, caller, name)
}

// Detail is a skill with its tags and its latest version.
type Detail struct {
	Skill
	// Tags maps a tag to a published version. It is never nil.
	Tags map[string]string
	// Versions counts the published ones.
	Versions int64
	// Latest is nil while no version is published.
	Latest *Version

	latestScan *Scan
	starCount  int64
}

// Detail describes a skill.
func (c *Catalog) Detail(ctx context.Context, caller account.Caller, name Name) (*Detail, error) {
	if err := c.refreshLatest(ctx, caller, name); err != nil {
		return nil, err
	}
	return c.detail(ctx, caller, name)
}

func latestOf(name Name) Selector { return Selector{name, skill.Want{Tag: skill.LatestTag}} }

// refreshLatest also refuses a name that no skill could have.
func (c *Catalog) refreshLatest(ctx context.Context, caller account.Caller, name Name) error {
	if !name.valid() {
		return name.notFound()
	}
	if c.refreshHook == nil {
		return nil
	}
	return c.refreshHook(ctx, caller, []Selector{latestOf(name)})
}

func (c *Catalog) detail(ctx context.Context, caller account.Caller, name Name) (*Detail, error) {
	detail, err := c.detailLookups.Ask(ctx, lookup{caller: &caller, name: name})
	if err != nil {
		return nil, fmt.Errorf("describing %s: %w", name, err)
	}
	if detail == nil {
		return nil, absent(ctx, c.pool, caller, name)
	}
	if detail.Latest == nil && detail.Owner.mirrored && !detail.insider {
		// Stock clients stop at a skill without a version, and would not learn that one is held.
		results, err := c.resolve(ctx, caller, []Selector{latestOf(name)})
		if err != nil {
			return nil, err
		}
		if refusal.KindOf(results[0].Err) == refusal.Locked {
			return nil, results[0].Err
		}
	}
	return detail, nil
}
