package registry_test

import (
	"bytes"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/registry"
	"clawhub.example/clawhub/registry/api"
)

func TestMirrorsFromAFileThroughRestartsAndNewKeys(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	older, newer := strings.Repeat("o", 32), strings.Repeat("n", 32)
	cfg := registry.Config{
		DatabaseURL: pgtest.Migrated(t), BlobDir: t.TempDir(), AdminToken: "clh_" + strings.Repeat("a", 40), MirrorsFile: filepath.Join(dir, "mirrors.yaml"),
	}
	start := func() *api.Client {
		t.Helper()
		r, err := registry.Open(ctx, cfg)
		check(err)
		t.Cleanup(r.Close)
		web := httptest.NewServer(r.Handler())
		t.Cleanup(web.Close)
		client, err := api.NewClient(web.URL, api.Options{Token: cfg.AdminToken})
		check(err)
		return client
	}
	list := func(client *api.Client) []api.Mirror {
		t.Helper()
		mirrors, err := client.Mirrors(ctx)
		check(err)
		return mirrors.Items
	}
	check(os.WriteFile(filepath.Join(dir, "token"), []byte("clh_upstream\n"), 0o600))
	check(os.WriteFile(cfg.MirrorsFile, []byte(`mirrors: {hq: {url: "https://hq.invalid", token-file: token}}`), 0o600))
	_, err := registry.Open(ctx, cfg)
	refused(err, "CLAWHUBD_SECRET_KEY")

	cfg.SecretKey = older
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			if r, err := registry.Open(ctx, cfg); err != nil {
				t.Error(err)
			} else {
				r.Close()
			}
		})
	}
	replicas.Wait()
	db, err := pgx.Connect(ctx, cfg.DatabaseURL)
	check(err)
	defer db.Close(ctx)
	var stored []byte
	var changes, leaks int
	check(db.QueryRow(ctx, `
		SELECT (SELECT token FROM mirrors), count(*), count(*) FILTER (WHERE detail::text LIKE '%clh_%')
		FROM audit_log WHERE action LIKE 'mirror.%' AND subject = 'hq'`).Scan(&stored, &changes, &leaks))
	if changes != 1 || leaks != 0 || bytes.Contains(stored, []byte("clh_")) {
		t.Errorf("%d audit entries, %d with the token, which is stored as %q", changes, leaks, stored)
	}

	file := cfg.MirrorsFile
	cfg.MirrorsFile, cfg.SecretKey = "", newer
	_, err = registry.Open(ctx, cfg)
	refused(err, "SecretKey: 1 of 1 stored secrets")
	cfg.SecretKeyLost = true
	client := start()
	if got := list(client); len(got) != 1 || !strings.Contains(got[0].TokenProblem, "another key") {
		t.Fatalf("without the file, under another key: %+v", got)
	}
	_, err = client.RemoveMirror(ctx, "hq")
	refused(err, "--mirrors")
	_, err = client.ChangeMirror(ctx, "hq", api.MirrorChange{Allow: []string{"*"}})
	refused(err, "--mirrors")

	cfg.SecretKey, cfg.SecretKeyLost = newer+","+older, false
	start()
	if got := list(client); !got[0].HasToken || got[0].TokenProblem != "" {
		t.Errorf("the token did not move to the newer key: %+v", got)
	}

	_, err = client.AddMirror(ctx, api.NewMirror{Name: "typed", MirrorSettings: api.MirrorSettings{URL: "https://typed.invalid"}})
	check(err)
	cfg.MirrorsFile = file
	check(os.WriteFile(file, []byte(`mirrors: {own: {url: "https://own.invalid", allow: ["@admin/*"]}}`), 0o600))
	_, err = registry.Open(ctx, cfg)
	if refused(err, "map-owner: {admin: admin-upstream}"); len(list(client)) != 2 {
		t.Errorf("a refused file was applied in part: %+v", list(client))
	}
	check(os.WriteFile(file, []byte(`mirrors: {}`), 0o600))
	if got := list(start()); len(got) != 1 || got[0].Name != "typed" {
		t.Errorf("after an empty file: %+v", got)
	}
}
