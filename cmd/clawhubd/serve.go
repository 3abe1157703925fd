package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"clawhub.example/clawhub/internal/buildinfo"
	"clawhub.example/clawhub/internal/environ"
	"clawhub.example/clawhub/internal/gather"
	"clawhub.example/clawhub/internal/localpg"
	"clawhub.example/clawhub/registry"
)

const (
	headerTimeout   = 10 * time.Second
	transferTimeout = 30 * time.Second // for the probes; the registry paces its own routes
	idleTimeout     = 2 * time.Minute
	maxHeaderBytes  = 64 << 10
	drainTimeout    = 20 * time.Second
)

// server is one run of "clawhubd serve". Lines for a person to act on go to out, all else to log.
type server struct {
	*settings
	env environ.Env
	log *slog.Logger
	out io.Writer

	tls      *tls.Config // nil for plain HTTP
	registry *registry.Registry
	metrics  atomic.Pointer[http.Handler] // set once the registry is open
	imported atomic.Bool
	stopping atomic.Bool
}

func (s *server) run(ctx context.Context) (err error) {
	if s.tls, err = s.services.tlsConfig(s.log); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return fmt.Errorf("%w; stop what is using that address, or choose another with %s", err, setting("listen"))
	}
	defer listener.Close()
	stopMetrics, err := s.serveMetrics(ctx)
	if err != nil {
		return err
	}
	defer stopMetrics()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.env.Get("GOMEMLIMIT") == "" {
		go limitMemory(ctx, s.env.Get("GOGC") != "")
	}
	cfg := s.registryConfig()
	if err := cfg.Validate(); err != nil {
		return nameSetting(err)
	}
	if cfg.DatabaseURL == "" {
		postgres, startErr := s.startPostgres(ctx)
		if startErr != nil {
			return startErr
		}
		// When PostgreSQL is lost for good, that is the cause of whatever else went wrong.
		defer func() { err = cmp.Or(postgres.Close(), err) }()
		go func() {
			<-postgres.Done()
			stop()
		}()
		cfg.DatabaseURL = postgres.URL()
		if cfg.SecretKey == "" {
			if cfg.SecretKey, err = s.ownSecretKey(); err != nil {
				return err
			}
		}
	}
	if s.registry, err = registry.Open(ctx, cfg); err != nil {
		return nameSetting(err)
	}
	defer s.registry.Close()
	s.metrics.Store(new(s.registry.MetricsHandler()))
	return s.serve(ctx, listener)
}

func (s *server) registryConfig() registry.Config {
	cfg := registry.Config{
		DatabaseURL: s.databaseURL, PublicURL: s.publicURL, AdminToken: s.adminToken, StockOnly: s.stockOnly, Log: s.log,
		RequireLogin: s.access.requireLogin, UserVisibility: s.access.userVisibility, OrgVisibility: s.access.orgVisibility, Quota: s.access.quota,
		OpenSignUp:     s.access.openSignUp,
		ReviewPolicy:   s.reviewPolicy,
		SecretKey:      s.secretKey,
		MirrorsFile:    s.mirrorsFile,
		Scanner:        s.scanner,
		TrustedProxies: s.trustedProxies,
		CIIssuers:      strings.Fields(strings.ReplaceAll(s.ciIssuers, ",", " ")),
		RateLimits:     registry.RateLimits{Read: int(s.readLimit), Write: int(s.writeLimit), Download: int(s.downloadLimit)},
	}
	cfg.OIDC = s.oidcConfig()
	cfg.AccessLog = s.monitoring.accessLog
	cfg.MaxUploads = s.maxUploads
	cfg.BlobCacheBytes, cfg.BlobCacheDir = int64(s.blobCache), s.blobCacheDir
	cfg.DatabaseDirectURL, cfg.QueryTimeout = s.services.directURL, s.services.queryTimeout
	cfg.SecretKeyLost = s.services.secretKeyLost
	if s.s3.Bucket != "" {
		cfg.S3 = &s.s3
	} else {
		cfg.BlobDir = filepath.Join(s.data, "store")
	}
	return cfg
}

