package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/refusal"
)

// The read rule is SQL, so that lists and searches apply it before their
// limits. It tests a row called s, and takes $1 and $2 from [asReader]: the
// visibilities that the caller reads everywhere, and the ids of their owners
// along with, negated, those of the single skills that their token names.
const (
	// readableGroup is the rule for all that one owner has of one visibility.
	readableGroup = `(s.visibility = ANY($1::text[]) OR s.owner_id = ANY($2::bigint[]))`
	// readableWord is the rule for a row of search_words, whose owner is 0 unless it is private.
	// The second half follows from the first, and lets an index skip other owners' rows.
	readableWord = `(` + readableGroup + ` AND ('private' = ANY($1::text[]) OR s.owner_id = ANY($2::bigint[] || 0::bigint)))`
	// readable holds if the caller may read the skill and its published versions.
	// The readers of a mirrored skill pass here, but are no insiders.
	readable = `(` + readableGroup + ` OR -s.id = ANY($2::bigint[]) OR s.readers_id = ANY($2::bigint[]))`
	// readableDoc is readable for a row of search_docs.
	readableDoc = `(` + readableGroup + ` OR -s.skill_id = ANY($2::bigint[]) OR s.readers_id = ANY($2::bigint[]))`
	// insider holds if the caller would still read the skill were it private.
	// Insiders also see the versions that are not published, and why.
	insider = `('private' = ANY($1::text[]) OR s.owner_id = ANY($2::bigint[]) OR -s.id = ANY($2::bigint[]))`
)

// asReader returns the arguments of a query that uses the read rule: those of the rule, then args from $3 on.
func asReader(caller account.Caller, args ...any) []any {
	visibilities, owners := readsOf(caller)
	return append([]any{visibilities, owners}, args...)
}

// forEachReader rewrites the read rule in a query for several callers. $1 and $2 then
// come from [readers], and each row w says in its column reader which of them asks.
var forEachReader = strings.NewReplacer(`$1::text[]`, `($1::text[])[w.reader]::text[]`, `$2::bigint[]`, `($2::text[])[w.reader]::bigint[]`).Replace

// readers are the arguments of the read rule for several callers, each as the text of an array.
type readers struct {
	visibilities, ids []string
	count             int32
}

func (r *readers) add(caller account.Caller) {
	visibilities, owners := readsOf(caller)
	ids := make([]string, len(owners))
	for i, id := range owners {
		ids[i] = strconv.FormatInt(id, 10)
	}
	r.visibilities, r.ids = append(r.visibilities, "{"+strings.Join(visibilities, ",")+"}"), append(r.ids, "{"+strings.Join(ids, ",")+"}")
	r.count++
}

// readsOf decides who may read what.
func readsOf(caller account.Caller) (visibilities []string, owners []int64) {
	visibilities = []string{string(api.Public)}
	if !caller.Anonymous() && !caller.Limited() {
		visibilities = append(visibilities, string(api.Internal))
	}
	if caller.Admin {
		visibilities = append(visibilities, string(api.Private))
	}
	owners = slices.AppendSeq([]int64{}, maps.Keys(caller.Roles))
	for _, grant := range caller.Skills {
		if grant.SkillID != 0 {
			owners = append(owners, -grant.SkillID)
		}
	}
	return visibilities, owners
}

// A change is something done to an owner's skills.
type change struct {
	verb string
	role account.Role
}

var (
	publishing         = change{"publish", account.Publisher}
	tagging            = change{"tag", account.Publisher}
	changingVisibility = change{"change the visibility of", account.Maintainer}
	withdrawing        = change{"withdraw or restore versions of", account.Maintainer}
	deleting           = change{"delete or undelete", account.Maintainer}
	renaming           = change{"rename", account.Maintainer}
	merging            = change{"merge", account.Owner}
	givingAway         = change{"transfer", account.Owner}
	reviewing          = change{"review", account.Maintainer}
	receiving          = change{"add to", account.Maintainer}
)

// moderation is all that a mirrored skill takes. Its owner has no members, so that leaves administrators.
var moderation = []change{deleting, withdrawing, reviewing, rescanning}

// mayWrite is [mayWriteSkill] for a change that reaches beyond one skill.
func mayWrite(caller account.Caller, owner Owner, what change) error {
	return mayWriteSkill(caller, owner, "", what)
}

// mayWriteSkill decides who may change what. The slug is the skill's current one.
func mayWriteSkill(caller account.Caller, owner Owner, slug string, what change) error {
	if owner.mirrored && !slices.Contains(moderation, what) {
		return refusal.New(refusal.Forbidden, "the skills of @%s are mirrored, and read-only here; change them upstream, or publish a copy under another owner", owner.Handle)
	}
	role := caller.RoleFor(owner.id, slug)
	if caller.Admin || role >= what.role {
		return nil
	}
	if err := caller.NeedScope(what.role); err != nil {
		return err
	}
	if caller.Limited() && role == account.NoRole {
		return caller.OutsideLimits()
	}
	return refusal.New(refusal.Forbidden, "@%s may not %s the skills of @%s: that takes the role %s there",
		caller.Handle, what.verb, owner.Handle, what.role)
}

// MayDecide decides who may approve or reject a version that they review. Administrators
// always may. An owner's maintainers may only if nothing but that owner's own policy holds
// it; registryHolds says what else does.
func MayDecide(caller account.Caller, version *Candidate, registryHolds string) error {
	if caller.Admin || registryHolds == "" {
		return nil
	}
	return refusal.New(refusal.Forbidden, "only an administrator may decide on %s, as %s", version, registryHolds)
}

// ownersWhere returns the owners in which the caller's own role allows a change.
func ownersWhere(caller account.Caller, what change) []int64 {
	owners := []int64{}
	for id, role := range caller.Roles {
		if role >= what.role {
			owners = append(owners, id)
		}
	}
	return owners
}
