package main

import (
	"context"
	"net"
	"net/http"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 4096
	// maxKeptConnections leaves room for newcomers, the probes among them.
	maxKeptConnections = 3072

	softMemoryLimit = 112 << 20
	// growthPercent lets a small heap grow fourfold, as the limit bounds a large one.
	growthPercent = 300
)

// limitConnections returns a listener that stops accepting when the server is
// full. Before it comes to that, the server gives up its idle connections.
func limitConnections(web *http.Server, listener net.Listener, kept, most int) net.Listener {
	var mu sync.Mutex
	open := 0
	web.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateActive || state == http.StateIdle {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if state == http.StateNew {
			if open++; open == kept+1 {
				web.SetKeepAlivesEnabled(false)
			}
		} else if open--; open == kept {
			web.SetKeepAlivesEnabled(true)
		}
	}
	return netutil.LimitListener(listener, most)
}

// limitMemory has the collector rest below [softMemoryLimit] and work harder near it, until ctx ends. The
// limit rises with what is really in use, since a fixed one below that would have it run without pause.
func limitMemory(ctx context.Context, percentSet bool) {
	if !percentSet {
		defer debug.SetGCPercent(debug.SetGCPercent(growthPercent))
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(softMemoryLimit))
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(samples)
		const runtimeBytes = 16 << 20
		needed := samples[0].Value.Uint64()*4/3 + samples[1].Value.Uint64() + samples[2].Value.Uint64() + runtimeBytes
		debug.SetMemoryLimit(max(softMemoryLimit, int64(needed))) //nolint:gosec // No heap has 2^63 bytes.
	}
}
