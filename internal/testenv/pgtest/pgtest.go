// Package pgtest gives tests databases on a real PostgreSQL: one private
// server for each test binary, started when it is first needed.
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/internal/environ"
	"clawhub.example/clawhub/internal/localpg"
	"clawhub.example/clawhub/internal/testenv"
)

var (
	env       = environ.Env(os.Environ()) // before any test changes HOME or PATH
	inMain    bool
	dir       string
	server    *localpg.Server
	databases atomic.Int64
)

var start = sync.OnceValue(func() (err error) {
	if dir, err = os.MkdirTemp("", "pgtest-"); err != nil {
		return err
	}
	server, err = localpg.Start(context.Background(), localpg.Config{
		Dir: dir, Env: env, Log: slog.Default(), Throwaway: true,
		BinDir:      env.Get("CLAWHUBD_POSTGRES_BIN"),
		NoDownload:  env.Get("CLAWHUBD_NO_POSTGRES_DOWNLOAD") != "",
		DownloadURL: env.Get("CLAWHUBD_POSTGRES_MIRROR"),
	})
	return err
})

// Main runs the tests, then stops the server, and returns the exit code.
func Main(m interface{ Run() int }) int {
	inMain = true
	code := m.Run()
	var err error
	if server != nil {
		err = server.Close()
	}
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return 1
	}
	return code
}

// URL returns the connection string of an empty database that lasts as long as the test.
func URL(t testing.TB) string {
	t.Helper()
	needServer(t)
	return urlOf(create(t, "template0"))
}

func needServer(t testing.TB) {
	t.Helper()
	if !inMain {
		t.Fatal("pgtest: call pgtest.Main from TestMain")
	}
	if err := start(); errors.Is(err, localpg.ErrNotInstalled) {
		testenv.Missing(t, "%v", err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// create copies a template, which parallel tests can do at once as nobody is connected to it.
func create(t testing.TB, template string) (name string) {
	t.Helper()
	name = fmt.Sprintf("test%d", databases.Add(1))
	execute(t, server.URL(), "CREATE DATABASE "+name+" TEMPLATE "+template)
	t.Cleanup(func() { execute(t, server.URL(), "DROP DATABASE "+name+" WITH (FORCE)") })
	return name
}

func urlOf(database string) string {
	u, _ := url.Parse(server.URL()) // the server made it
	u.Path = "/" + database
	return u.String()
}

func execute(t testing.TB, url, sql string) {
	t.Helper()
	if err := run(url, sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

func run(url, sql string) error {
	ctx := context.Background() // a test's own has ended by the time it cleans up
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
