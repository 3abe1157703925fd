package probe

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFloodSharesOneLookEvenIfItHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var looks atomic.Int64
		release := make(chan struct{})
		p := Probe[int64]{Timeout: time.Second, Look: func(context.Context) (int64, error) {
			n := looks.Add(1)
			<-release
			return n, nil
		}}
		start := time.Now()
		for range 3 {
			var flood sync.WaitGroup
			for range 100 {
				flood.Go(func() {
					if _, err := p.Get(); err == nil {
						t.Error("a hung look passed")
					}
				})
			}
			flood.Wait()
		}
		if took := time.Since(start); looks.Load() != 1 || took != time.Second {
			t.Errorf("%d looks in %s", looks.Load(), took)
		}
		close(release)
		time.Sleep(2 * Keep)
		for range 100 {
			if n, err := p.Get(); n != 2 || err != nil {
				t.Fatalf("look %d: %v", n, err)
			}
		}
	})
}
