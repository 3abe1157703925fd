package pulltest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"clawhub.example/clawhub/internal/testenv/clawhubtest"
	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/internal/testenv/registrytest"
	"clawhub.example/clawhub/registry"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
)

func TestAHundredClientsOfTwoReplicasCauseOneDownload(t *testing.T) {
	t.Parallel()
	hub := clawhubtest.Start(t)
	digest, upstream := publish(t, hub.Server, "@ana/tides@1.0.0", "", ""), newFront(t, hub.URL)
	cfg := registry.Config{DatabaseURL: pgtest.Migrated(t), BlobDir: t.TempDir(), AdminToken: "clh_" + rand.Text()}
	var replicas []*registrytest.Server
	for i := range 2 {
		r, err := registry.Open(t.Context(), cfg)
		check(t, err)
		t.Cleanup(r.Close)
		web := httptest.NewServer(r.Handler())
		t.Cleanup(web.Close)
		replicas = append(replicas, &registrytest.Server{URL: web.URL, AdminToken: cfg.AdminToken})
		if i == 0 {
			addMirror(t, replicas[0], "", api.MirrorSettings{URL: upstream.URL})
		}
	}
	var clients sync.WaitGroup
	for i := range 100 {
		client, ref := replicas[i%2].Client(t, ""), parse(t, []string{"tides", "@ana/tides", "@ana/tides@1.0.0", "tides@^1", "@ana/tides"}[i%5])
		clients.Go(func() {
			if got, err := install(t, client, ref); got != digest {
				t.Errorf("%s gave %q, %v", ref, got, err)
			}
		})
	}
	clients.Wait()
	if n := upstream.count("/download") + upstream.count("/bundle"); n != 1 {
		t.Errorf("%d downloads, want 1", n)
	}
}

func TestAPullOutlivesItsCallerAndABatchIsParallel(t *testing.T) {
	t.Parallel()
	hub := clawhubtest.Start(t)
	var refs []skill.Ref
	for i := range 3 {
		publish(t, hub.Server, fmt.Sprintf("@ana/tides%d@1.0.0", i), "", "")
		refs = append(refs, parse(t, fmt.Sprintf("@ana/tides%d", i)))
	}
	upstream, forward := newFront(t, hub.URL), forwardTo(t, hub.URL)
	arrived, proceed := make(chan struct{}, 100), make(chan struct{})
	upstream.answer(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/download" {
			arrived <- struct{}{}
			<-proceed
		}
		forward(w, r)
	})
	client := startMirror(t, "", api.MirrorSettings{URL: upstream.URL}).Client(t, "")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	go func() {
		for range refs {
			<-arrived
		}
		hangUp()
	}()
	_, err := client.Resolve(ctx, refs)
	close(proceed)
	if err == nil || ctx.Err() == nil {
		t.Fatalf("the downloads were not under way together: %v", err)
	}
	results, err := client.Resolve(t.Context(), refs)
	check(t, err)
	for _, result := range results {
		if result.Error != nil {
			t.Error(result.Error)
		}
	}
	if n := upstream.count("/download"); n != len(refs) {
		t.Errorf("%d downloads, want %d", n, len(refs))
	}
}

func TestVersionsFollowTheUpstreamAndOutlastIt(t *testing.T) {
	t.Parallel()
	hub := clawhubtest.Start(t)
	first, second := publish(t, hub.Server, "@ana/tides@1.0.0", "", ""), publish(t, hub.Server, "@ana/tides@1.1.0", "", "")
	upstream := newFront(t, hub.URL)
	client := startMirror(t, "", api.MirrorSettings{URL: upstream.URL, Refresh: always}).Client(t, "")
	installs(t, client, "tides", second)
	installs(t, client, "tides@1.0.0", first)
	refuses(t, client, "tides@3.0.0", http.StatusNotFound, "no version 3.0.0")
	third := publish(t, hub.Server, "@ana/tides@2.0.0", "", "")
	hub.Ambiguous("tides", "ana", "bob")
	comesTo(t, client, "tides", 0, third)
	version, err := client.Version(t.Context(), parse(t, "tides@1.0.0"))
	check(t, err)
	if version.Changelog != "Now 1.0.0" || version.MirroredFrom.URL != upstream.URL {
		t.Errorf("the version is %s", version.Raw)
	}

	upstream.answer(http.NotFound)
	installs(t, client, "tides", third)
	upstream.answer(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusBadGateway) })
	results, err := client.Resolve(t.Context(), []skill.Ref{parse(t, "@ana/other"), parse(t, "tides@^1")})
	check(t, err)
	if results[0].Error.Status != http.StatusServiceUnavailable || results[1].Release.Digest != second {
		t.Errorf("a batch gave %+v", results)
	}
	upstream.answer(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	})
	installs(t, client, "tides", third)
}