// settingFlags maps the fields of [registry.Config] to the flags that fill them.
var settingFlags = map[string]string{
	"DatabaseURL": "database-url", "BlobDir": "data", "CIIssuers": "ci-issuers", "AdminToken": "admin-token",
	"DatabaseDirectURL": "database-direct-url", "QueryTimeout": "query-timeout", "S3.CAFile": "s3-ca", "S3.Prefix": "s3-prefix",
	"SecretKey": "secret-key", "MirrorsFile": "mirrors", "MaxUploads": "max-uploads", "BlobCacheDir": "blob-cache-dir",
	"PublicURL": "public-url", "OIDC.Issuer": "oidc-issuer", "OIDC.ClientID": "oidc-client-id",
	"OIDC.GroupRoles": "oidc-group-roles", "OIDC.AllowedDomains": "oidc-allowed-domains",
	"Scanner.Command": "scanner-command", "Scanner.URL": "scanner-url", "Scanner.Token": "scanner-token", "Scanner.Timeout": "scanner-timeout",
	"S3.Endpoint": "s3-endpoint", "S3.Bucket": "s3-bucket", "S3.Region": "s3-region",
	"S3.AccessKey": "s3-access-key", "S3.SecretKey": "s3-secret-key", "S3.SessionToken": "s3-session-token",
}

// settingError is a failure that changing one flag is likely to mend.
type settingError struct {
	flag string
	err  error
}

func (e *settingError) Error() string { return setting(e.flag) + ": " + e.err.Error() }
func (e *settingError) Unwrap() error { return e.err }

func nameSetting(err error) error {
	if bad, ok := errors.AsType[*registry.ConfigError](err); ok && settingFlags[bad.Field] != "" {
		return &settingError{settingFlags[bad.Field], bad.Err}
	}
	return err
}

func (s *server) startPostgres(ctx context.Context) (*localpg.Server, error) {
	postgres, err := localpg.Start(ctx, localpg.Config{
		Dir: filepath.Join(s.data, "postgres"), Env: s.env, Log: s.log,
		BinDir: s.postgresBin, NoDownload: s.noPostgresDownload, DownloadURL: s.postgresMirror,
	})
	switch {
	case errors.Is(err, localpg.ErrInUse):
		return nil, fmt.Errorf("another clawhubd is using %s; stop it, or choose another folder with %s", s.data, setting("data"))
	case errors.Is(err, localpg.ErrNotInstalled):
		return nil, fmt.Errorf("%w\nOr set %s, or %s", err, setting("postgres-bin"), setting("database-url"))
	case err != nil && s.postgresBin != "":
		return nil, fmt.Errorf("start the private PostgreSQL from %s in %s: %w", setting("postgres-bin"), setting("data"), err)
	case err != nil:
		return nil, fmt.Errorf("start the private PostgreSQL in %s: %w", setting("data"), err)
	}
	return postgres, nil
}

// serve answers requests until ctx ends, and then those under way.
func (s *server) serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      transferTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	listener = gather.Listener(web, limitConnections(web, listener, maxKeptConnections, maxConnections))
	local := localURL(listener.Addr().(*net.TCPAddr))
	if s.tls != nil {
		listener, local = tls.NewListener(listener, s.tls), "https"+strings.TrimPrefix(local, "http")
	}
	url := cmp.Or(s.publicURL, local)
	s.log.InfoContext(ctx, "listening", "address", listener.Addr().String(), "version", buildinfo.Version())
	fmt.Fprintf(s.out, "Listening on %s\n", local)
	// The token cannot be had again, so nothing that may fail or take long comes before this.
	if token := s.registry.FirstAdminToken(); token != "" {
		fmt.Fprintf(s.out, "\nLog in as admin, to publish (this token is shown only once):\n  %s login --token %s --registry %s\n\n",
			clientCommand(), token, quote(url))
	}

	var serving sync.WaitGroup
	defer serving.Wait()
	failed := make(chan error, 1)
	s.imported.Store(len(s.imports) == 0)
	serving.Go(func() { failed <- web.Serve(listener) })
	defer s.drain(ctx, web)

	if len(s.imports) > 0 {
		if err := s.importAll(ctx, url); err != nil {
			return err
		}
		s.imported.Store(true)
	}
	select {
	case <-ctx.Done():
		s.linger(ctx)
		return nil
	case err := <-failed:
		return err
	}
}

func (s *server) drain(ctx context.Context, web *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	s.log.InfoContext(ctx, "stopping")
	if err := web.Shutdown(ctx); err != nil {
		s.log.WarnContext(ctx, "cutting off the requests that are still under way", "after", drainTimeout)
		web.Close()
	}
}

func localURL(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		addr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: addr.Port}
	}
	return "http://" + addr.String()
}
