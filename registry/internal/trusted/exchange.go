package trusted

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/refusal"
)

// Exchange spends a job's OIDC token on a token that publishes what one of the
// owner's rules names. The job must name the owner: anyone can write a rule for
// any repository, and a stranger's must not attract its skills.
func (p *Publishers) Exchange(ctx context.Context, address, owner, idToken string) (*api.JobToken, error) {
	j, err := p.verify(ctx, strings.TrimSpace(idToken))
	if err != nil {
		return nil, err
	}
	reply := &api.JobToken{CIJob: j.CIJob}
	err = pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		rule, err := j.findRule(ctx, tx, owner)
		if err != nil {
			return err
		}
		if err := j.spend(ctx, tx); err != nil {
			return err
		}
		caller := account.Caller{Handle: owner, Address: address}
		name := fmt.Sprintf("%s run %s of %.60s", j.Provider, j.Run, j.Repository)
		token, err := account.MintForJob(ctx, tx, caller, name, rule.Skills)
		if err != nil {
			return err
		}
		reply.Token, reply.ExpiresAt, caller.TokenID = token.Secret, api.Millis(token.ExpiresAt.UnixMilli()), token.ID
		_, err = tx.Exec(ctx, `INSERT INTO job_tokens (token_id, rule_id, ci_job) VALUES ($1, $2, $3)`, caller.TokenID, rule.ID, j.CIJob)
		if err != nil {
			return err
		}
		return account.Audit(ctx, tx, caller, "token.exchange", "@"+owner, map[string]any{"rule": rule.ID, "job": j.CIJob})
	})
	if err != nil {
		return nil, err
	}
	return reply, nil
}

// findRule returns the oldest rule that allows the job, locked against removal.
func (j *job) findRule(ctx context.Context, tx pgx.Tx, owner string) (*api.TrustedPublisher, error) {
	if err := lockRules(ctx, tx, owner); err != nil {
		return nil, err
	}
	rows, _ := tx.Query(ctx, `
		SELECT `+ruleObject+` FROM trusted_publishers r JOIN owners o ON o.id = r.owner_id
		WHERE o.handle = $1 AND o.disabled_at IS NULL AND r.provider = $2 AND r.issuer = $3 AND r.repository_id = $4
		ORDER BY r.created_at, r.id`, owner, j.Provider, j.Issuer, j.RepositoryID)
	rules, err := pgx.CollectRows(rows, pgx.RowTo[api.TrustedPublisher])
	if err != nil {
		return nil, err
	}
	if len(rules) == 0 { // also if there is no such owner, which a stranger must not learn
		return nil, refusal.New(refusal.Forbidden, "@%s has no trusted publisher for the repository with the id %s (%s); `clawhub publisher trust` adds one",
			owner, j.RepositoryID, j.Repository)
	}
	var nearest []string
	for _, rule := range rules {
		differences := j.differences(rule)
		if len(differences) == 0 {
			return &rule, nil
		}
		if nearest == nil || len(differences) < len(nearest) {
			nearest = differences
		}
	}
	return nil, refusal.New(refusal.Forbidden, "@%s trusts %s, but not this job's %s; compare with `clawhub publisher list`",
		owner, j.Repository, strings.Join(nearest, " or "))
}

// spend remembers the OIDC token until well after any replica would take it for expired.
func (j *job) spend(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `DELETE FROM spent_id_tokens WHERE (issuer, jti) IN (
		SELECT issuer, jti FROM spent_id_tokens WHERE expires_at < now() - interval '1 day' FOR UPDATE SKIP LOCKED)`)
	if err != nil {
		return err
	}
	result, err := tx.Exec(ctx, `INSERT INTO spent_id_tokens (issuer, jti, expires_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		j.Issuer, j.token.ID, j.token.Expiry.Time())
	if err == nil && result.RowsAffected() == 0 {
		return badIDToken("was used already; to run several commands in one job, set CLAWHUB_TOKEN from `clawhub publisher token` first")
	}
	return err
}
