package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/internal/cachestats"
	"clawhub.example/clawhub/registry/internal/changes"
	"clawhub.example/clawhub/registry/internal/database"
	"clawhub.example/clawhub/registry/internal/refusal"
)

// lastUseStep is how exact a token's last use is, so that reads seldom write.
const lastUseStep = time.Minute

const (
	maxCachedCallerBytes = 4 << 20
	// A cached caller takes about callerBytes, and roleBytes for each role.
	callerBytes, roleBytes = 448, 40
)

// liveToken holds if the token t of the user u may be used.
const liveToken = `t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > now()) AND u.disabled_at IS NULL`

// The stock client blanks out the word after "token:", so no message has that.

// ErrNoToken refuses an anonymous caller.
var ErrNoToken = refusal.New(refusal.Unauthenticated, "this needs a token; run `clawhub login`")

// ErrBadToken means that a token is unknown, expired or revoked, or its user disabled.
var ErrBadToken = refusal.New(refusal.Unauthenticated,
	"this registry does not accept the token, which is mistyped, expired, revoked or for another registry; run `clawhub login`")

// CacheTokens keeps the callers of Bearer tokens for as long as the feed allows. Call it before the first request.
func (a *Accounts) CacheTokens(feed *changes.Feed) {
	a.callers = changes.NewCache[Caller](feed, maxCachedCallerBytes)
}

// TokenCache describes the cache of callers. Call it after [Accounts.CacheTokens].
func (a *Accounts) TokenCache() cachestats.Stats { return a.callers.Stats() }

// Authenticate returns the caller that a Bearer token stands for, or [ErrBadToken].
// A revocation reaches other replicas within a second. The caller's roles are shared: do not alter them.
func (a *Accounts) Authenticate(ctx context.Context, token string) (Caller, error) {
	hash := string(hashToken(token))
	if caller, ok := a.callers.Get(hash); ok {
		return caller, nil
	}
	since := a.callers.Miss()
	caller, good, err := a.authenticate(ctx, token, APIToken, JobToken)
	// What a limit grants depends on any number of names, skills and owners.
	if err == nil && !caller.Limited() {
		a.callers.Put(hash, caller, changes.Terms{
			Since: since, Life: good, Bytes: callerBytes + len(hash) + len(caller.Handle) + len(caller.DisplayName) + roleBytes*len(caller.Roles),
			DependsOn: [3]changes.Topic{changes.Token(caller.TokenID), changes.Owner(caller.UserID), changes.Member(caller.UserID)},
		})
	}
	return caller, err
}

// AuthenticateSession is [Accounts.Authenticate] for a browser's cookie, and is never cached.
func (a *Accounts) AuthenticateSession(ctx context.Context, token string) (Caller, error) {
	caller, _, err := a.authenticate(ctx, token, SessionToken)
	return caller, err
}

func (a *Accounts) authenticate(ctx context.Context, token string, kinds ...TokenKind) (_ Caller, good time.Duration, _ error) {
	caller, good, err := findCaller(ctx, database.Keyed{Pool: a.pool}, `t.sha256 = $2 AND t.kind = ANY($3::text[])`, hashToken(token), kinds)
	if err == nil && good <= 0 {
		// No request waits for this note, or fails for want of it.
		_, _ = a.pool.Exec(ctx, `
			UPDATE tokens SET last_used_at = now() WHERE id = (SELECT id FROM tokens WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED)`, caller.TokenID)
	}
	return caller, good, err
}

// rowQuerier is a pool or a transaction.
type rowQuerier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// findCaller returns the caller of the live token t that meets a condition, whose args start at $2.
// That is good, by the database's clock, until the token expires or its use is to be noted again.
func findCaller(ctx context.Context, db rowQuerier, condition string, args ...any) (caller Caller, good time.Duration, err error) {
	var (
		orgs          []int64
		roles, limits []string
	)
	err = db.QueryRow(ctx, `
		SELECT t.id, t.kind, t.scope, t.limits, t.expires_at, least(t.expires_at, coalesce(t.last_used_at + $1::interval, now())) - now(),
			u.id, u.handle, u.display_name, u.admin, m.orgs, m.roles
		FROM tokens t
		JOIN owners u ON u.id = t.user_id,
		LATERAL (SELECT array_agg(org_id) AS orgs, array_agg(role) AS roles FROM members WHERE user_id = u.id) m
		WHERE `+condition+` AND `+liveToken, append([]any{lastUseStep}, args...)...,
	).Scan(&caller.TokenID, &caller.Kind, &caller.Scope, &limits, &caller.ExpiresAt, &good,
		&caller.UserID, &caller.Handle, &caller.DisplayName, &caller.Admin, &orgs, &roles)
	if errors.Is(err, pgx.ErrNoRows) {
		return Caller{}, 0, ErrBadToken
	}
	if err != nil {
		return Caller{}, 0, fmt.Errorf("looking up a token: %w", err)
	}
	caller.Admin = caller.Admin && caller.Scope == ScopeAdmin && len(limits) == 0
	highest := caller.Scope.highestRole()
	caller.Roles = map[int64]Role{caller.UserID: highest}
	for i, org := range orgs {
		caller.Roles[org] = min(highest, Role(slices.Index(roleNames, roles[i])))
	}
	if len(limits) > 0 {
		if err := caller.applyLimits(ctx, db, limits); err != nil {
			return Caller{}, 0, fmt.Errorf("looking up a token's limits: %w", err)
		}
	}
	return caller, good, nil
}

// applyLimits cuts the caller's roles down to the owners and skills named. A
// limit follows its skill through renames, but not into a merge or to another owner.
func (c *Caller) applyLimits(ctx context.Context, db rowQuerier, limits []string) error {
	for _, text := range limits {
		c.Limits = append(c.Limits, storedLimit(text))
	}
	rows, err := db.Query(ctx, `
		SELECT o.id, coalesce(s.slug, split_part(l, '/', 2)), coalesce(s.id, 0)
		FROM unnest($1::text[]) l
		JOIN owners o ON o.handle = split_part(l, '/', 1)
		LEFT JOIN skill_names n ON n.owner_id = o.id AND n.slug = split_part(l, '/', 2)
		LEFT JOIN skills s ON s.id = n.skill_id
		WHERE s.id IS NULL OR (s.owner_id = o.id AND NOT n.merged)`, limits)
	if err != nil {
		return err
	}
	held := c.Roles
	c.Roles = map[int64]Role{}
	var grant SkillGrant
	_, err = pgx.ForEachRow(rows, []any{&grant.OwnerID, &grant.Slug, &grant.SkillID}, func() error {
		switch grant.Role = held[grant.OwnerID]; {
		case grant.Role == NoRole:
		case grant.Slug == "":
			c.Roles[grant.OwnerID] = grant.Role
		default:
			c.Skills = append(c.Skills, grant)
		}
		return nil
	})
	return err
}
