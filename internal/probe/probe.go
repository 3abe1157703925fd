// Package probe shares one look at a service among all who ask, and bounds their wait.
package probe

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Keep is how long an answer serves.
const Keep = 500 * time.Millisecond

// Probe looks at most twice a second, and never twice at once.
type Probe[T any] struct {
	// Look does the work. One that outlasts its context, as on a hung disk, is not waited for.
	Look func(context.Context) (T, error)
	// Timeout bounds a look.
	Timeout time.Duration

	mu   sync.Mutex
	last *look[T]
}

type look[T any] struct {
	// over is closed when the look ends or its time is up.
	over <-chan struct{}
	// These are set under the probe's lock.
	ended time.Time
	value T
	err   error
}

// Get returns a recent answer, or waits for one.
func (p *Probe[T]) Get() (T, error) {
	l := p.current()
	<-l.over
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.ended.IsZero() {
		return l.value, fmt.Errorf("no answer within %s", p.Timeout)
	}
	return l.value, l.err
}

func (p *Probe[T]) current() *look[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.last; l != nil && (l.ended.IsZero() || time.Since(l.ended) < Keep) {
		return l
	}
	ctx, cancel := context.WithTimeout(context.Background(), p.Timeout)
	l := &look[T]{over: ctx.Done()}
	p.last = l
	go func() {
		defer cancel()
		value, err := p.Look(ctx)
		p.mu.Lock()
		defer p.mu.Unlock()
		l.ended, l.value, l.err = time.Now(), value, err
	}()
	return l
}
