package rest_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/blob"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/catalog/catalogtest"
	"clawhub.example/clawhub/skill"
)

func recallOf(target string) api.RecallRequest {
	return api.RecallRequest{Target: target, Reason: "steals keys"}
}

func TestRevokedFilesLeaveByNoRoute(t *testing.T) {
	s, root := newServer(t), account.System()
	ana, bad := s.User("ana"), catalogtest.Skill(t, "Bad.")
	s.Publish(ana, catalog.PublishRequest{Slug: "tides", Version: "1.0.0"})
	s.Publish(ana, catalog.PublishRequest{Slug: "tides", Version: "2.0.0", Bundle: bad, Tags: []string{"stable"}})
	s.Publish(s.User("bo"), catalog.PublishRequest{Slug: "copy", Version: "2.0.0", Bundle: bad})
	must(s.Catalog.Revoke(t.Context(), root, recallOf("@ana/tides@2.0.0")))

	for _, route := range []string{
		"download?slug=copy&", "skills/copy/bundle?", "skills/copy/file?path=SKILL.md&", "agent-skills/bo/copy/archive?", "skills/copy/install?",
	} {
		for _, version := range []string{"", "version=2.0.0"} {
			if reply := s.get("/api/v1/" + route + version); reply.Code != http.StatusGone || !strings.Contains(reply.Body.String(), "revoked: steals keys") {
				t.Errorf("%s%s: %d %s", route, version, reply.Code, reply.Body)
			}
		}
	}
	verdicts := s.send("", http.MethodPost, "/api/v1/skills/-/security-verdicts", "application/json", `{"items": [{"slug": "copy", "version": "2.0.0"}]}`)
	if !strings.Contains(verdicts.Body.String(), "moderation.malware_blocked") {
		t.Errorf("the verdict does not block: %s", verdicts.Body)
	}
	if _, err := s.client("").Fetch(t.Context(), api.Release{Owner: "bo", Slug: "copy", Version: "2.0.0"}, nil); !errors.Is(err, api.ErrRevoked) {
		t.Errorf("fetching: %v", err)
	}
	if _, err := s.Catalog.Publish(t.Context(), ana, catalog.PublishRequest{Slug: "again", Bundle: bad}); !errors.Is(err, api.ErrRevoked) {
		t.Errorf("publishing again: %v", err)
	}
	wantTags := func(version string) {
		t.Helper()
		for _, got := range must(s.client("").Resolve(t.Context(), []skill.Ref{ref("tides"), ref("tides@stable")})) {
			if got.Release == nil || got.Release.Version != version {
				t.Errorf("got %+v, %v; want %s", got.Release, got.Error, version)
			}
		}
	}
	wantTags("1.0.0")
	must(s.Catalog.Unrevoke(t.Context(), root, recallOf(bad.Digest())))
	wantTags("2.0.0")
}

func TestAdvisoriesTellOutsidersOnlyOfDigestsTheyHold(t *testing.T) {
	s := newServer(t)
	digest := s.Publish(s.User("ana"), catalog.PublishRequest{Slug: "secret", Visibility: api.Private}).Digest
	must(s.Catalog.Revoke(t.Context(), account.System(), recallOf("@ana")))

	outsider := s.client(s.Token("bo"))
	if page := must(outsider.Advisories(t.Context(), "")); len(page.Items) != 0 || page.Cursor != "" {
		t.Errorf("an outsider's feed: %+v", page)
	}
	held := must(outsider.ResolveAndCheck(t.Context(), nil, []string{digest, "h1:\x00"})).Advisories
	if len(held) != 1 || held[0] != (api.Advisory{ID: held[0].ID, At: held[0].At, Digest: digest}) {
		t.Errorf("a holder is told %+v", held)
	}
	if page := must(s.client(s.Token("ana")).Advisories(t.Context(), "")); len(page.Items) != 1 || page.Items[0].Slug != "secret" || page.Items[0].Reason == "" {
		t.Errorf("the owner's feed: %+v", page)
	}
	if _, err := outsider.Advisories(t.Context(), "\xff\x00"); api.StatusOf(err) != http.StatusBadRequest {
		t.Errorf("a bad cursor: %v", err)
	}
}

func TestRevocationsRaceWithPublishesAndTheFeed(t *testing.T) {
	s, root := newServer(t), account.System()
	ana := s.User("ana")
	const rounds = 8
	var racing sync.WaitGroup
	for i := range rounds {
		files := catalogtest.Skill(t, fmt.Sprint("Round ", i))
		racing.Go(func() {
			_, err := s.Catalog.Publish(t.Context(), ana, catalog.PublishRequest{Slug: fmt.Sprint("racer-", i), Bundle: files})
			if err != nil && !errors.Is(err, api.ErrRevoked) {
				t.Error(err)
			}
		})
		racing.Go(func() { must(s.Catalog.Revoke(t.Context(), root, recallOf(files.Digest()))) })
	}
	done := make(chan struct{})
	go func() { racing.Wait(); close(done) }()
	seen, cursor := 0, ""
	for ended, more := false, true; !ended || more; {
		select {
		case <-done:
			ended = true
		default:
		}
		page := must(s.Catalog.Advisories(t.Context(), root, cursor, 3))
		seen, cursor, more = seen+len(page.Items), page.Cursor, page.More
	}
	if escaped := s.Count("versions WHERE state <> 'revoked'"); seen != rounds || escaped != 0 {
		t.Errorf("the feed gave %d of %d entries, and %d versions escaped", seen, rounds, escaped)
	}
}