func TestOnlyAllowedNamesAreSentAndMissesAreRemembered(t *testing.T) {
	t.Parallel()
	hub := clawhubtest.Start(t)
	digest := publish(t, hub.Server, "@ana/tides@1.0.0", "", "")
	publish(t, hub.Server, "@bob/tides@1.0.0", "", "")
	publish(t, hub.Server, "@bob/winds@1.0.0", "", "")
	publish(t, hub.Server, "@ana/ours@9.0.0", "", "")
	hub.Ambiguous("tides", "ana", "bob")
	upstream := newFront(t, hub.URL)
	mirror := startMirror(t, "", api.MirrorSettings{
		URL: upstream.URL, Allow: []string{"@ana/*", "@*/plans"}, Deny: []string{"@*/denied"}, OwnerMap: map[string]string{"ana": "hub-ana"},
	})
	publish(t, mirror, "@cyd/ours@1.0.0", "", api.Private)
	client := mirror.Client(t, "")
	for _, ref := range []string{"ours", "@cyd/plans", "@bob/winds", "denied", "@ana/tides"} {
		refuses(t, client, ref, http.StatusNotFound, "Skill not found")
	}
	if upstream.count("/api") > 0 {
		t.Fatalf("the upstream was asked %q", upstream.asked)
	}
	for range 3 {
		refuses(t, client, "winds", http.StatusNotFound, "Skill not found")
	}
	if n := upstream.count("winds"); n != 1 {
		t.Errorf("a miss was asked for %d times", n)
	}
	installs(t, client, "tides", digest)
	installs(t, client, "@hub-ana/tides", digest)
}

func TestWhatTakesTheTokenIsForReaders(t *testing.T) {
	t.Parallel()
	source := registrytest.Start(t, registrytest.Options{})
	open, secret := publish(t, source, "@ana/tides@1.0.0", "", ""), publish(t, source, "@ana/plans@1.0.0", "", api.Private)
	upstream, mirror := newFront(t, source.URL), registrytest.Start(t, registrytest.Options{})
	reader, outsider, admin := mirror.Client(t, mirror.User(t, "bob")), mirror.Client(t, mirror.User(t, "cyd")), mirror.Client(t, mirror.AdminToken)
	_, err := admin.CreatePublisher(t.Context(), api.PublisherRequest{Handle: "acme"})
	check(t, err)
	_, err = admin.SetMember(t.Context(), "acme", "bob", "reader")
	check(t, err)
	addMirror(t, mirror, source.User(t, "ana"), api.MirrorSettings{URL: upstream.URL, Readers: "acme"})

	refuses(t, outsider, "@ana/plans", http.StatusNotFound, "Skill not found: @ana/plans")
	installs(t, reader, "@ana/tides", open)
	if upstream.count("Bearer") > 0 {
		t.Errorf("the token was used: %q", upstream.asked)
	}
	installs(t, reader, "@ana/plans", secret)
	refuses(t, outsider, "plans@1.0.0", http.StatusNotFound, "Skill not found: plans")
	installs(t, mirror.Client(t, ""), "@ana/tides", open)
}

func TestMinimumAgeAndReviewHold(t *testing.T) {
	t.Parallel()
	hub := clawhubtest.Start(t)
	publish(t, hub.Server, "@ana/tides@1.0.0", "", "")
	refuses(t, startMirror(t, "", api.MirrorSettings{URL: hub.URL, MinAge: "72h"}).Client(t, ""), "tides", http.StatusLocked, "minimum age")
	refuses(t, startMirror(t, "", api.MirrorSettings{URL: hub.URL, Review: "all"}).Client(t, ""), "tides@^1", http.StatusLocked, "holds every version")
}

func TestASkillOnGitHubIsStoredAsBytes(t *testing.T) {
	hub := clawhubtest.Start(t)
	t.Setenv("CLAWHUB_GITHUB_CODELOAD_BASE_URL", hub.CodeloadURL)
	client := startMirror(t, "clh_upstream", api.MirrorSettings{URL: hub.URL, Refresh: always}).Client(t, "")
	for i, digit := range []string{"f", "0"} {
		commit := strings.Repeat(digit, 40)
		hub.OnGitHub("tides", clawhubtest.GitHubSkill{
			Owner: "ana", Source: api.GitHubSource{Repo: "ana/skills", Path: "tides", Commit: commit},
			Files: map[string]string{"tides/SKILL.md": manifest("tides", commit), "README.md": "Not the skill's.\n"},
		})
		digest, err := install(t, client, parse(t, fmt.Sprintf("tides@0.0.0-%d.g%s", i+1, commit)))
		check(t, err)
		comesTo(t, client, "tides", 0, digest)
	}
}
