package changes

import (
	"time"

	"clawhub.example/clawhub/registry/internal/bounded"
	"clawhub.example/clawhub/registry/internal/cachestats"
)

// entryBytes is about what an entry takes beside the things that its key and value point to.
const entryBytes = 288

// A Cache keeps answers until something that they depend on changes. It is safe for
// concurrent use, and a nil one keeps nothing. Values are shared: do not alter them.
type Cache[V any] struct {
	feed    *Feed
	entries *bounded.Cache[*entry[V]]
}

type entry[V any] struct {
	value   V
	heard   uint64
	expires time.Duration
	slots   [3]slot
}

// A Moment is when a load began. What changed after it spoils the answer, even before that is stored.
type Moment struct {
	heard uint64
	at    time.Duration
}

// Terms say how an answer is kept.
type Terms struct {
	// Since is from before the first query.
	Since     Moment
	Life      time.Duration
	DependsOn [3]Topic
	// Bytes is the size of what the key and the value point to.
	Bytes int
}

// NewCache returns a cache that takes about so many bytes at most.
func NewCache[V any](feed *Feed, bytes uint64) *Cache[V] {
	return &Cache[V]{feed, bounded.New[*entry[V]](bytes)}
}

// Get returns the answer under a key, if that still holds. A miss is counted by [Cache.Miss].
func (c *Cache[V]) Get(key string) (value V, ok bool) {
	if c == nil {
		return value, false
	}
	e, ok := c.entries.Get(key)
	if !ok {
		return value, false
	}
	if !c.holds(e) {
		// Else an answer that was once popular would keep new ones out.
		c.entries.Forget(key)
		return value, false
	}
	c.entries.Count(true)
	return e.value, true
}

// Miss is called before a load, and returns the moment for [Terms].
func (c *Cache[V]) Miss() Moment {
	if c == nil {
		return Moment{}
	}
	c.entries.Count(false)
	return Moment{c.feed.heard.Load(), c.feed.now()}
}

// Put keeps an answer, unless it is out of date already.
func (c *Cache[V]) Put(key string, value V, terms Terms) {
	if c == nil {
		return
	}
	e := &entry[V]{value: value, heard: terms.Since.heard, expires: terms.Since.at + terms.Life}
	for i, topic := range terms.DependsOn {
		e.slots[i] = c.feed.slotOf(topic)
	}
	if c.holds(e) {
		c.entries.Put(key, e, entryBytes+terms.Bytes)
	}
}

func (c *Cache[V]) holds(e *entry[V]) bool {
	if now := c.feed.now(); now >= e.expires || !c.feed.liveAt(now) {
		return false
	}
	for _, slot := range e.slots {
		if c.feed.changed[slot].Load() > e.heard {
			return false
		}
	}
	return c.feed.allChanged.Load() <= e.heard
}

// Clear drops every answer.
func (c *Cache[V]) Clear() {
	if c != nil {
		c.entries.Clear()
	}
}

// Stats describes the cache's use.
func (c *Cache[V]) Stats() cachestats.Stats { return c.entries.Stats() }
