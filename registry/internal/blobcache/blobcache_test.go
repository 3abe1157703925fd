package blobcache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"clawhub.example/clawhub/registry/internal/blob"
)

// origin is a store in memory that counts its reads, and can hold them up.
type origin struct {
	blob.Store
	blobs map[string][]byte
	opens atomic.Int64
	gate  chan struct{}
}

type stream struct{ io.ReadSeeker }

func (stream) Close() error { return nil }

func (o *origin) Open(ctx context.Context, sum string) (io.ReadSeekCloser, error) {
	o.opens.Add(1)
	if o.gate != nil {
		select {
		case <-o.gate:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if o.blobs[sum] == nil {
		return nil, blob.ErrNotFound
	}
	return stream{bytes.NewReader(o.blobs[sum])}, nil
}

type fixture struct {
	*Cache
	t      testing.TB
	origin *origin
	random *rand.ChaCha8
}

func newFixture(t testing.TB, diskBytes int64) *fixture {
	f := &fixture{t: t, origin: &origin{blobs: map[string][]byte{}}, random: rand.NewChaCha8([32]byte{})}
	f.Cache = New(f.origin)
	t.Cleanup(f.Close)
	if diskBytes > 0 {
		if err := f.AddDisk(t.TempDir(), diskBytes, slog.New(slog.DiscardHandler)); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func (f *fixture) add(size int) string {
	data := make([]byte, size)
	_, _ = f.random.Read(data)
	sum := fmt.Sprintf("%x", sha256.Sum256(data))
	f.origin.blobs[sum] = data
	return sum
}

func (f *fixture) open(ctx context.Context, sum string) (io.ReadSeekCloser, error) {
	return f.Open(ctx, sum, int64(len(f.origin.blobs[sum])))
}

func (f *fixture) read(sums ...string) {
	f.t.Helper()
	for _, sum := range sums {
		content, err := f.open(f.t.Context(), sum)
		if err != nil {
			f.t.Error(err)
			return
		}
		if got, err := io.ReadAll(content); err != nil || !bytes.Equal(got, f.origin.blobs[sum]) {
			f.t.Errorf("read %d wrong bytes, and %v", len(got), err)
		}
		content.Close()
	}
}

func (f *fixture) wantOpens(want int64) {
	f.t.Helper()
	if got := f.origin.opens.Swap(0); got != want {
		f.t.Errorf("the store was read %d times, want %d", got, want)
	}
}

func (f *fixture) file() []byte {
	data, err := io.ReadAll(io.NewSectionReader(f.disk.file, 0, 1<<30))
	if err != nil {
		f.t.Fatal(err)
	}
	return data
}

func TestSizeDecidesWhereABlobIsKept(t *testing.T) {
	for _, c := range []struct {
		disk, opens    int64
		size, inMemory int
	}{
		{0, 1, 1, 1}, {0, 1, maxMemoryBlobBytes, 1}, {0, 4, maxMemoryBlobBytes + 1, 0},
		{4 << 20, 1, 10_000, 1}, {4 << 20, 1, maxBlobBytes, 0}, {4 << 20, 4, maxBlobBytes + 1, 0}, {100, 1, 101, 1},
	} {
		t.Run(fmt.Sprint(c.size, " bytes, a file of ", c.disk), func(t *testing.T) {
			f := newFixture(t, c.disk)
			sum := f.add(c.size)
			f.read(sum, sum, sum, sum)
			f.wantOpens(c.opens)
			if _, kept := f.memory.get(sha256.Sum256(f.origin.blobs[sum])); kept != (c.inMemory == 1) || f.lent.Load() != 0 {
				t.Errorf("in memory: %t, and %d bytes are still lent", kept, f.lent.Load())
			}
		})
	}
}

func TestMemoryIsBounded(t *testing.T) {
	f := newFixture(t, 0)
	for range 300 {
		f.read(f.add(maxMemoryBlobBytes))
	}
	if stats := f.MemoryStats(); stats.Entries*maxMemoryBlobBytes > maxMemoryBytes || stats.Evictions == 0 {
		t.Errorf("stats = %+v", stats)
	}
}

func TestSlowReadersHoldBoundedMemory(t *testing.T) {
	f := newFixture(t, 4<<20)
	sum := f.add(maxBlobBytes)
	for i := range maxLentBytes/maxBlobBytes + 1 {
		content, err := f.open(t.Context(), sum)
		if _, whole := content.(*Content); err != nil || whole != (i < maxLentBytes/maxBlobBytes) {
			t.Fatalf("reader %d got %T, %v", i, content, err)
		}
	}
}

func TestFileHoldsTheNewestAndNothingElse(t *testing.T) {
	for _, entries := range []int{5, maxDiskEntries} {
		f, random := newFixture(t, 20_000), rand.New(rand.NewPCG(1, 2))
		f.disk.entries = entries
		var sums []string
		for range 400 {
			sums = append(sums, f.add(1+random.IntN(3000)))
			f.read(sums[random.IntN(len(sums))], sums[len(sums)-1])
			f.Forget(sums[max(0, len(sums)-2-random.IntN(30))])

			rest := f.file()
			for _, sum := range sums {
				k, _ := parseKey(sum)
				if at, ok := f.disk.find(k); ok {
					kept := rest[at.offset():][:at.size()]
					if !bytes.Equal(kept, f.origin.blobs[sum]) {
						t.Fatal("an entry of the index has been written over")
					}
					clear(kept)
				}
			}
			if len(rest) > 20_000 || len(f.disk.written) > entries || !bytes.Equal(rest, zeros[:len(rest)]) {
				t.Fatalf("the file has %d bytes and %d entries, or bytes that no entry owns", len(rest), len(f.disk.written))
			}
		}
		if stats := f.DiskStats(); stats.Entries < 3 || stats.Evictions == 0 {
			t.Errorf("stats = %+v", stats)
		}
	}
}

func TestReadersRaceWithEviction(t *testing.T) {
	f := newFixture(t, 4*maxMemoryBlobBytes)
	var sums []string
	for i := range 6 {
		sums = append(sums, f.add(maxMemoryBlobBytes-2+i))
	}
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			for i := range 30 {
				f.read(sums...)
				f.Forget(sums[i%len(sums)])
			}
		})
	}
	readers.Wait()
}

func TestDamagedFileIsAMissAndIsMended(t *testing.T) {
	for _, damage := range []func(file) error{
		func(f file) error { _, err := f.WriteAt([]byte("rot"), 500); return err },
		func(f file) error { return f.Truncate(500) },
	} {
		f := newFixture(t, 1<<20)
		sum := f.add(1000)
		f.read(sum)
		if err := damage(f.disk.file); err != nil {
			t.Fatal(err)
		}
		f.read(sum, sum)
		f.wantOpens(2)
	}
}

func TestDamagedStoreIsRefusedAndNotKept(t *testing.T) {
	f := newFixture(t, 1<<20)
	sum := f.add(1000)
	sound := f.origin.blobs[sum]
	for _, c := range []struct {
		stored []byte
		want   error
	}{{make([]byte, 1000), blob.ErrMismatch}, {sound[:10], blob.ErrMismatch}, {nil, blob.ErrNotFound}} {
		f.origin.blobs[sum] = c.stored
		if _, err := f.Open(t.Context(), sum, 1000); !errors.Is(err, c.want) {
			t.Errorf("with %d bytes stored: %v, want %v", len(c.stored), err, c.want)
		}
	}
	f.origin.blobs[sum] = sound
	f.read(sum)
}

type smallDisk struct {
	file
	free int64
}

func (d smallDisk) WriteAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > d.free {
		return 0, syscall.ENOSPC
	}
	return d.file.WriteAt(p, offset)
}

