package blobcache

import (
	"sync/atomic"

	"clawhub.example/clawhub/registry/internal/bounded"
)

const (
	maxMemoryBytes     = 16 << 20
	maxMemoryBlobBytes = 64 << 10
	// entryBytes is about what an entry takes beside its blob.
	entryBytes = 192
)

// memory holds the blobs that are most in demand.
type memory struct {
	blobs *bounded.Cache[[]byte]
	asked [256]atomic.Uint64
}

func newMemory() *memory { return &memory{blobs: bounded.New[[]byte](maxMemoryBytes)} }

func (m *memory) get(k key) ([]byte, bool) {
	data, ok := m.blobs.Get(string(k[:]))
	m.blobs.Count(ok)
	return data, ok
}

func (m *memory) put(k key, data []byte) { m.blobs.Put(string(k[:]), data, cap(data)+entryBytes) }

func (m *memory) forget(k key) { m.blobs.Forget(string(k[:])) }

// askedAgain reports whether k was among the last few hundred that it was called with.
func (m *memory) askedAgain(k key) bool { return m.asked[k[len(k)-1]].Swap(k.short()) == k.short() }
