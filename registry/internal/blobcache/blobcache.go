// Package blobcache keeps copies of small blobs near one replica: the busiest in
// memory, and more in a file that the kernel's page cache serves.
//
// Bytes are checked against their SHA-256 when they come from the store, and against a checksum
// when they come from the file. A [Cache] is no [blob.Store], so that what judges the store cannot be given one.
package blobcache

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"clawhub.example/clawhub/registry/internal/blob"
	"clawhub.example/clawhub/registry/internal/cachestats"
)

const (
	// DefaultDiskBytes is the size of the file, unless the operator chooses another.
	DefaultDiskBytes = 2 << 30
	// maxBlobBytes is the largest blob that is kept. Others stream from the store.
	maxBlobBytes = 1 << 20
	// maxLentBytes bounds what readers hold outside the memory cache. Past it, they stream too.
	maxLentBytes = 24 << 20
)

// A key is a SHA-256.
type key [sha256.Size]byte

func parseKey(sum string) (k key, ok bool) {
	if len(sum) != 2*len(k) {
		return k, false
	}
	var text [2 * len(k)]byte
	copy(text[:], sum)
	_, err := hex.Decode(k[:], text[:])
	return k, err == nil
}

func (k key) short() uint64 { return binary.BigEndian.Uint64(k[:]) }

// Cache reads blobs through its copies. It is safe for concurrent use.
type Cache struct {
	store  blob.Store
	memory *memory
	disk   *disk // nil without one
	lent   atomic.Int64

	mu      sync.Mutex
	fetches map[key]*fetch
}

// A fetch is one read from the store, which all who miss the blob meanwhile share.
type fetch struct {
	done      chan struct{}
	data      []byte
	err       error
	abandoned bool

	keeping   sync.Mutex
	forgotten bool
}

// New returns a cache in memory alone.
func New(store blob.Store) *Cache {
	return &Cache{store: store, memory: newMemory(), fetches: map[key]*fetch{}}
}

// AddDisk gives a cache that is not yet in use a file of up to size bytes in dir, or for "" in the temporary folder.
func (c *Cache) AddDisk(dir string, size int64, log *slog.Logger) (err error) {
	c.disk, err = newDisk(dir, size, log)
	return err
}

// Close frees the file.
func (c *Cache) Close() {
	if c.disk != nil {
		c.disk.close()
	}
}

// Open returns a blob of a known size. One that is small enough is a [*Content].
// A copy in the store that is damaged fails with [blob.ErrMismatch], unless it is streamed.
func (c *Cache) Open(ctx context.Context, sum string, size int64) (io.ReadSeekCloser, error) {
	k, ok := parseKey(sum)
	if !ok || size <= 0 || size > maxBlobBytes {
		return c.store.Open(ctx, sum)
	}
	if size <= maxMemoryBlobBytes {
		if data, ok := c.memory.get(k); ok {
			return newContent(data), nil
		}
	}
	content := c.borrow(int(size))
	if content == nil {
		return c.store.Open(ctx, sum)
	}
	if c.disk != nil && c.disk.read(k, content.data) {
		c.promote(k, content.data)
		return content, nil
	}
	data, err := c.fetchOnce(ctx, k, sum, size)
	if err != nil {
		content.Close()
		return nil, err
	}
	copy(content.data, data)
	return content, nil
}

// promote copies a blob from the file to memory if it is in demand, so that a
// sweep over many blobs makes no garbage.
func (c *Cache) promote(k key, data []byte) {
	if len(data) > maxMemoryBlobBytes || !c.memory.askedAgain(k) {
		return
	}
	c.memory.put(k, append([]byte(nil), data...))
	if _, kept := c.disk.find(k); !kept { // forgotten since it was read
		c.memory.forget(k)
	}
}

func (c *Cache) fetchOnce(ctx context.Context, k key, sum string, size int64) ([]byte, error) {
	for {
		c.mu.Lock()
		f, shared := c.fetches[k]
		if !shared {
			f = &fetch{done: make(chan struct{}), abandoned: true}
			c.fetches[k] = f
		}
		c.mu.Unlock()
		if !shared {
			c.lead(ctx, f, k, sum, size)
			return f.data, f.err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-f.done:
		}
		if !f.abandoned && (f.err != nil || int64(len(f.data)) == size) {
			return f.data, f.err
		}
	}
}

func (c *Cache) lead(ctx context.Context, f *fetch, k key, sum string, size int64) {
	defer func() {
		c.mu.Lock()
		delete(c.fetches, k)
		c.mu.Unlock()
		close(f.done)
	}()
	f.data, f.err = c.readStore(ctx, k, sum, size)
	f.abandoned = f.err != nil && ctx.Err() != nil

	f.keeping.Lock()
	defer f.keeping.Unlock()
	switch {
	case f.err != nil, f.forgotten:
	case c.disk != nil && c.disk.write(k, f.data):
	case size <= maxMemoryBlobBytes:
		c.memory.put(k, f.data)
	}
}

func (c *Cache) readStore(ctx context.Context, k key, sum string, size int64) ([]byte, error) {
	stored, err := c.store.Open(ctx, sum)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(stored, data); err != nil && (errors.Is(err, blob.ErrUnavailable) || !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil, err
	}
	if sha256.Sum256(data) != k {
		return nil, fmt.Errorf("%w; clawhubd fsck lists the damage", blob.ErrMismatch)
	}
	return data, nil
}

// Forget erases the copies of a blob, and keeps a fetch that is under way from making one.
func (c *Cache) Forget(sum string) {
	k, ok := parseKey(sum)
	if !ok {
		return
	}
	c.mu.Lock()
	f := c.fetches[k]
	c.mu.Unlock()
	if f != nil {
		f.keeping.Lock()
		f.forgotten = true
		f.keeping.Unlock()
	}
	if c.disk != nil {
		c.disk.forget(k)
	}
	c.memory.forget(k) // after the file, as promote relies on
}

// Clear erases every copy.
func (c *Cache) Clear() {
	if c.disk != nil {
		c.disk.clear()
	}
	c.memory.blobs.Clear()
}

// MemoryStats are for the metrics.
func (c *Cache) MemoryStats() cachestats.Stats { return c.memory.blobs.Stats() }

// DiskStats are for the metrics.
func (c *Cache) DiskStats() cachestats.Stats {
	if c.disk == nil {
		return cachestats.Stats{}
	}
	return c.disk.stats()
}
