package mirror

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/bounded"
	"clawhub.example/clawhub/registry/internal/cachestats"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
)

const (
	// Misses and faults are remembered this long, or for a mirror's refresh time if that is less.
	missLife  = 30 * time.Second
	faultLife = 5 * time.Second

	maxRemembered = 50_000
	maxFlights    = 2 * api.MaxResolveRefs
	flightLimit   = 10 * time.Minute
	// flightsAtOnce is for each mirror, and below the size of the database pool.
	flightsAtOnce = 8

	maxReasonLength = 300
)

// A puller fetches what a read asks for, once for all who ask together.
type puller struct {
	ms *Mirrors
	// background starts work that outlives its request.
	background func(func(context.Context))
	ended      *bounded.Cache[*flight]

	mu      sync.Mutex
	flights map[string]*flight
	slots   map[lane]chan struct{}
}

// A lane has slots of its own. As a request gains a hop with each mirror, those
// in a loop never wait for the slot of one that waits for them.
type lane struct {
	mirrorID int64
	hops     int
}

// A flight is a pull under way, or lately ended.
type flight struct {
	began time.Time
	// answered is set once an upstream has described the skill.
	answered atomic.Bool
	done     chan struct{}
	// These are set before done is closed. A plain miss has no refusal.
	refusal error
	expires time.Time
}

// StartPulling has reads by name fetch what the mirrors allow. Call it before the
// first read, and stop after the last.
func (ms *Mirrors) StartPulling() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	p := &puller{
		ms: ms, flights: map[string]*flight{}, slots: map[lane]chan struct{}{},
		background: func(work func(context.Context)) { running.Go(func() { work(ctx) }) },
		ended:      bounded.New[*flight](maxRemembered),
	}
	ms.puller = p
	ms.catalog.RefreshWith(p.refresh)
	return func() {
		cancel()
		running.Wait()
	}
}

// PullCache describes the cache of upstreams' answers. Call it after [Mirrors.StartPulling].
func (ms *Mirrors) PullCache() cachestats.Stats { return ms.puller.ended.Stats() }

// endsBy waits for the flight, and reports whether it has ended.
func (f *flight) endsBy(ctx context.Context, deadline time.Time) bool {
	select {
	case <-f.done:
		return true
	default:
	}
	select {
	case <-f.done:
		return true
	case <-time.After(time.Until(deadline)):
	case <-ctx.Done():
	}
	return false
}

func (p *puller) remembered(q pull) *flight {
	if f, ok := p.ended.Get(q.key()); ok && time.Now().Before(f.expires) {
		p.ended.Count(true)
		return f
	}
	return nil
}

// launch joins or starts the flight for a pull as it was asked, which is made as actual.
func (p *puller) launch(asked, actual pull) *flight {
	key := asked.key()
	p.mu.Lock()
	defer p.mu.Unlock()
	if f := p.flights[key]; f != nil {
		return f
	}
	if f := p.remembered(asked); f != nil {
		return f
	}
	p.ended.Count(false)
	f := &flight{began: time.Now(), done: make(chan struct{})}
	if len(p.flights) >= maxFlights {
		f.refusal = refusal.New(refusal.Unavailable, "the mirror is fetching too many skills at once; try again shortly")
		close(f.done)
		return f
	}
	p.flights[key] = f
	p.background(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(context.WithValue(ctx, hopsKey{}, asked.hops), flightLimit)
		defer cancel()
		result := p.fly(ctx, f, actual)
		p.remember(asked, f, result)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.flights, key)
		close(f.done)
	})
	return f
}

// remember keeps a flight's answer, also for the exact requests with which a client goes on to install.
func (p *puller) remember(q pull, f *flight, result *fetchResult) {
	p.ended.Put(q.key(), f, 1)
	if result == nil || f.refusal != nil {
		return
	}
	for _, name := range []catalog.Name{q.Name, result.Name} {
		same := q
		same.Name = name
		p.ended.Put(same.key(), f, 1)
		for _, version := range slices.Concat(result.New, result.Unchanged) {
			if number, err := skill.ParseVersion(version); err == nil {
				same.Want = skill.Want{Version: number}
				p.ended.Put(same.key(), f, 1)
			}
		}
	}
}

// fly asks each route until one has the skill, and returns what that one did.
// A route that fails, or may be hiding the skill, ends the search: else a namesake
// from the next could take its place for good.
func (p *puller) fly(ctx context.Context, f *flight, q pull) *fetchResult {
	for _, r := range q.routes {
		result, err := p.fetch(ctx, f, q, r)
		if err == nil && len(result.Failed) > 0 {
			err = result.Failed[0].Err
		}
		life := r.Refresh
		if f.refusal = explainPull(q.Name, err); f.refusal != nil && ctx.Err() == nil {
			p.ms.log.WarnContext(ctx, "cannot mirror a skill", "mirror", r.Name, "skill", q.Name.String(), "error", err)
		}
		switch {
		case refusal.KindOf(f.refusal) == refusal.Unavailable:
			life = min(life, faultLife)
		case err != nil || len(result.New)+len(result.Unchanged) == 0:
			life = min(life, missLife)
		}
		f.expires = time.Now().Add(life)
		if err == nil {
			return result
		}
		if !errors.Is(err, errNotOffered) || r.publicOnly {
			break
		}
	}
	return nil
}

func (p *puller) fetch(ctx context.Context, f *flight, q pull, r route) (*fetchResult, error) {
	slots := p.slotsOf(lane{r.ID, len(q.hops)})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	order := fetchOrder{Slug: q.Name.Slug, Want: q.Want, PublicOnly: r.publicOnly}
	if q.Name.Owner != "" {
		order.Owner, _ = r.UpstreamOwner(q.Name.Owner) // the route was chosen by it
	}
	order.Answered = func(*api.Client) error {
		f.answered.Store(true)
		return nil
	}
	return p.ms.fetchSkill(ctx, r.Mirror, order)
}

func (p *puller) slotsOf(l lane) chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slots[l] == nil {
		p.slots[l] = make(chan struct{}, flightsAtOnce)
	}
	return p.slots[l]
}

// explainPull returns what the asker is told of a failed fetch, or nil if that is "not found".
func explainPull(name catalog.Name, err error) error {
	if err == nil || errors.Is(err, errNotOffered) || errors.Is(err, catalog.ErrLocalName) || errors.Is(err, catalog.ErrOtherSource) {
		return nil
	}
	said := catalog.Line(err.Error(), maxReasonLength)
	_, badFiles := errors.AsType[*bundle.Error](err)
	switch status := api.StatusOf(err); {
	case refusal.KindOf(err) != 0:
		return err
	case errors.Is(err, api.ErrRevoked):
		return refusal.New(refusal.Gone, "%s was %w upstream: %s", name, api.ErrRevoked, said)
	case errors.Is(err, api.ErrMalware):
		return refusal.New(refusal.Forbidden, "%s is not mirrored, as its upstream flags it as malware: %s", name, said)
	case badFiles:
		return refusal.New(refusal.Forbidden, "%s cannot be mirrored: %s", name, said)
	case status == http.StatusConflict:
		return refusal.New(refusal.Conflict, "%s", said)
	case status == http.StatusLocked:
		return refusal.New(refusal.Locked, "%s is held upstream: %s", name, said)
	case status == http.StatusGone:
		return refusal.New(refusal.Gone, "upstream, %s", said)
	case status == http.StatusNotFound:
		return nil
	}
	return refusal.New(refusal.Unavailable, "%s is not mirrored yet, and the upstream cannot supply it now; try again, or ask the operator to read the log", name)
}
