package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap reach 8 MiB before garbage is collected, as most
// commands end by then. Past that, it may outgrow what is live by half, rather
// than double. The pace is set anew after each collection.
func paceCollector() {
	const (
		smallHeap = 8 << 20
		least     = 50
		most      = 200 // Go's smallest heap is 4 MiB at 100
	)
	var pace func(percent int)
	pace = func(percent int) {
		debug.SetGCPercent(percent)
		runtime.AddCleanup(new(*byte), func(struct{}) {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			room := 100*smallHeap/float64(live[0].Value.Uint64()+1) - 100
			pace(int(max(least, min(room, most))))
		}, struct{}{})
	}
	pace(most)
}
