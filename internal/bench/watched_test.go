package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var profiles = flag.String("profiles", "", "keep profiles in this `folder`: of the CPU for each of the server's rates, and of the heap in the soak")

// watchedServer is a server that also serves its metrics and profiles.
type watchedServer struct {
	*server
	monitoring string
}

func (s storage) serveWatched(t testing.TB) watchedServer {
	t.Helper()
	served := s.serve(t, "--metrics-listen", "127.0.0.1:0", "--profiling")
	address := regexp.MustCompile(`"serving metrics" address=(\S+)`).FindStringSubmatch(served.Log())
	if address == nil {
		t.Fatal("the server did not say where its metrics are")
	}
	return watchedServer{served, "http://" + address[1]}
}

var countedStatus = regexp.MustCompile(`(?m)^clawhubd_http_requests_total\{method="GET",.*status="(\d+)".*`)

// rate is as [load.rate], and checks by the server's own count that it answered nothing but 200.
func (s watchedServer) rate(t testing.TB, token string, paths ...string) float64 {
	t.Helper()
	rate := load{s.URL, paths, token}.rate(t)
	counts := countedStatus.FindAllStringSubmatch(string(get(t, s.monitoring+"/metrics", "")), -1)
	if len(counts) == 0 {
		t.Fatal("the server's metrics count no request")
	}
	for _, count := range counts {
		if status := count[1]; status != "200" && status != "499" { // wrk leaves without its last replies
			t.Fatalf("not every request got a 200: %s", count[0])
		}
	}
	return rate
}

// profile takes the server's CPU profile in a run of its own, if -profiles asks, and prints its top
// and who else had the cores.
func (s watchedServer) profile(t testing.TB, name, token string, paths ...string) {
	t.Helper()
	if *profiles == "" {
		return
	}
	var profile []byte
	taken := make(chan error, 1)
	go func() {
		var err error
		profile, err = tryGet(fmt.Sprintf("%s/debug/pprof/profile?seconds=%d", s.monitoring, runSeconds()), "")
		taken <- err
	}()
	before := readUsage()
	rate := s.rate(t, token, paths...)
	shares := readUsage().sharesSince(before)
	check(t, <-taken)
	path := keepProfile(t, name, profile)
	top, err := exec.CommandContext(t.Context(), "go", "tool", "pprof", "-top", "-nodecount=12", path).CombinedOutput()
	if err != nil {
		t.Fatalf("reading %s: %v\n%s", path, err, top)
	}
	progress("%s, at %s req/s, with the cores shared as %s:\n#   %s", path, number(rate), shares, strings.ReplaceAll(strings.TrimSpace(string(top)), "\n", "\n#   "))
}

// profileHeap keeps a profile of the server's heap, if -profiles asks.
func (s watchedServer) profileHeap(t testing.TB, name string) {
	t.Helper()
	if *profiles != "" {
		keepProfile(t, name, get(t, s.monitoring+"/debug/pprof/heap", ""))
	}
}

func keepProfile(t testing.TB, name string, profile []byte) (path string) {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(*profiles, name+".pprof"))
	check(t, err)
	check(t, os.MkdirAll(*profiles, 0o755))
	check(t, os.WriteFile(path, profile, 0o644))
	return path
}
