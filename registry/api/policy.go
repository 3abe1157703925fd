package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ReviewMode says which new versions wait for a reviewer. A malicious one always does.
type ReviewMode string

// The modes, from the loosest to the strictest.
const (
	PublishAll   ReviewMode = "publish"
	HoldFindings ReviewMode = "hold-findings"
	HoldAll      ReviewMode = "hold-all"
)

// ParseReviewMode reads a mode in any letter case.
func ParseReviewMode(text string) (ReviewMode, error) {
	mode := ReviewMode(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains([]ReviewMode{PublishAll, HoldFindings, HoldAll}, mode) {
		return "", fmt.Errorf("the policy must be publish, hold-findings or hold-all, not %.40q", text)
	}
	return mode, nil
}

// ReviewPolicy says what is held, and who may approve it.
type ReviewPolicy struct {
	Mode ReviewMode `json:"mode"`
	// OtherApprover keeps a version's publisher from approving it.
	OtherApprover bool `json:"otherApprover"`
}

// OwnerPolicy is the reply of /owners/{handle}/review-policy.
type OwnerPolicy struct {
	OwnerHandle string `json:"ownerHandle"`
	// Effective is what applies: the stricter of Registry and what the owner set.
	Effective ReviewPolicy `json:"effective"`
	Registry  ReviewPolicy `json:"registry"`
}

// PolicyChange is the body of a PUT to that route. What it omits stays as it is.
type PolicyChange struct {
	Mode          ReviewMode `json:"mode,omitempty"`
	OtherApprover *bool      `json:"otherApprover,omitempty"`
}

func policyPath(owner string) string {
	return "/api/v1/owners/" + url.PathEscape(owner) + "/review-policy"
}

// ReviewPolicy returns the policy for an owner's skills.
func (c *Client) ReviewPolicy(ctx context.Context, owner string) (*OwnerPolicy, error) {
	return call[OwnerPolicy](ctx, c, request{path: policyPath(owner)})
}

// SetReviewPolicy changes an owner's policy, which cannot be looser than the registry's.
func (c *Client) SetReviewPolicy(ctx context.Context, owner string, change PolicyChange) (*OwnerPolicy, error) {
	return call[OwnerPolicy](ctx, c, request{method: http.MethodPut, path: policyPath(owner), json: change, repeatable: true})
}
