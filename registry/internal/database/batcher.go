package database

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	maxBatchedLookups = 100
	// maxBatchWait keeps a query that hangs from holding up those behind it.
	maxBatchWait = 5 * time.Millisecond
)

// A Batcher gives the look-ups that arrive during one query to the next, together. Most of
// a look-up's cost is the start of its query, so a busy replica gains the most, and an idle
// one never waits. A query begins after all of its look-ups did, so no answer is stale.
type Batcher[Q, A any] struct {
	life  context.Context
	query func(context.Context, []Q) ([]A, error)

	mu      sync.Mutex
	running int
	next    *batch[Q, A]
}

type batch[Q, A any] struct {
	questions []Q
	overdue   *time.Timer
	done      chan struct{}
	answers   []A
	err       error
}

var errPanicked = errors.New("the query panicked")

// NewBatcher takes a query that answers each question, in order. One that is shared
// belongs to no caller, so it ends only with life, or by the pool's timeouts.
func NewBatcher[Q, A any](life context.Context, query func(context.Context, []Q) ([]A, error)) *Batcher[Q, A] {
	return &Batcher[Q, A]{life: life, query: query}
}

// Ask answers one question.
func (b *Batcher[Q, A]) Ask(ctx context.Context, question Q) (none A, _ error) {
	shared, place := b.join(question)
	if shared == nil {
		defer b.ended()
		return b.askAlone(ctx, question)
	}
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-shared.done:
	}
	switch {
	case shared.err == nil:
		return shared.answers[place], nil
	case Unavailable(shared.err):
		return none, shared.err
	}
	return b.askAlone(ctx, question) // the fault may be another question's
}

func (b *Batcher[Q, A]) askAlone(ctx context.Context, question Q) (none A, _ error) {
	answers, err := b.query(ctx, []Q{question})
	if err != nil {
		return none, err
	}
	return answers[0], nil
}

// join returns no batch if nothing runs. The caller then runs its own query, and calls ended.
func (b *Batcher[Q, A]) join(question Q) (_ *batch[Q, A], place int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == 0 {
		b.running++
		return nil, 0
	}
	next := b.next
	if next == nil {
		next = &batch[Q, A]{done: make(chan struct{}), err: errPanicked}
		next.overdue = time.AfterFunc(maxBatchWait, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			if b.next == next {
				b.startNext()
			}
		})
		b.next = next
	}
	if next.questions = append(next.questions, question); len(next.questions) == maxBatchedLookups {
		b.startNext()
	}
	return next, len(next.questions) - 1
}

func (b *Batcher[Q, A]) ended() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running--; b.next != nil {
		b.startNext()
	}
}

// startNext needs the lock.
func (b *Batcher[Q, A]) startNext() {
	next := b.next
	next.overdue.Stop()
	b.next = nil
	b.running++
	go func() {
		defer close(next.done)
		defer b.ended()
		defer func() { _ = recover() }() // it recurs in the request that caused it
		next.answers, next.err = b.query(b.life, next.questions)
	}()
}