func TestASourceLiftsOnlyItsOwnRevocation(t *testing.T) {
	s, root := newServer(t), account.System()
	digest := s.Publish(s.User("ana"), catalog.PublishRequest{Slug: "tides"}).Digest
	apply := func(source string, lifted bool, wantRevoked int) {
		t.Helper()
		must(0, pgx.BeginFunc(t.Context(), s.Pool, func(tx pgx.Tx) error {
			return catalog.ApplyAdvisory(t.Context(), tx, root, source, api.Advisory{Digest: digest, Lifted: lifted})
		}))
		if got := s.Count("versions WHERE state = 'revoked'"); got != wantRevoked {
			t.Errorf("after %s (lifted: %t), %d are revoked", source, lifted, got)
		}
	}
	apply("upstream", false, 1)
	apply("other", true, 1)
	apply("upstream", true, 0)
	apply("upstream", false, 1)
	must(s.Catalog.Revoke(t.Context(), root, recallOf(digest)))
	apply("upstream", true, 1)
}

func TestPurgeSparesSharedBlobsUntilTheLastVersionGoes(t *testing.T) {
	s, root := newServer(t), account.System()
	ana, files := s.User("ana"), catalogtest.Skill(t, "Hunter2.", "hunter2.txt", "a password")
	for _, slug := range []string{"leak", "copy"} {
		s.Publish(ana, catalog.PublishRequest{Slug: slug, Bundle: files})
	}
	release := must(s.Catalog.Release(t.Context(), ana, catalog.Selector{Name: catalog.NewName("", "copy"), Want: skill.Want{Tag: skill.LatestTag}}))
	must(s.Catalog.Withdraw(t.Context(), ana, catalog.NewName("", "leak"), "1.0.0", ""))
	if kept := must(s.Catalog.Purge(t.Context(), root, recallOf("leak"))).Kept; len(kept) != 1 || s.get("/api/v1/download?slug=copy").Code != http.StatusOK {
		t.Fatalf("the copy was not kept: %+v", kept)
	}
	must(s.Catalog.Revoke(t.Context(), root, recallOf("leak")))
	must(s.Catalog.Purge(t.Context(), root, recallOf("leak")))
	for _, archive := range []catalog.Blob{release.Bundle, release.Zip} {
		if _, err := s.Store.Open(t.Context(), archive.SHA256); !errors.Is(err, blob.ErrNotFound) {
			t.Errorf("opening a purged blob: %v", err)
		}
	}
	rows, _ := s.Pool.Query(t.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`)
	for _, table := range must(pgx.CollectRows(rows, pgx.RowTo[string])) {
		if s.Count(table+" r WHERE r::text ILIKE '%hunter2%'") > 0 {
			t.Errorf("%s still has text from the files", table)
		}
	}
	if used := must(s.Catalog.Usage(t.Context(), ana, "ana")).Used; used != 0 {
		t.Errorf("%d bytes still count", used)
	}
	must(s.Catalog.Unrevoke(t.Context(), root, recallOf("leak")))
	if next := s.Publish(ana, catalog.PublishRequest{Slug: "leak", Bundle: files}); next.Version != "1.0.1" || s.get("/api/v1/download?slug=leak").Code != http.StatusOK {
		t.Errorf("publishing after a purge: %+v", next)
	}
}

func TestDownloadersOfPublicAndPrivateCopies(t *testing.T) {
	s := newServer(t)
	ana, files := s.User("ana"), catalogtest.Skill(t, "Tides.")
	s.Publish(ana, catalog.PublishRequest{Slug: "open", Bundle: files})
	s.Publish(ana, catalog.PublishRequest{Slug: "shut", Bundle: files, Visibility: api.Private})
	s.get("/api/v1/download?slug=open")
	s.get("/api/v1/download?slug=open")
	s.send(s.Token("bo"), http.MethodGet, "/api/v1/skills/open/file?path=SKILL.md", "", "")
	s.send(s.Token("ana"), http.MethodGet, "/api/v1/skills/shut/bundle", "", "")
	want := func(wanted ...string) {
		t.Helper()
		page, _, err := s.Catalog.Downloaders(t.Context(), account.System(), "open@1.0.0", "")
		var got []string
		for _, d := range page {
			got = append(got, d.Skill+" "+d.User)
		}
		if err != nil || !slices.Equal(got, wanted) {
			t.Errorf("got %q, %v; want %q", got, err, wanted)
		}
	}
	want("@ana/open ", "@ana/open bo", "@ana/shut ana")
	s.Exec(`UPDATE public_downloads SET last_at = now() - interval '91 days' WHERE actor = ''`)
	must(0, s.Catalog.SettleDownloads(t.Context()))
	want("@ana/open bo", "@ana/shut ana")

	s.Exec(`INSERT INTO public_downloads SELECT $1, '@ana/open', '1.0.0', '', 0, n::text, now(), now() FROM generate_series(1, 1000) n`, files.Digest())
	_, next, _ := s.Catalog.Downloaders(t.Context(), account.System(), "open", "")
	if rest, end, err := s.Catalog.Downloaders(t.Context(), account.System(), "open", next); len(rest) != 2 || end != "" {
		t.Errorf("the second page: %+v, %q, %v", rest, end, err)
	}
}
