package catalog_test

import (
	"sync"
	"testing"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/catalog/catalogtest"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
)

func TestCallersWhoShareAQueryKeepTheirOwnAccess(t *testing.T) {
	r := catalogtest.New(t)
	ana, bo := r.User("ana"), r.User("bo")
	r.Publish(ana, request{Slug: "open", Visibility: api.Public})
	r.Publish(ana, request{Slug: "staff", Visibility: api.Internal})
	r.Publish(ana, request{Slug: "anas", Visibility: api.Private})
	r.Publish(bo, request{Slug: "bos", Visibility: api.Private})
	callers := []account.Caller{anonymous, ana, bo, account.System()}
	readers := map[string][]bool{
		"open": {true, true, true, true}, "staff": {false, true, true, true}, "anas": {false, true, false, true},
		"bos": {false, false, true, true}, "missing": {false, false, false, false},
	}

	var reading sync.WaitGroup
	for range 20 {
		for slug, mayRead := range readers {
			for i, caller := range callers {
				name := catalog.Name{Slug: slug}
				check := func(what string, err error, found func() string) {
					if mayRead[i] && (err != nil || found() != slug) || !mayRead[i] && refusal.KindOf(err) != refusal.NotFound {
						t.Errorf("caller %d asked for the %s of %s, and got the error %v", i, what, slug, err)
					}
				}
				reading.Go(func() {
					detail, err := r.Catalog.Detail(t.Context(), caller, name)
					check("detail", err, func() string { return detail.Slug })
				})
				reading.Go(func() {
					release, err := r.Catalog.Release(t.Context(), caller, catalog.Selector{Name: name, Want: skill.Want{Tag: skill.LatestTag}})
					check("release", err, func() string { return release.Name.Slug })
				})
			}
		}
	}
	reading.Wait()
}
