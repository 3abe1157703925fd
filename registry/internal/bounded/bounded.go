// Package bounded is the one cache in memory that the others are made of: a map that
// drops its least used entries to stay within a weight.
package bounded

import (
	"github.com/maypok86/otter/v2"

	"clawhub.example/clawhub/registry/internal/cachestats"
)

// A Cache is safe for concurrent use. It counts its evictions; its user knows what is a hit.
type Cache[V any] struct {
	items store
	use   cachestats.Counter
}

type item struct {
	value  any
	weight uint32
}

// store hides otter's generic types. Every package that could reach one through a field
// would compile its thousands of methods again, which takes longer than all of our code.
type store interface {
	GetIfPresent(key string) (item, bool)
	Set(key string, value item) (item, bool)
	Invalidate(key string) (item, bool)
	InvalidateAll()
	CleanUp()
	EstimatedSize() int
}

//go:noinline
func newStore(weight uint64, use *cachestats.Counter) store {
	return otter.Must(&otter.Options[string, item]{
		MaximumWeight: weight,
		Weigher:       func(_ string, it item) uint32 { return it.weight },
		OnAtomicDeletion: func(e otter.DeletionEvent[string, item]) {
			if e.WasEvicted() {
				use.Evict()
			}
		},
	})
}

// New returns a cache whose entries weigh about so much at most.
func New[V any](weight uint64) *Cache[V] {
	c := &Cache[V]{}
	c.items = newStore(weight, &c.use)
	return c
}

// Get returns the value under a key.
func (c *Cache[V]) Get(key string) (value V, ok bool) {
	it, _ := c.items.GetIfPresent(key)
	value, ok = it.value.(V)
	return value, ok
}

// Put keeps a value of a weight from 1 up.
func (c *Cache[V]) Put(key string, value V, weight int) {
	c.items.Set(key, item{value, uint32(min(weight, 1<<31-1))}) //nolint:gosec // It is in range.
}

// Forget drops the value under a key.
func (c *Cache[V]) Forget(key string) { c.items.Invalidate(key) }

// Clear drops every value.
func (c *Cache[V]) Clear() { c.items.InvalidateAll() }

// Count counts a hit or a miss.
func (c *Cache[V]) Count(hit bool) { c.use.Lookup(hit) }

// Stats describes the cache, once it has dropped what is over its weight.
func (c *Cache[V]) Stats() cachestats.Stats {
	c.items.CleanUp()
	return c.use.Stats(c.items.EstimatedSize())
}
