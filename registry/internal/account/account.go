// Package account knows who is who: users, organisations and their members,
// tokens, and the audit log of what each did.
package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"clawhub.example/clawhub/registry/internal/changes"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
)

// AdminHandle names the user that the first start creates.
const AdminHandle = "admin"

// Accounts is the registry's users and organisations.
type Accounts struct {
	pool *pgxpool.Pool
	// callers are by the hash of their Bearer token.
	callers *changes.Cache[Caller]
}

// New returns the accounts in a migrated database.
func New(pool *pgxpool.Pool) *Accounts {
	return &Accounts{pool: pool}
}

// EnsureAdmin creates the user admin, once however many replicas call it.
//
// A given token becomes admin's and replaces the one given before. Without
// one, the call that creates the user returns a new token, and later calls "".
func (a *Accounts) EnsureAdmin(ctx context.Context, token string) (newToken string, err error) {
	if token != "" {
		if err := checkConfiguredToken(token); err != nil {
			return "", err
		}
	}
	err = pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		created, err := createUser(ctx, tx, System(), AdminHandle, true)
		if err != nil {
			return err
		}
		// The lock makes replicas that start with different tokens take turns.
		var id int64
		if err := tx.QueryRow(ctx, `SELECT id FROM owners WHERE handle = $1 FOR NO KEY UPDATE`, AdminHandle).Scan(&id); err != nil {
			return err
		}
		switch {
		case token != "":
			err = configureToken(ctx, tx, id, token)
		case created:
			newToken, err = createToken(ctx, tx, System(), AdminHandle, "first start")
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("setting up the user %s: %w", AdminHandle, err)
	}
	return newToken, nil
}

// EnsureOwner creates a user without a token, for imported skills to belong
// to, unless a user or an organisation has the handle already.
func (a *Accounts) EnsureOwner(ctx context.Context, handle string) error {
	if err := skill.CheckHandle(handle); err != nil {
		return refusal.New(refusal.Invalid, "%w", err)
	}
	err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		_, err := createUser(ctx, tx, System(), handle, false)
		return err
	})
	if err != nil {
		return fmt.Errorf("creating the user %s: %w", handle, err)
	}
	return nil
}

// createUser reports whether the handle was free.
func createUser(ctx context.Context, tx pgx.Tx, actor Caller, handle string, admin bool) (bool, error) {
	var id int64
	err := tx.QueryRow(ctx, `
		INSERT INTO owners (handle, kind, display_name, admin) VALUES ($1, 'user', $1, $2)
		ON CONFLICT (handle) DO NOTHING RETURNING id`, handle, admin).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, Audit(ctx, tx, actor, "user.create", "@"+handle, map[string]any{"admin": admin})
}
