//go:build unix

package faults

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"clawhub.example/clawhub/internal/probe"
)

// publishesPerRound is how many versions go by while each fault happens once.
const publishesPerRound = 500

// A trial breaks a cluster under load.
type trial struct {
	*load
	random *rand.Rand
	round  int
}

// Each fault returns once it has been felt and its cause is gone.
var faults = map[string]func(*trial){
	"a replica is killed":                   (*trial).killOne,
	"both are killed amid a write":          (*trial).killBoth,
	"PostgreSQL restarts, fast":             func(tr *trial) { tr.restartDatabase(tr.database.stop) },
	"PostgreSQL restarts, immediate":        func(tr *trial) { tr.restartDatabase(tr.database.crash) },
	"the store hangs":                       (*trial).hangStore,
	"the store fails":                       (*trial).failStore,
	"the store writes and reports failure":  (*trial).lieAboutWrites,
	"the store deletes and reports failure": (*trial).lieAboutDeletes,
	"a delete lands after a new write":      (*trial).delayDeletes,
}

func TestFaults(t *testing.T) {
	t.Parallel()
	tr := &trial{load: newLoad(newCluster(t)), random: newPlan(3).random}
	began := time.Now()
	defer func() { t.Logf("-seed %d, %s:%s", *seed, time.Since(began).Round(time.Second), tr.counts) }()
	mirrored := tr.startMirroring()
	tr.startPublishers(4)
	tr.startInstaller()
	tr.startCollector()

	tr.breakEverything()
	await(t, "the last publishes, and a whole install and gc", func() bool {
		return tr.counts.of(acknowledged) >= *publishes && tr.counts.of(installed) > 0 && tr.counts.of(gcDone) > 0 && tr.counts.of(storeStreamed) > 0
	})
	tr.stop()
	stopped := time.Now()
	tr.outliveDeletions()
	mirrored.catchUp()
	tr.awaitScans()
	t.Logf("the mirror and the scans caught up in %s", time.Since(stopped).Round(time.Millisecond))

	ledger := tr.entries()
	maps.Copy(ledger, mirrored.published)
	check(t, run(t, tr.env(), "gc", "--delete", "--grace", "0s"))
	tr.wantIntact(ledger)
	tr.wantRunning()
	if n := tr.counts.of(badStatus); n > 0 {
		t.Errorf("%d failures were not a 503 with Retry-After", n)
	}
}

// breakEverything spreads rounds of all the faults over the publishes, each round in an order of its own.
func (tr *trial) breakEverything() {
	names, rounds := slices.Sorted(maps.Keys(faults)), max(1, *publishes/publishesPerRound)
	recoveries := map[string][]time.Duration{}
	for tr.round = range rounds {
		tr.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for i, name := range names {
			due := *publishes * (tr.round*len(names) + i + 1) / (rounds*len(names) + 1)
			await(tr.t, "publishes", func() bool { return tr.counts.of(acknowledged) >= due })
			faults[name](tr)
			tr.counts.add("faults: "+name, 1)
			recoveries[name] = append(recoveries[name], tr.recover(name))
		}
		tr.t.Logf("round %d of %d ended with %d versions acknowledged", tr.round+1, rounds, tr.counts.of(acknowledged))
	}
	for _, name := range slices.Sorted(maps.Keys(recoveries)) {
		times := slices.Sorted(slices.Values(recoveries[name]))
		tr.t.Logf("recovery after %q: median %s, longest %s", name, times[len(times)/2], times[len(times)-1])
	}
}

// recover returns how long it takes until each replica is ready and has acknowledged a new version.
func (tr *trial) recover(from string) time.Duration {
	began := time.Now()
	for _, r := range tr.replicas {
		await(tr.t, "service after "+from, func() bool {
			tr.wantRunning()
			return statusOf(r.url+"/readyz") == http.StatusOK && tr.publish(r.url, tr.fresh())
		})
	}
	return time.Since(began).Round(time.Millisecond)
}

func (tr *trial) fresh() release { return newRelease("admin", tr.random.Uint64()) }

