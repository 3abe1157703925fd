package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/skill"
)

// followRefusal does what the refusal of a whole skill means for its stored versions, and returns it.
func (f *skillFetch) followRefusal(ctx context.Context, refused error) error {
	// A revocation names one version, and a flag the whole skill.
	flagged := errors.Is(refused, api.ErrMalware) && !errors.Is(refused, api.ErrRevoked)
	gone := api.StatusOf(refused)/100 == 4 && (!f.order.PublicOnly || !f.mirror.hasToken())
	if f.Owner == "" || !flagged && !gone {
		return refused
	}
	err := f.readStored(ctx)
	if err == nil && !flagged {
		// Malware is often deleted before a mirror has heard of it.
		_, _ = f.followAdvisories(ctx) // the refusal says more than its failure could
	}
	for _, stored := range f.stored {
		if err == nil && flagged {
			err = f.recall(ctx, stored, api.Advisory{Reason: "upstream, it is " + refused.Error()})
		}
	}
	if err != nil {
		return err
	}
	return refused
}

// followJudgements asks what the upstream thinks of the offers and of the stored versions, and acts on the latter.
func (f *skillFetch) followJudgements(ctx context.Context, offers []*offer, tags map[string]string) error {
	advised, err := f.followAdvisories(ctx)
	if err != nil {
		return err
	}
	var refs []skill.Ref
	asked := map[string]bool{}
	for _, stored := range f.stored {
		refs, asked[stored.Version] = append(refs, f.ref(stored.Version)), true
	}
	for _, o := range offers {
		if o.github == nil && !asked[o.number] {
			refs, asked[o.number] = append(refs, f.ref(o.number)), true
		}
	}
	verdicts, err := f.client.Verdicts(ctx, refs)
	if err != nil && !hidden(err) {
		return fmt.Errorf("asking for the upstream's verdicts: %w", err)
	}
	byVersion := map[string]api.Verdict{}
	for i, verdict := range verdicts {
		byVersion[refs[i].Want] = verdict
	}
	doubted := f.detail.Moderation != nil && f.detail.Moderation.IsSuspicious
	for _, o := range offers {
		verdict := byVersion[o.number]
		if o.suspicious = doubted || suspects(verdict); verdict.Malicious() {
			o.malware = fmt.Errorf("%w (%s)", api.ErrMalware, verdict.Summary())
		}
	}
	for _, stored := range f.stored {
		switch verdict := byVersion[stored.Version]; {
		case verdict.Malicious():
			err = f.recall(ctx, stored, api.Advisory{Reason: "upstream: " + verdict.Summary()})
		case suspects(verdict) || doubted && stored.Version == tags[skill.LatestTag]:
			err = f.ms.catalog.AddMirrorHold(ctx, f.mirror.source(), f.Name, stored.Version, catalog.MirrorHold{Suspicious: true})
		case verdict.OK && !advised:
			err = f.recall(ctx, stored, api.Advisory{Lifted: true})
		default:
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func suspects(v api.Verdict) bool {
	return !v.OK && v.Security != nil && v.Security.Status == api.SecuritySuspicious
}

// followAdvisories applies those on the stored versions, and reports whether the upstream issues any.
func (f *skillFetch) followAdvisories(ctx context.Context) (issued bool, err error) {
	if issued, err = f.client.Supports(ctx, api.ExtensionAdvisories); !issued || len(f.stored) == 0 {
		return issued, err
	}
	digests := make([]string, len(f.stored))
	for i, stored := range f.stored {
		digests[i] = stored.Digest
	}
	checked, err := f.client.ResolveAndCheck(ctx, nil, digests)
	if err != nil {
		return true, err
	}
	for _, advisory := range checked.Advisories {
		if err == nil {
			err = f.recall(ctx, f.stored[slices.Index(digests, advisory.Digest)], advisory)
		}
	}
	return true, err
}

// recall revokes a stored version, or lifts the mirror's own revocation of it.
func (f *skillFetch) recall(ctx context.Context, stored catalog.StoredVersion, advisory api.Advisory) error {
	if revoked := stored.State == api.Revoked || slices.Contains(f.Revoked, stored.Version); revoked != advisory.Lifted {
		return nil
	}
	advisory.Digest = stored.Digest
	err := pgx.BeginFunc(ctx, f.ms.pool, func(tx pgx.Tx) error {
		return catalog.ApplyAdvisory(ctx, tx, account.System(), f.mirror.source(), advisory)
	})
	if err == nil && !advisory.Lifted {
		f.Revoked = append(f.Revoked, stored.Version)
	}
	return err
}
