// Package catalogtest sets up a catalog on a real PostgreSQL, for tests whose
// TestMain calls [pgtest.Main].
package catalogtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/blob"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/database"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
)

// Registry is a catalog and what it stands on. Its methods end the test on failure.
type Registry struct {
	Pool     *pgxpool.Pool
	Store    blob.Store
	Accounts *account.Accounts
	Catalog  *catalog.Catalog

	t testing.TB
}

// New returns an empty registry that lasts as long as the test.
func New(t testing.TB) *Registry {
	t.Helper()
	pool, err := database.Config{URL: pgtest.Migrated(t)}.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	store, err := blob.NewDisk(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &Registry{Pool: pool, Store: store, Accounts: account.New(pool), Catalog: catalog.New(pool, store, catalog.Options{}), t: t}
}

// Exec runs SQL.
func (r *Registry) Exec(sql string, args ...any) {
	r.t.Helper()
	if _, err := r.Pool.Exec(r.t.Context(), sql, args...); err != nil {
		r.t.Fatal(err)
	}
}

// Count returns the number of rows in a table, which a WHERE clause may follow.
func (r *Registry) Count(from string) (rows int) {
	r.t.Helper()
	if err := r.Pool.QueryRow(r.t.Context(), "SELECT count(*) FROM "+from).Scan(&rows); err != nil {
		r.t.Fatal(err)
	}
	return rows
}

// Token returns a new token of a user, whom it creates if need be.
func (r *Registry) Token(handle string) string {
	r.t.Helper()
	if err := r.Accounts.EnsureOwner(r.t.Context(), handle); err != nil {
		r.t.Fatal(err)
	}
	token, err := r.Accounts.CreateToken(r.t.Context(), account.System(), handle, "test")
	if err != nil {
		r.t.Fatal(err)
	}
	return token
}

// User signs a user in, whom it creates if need be.
func (r *Registry) User(handle string) account.Caller {
	r.t.Helper()
	caller, err := r.Accounts.Authenticate(r.t.Context(), r.Token(handle))
	if err != nil {
		r.t.Fatal(err)
	}
	return caller
}

// Join gives a user a role in an organisation, and creates either if need be.
func (r *Registry) Join(org, user string, role account.Role) {
	r.t.Helper()
	r.Exec(`INSERT INTO owners (handle, kind, display_name) VALUES ($1, 'org', $1) ON CONFLICT DO NOTHING`, org)
	r.Exec(`INSERT INTO members (user_id, org_id, role) SELECT $1, id, $3 FROM owners WHERE handle = $2`, r.User(user).UserID, org, role.String())
}

// SetState changes the state of a version of every skill with the slug.
func (r *Registry) SetState(slug, version string, state api.State, reason string) {
	r.t.Helper()
	r.Exec(`UPDATE versions SET state = $3, state_reason = $4 WHERE version = $2 AND skill_id IN (SELECT id FROM skills WHERE slug = $1)`,
		slug, version, state, reason)
}

// Publish publishes. Without a bundle, it sends one that no other slug and version has.
func (r *Registry) Publish(caller account.Caller, req catalog.PublishRequest) *catalog.PublishResult {
	r.t.Helper()
	if req.Bundle == nil {
		req.Bundle = Skill(r.t, "Does a job.", "notes.txt", req.Slug+" "+req.Version)
	}
	result, err := r.Catalog.Publish(r.t.Context(), caller, req)
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

// Skill returns a bundle with a description and further files, as for [Files].
func Skill(t testing.TB, description string, pathsAndContents ...string) *bundle.Bundle {
	t.Helper()
	return Files(t, append([]string{skill.ManifestName, fmt.Sprintf("---\ndescription: %q\n---\n", description)}, pathsAndContents...)...)
}

// Files returns a bundle of the given paths, each followed by its content.
func Files(t testing.TB, pathsAndContents ...string) *bundle.Bundle {
	t.Helper()
	var builder bundle.Builder
	for i := 0; i < len(pathsAndContents); i += 2 {
		if err := builder.Add(pathsAndContents[i], false, strings.NewReader(pathsAndContents[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	files, err := builder.Finish()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { files.Close() })
	return files
}
