package blobcache

import (
	"fmt"
	"hash/maphash"
	"io"
	"log/slog"
	"sync"
	"time"

	"clawhub.example/clawhub/registry/internal/cachestats"
	"clawhub.example/clawhub/registry/internal/scratch"
)

const (
	// maxDiskEntries bounds the index, which takes about 75 bytes of memory for each.
	maxDiskEntries = 400_000
	// shrinkLifetime is how long the file stays smaller after a write has failed.
	shrinkLifetime = 10 * time.Minute
)

// zeros is never written to.
var zeros [maxBlobBytes]byte

// file is an [os.File], but for tests.
type file interface {
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
}

// disk is a ring in one file without a name: each blob is written after the last,
// over the oldest. The index is in memory, so nothing is flushed or recovered.
//
// A reader locks only the index. Whatever befalls the bytes meanwhile, be it a
// newer blob or a bad disk, fails their checksum and is a miss.
// What leaves the index is zeroed, so that forget need look nowhere else.
type disk struct {
	file    file
	close   func()
	size    int64
	entries int
	log     *slog.Logger
	counter cachestats.Counter
	seed    maphash.Seed

	writing     sync.Mutex // taken before mu
	head        int64
	written     []entry // oldest first; some have been forgotten
	shrunkTo    int64
	shrunkUntil time.Time

	mu    sync.RWMutex
	index map[uint64]copied
}

// copied is where a blob was written, and its checksum.
type copied struct {
	extent
	checksum uint64
}

// An extent is an offset in the file, above 21 bits of size.
type extent int64

const sizeBits = 21

func (e extent) offset() int64 { return int64(e >> sizeBits) }
func (e extent) size() int     { return int(e & (1<<sizeBits - 1)) }

type entry struct {
	short uint64
	extent
}

func newDisk(dir string, size int64, log *slog.Logger) (*disk, error) {
	f, discard, err := scratch.File(dir)
	if err != nil {
		return nil, fmt.Errorf("create the cache's file: %w", err)
	}
	size = min(size, maxDiskEntries*maxBlobBytes) // no more could be used, and offsets fit
	return &disk{file: f, close: discard, size: size, entries: maxDiskEntries, log: log, index: map[uint64]copied{}, seed: maphash.MakeSeed()}, nil
}

// checksum binds bytes that have passed their SHA-256 to it, at a small part of its cost.
// Its seed is secret and it never leaves memory, so nobody can make other bytes match.
func (d *disk) checksum(k key, data []byte) uint64 {
	return maphash.Bytes(d.seed, k[:]) ^ maphash.Bytes(d.seed, data)
}

func (d *disk) find(k key) (copied, bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	at, ok := d.index[k.short()]
	return at, ok
}

// read fills data with the blob, if it is there and sound.
func (d *disk) read(k key, data []byte) bool {
	at, ok := d.find(k)
	if ok = ok && at.size() == len(data); ok {
		_, err := d.file.ReadAt(data, at.offset())
		ok = err == nil && d.checksum(k, data) == at.checksum
	}
	d.counter.Lookup(ok)
	return ok
}

// write reports whether the blob was kept. It replaces a copy that may be damaged.
func (d *disk) write(k key, data []byte) bool {
	d.writing.Lock()
	defer d.writing.Unlock()
	size, room := int64(len(data)), d.size
	if time.Now().Before(d.shrunkUntil) {
		room = d.shrunkTo
	}
	if size > room {
		return false
	}
	if old, ok := d.find(k); ok {
		d.erase(entry{k.short(), old.extent})
	}
	if d.head+size > room {
		d.evictUpTo(d.size)
		d.head = 0
	}
	d.evictUpTo(d.head + size)
	if len(d.written) >= d.entries {
		d.evictOldest()
	}
	if _, err := d.file.WriteAt(data, d.head); err != nil {
		d.shrink(err)
		return false
	}
	added := entry{k.short(), extent(d.head<<sizeBits | size)}
	d.head += size
	d.written = append(d.written, added)
	checksum := d.checksum(k, data)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.index[added.short] = copied{added.extent, checksum}
	return true
}

// evictUpTo drops the blobs of the last lap that begin before end.
func (d *disk) evictUpTo(end int64) {
	for len(d.written) > 0 && d.written[0].offset() >= d.head && d.written[0].offset() < end {
		d.evictOldest()
	}
}

func (d *disk) evictOldest() {
	oldest := d.written[0]
	d.written = d.written[1:]
	if d.erase(oldest) {
		d.counter.Evict()
	}
}

// erase reports whether the entry was still in the index.
func (d *disk) erase(e entry) bool {
	d.mu.Lock()
	live := d.index[e.short].extent == e.extent
	if live {
		delete(d.index, e.short)
	}
	d.mu.Unlock()
	if live {
		if _, err := d.file.WriteAt(zeros[:e.size()], e.offset()); err != nil {
			d.shrink(err)
		}
	}
	return live
}

// shrink gives the space back, since uploads may need the same disk, and takes only half of it for a while.
func (d *disk) shrink(cause error) {
	d.shrunkTo, d.shrunkUntil = d.head/2, time.Now().Add(shrinkLifetime)
	d.log.Warn("the blob cache cannot write, and is smaller for now", "bytes", d.shrunkTo, "error", cause)
	d.empty()
}

func (d *disk) empty() {
	d.mu.Lock()
	d.index = map[uint64]copied{}
	d.mu.Unlock()
	d.head, d.written = 0, nil
	if err := d.file.Truncate(0); err != nil {
		d.log.Warn("the blob cache cannot empty its file", "error", err)
	}
}

func (d *disk) forget(k key) {
	d.writing.Lock()
	defer d.writing.Unlock()
	if at, ok := d.find(k); ok {
		d.erase(entry{k.short(), at.extent})
	}
}

func (d *disk) clear() {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.empty()
}

func (d *disk) stats() cachestats.Stats {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.counter.Stats(len(d.index))
}
