package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap reach 8 MiB before garbage is first collected, as
// most commands end by then. Later it may reach 6 MiB, or outgrow what is live
// by half, where Go would let it double.
func paceCollector() {
	const (
		first       = 200 // percent, of which 100 allow a heap of 4 MiB
		least, most = 50, 150
		smallHeap   = 6 << 20
	)
	var pace func(percent int)
	pace = func(percent int) {
		debug.SetGCPercent(percent)
		runtime.AddCleanup(new(*byte), func(struct{}) { // runs after the next collection
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			room := 100*smallHeap/float64(live[0].Value.Uint64()+1) - 100
			pace(int(max(least, min(room, most))))
		}, struct{}{})
	}
	pace(first)
}
