package registry_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"clawhub.example/clawhub/internal/testenv/citest"
	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/registry"
	"clawhub.example/clawhub/registry/api"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const ciAudience = "https://skills.example.com"

// ciWorld is two replicas, whose user admin trusts the tags v* of a GitHub workflow in one environment.
type ciWorld struct {
	t        *testing.T
	issuer   *citest.Issuer
	replicas []string
	admin    *api.Client
	rule     *api.TrustedPublisher
}

func newCIWorld(t *testing.T) *ciWorld {
	w := &ciWorld{t: t, issuer: citest.Start(t, "github")}
	cfg := registry.Config{DatabaseURL: pgtest.Migrated(t), BlobDir: t.TempDir(), AdminToken: strings.Repeat("a", 20), CIIssuers: []string{w.issuer.Entry()}}
	for range 2 {
		r, err := registry.Open(t.Context(), cfg)
		w.check(err)
		t.Cleanup(r.Close)
		web := httptest.NewServer(r.Handler())
		t.Cleanup(web.Close)
		w.replicas = append(w.replicas, web.URL)
	}
	w.admin = w.client(0, cfg.AdminToken)
	var err error
	w.rule, err = w.admin.AddTrustedPublisher(t.Context(), "admin", api.TrustedPublisher{
		Provider: "github", Audience: ciAudience, RepositoryID: "4711", RepositoryOwnerID: "65", Workflow: "publish.yml", Ref: "refs/tags/v*", Environment: "Release",
	})
	w.check(err)
	return w
}

func (w *ciWorld) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *ciWorld) client(replica int, token string) *api.Client {
	client, err := api.NewClient(w.replicas[replica], api.Options{Token: token})
	w.check(err)
	return client
}

// idToken returns a token that the rule allows, but for one claim.
func (w *ciWorld) idToken(claim string, value any) string {
	claims := citest.Claims{"ref": "refs/tags/v1", "workflow_ref": "acme/skills/.github/workflows/publish.yml@refs/tags/v1", "environment": "release"}
	claims[claim] = value
	return w.issuer.Token(ciAudience, claims)
}

func TestIDTokensThatAreRefused(t *testing.T) {
	t.Parallel()
	w, stranger := newCIWorld(t), citest.Start(t, "github")
	good, other := strings.Split(w.idToken("actor", "ana"), "."), strings.Split(w.idToken("actor", "bob"), ".")
	header := func(text string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(text)) + "." + good[1] + "."
	}
	for _, c := range []struct{ name, token, want string }{
		{"unsigned", header(`{"alg":"none"}`), "signed with RS256"},
		{"symmetric", header(`{"alg":"HS256","kid":"first"}`) + good[2], "signed with RS256"},
		{"altered", good[0] + "." + other[1] + "." + good[2], "not signed by"},
		{"unknown key", header(`{"alg":"RS256","kid":"second"}`) + good[2], "not signed by"},
		{"another unknown key", header(`{"alg":"RS256","kid":"third"}`) + good[2], "not signed by"},
		{"another issuer", stranger.Token(ciAudience, nil), "does not allow"},
		{"no expiry", w.idToken("exp", nil), "lacks claims"},
		{"no id", w.idToken("jti", nil), "lacks claims"},
		{"early", w.idToken("nbf", int64(9_000_000_000)), "not valid yet"},
		{"shared audience", w.idToken("aud", []string{ciAudience, "other"}), "job's audience"},
		{"no environment", w.idToken("environment", nil), "job's environment (none)"},
		{"transferred", w.idToken("repository_owner_id", "66"), "job's repository owner id (66)"},
		{"foreign workflow", w.idToken("workflow_ref", "else/where/.github/workflows/publish.yml@refs/tags/v1"), "job's workflow"},
		{"branch named like the tag", w.idToken("ref", "refs/heads/v1"), "ref (refs/heads/v1)"},
		{"after another workflow", w.idToken("event_name", "workflow_run"), "cannot publish"},
	} {
		_, err := w.client(0, "").ExchangeIDToken(t.Context(), "admin", c.token)
		if api.StatusOf(err) != http.StatusForbidden || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %q", c.name, err, c.want)
		}
	}
	if allowed, other := w.issuer.Fetches.Load(), stranger.Fetches.Load(); allowed != 1 || other != 0 {
		t.Errorf("keys were fetched %d times from the allowed issuer, and %d from the other", allowed, other)
	}
}

func TestIDTokenIsSpentOnceAcrossReplicas(t *testing.T) {
	t.Parallel()
	w := newCIWorld(t)
	token := w.idToken("actor", "ana")
	var won atomic.Int32
	var group sync.WaitGroup
	for i := range 8 {
		client := w.client(i%2, "")
		group.Go(func() {
			if _, err := client.ExchangeIDToken(t.Context(), "admin", token); err == nil {
				won.Add(1)
			} else if !strings.Contains(err.Error(), "used already") {
				t.Error(err)
			}
		})
	}
	if group.Wait(); won.Load() != 1 {
		t.Errorf("%d exchanges succeeded", won.Load())
	}
}

func TestJobTokenIsNarrowAndEndsWithItsRule(t *testing.T) {
	t.Parallel()
	w, ctx := newCIWorld(t), t.Context()
	again, err := w.admin.AddTrustedPublisher(ctx, "admin", *w.rule)
	if w.check(err); again.ID != w.rule.ID {
		t.Error("the same rule was stored twice, so one would outlast its removal")
	}
	token, err := w.client(0, "").ExchangeIDToken(ctx, "admin", w.idToken("actor", "ana"))
	w.check(err)
	job := w.client(1, token.Token)
	if user, err := job.Whoami(ctx); err != nil || user.Role == "admin" {
		t.Errorf("the job is %+v: %v", user, err)
	}
	if _, err := job.AddTrustedPublisher(ctx, "admin", *w.rule); api.StatusOf(err) != http.StatusForbidden {
		t.Errorf("a job added a rule: %v", err)
	}
	_, err = w.admin.RemoveTrustedPublisher(ctx, "admin", w.rule.ID)
	w.check(err)
	if _, err := job.Whoami(ctx); api.StatusOf(err) != http.StatusUnauthorized {
		t.Errorf("the token outlived its rule: %v", err)
	}
	if _, err := job.ExchangeIDToken(ctx, "admin", w.idToken("actor", "ana")); api.StatusOf(err) != http.StatusForbidden {
		t.Errorf("an exchange without a rule: %v", err)
	}
}
