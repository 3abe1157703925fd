// Package registrytest runs a real registry inside a test, on loopback.
//
//	func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }
package registrytest

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/internal/testenv/s3test"
	"clawhub.example/clawhub/registry"
	"clawhub.example/clawhub/registry/api"
)

// Main runs the tests, then stops the services that they started, and returns the exit code.
func Main(m interface{ Run() int }) int {
	defer s3test.Stop()
	return pgtest.Main(m)
}

// Options vary the registry. The zero value keeps blobs on disk.
type Options struct {
	// S3 keeps blobs in SeaweedFS.
	S3 bool
	// StockOnly switches our additions off, so that the registry answers as ClawHub does.
	StockOnly bool
	// RequireLogin closes the registry to anonymous callers.
	RequireLogin bool
	// CIIssuers are as in [registry.Config].
	CIIssuers []string
	// Configure changes any other setting. It is told the address that the registry will have.
	Configure func(cfg *registry.Config, url string)
	// Wrap comes between the clients and the registry, to count requests or to inject faults.
	Wrap func(http.Handler) http.Handler
}

// Server is an empty registry that lasts as long as its test.
type Server struct {
	URL         string
	AdminToken  string
	DatabaseURL string
	Registry    *registry.Registry
}

// Start returns a new registry. Its errors appear in the test's output.
func Start(t testing.TB, opts Options) *Server {
	t.Helper()
	cfg := registry.Config{
		DatabaseURL:  pgtest.Migrated(t),
		AdminToken:   "clh_" + rand.Text(),
		SecretKey:    rand.Text() + rand.Text(),
		CIIssuers:    opts.CIIssuers,
		StockOnly:    opts.StockOnly,
		RequireLogin: opts.RequireLogin,
		Log:          slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	if opts.S3 {
		l := s3test.New(t)
		cfg.S3 = &registry.S3Config{Endpoint: l.Endpoint, Bucket: l.Bucket, Prefix: l.Prefix, AccessKey: l.AccessKey, SecretKey: l.SecretKey}
	} else {
		cfg.BlobDir = t.TempDir()
	}
	web := httptest.NewUnstartedServer(nil)
	if opts.Configure != nil {
		opts.Configure(&cfg, "http://"+web.Listener.Addr().String())
	}
	r, err := registry.Open(t.Context(), cfg)
	if err != nil {
		web.Close()
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	web.Config.Handler = r.Handler()
	if opts.Wrap != nil {
		web.Config.Handler = opts.Wrap(web.Config.Handler)
	}
	web.Start()
	t.Cleanup(web.Close)
	return &Server{URL: web.URL, AdminToken: cfg.AdminToken, DatabaseURL: cfg.DatabaseURL, Registry: r}
}

// Import publishes every skill under dir as "clawhubd serve --import" does. Any refusal fails the test.
func (s *Server) Import(t testing.TB, dir string) []registry.Imported {
	t.Helper()
	results, err := s.Registry.Import(t.Context(), "admin", dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		if result.Err != nil {
			t.Errorf("import %s: %v", result.Dir, result.Err)
		}
	}
	return results
}

// User creates an ordinary user and returns their token.
func (s *Server) User(t testing.TB, handle string) string {
	t.Helper()
	token, err := s.Registry.CreateToken(t.Context(), handle)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// Client returns a client that sends token, or none if it is empty.
func (s *Server) Client(t testing.TB, token string) *api.Client {
	t.Helper()
	client, err := api.NewClient(s.URL, api.Options{Token: token})
	if err != nil {
		t.Fatal(err)
	}
	return client
}
