package bench

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"clawhub.example/clawhub/internal/bench/seed"
	"clawhub.example/clawhub/registry/api"
)

var (
	soakFor  = flag.Duration("soak", 0, "how long the soak lasts (default 10m, or 20s with -quick)")
	soakRate = flag.Int("soak-rate", 500, "the most requests a second that the soak sends")
)

const (
	soakSamples = 40
	quarter     = soakSamples / 4
)

// BenchmarkSoak keeps mixed work on one server, and watches its memory. It is paced, so it can run beside other work.
func BenchmarkSoak(b *testing.B) {
	length := cmp.Or(*soakFor, sized(10*time.Minute, 20*time.Second))
	if length < time.Second || *soakRate < 1 || *soakRate > 1e6 {
		b.Fatal("-soak must be at least 1s, and -soak-rate from 1 to 1000000")
	}
	catalog := newSeededCatalog(b).growTo(b, sized(10_000, 500))
	work := mixedWork{skills: catalog.stock(b), server: catalog.serveWatched(b)}
	work.client = work.server.apiClient(b)
	// Caches that are still filling would pass for growth.
	check(b, forEach(b.Context(), len(work.skills), 16, func(i int) error {
		_, err := tryGet(work.server.URL+work.skills[i].MetadataPath, catalog.AdminToken)
		for range 3 { // the third puts an archive in memory
			err = cmp.Or(err, work.skills[i].download(work.server.URL, catalog.AdminToken))
		}
		return err
	}))

	running, stop := context.WithCancel(b.Context())
	defer stop()
	group, running := errgroup.WithContext(running)
	pace := time.NewTicker(time.Second / time.Duration(*soakRate))
	defer pace.Stop()
	for range 16 {
		group.Go(func() error {
			for {
				select {
				case <-running.Done():
					return nil
				case <-pace.C:
				}
				if err := work.next(b.Context()); err != nil {
					return err
				}
			}
		})
	}
	began := time.Now()
	var resident []float64
	for sample := 1; sample <= soakSamples && running.Err() == nil; sample++ {
		select {
		case <-running.Done():
		case <-time.After(time.Until(began.Add(length * time.Duration(sample) / soakSamples))):
			resident = append(resident, float64(work.server.rss(b))/1e6)
			metrics := get(b, work.server.monitoring+"/metrics", "")
			progress("at %.0f s: %d requests, %.1f MB resident, %.1f MB of heap, %.0f goroutines", time.Since(began).Seconds(), work.sent.Load(),
				resident[sample-1], gauge(b, metrics, "go_memstats_heap_alloc_bytes")/1e6, gauge(b, metrics, "go_goroutines"))
			if sample%quarter == 0 {
				work.server.profileHeap(b, fmt.Sprintf("soak-heap-%d", sample/quarter))
			}
		}
	}
	stop()
	check(b, group.Wait())

	soak := fmt.Sprintf("a soak of %s and %s requests", length, number(float64(work.sent.Load())))
	record(row{"Server's memory, last quarter of " + soak, measured("MB", resident[3*quarter:]...),
		"second quarter", measured("MB", resident[quarter:2*quarter]...), atMostTimes(1.05)})
	work.server.recordMemory(b, "in the soak")
}

type mixedWork struct {
	server watchedServer
	client *api.Client
	skills []stockedSkill
	sent   atomic.Int64
}

// next sends one request. Of 100, 55 read metadata, 30 download, 10 search, 4 list and 1 publishes.
func (w *mixedWork) next(ctx context.Context) error {
	n, s, token := w.sent.Add(1), w.skills[rand.IntN(len(w.skills))], ""
	if s.Private || rand.IntN(2) == 0 {
		token = w.server.AdminToken
	}
	var path string
	switch kind := rand.IntN(100); {
	case kind < 55:
		path = s.MetadataPath
	case kind < 85:
		return s.download(w.server.URL, token)
	case kind < 95:
		path = "/api/v1/search?q=" + seed.Word(rand.IntN(100)) + "+" + seed.Word(rand.IntN(5000))
	case kind < 99:
		path = "/api/v1/skills?sort=" + []string{"updated", "downloads", "stars"}[rand.IntN(3)]
	default: // a new skill, or a new version of an earlier one
		slug := "soak-" + strconv.Itoa(rand.IntN(1000))
		files := typicalSkill(slug)
		files["edition.txt"] = strconv.AppendInt(nil, n, 10)
		return publishSkill(ctx, w.client, slug, files)
	}
	_, err := tryGet(w.server.URL+path, token)
	return err
}

func gauge(t testing.TB, metrics []byte, name string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(metrics)
	if match == nil {
		t.Fatalf("the metrics lack %s", name)
	}
	value, err := strconv.ParseFloat(string(match[1]), 64)
	check(t, err)
	return value
}
