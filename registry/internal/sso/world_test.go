package sso_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"clawhub.example/clawhub/internal/testenv/oidctest"
	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/registry"
	"clawhub.example/clawhub/registry/internal/sso"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// world is a provider, and two replicas of a registry: every sign-in begins on one and ends on the other.
type world struct {
	t        *testing.T
	url      string
	cfg      registry.Config
	provider *oidctest.Provider
	db       *pgxpool.Pool
	log      logBuffer
}

func start(t *testing.T, settings registry.OIDCConfig, faults oidctest.Faults) *world {
	t.Helper()
	routes := http.NewServeMux()
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	w := &world{t: t, url: web.URL, provider: oidctest.Start(t, web.URL+sso.CallbackPath)}
	w.provider.SetFaults(faults)
	settings.Issuer, settings.ClientID, settings.ClientSecret = w.provider.URL, oidctest.ClientID, oidctest.ClientSecret
	w.cfg = registry.Config{
		DatabaseURL: pgtest.Migrated(t), BlobDir: t.TempDir(), PublicURL: web.URL, OIDC: &settings, RequireLogin: true,
		AdminToken: "token-of-the-first-admin", Log: slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	for _, path := range []string{"/", sso.CallbackPath} {
		replica, err := registry.Open(t.Context(), w.cfg)
		must(t, err)
		t.Cleanup(replica.Close)
		routes.Handle(path, replica.Handler())
	}
	var err error
	w.db, err = pgxpool.New(t.Context(), w.cfg.DatabaseURL)
	must(t, err)
	t.Cleanup(w.db.Close)
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

// take returns what was logged since the last call.
func (l *logBuffer) take() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.text.Reset()
	return l.text.String()
}

func (w *world) exec(sql string) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), sql)
	must(w.t, err)
}

// rights describes a user as, say, "admin acme:reader".
func (w *world) rights(handle string) (text string) {
	w.t.Helper()
	must(w.t, w.db.QueryRow(w.t.Context(), `
		SELECT concat_ws(' ', CASE WHEN admin THEN 'admin' END, (
			SELECT string_agg(o.handle || ':' || role, ' ' ORDER BY o.handle) FROM members JOIN owners o ON o.id = org_id WHERE user_id = u.id))
		FROM owners u WHERE handle = $1`, handle).Scan(&text))
	return text
}

// visitor keeps cookies and follows redirects as a browser does, but stops before the callback.
type visitor struct {
	*world
	client *http.Client
}

func (w *world) visitor() visitor {
	jar, err := cookiejar.New(nil)
	must(w.t, err)
	return visitor{w, &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if next.URL.Path == sso.CallbackPath {
			return http.ErrUseLastResponse
		}
		return nil
	}}}
}

type page struct {
	*http.Response
	text string
}

func (v visitor) read(response *http.Response, err error) page {
	v.t.Helper()
	must(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(v.t, err)
	return page{response, string(body)}
}

func (v visitor) get(address string) page { return v.read(v.client.Get(address)) }

// callback signs in at the provider, and returns the address that it sends the browser back to.
func (v visitor) callback(from, subject string) string {
	v.t.Helper()
	form := v.get(from)
	back := v.read(v.client.PostForm(form.Request.URL.String(), url.Values{"subject": {subject}}))
	if !strings.HasPrefix(back.Header.Get("Location"), v.url+sso.CallbackPath) {
		v.t.Fatalf("the provider did not send the browser back: %s", form.text)
	}
	return back.Header.Get("Location")
}

var signedInAs = regexp.MustCompile(`class="me"[^>]*>@([^<]+)`)

// handle returns who the visitor is signed in as, or "".
func (v visitor) handle() string {
	if match := signedInAs.FindStringSubmatch(v.get(v.url).text); match != nil {
		return match[1]
	}
	return ""
}

// signIn returns the handle that a new visitor ends up with, or "", and the last page.
func (w *world) signIn(subject string, claims oidctest.Claims) (string, page) {
	w.t.Helper()
	w.provider.SetUser(subject, claims)
	v := w.visitor()
	last := v.get(v.callback(w.url+"/sign-in/oidc", subject))
	return v.handle(), last
}
