package registry_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/registry"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/catalog/catalogtest"
	"clawhub.example/clawhub/skill"
)

// scanning is one replica, and its administrator's client.
type scanning struct {
	*api.Client
	t    *testing.T
	stop func()
}

func scanningConfig(t *testing.T) registry.Config {
	return registry.Config{DatabaseURL: pgtest.Migrated(t), BlobDir: t.TempDir(), AdminToken: "clh_" + rand.Text()}
}

func startScanning(t *testing.T, cfg registry.Config) *scanning {
	r, err := registry.Open(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(r.Handler())
	s := &scanning{t: t, stop: sync.OnceFunc(func() { web.Close(); r.Close() })}
	t.Cleanup(s.stop)
	s.Client, err = api.NewClient(web.URL, api.Options{Token: cfg.AdminToken})
	s.check(err)
	return s
}

func (s *scanning) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func tides(want string) skill.Ref { return skill.Ref{Slug: "tides", Want: want} }

// nestedArchive is a file that the rules cannot read, and so find suspicious.
var nestedArchive = []string{"data.zip", "PK\x03\x04\x14\x00\x00\x00\x08\x00 inert"}

func (s *scanning) publish(version string, want api.State, files ...string) *api.PublishResult {
	s.t.Helper()
	result, err := s.Publish(s.t.Context(), api.PublishRequest{Slug: "tides", Version: version, Tags: []string{"stable"}},
		catalogtest.Skill(s.t, "Tells the tides, "+version, files...).WriteTarGz)
	s.check(err)
	if result.State != want {
		s.t.Fatalf("%s is %s (%s), want %s", version, result.State, result.StateReason, want)
	}
	return result
}

func (s *scanning) await(version string, want api.State) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		found, err := s.Version(s.t.Context(), tides(version))
		s.check(err)
		if found.State == want {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%s is %s (%s), want %s", version, found.State, found.StateReason, want)
		}
	}
}

func (s *scanning) verify(want, version string, status api.SecurityStatus, passes bool) {
	s.t.Helper()
	got, err := s.Verify(s.t.Context(), tides(want))
	s.check(err)
	if got.Version != version || got.Security.Status != status || got.OK != passes {
		s.t.Errorf("%s is %s, %s, passes %v; want %s, %s, %v", want, got.Version, got.Security.Status, got.OK, version, status, passes)
	}
}

func TestPolicyDecidesWhatIsHeld(t *testing.T) {
	t.Parallel()
	cfg := scanningConfig(t)
	s := startScanning(t, cfg)
	s.publish("1.0.0", api.Published)
	for range 2 {
		if held := s.publish("1.1.0", api.Held, nestedArchive...); len(held.Findings) == 0 || held.Findings[0].File != "data.zip" || held.LatestVersion != "1.0.0" {
			t.Errorf("reply = %+v", held)
		}
	}
	s.verify("stable", "1.0.0", api.SecurityClean, true)
	if _, err := s.SetReviewPolicy(t.Context(), "admin", api.PolicyChange{Mode: api.PublishAll}); api.StatusOf(err) != http.StatusConflict {
		t.Errorf("loosening the policy: %v", err)
	}
	cfg.ReviewPolicy.Mode = api.PublishAll
	s = startScanning(t, cfg)
	s.publish("1.2.0", api.Published, nestedArchive...)
	s.verify("latest", "1.2.0", api.SecuritySuspicious, false)
	_, err := s.SetReviewPolicy(t.Context(), "admin", api.PolicyChange{Mode: api.HoldAll})
	s.check(err)
	s.publish("1.3.0", api.Held)
}

func TestOutsideScanSurvivesARestartAndItsFailureHolds(t *testing.T) {
	t.Parallel()
	var reply atomic.Value
	asked := make(chan struct{}, 1)
	scanner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if text, ok := reply.Load().(string); ok {
			_, _ = io.WriteString(w, text)
			return
		}
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(scanner.Close)
	cfg := scanningConfig(t)
	cfg.Scanner.URL, cfg.ReviewPolicy.Mode = scanner.URL, api.PublishAll
	s := startScanning(t, cfg)
	s.publish("1.0.0", api.Pending)
	<-asked
	s.stop()

	reply.Store("not JSON")
	s = startScanning(t, cfg)
	s.await("1.0.0", api.Held)

	reply.Store(`{"verdict": "clean"}`)
	_, err := s.StartScan(t.Context(), tides("1.0.0"), true)
	s.check(err)
	s.await("1.0.0", api.Published)

	reply.Store(`{"verdict": "malicious"}`)
	s.publish("2.0.0", api.Pending)
	s.await("2.0.0", api.Held)
	s.verify("stable", "1.0.0", api.SecurityClean, true)
	s.verify("latest", "1.0.0", api.SecurityClean, true)
}

func TestScannerCommandReadsTheFilesWithinItsTime(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scanner is a shell script")
	}
	t.Parallel()
	script := filepath.Join(t.TempDir(), "scanner.sh")
	if err := os.WriteFile(script, []byte(`cat "$1/reply.txt" || sleep 600`), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg := scanningConfig(t)
	cfg.Scanner = registry.ScannerConfig{Command: []string{"sh", script}}
	s := startScanning(t, cfg)
	s.publish("1.0.0", api.Pending, "reply.txt", `{"verdict": "clean"}`)
	s.await("1.0.0", api.Published)
	s.stop()

	cfg.Scanner.Timeout = 100 * time.Millisecond
	s = startScanning(t, cfg)
	s.publish("1.1.0", api.Pending)
	s.await("1.1.0", api.Held)
}

func TestNewRulesHoldWhatNobodyApproved(t *testing.T) {
	t.Parallel()
	cfg := scanningConfig(t)
	cfg.ReviewPolicy.Mode = api.PublishAll
	s := startScanning(t, cfg)
	s.publish("1.0.0", api.Published, nestedArchive...)
	s.publish("1.1.0", api.Published, nestedArchive...)
	s.stop()

	// As if older rules had found nothing, but for what a reviewer accepted in 1.0.0.
	conn, err := pgx.Connect(t.Context(), cfg.DatabaseURL)
	s.check(err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `
		UPDATE scans SET rules_version = 0, verdict = 'clean', findings = '[]', accepted = CASE v.version WHEN '1.0.0' THEN findings END
		FROM versions v WHERE v.id = version_id`)
	s.check(err)

	cfg.ReviewPolicy.Mode = api.HoldFindings
	s = startScanning(t, cfg)
	startScanning(t, cfg)
	s.await("1.1.0", api.Held)
	for stale := true; stale; time.Sleep(20 * time.Millisecond) {
		s.check(conn.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM scans WHERE rules_version = 0)`).Scan(&stale))
	}
	s.verify("latest", "1.0.0", api.SecuritySuspicious, true)
}
