// Package jobs is the registry's one River client: work that is kept in
// PostgreSQL, survives restarts, and runs on whichever replica is free.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// Bulk is the queue for work that nobody waits for, so that it delays none that somebody does.
const Bulk = "bulk"

// Syncs is the queue for the syncs of mirrors, which can take hours.
const Syncs = "syncs"

const (
	workers     = 4
	syncWorkers = 4
	bulkWorkers = 1
	maxAttempts = 8 // over about an hour and a quarter
	// rescueAfter is when River gives up on a silent job that [Queue.freeAbandoned] left, unless its own timeout is longer.
	rescueAfter = 2 * time.Minute
	stopTimeout = 10 * time.Second
)

// Queue stores and runs jobs. Call [Handle] and [Queue.Every] first, then [Queue.Start].
type Queue struct {
	pool    *pgxpool.Pool
	log     *slog.Logger
	config  river.Config
	client  client
	counter func(kind string) func(took time.Duration, failed bool)
	direct  *pgxpool.Pool // past any pooler

	polls     []func(context.Context)
	polling   sync.WaitGroup
	stopPolls context.CancelFunc
}

// client is River's. Its generic type would be compiled again by every package that uses a [Queue].
type client interface {
	InsertManyTx(context.Context, pgx.Tx, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	StopAndCancel(context.Context) error
}

// New returns a queue that has yet to start.
func New(pool *pgxpool.Pool, log *slog.Logger) *Queue {
	return &Queue{pool: pool, log: log, config: river.Config{
		Workers:     river.NewWorkers(),
		Queues:      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}, Bulk: {MaxWorkers: bulkWorkers}, Syncs: {MaxWorkers: syncWorkers}},
		MaxAttempts: maxAttempts, RescueStuckJobsAfter: rescueAfter,
		FetchCooldown: 10 * time.Millisecond,
		// During an upgrade, a new kind of job waits for a replica that knows it.
		FetchOnlyKnownKinds: true,
		Logger:              slog.New(warnings{log.Handler()}),
	}}
}

// Handle says how jobs of one kind are done. A job may run more than once, and
// one that fails is logged and tried again.
func Handle[T river.JobArgs](q *Queue, timeout time.Duration, work func(context.Context, T) error) {
	w := &worker[T]{pool: q.pool, log: q.log, timeout: timeout, work: work}
	if q.counter != nil {
		var args T
		w.count = q.counter(args.Kind())
	}
	river.AddWorker(q.config.Workers, w)
}

// CountWith has the attempts at each kind of job counted. Call it before [Handle].
func (q *Queue) CountWith(counter func(kind string) func(took time.Duration, failed bool)) {
	q.counter = counter
}

// Every adds a job at each interval, and whenever a replica becomes the leader.
func (q *Queue) Every(interval time.Duration, args river.JobArgs) {
	q.config.PeriodicJobs = append(q.config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return args, nil }, &river.PeriodicJobOpts{RunOnStart: true}))
}

// Poll calls look at each interval on every replica. Unlike [Queue.Every] it
// needs no leader, so it goes on at once after a crash. A failure is logged.
func (q *Queue) Poll(interval time.Duration, look func(context.Context) error) {
	q.polls = append(q.polls, func(ctx context.Context) {
		for failing := false; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
			err := look(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				q.log.WarnContext(ctx, "cannot look for work", "error", err)
			}
			failing = err != nil
		}
	})
}

// Start brings River's tables up to date, and works until [Queue.Close]. The context bounds the start only.
func (q *Queue) Start(ctx context.Context) (err error) {
	if q.direct, err = directPool(ctx, q.pool); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	if err := migrate(ctx, q.direct, q.config.Logger); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	client, err := river.NewClient[pgx.Tx](driver{riverpgxv5.New(q.pool), riverpgxv5.New(q.direct)}, &q.config)
	if err == nil {
		q.client = client
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		q.client = nil
		return fmt.Errorf("start the job queue: %w", err)
	}
	ctx, q.stopPolls = context.WithCancel(context.WithoutCancel(ctx))
	q.Poll(renewEvery, q.freeAbandoned)
	for _, poll := range q.polls {
		q.polling.Go(func() { poll(ctx) })
	}
	return nil
}

// Add stores a job, which runs once the transaction commits. The options may be nil.
func (q *Queue) Add(ctx context.Context, tx pgx.Tx, args river.JobArgs, opts *river.InsertOpts) error {
	return q.AddAll(ctx, tx, []river.InsertManyParams{{Args: args, InsertOpts: opts}})
}

// AddAll is [Queue.Add] for one job or more.
func (q *Queue) AddAll(ctx context.Context, tx pgx.Tx, jobs []river.InsertManyParams) error {
	if _, err := q.client.InsertManyTx(ctx, tx, jobs); err != nil {
		return fmt.Errorf("queueing a job: %w", err)
	}
	return nil
}

// Close interrupts the jobs under way, which run again later. Call it before closing the pool.
func (q *Queue) Close() {
	if q.direct != nil {
		defer q.direct.Close()
	}
	if q.client == nil {
		return
	}
	q.stopPolls()
	q.polling.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if err := q.client.StopAndCancel(ctx); err != nil {
		q.log.Warn("the job queue did not stop in time", "error", err)
	}
}