// statusOf returns 0 if there is no answer.
func statusOf(url string) int {
	resp, err := http.Get(url)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

// wantRefused publishes new files to a replica that cannot have stored them for sure.
func (tr *trial) wantRefused(r *replica, large bool) release {
	attempt := tr.fresh()
	if attempt.large = large; tr.publish(r.url, attempt) {
		tr.t.Errorf("%s was acknowledged in the midst of a fault", attempt.Ref)
	}
	return attempt
}

func (tr *trial) wantUnready() {
	url := tr.replicas[tr.round%2].url + "/readyz"
	status := statusOf(url)
	if status == http.StatusOK { // that answer may be from before the fault, but the next cannot
		time.Sleep(probe.Keep)
		status = statusOf(url)
	}
	if status != http.StatusServiceUnavailable {
		tr.t.Errorf("/readyz gives %d in the midst of a fault", status)
	}
}

func (tr *trial) killOne() {
	victim := tr.replicas[tr.random.IntN(2)]
	await(tr.t, "a publish to cut short", func() bool { return victim.publishing.Load() > 0 })
	tr.kill(victim)
	await(tr.t, "the other replica to carry on", tr.counts.grows(acknowledged, 3))
	tr.start(victim)
}

// killBoth leaves writes on their way to the store, which land when their senders are dead.
func (tr *trial) killBoth() {
	held := tr.counts.grows(storeHeldWrite, 1)
	tr.store.set(storeFault{hangUntil: make(chan struct{}), only: http.MethodPut})
	await(tr.t, "a write to the store", held)
	tr.kill(tr.replicas[:]...)
	tr.store.heal()
	tr.start(tr.replicas[:]...)
}

func (tr *trial) restartDatabase(stop func()) {
	await(tr.t, "a publish to cut short", func() bool { return tr.replicas[0].publishing.Load()+tr.replicas[1].publishing.Load() > 0 })
	stop()
	for _, r := range tr.replicas {
		tr.wantRefused(r, false)
	}
	tr.wantUnready()
	tr.database.start()
}

func (tr *trial) hangStore() {
	held := tr.counts.grows(storeHeldWrite, 1)
	tr.store.hang()
	await(tr.t, "a write to the store", held)
	tr.wantUnready()
	if tr.round == 1 { // too slow for the short form: the hang outlasts the server's patience
		began := time.Now()
		tr.wantRefused(tr.replicas[0], false)
		tr.t.Logf("a hung store had a publish refused after %s", time.Since(began).Round(time.Second))
	}
	tr.store.heal()
}

func (tr *trial) failStore() {
	tr.store.set(storeFault{errors: true})
	tr.wantRefused(tr.replicas[tr.round%2], false)
	tr.wantUnready()
	tr.store.heal()
}

func (tr *trial) lieAboutWrites() {
	lied := tr.counts.grows(storeLied+http.MethodPut, 2)
	tr.store.set(storeFault{lies: []string{http.MethodPut}})
	tr.wantRefused(tr.replicas[0], false)
	tr.wantRefused(tr.replicas[1], true)
	await(tr.t, "writes to the store", lied)
	tr.store.heal()
}

func (tr *trial) lieAboutDeletes() {
	lied := tr.counts.grows(storeLied+http.MethodDelete, 1)
	tr.store.set(storeFault{lies: []string{http.MethodPut, http.MethodDelete}})
	tr.wantRefused(tr.replicas[tr.round%2], true) // which leaves gc something to delete
	tr.store.set(storeFault{lies: []string{http.MethodDelete}})
	await(tr.t, "gc to delete a blob", lied)
	tr.store.heal()
}

// delayDeletes publishes files again while gc's delete of their blob is on its way to the store.
func (tr *trial) delayDeletes() {
	delay := storeFault{hangUntil: make(chan struct{}), only: http.MethodDelete, lies: []string{http.MethodPut}}
	held := tr.counts.grows(storeHeld, 1)
	tr.store.set(delay)
	orphan := tr.wantRefused(tr.replicas[0], false)
	delay.lies = nil
	tr.store.set(delay)
	await(tr.t, "gc to send a delete", held)
	if !tr.publish(tr.replicas[1].url, orphan) {
		tr.counts.add("publishes: refused while their blob was being deleted", 1)
	}
	tr.store.heal()
}
