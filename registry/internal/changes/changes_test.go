package changes_test

import (
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"clawhub.example/clawhub/internal/testenv/pgtest"
	"clawhub.example/clawhub/registry/internal/changes"
	"clawhub.example/clawhub/registry/internal/database"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type replica struct {
	*changes.Cache[string]
	t    *testing.T
	pool *pgxpool.Pool
	feed *changes.Feed
}

func start(t *testing.T, cfg database.Config) *replica {
	pool, err := cfg.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	feed := changes.Listen(t.Context(), pool, slog.New(slog.DiscardHandler))
	t.Cleanup(feed.Close)
	return &replica{changes.NewCache[string](feed, 1<<20), t, pool, feed}
}

func (r *replica) run(sql string) {
	r.t.Helper()
	if _, err := r.pool.Exec(r.t.Context(), sql); err != nil {
		r.t.Fatal(err)
	}
}

func (r *replica) put(since changes.Moment) {
	r.Put("key", "value", changes.Terms{Since: since, Life: time.Hour, DependsOn: [3]changes.Topic{changes.Owner(1)}})
}

func (r *replica) has() bool {
	_, ok := r.Get("key")
	return ok
}

func (r *replica) fill() {
	r.t.Helper()
	eventually(r.t, "an answer is kept", func() bool { r.put(r.Miss()); return r.has() })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

const newOwner = `INSERT INTO owners (handle, kind, display_name) VALUES ('ann', 'user', 'Ann')`

func TestChangesDropAnswers(t *testing.T) {
	t.Parallel()
	cfg := database.Config{URL: pgtest.URL(t)}
	one, two := start(t, cfg), start(t, cfg)
	one.run(newOwner)
	for _, sql := range []string{
		`UPDATE owners SET display_name = 'Anne'`,
		`INSERT INTO blob_deletions (sha256) SELECT n FROM generate_series(1, 2000) n`,
		`TRUNCATE members`,
	} {
		one.fill()
		two.fill()
		before := one.Miss()
		one.run(sql)
		if one.has() {
			t.Errorf("%s: the replica that ran it kept its answer", sql)
		}
		if one.put(before); one.has() {
			t.Errorf("%s: a load that raced it was kept", sql)
		}
		eventually(t, "the other replica heard of "+sql, func() bool { return !two.has() && two.feed.Live() })
	}
}

func TestSubscribersHearOfDeletedBlobs(t *testing.T) {
	t.Parallel()
	cfg := database.Config{URL: pgtest.URL(t)}
	one, two := start(t, cfg), start(t, cfg)
	heard, sum := make(chan string, 1), strings.Repeat("a", 64)
	two.feed.Subscribe(func(topic changes.Topic) {
		if sum, ok := topic.Blob(); ok {
			heard <- sum
		}
	})
	one.run(`INSERT INTO blob_deletions (sha256) VALUES ('` + sum + `')`)
	eventually(t, "the subscriber heard", func() bool { return len(heard) == 1 })
	if got := <-heard; got != sum {
		t.Errorf("heard of %q", got)
	}
}

func TestOwnChangesAreHeardThroughAPooler(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, database.Config{URL: pgtest.PgBouncer(t, url, "transaction"), DirectURL: url})
	r.run(newOwner)
	r.fill()
	if r.run(`UPDATE owners SET display_name = 'Anne'`); r.has() {
		t.Error("the answer was kept")
	}
}

func TestWhatWasMissedIsDroppedOnReconnecting(t *testing.T) {
	t.Parallel()
	r := start(t, database.Config{URL: pgtest.URL(t)})
	r.fill()
	before := r.Miss()
	r.run(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'NOTIFY%'`)
	eventually(t, "the loss was noticed", func() bool { return !r.has() })
	eventually(t, "it listened again", r.feed.Live)
	if r.put(before); r.has() {
		t.Error("an answer from before the loss was kept")
	}
	r.fill()
}
