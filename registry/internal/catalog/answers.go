package catalog

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unsafe"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/cachestats"
	"clawhub.example/clawhub/registry/internal/changes"
	"clawhub.example/clawhub/skill"
)

const (
	maxCachedDetailBytes  = 24 << 20
	maxCachedReleaseBytes = 20 << 20
	// maxCountLag is how old a cached count of downloads may be, as counting announces no change.
	maxCountLag = time.Minute
	releaseLife = time.Hour
)

// answers keeps what reads by name have found, and never a refusal. It decides nothing about
// access: an answer goes to those with the same arguments to the read rule, or to
// everyone if its skill is one that anonymous callers read.
type answers[V any] struct{ *changes.Cache[V] }

// A question is a name and what is wanted of it. Neither part of a valid name has a space.
type question string

func ask(name Name, want string) question { return question(name.Owner + " " + name.Slug + " " + want) }

// by returns the key of an answer that is not for everyone.
func (q question) by(caller account.Caller) string {
	visibilities, ids := readsOf(caller)
	slices.Sort(ids)
	key := append([]byte(q+"\n"), strings.Join(visibilities, " ")+"\n"...)
	for _, id := range ids {
		key = binary.AppendVarint(key, id)
	}
	return string(key)
}

func (a answers[V]) get(caller account.Caller, q question) (V, bool) {
	value, ok := a.Get(string(q))
	if !ok && a.Cache != nil && !caller.Anonymous() {
		return a.Get(q.by(caller))
	}
	return value, ok
}

func readByAnyone(visibility api.Visibility) bool {
	visibilities, _ := readsOf(account.Caller{})
	return slices.Contains(visibilities, string(visibility))
}

func (a answers[V]) put(caller account.Caller, q question, forAnyone bool, value V, terms changes.Terms) {
	key := string(q)
	if !forAnyone {
		key = q.by(caller)
	}
	terms.Bytes += len(key)
	a.Put(key, value, terms)
}

func topicsOf(asked Name, skillID, ownerID int64) [3]changes.Topic {
	return [3]changes.Topic{changes.Slug(asked.Slug), changes.Skill(skillID), changes.Owner(ownerID)}
}

// CacheAnswers keeps details and releases for as long as the feed allows. Call it before the first read.
func (c *Catalog) CacheAnswers(feed *changes.Feed) {
	c.details.Cache = changes.NewCache[Encoded](feed, maxCachedDetailBytes)
	c.releases.Cache = changes.NewCache[*Release](feed, maxCachedReleaseBytes)
}

// DetailCache describes the cache of details. Call it after [Catalog.CacheAnswers].
func (c *Catalog) DetailCache() cachestats.Stats { return c.details.Stats() }

// ReleaseCache describes the cache of releases. Call it after [Catalog.CacheAnswers].
func (c *Catalog) ReleaseCache() cachestats.Stats { return c.releases.Stats() }

// Encoded is a reply as it is sent, and its entity tag. It is shared: do not alter it.
type Encoded struct {
	Body []byte
	ETag string
}

// EncodedDetail is [Catalog.Detail] as encode renders it, which must be the same for every
// call. Its count of downloads may be a minute old.
func (c *Catalog) EncodedDetail(ctx context.Context, caller account.Caller, name Name, encode func(d *Detail, stars int64) (Encoded, error)) (Encoded, error) {
	if err := c.refreshLatest(ctx, caller, name); err != nil {
		return Encoded{}, err
	}
	q := ask(name, "")
	if reply, ok := c.details.get(caller, q); ok {
		return reply, nil
	}
	since := c.details.Miss()
	found, err := c.detail(ctx, caller, name)
	if err != nil {
		return Encoded{}, err
	}
	reply, err := encode(found, found.starCount)
	// Without a version, a mirrored skill is described to some readers and refused to others.
	if err == nil && found.Latest != nil {
		c.details.put(caller, q, readByAnyone(found.Visibility), reply, changes.Terms{
			Since: since, Life: maxCountLag, DependsOn: topicsOf(name, found.id, found.Owner.id), Bytes: cap(reply.Body) + len(reply.ETag),
		})
	}
	return reply, err
}

// resolveCached is resolve, from the cache if one version or tag is wanted.
func (c *Catalog) resolveCached(ctx context.Context, caller account.Caller, selectors []Selector) ([]Resolution, error) {
	q, ok := releaseQuestion(selectors)
	if !ok {
		return c.resolve(ctx, caller, selectors)
	}
	if release, ok := c.releases.get(caller, q); ok {
		return []Resolution{{Release: new(*release)}}, nil
	}
	since := c.releases.Miss()
	results, err := c.resolve(ctx, caller, selectors)
	if err == nil && results[0].Release != nil {
		release := new(*results[0].Release)
		c.releases.put(caller, q, readByAnyone(release.Visibility), release, changes.Terms{
			Since: since, Life: releaseLife, DependsOn: topicsOf(selectors[0].Name, release.skillKey, release.ownerKey), Bytes: release.heapBytes(),
		})
	}
	return results, err
}

func releaseQuestion(selectors []Selector) (_ question, ok bool) {
	if len(selectors) != 1 || !selectors[0].Name.valid() {
		return "", false
	}
	switch name, want := selectors[0].Name, selectors[0].Want; {
	case want.Version != nil:
		return ask(name, "="+want.Version.String()), true
	case want.Range == nil && (want.Tag == skill.LatestTag || skill.CheckTag(want.Tag) == nil):
		return ask(name, "#"+want.Tag), true
	}
	return "", false
}

func (r *Release) heapBytes() int {
	bytes := int(unsafe.Sizeof(*r)) + textBytes(r.Name.Owner, r.Name.Slug, string(r.Visibility), r.Version, r.Digest, r.Changelog, r.Bundle.SHA256, r.Zip.SHA256)
	if r.Scan != nil {
		bytes += int(unsafe.Sizeof(*r.Scan)) + textBytes(string(r.Scan.Verdict))
		for _, f := range r.Scan.Findings {
			bytes += 2*int(unsafe.Sizeof(f)) + textBytes(f.Rule, string(f.Severity), f.File, f.Message, f.Advice)
		}
	}
	return bytes
}

// textBytes allows for the allocator's rounding.
func textBytes(texts ...string) (bytes int) {
	for _, text := range texts {
		bytes += len(text) + len(text)/8 + 8
	}
	return bytes
}