func TestFullDiskGetsSpaceBack(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.disk.file = smallDisk{f.disk.file, 10_000}
	for range 30 {
		sum := f.add(1000)
		f.read(sum, sum)
	}
	f.wantOpens(30)
	if size := len(f.file()); size != 5000 {
		t.Errorf("the file has %d bytes, want half of what fitted", size)
	}
}

func TestFileHasNoName(t *testing.T) {
	dir, f := t.TempDir(), newFixture(t, 0)
	if err := f.AddDisk(dir, 1<<20, slog.Default()); err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 && os.PathSeparator == '/' {
		t.Errorf("a crash would leave %v, %v", left, err)
	}
}

func TestMissesShareOneFetchThatOutlivesItsLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 1<<20)
		f.origin.gate = make(chan struct{})
		sum := f.add(1000)
		ctx, hangUp := context.WithCancel(t.Context())
		var readers sync.WaitGroup
		readers.Go(func() {
			if _, err := f.open(ctx, sum); !errors.Is(err, context.Canceled) {
				t.Errorf("the leader got %v", err)
			}
		})
		synctest.Wait()
		for range 10 {
			readers.Go(func() { f.read(sum) })
		}
		synctest.Wait()
		f.wantOpens(1)
		hangUp()
		synctest.Wait()
		f.Forget(sum)
		close(f.origin.gate)
		readers.Wait()
		f.wantOpens(1)
		if len(f.file()) > 0 {
			t.Error("a blob that was forgotten during its fetch was kept")
		}
	})
}

func TestForgetAndClearReachBothCaches(t *testing.T) {
	f := newFixture(t, 1<<20)
	gone, kept := f.add(1000), f.add(1000)
	f.read(gone, gone, gone, kept, kept, kept)
	f.wantOpens(2)
	f.Forget(gone)
	f.read(gone, kept)
	f.wantOpens(1)
	f.Clear()
	f.read(gone, kept)
	f.wantOpens(2)
}

func BenchmarkOpen(b *testing.B) {
	for name, blobs := range map[string]int{"memory": 1, "file": 5000} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, DefaultDiskBytes)
			sums := make([]string, blobs)
			for i := range sums {
				sums[i] = f.add(10_000)
			}
			f.read(sums...)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				content, err := f.Open(b.Context(), sums[i%blobs], 10_000)
				if err != nil {
					b.Fatal(err)
				}
				content.Close()
			}
		})
	}
}
