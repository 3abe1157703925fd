// Package catalog holds the rules for skills and their versions: who may read
// and write them, how they are named, published, resolved and found.
//
// A skill is an owner and a slug. The bare slug belongs to the first skill
// that took it. A version is immutable, and its number is never used again;
// numbers that differ only in build metadata are the same number.
//
// Every method takes the caller, to whom a skill that they may not read does
// not exist. Errors meant for the caller are refusals.
package catalog

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/blob"
	"clawhub.example/clawhub/registry/internal/blobcache"
	"clawhub.example/clawhub/registry/internal/database"
)

const (
	defaultPageSize = 25
	maxPageSize     = 200
)

// Options are the operator's choices. The zero value is the default.
type Options struct {
	// UserVisibility is given to a user's new skills. It defaults to public.
	UserVisibility api.Visibility
	// OrgVisibility is given to an organisation's. It defaults to private.
	OrgVisibility api.Visibility
	// Quota binds each owner who has none of their own. It defaults to no limit.
	Quota api.Quota
	// Copies, if set, caches the store for downloads.
	Copies *blobcache.Cache
	// Log gets the failures of work in the background. It defaults to [slog.Default].
	Log *slog.Logger
}

// Catalog is the registry's skills. Its only state is its caches, and the
// downloads that it has yet to write.
type Catalog struct {
	pool       *pgxpool.Pool
	store      blob.Store
	opts       Options
	screen     func(context.Context, Arrival) (*Screening, error)
	reconsider func(context.Context, pgx.Tx, *Submission) error
	// refreshHook is nil unless the registry mirrors.
	refreshHook func(context.Context, account.Caller, []Selector) error

	details  answers[Encoded]
	releases answers[*Release]

	detailLookups  *database.Batcher[lookup, *Detail]
	releaseLookups *database.Batcher[lookup, *foundRelease]

	downloads     *downloadCounter
	stopLookups   func()
	stopSweeping  func()
	stopFollowing func()
}

// New returns the catalog in a migrated database and its blob store.
// Close it before the pool.
func New(pool *pgxpool.Pool, store blob.Store, opts Options) *Catalog {
	opts.UserVisibility = cmp.Or(opts.UserVisibility, api.Public)
	opts.OrgVisibility = cmp.Or(opts.OrgVisibility, api.Private)
	opts.Quota = cmp.Or(opts.Quota, api.Unlimited)
	opts.Log = cmp.Or(opts.Log, slog.Default())
	c := &Catalog{pool: pool, store: store, opts: opts, downloads: startDownloadCounter(pool, opts.Log)}
	life, stop := context.WithCancel(context.Background())
	c.detailLookups, c.releaseLookups, c.stopLookups = database.NewBatcher(life, c.findDetails), database.NewBatcher(life, c.findReleases), stop
	c.stopSweeping = c.startSweeping()
	c.stopFollowing = c.followDeletions()
	return c
}

// Close writes the downloads that are waiting, and ends the work in the
// background. It may be called again.
func (c *Catalog) Close() {
	c.stopLookups()
	c.stopSweeping()
	c.stopFollowing()
	c.downloads.close()
}

// querier is the pool or a transaction.
type querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

func pageSize(limit int) int {
	if limit <= 0 {
		return defaultPageSize
	}
	return min(limit, maxPageSize)
}
