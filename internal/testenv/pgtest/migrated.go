package pgtest

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/golang-migrate/migrate/v4"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"clawhub.example/clawhub/migrations"
)

const migratedName = "migrated"

// Migrated is [URL] for a test that is not about the first start: the database
// has its tables, copied from one that has, which is several times quicker.
func Migrated(t testing.TB) string {
	t.Helper()
	needServer(t)
	if err := makeMigrated(); err != nil {
		t.Fatal(err)
	}
	name := create(t, migratedName)
	execute(t, urlOf(name), "UPDATE registry SET id = gen_random_uuid()")
	return urlOf(name)
}

var makeMigrated = sync.OnceValue(func() error {
	ctx := context.Background()
	if err := run(server.URL(), "CREATE DATABASE "+migratedName+" TEMPLATE template0"); err != nil {
		return err
	}
	pool, err := pgxpool.New(ctx, urlOf(migratedName))
	if err != nil {
		return err
	}
	defer pool.Close()
	source, sourceErr := iofs.New(migrations.FS(), ".")
	target, targetErr := migratepgx.WithInstance(stdlib.OpenDBFromPool(pool), &migratepgx.Config{})
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return err
	}
	defer target.Close()
	ours, oursErr := migrate.NewWithInstance("embedded", source, "postgres", target)
	rivers, riversErr := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err := errors.Join(oursErr, riversErr); err != nil {
		return err
	}
	_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return errors.Join(err, ours.Up())
})
