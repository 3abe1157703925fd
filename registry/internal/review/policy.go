package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/refusal"
)

// policyFor returns the stricter of the registry's policy and an owner's.
func (r *Reviews) policyFor(ctx context.Context, db querier, ownerID int64) (api.ReviewPolicy, error) {
	var own api.ReviewPolicy
	err := db.QueryRow(ctx, `SELECT mode, other_approver FROM review_policies WHERE owner_id = $1`, ownerID).Scan(&own.Mode, &own.OtherApprover)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return own, fmt.Errorf("reading the review policy: %w", err)
	}
	return stricter(r.opts.Policy, own), nil
}

// Policy returns the policy for an owner's skills, to its members and to administrators.
func (r *Reviews) Policy(ctx context.Context, caller account.Caller, handle string) (*api.OwnerPolicy, error) {
	handle, ownerID, err := r.catalog.OwnerForPolicy(ctx, caller, handle, false)
	if err != nil {
		return nil, err
	}
	effective, err := r.policyFor(ctx, r.pool, ownerID)
	return &api.OwnerPolicy{OwnerHandle: handle, Effective: effective, Registry: r.opts.Policy}, err
}

// SetPolicy changes an owner's policy for the versions to come. It refuses one
// that is looser than the registry's.
func (r *Reviews) SetPolicy(ctx context.Context, caller account.Caller, handle string, change api.PolicyChange) (*api.OwnerPolicy, error) {
	handle, ownerID, err := r.catalog.OwnerForPolicy(ctx, caller, handle, true)
	if err != nil {
		return nil, err
	}
	if change, err = r.checkChange(change); err != nil {
		return nil, err
	}
	var own api.ReviewPolicy
	err = pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO review_policies AS p (owner_id, mode, other_approver) VALUES ($1, coalesce(nullif($2, ''), 'publish'), coalesce($3, false))
			ON CONFLICT (owner_id) DO UPDATE SET mode = coalesce(nullif($2, ''), p.mode), other_approver = coalesce($3, p.other_approver)
			RETURNING mode, other_approver`, ownerID, change.Mode, change.OtherApprover).Scan(&own.Mode, &own.OtherApprover)
		if err != nil {
			return err
		}
		return account.Audit(ctx, tx, caller, "owner.policy", "@"+handle, map[string]any{"mode": own.Mode, "otherApprover": own.OtherApprover})
	})
	if err != nil {
		return nil, fmt.Errorf("setting the review policy of @%s: %w", handle, err)
	}
	return &api.OwnerPolicy{OwnerHandle: handle, Effective: stricter(r.opts.Policy, own), Registry: r.opts.Policy}, nil
}

func (r *Reviews) checkChange(change api.PolicyChange) (_ api.PolicyChange, err error) {
	wanted := r.opts.Policy
	if change == (api.PolicyChange{}) {
		return change, refusal.New(refusal.Invalid, `give a "mode", "otherApprover" or both`)
	}
	if change.Mode != "" {
		if change.Mode, err = api.ParseReviewMode(string(change.Mode)); err != nil {
			return change, refusal.New(refusal.Invalid, "%w", err)
		}
		wanted.Mode = change.Mode
	}
	if change.OtherApprover != nil {
		wanted.OtherApprover = *change.OtherApprover
	}
	switch applied := stricter(wanted, r.opts.Policy); {
	case applied.Mode != wanted.Mode:
		err = refusal.New(refusal.Conflict, "the registry's policy is %s, and an owner's can only be stricter", applied.Mode)
	case applied != wanted:
		err = refusal.New(refusal.Conflict, "the registry requires an approver other than the publisher, which an owner cannot lift")
	}
	return change, err
}

// stricter returns the policy that is as strict as both.
func stricter(a, b api.ReviewPolicy) api.ReviewPolicy {
	rising := []api.ReviewMode{api.PublishAll, api.HoldFindings, api.HoldAll}
	if slices.Index(rising, b.Mode) > slices.Index(rising, a.Mode) {
		a.Mode = b.Mode
	}
	a.OtherApprover = a.OtherApprover || b.OtherApprover
	return a
}
