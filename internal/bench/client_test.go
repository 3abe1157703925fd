package bench

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"clawhub.example/clawhub/skill/bundle"
)

// shelf is skills by name.
type shelf map[string]skillFiles

func (s shelf) names() []string { return slices.Sorted(maps.Keys(s)) }

func (s shelf) size() (files, bytes int) {
	for _, skill := range s {
		for _, content := range skill {
			files, bytes = files+1, bytes+len(content)
		}
	}
	return files, bytes
}

func typicalShelf(prefix string, n int) shelf {
	s := shelf{}
	for i := range n {
		name := fmt.Sprintf("%s-%04d", prefix, i)
		s[name] = typicalSkill(name)
	}
	return s
}

// fiftySkills returns the first draw that is a little over a sample of ClawHub's: 134 files and 716 KB.
func fiftySkills() shelf {
	for draw := 0; ; draw++ {
		s := shelf{}
		for i := range 50 {
			name := fmt.Sprintf("varied-%d-%02d", draw, i)
			s[name] = variedSkill(name)
		}
		if files, bytes := s.size(); files >= 134 && files <= 140 && bytes >= 716e3 && bytes <= 780e3 {
			return s
		}
	}
}

// serveShelves starts a registry that holds the skills, and returns the folder that they came from too.
func serveShelves(t testing.TB, shelves ...shelf) (srv *server, folder string) {
	folder = t.TempDir()
	for _, s := range shelves {
		for name, files := range s {
			files.write(t, filepath.Join(folder, name))
		}
	}
	return startServer(t, "--import", folder), folder
}

// BenchmarkClient times everyday commands beside the stock clients, and beside curl and tar.
// Every install starts on a new machine, with an empty cache.
func BenchmarkClient(b *testing.B) {
	one, fifty := typicalShelf("single", 1), fiftySkills()
	srv, folder := serveShelves(b, one, fifty)
	nginx := startNginx(b, packShelves(b, folder))
	startUp(b)
	installOne(b, srv.URL, nginx, one.names()[0])
	restoreFifty(b, srv.URL, nginx, fifty)
	updateFifty(b, srv.URL, fifty)
	checkMany(b, srv.URL)
}

func ourRuns() int { return sized(21, 3) }

// packShelves returns a folder with a NAME.tar.gz for each skill, which unpacks as NAME.
func packShelves(t testing.TB, folder string) string {
	packed, m := t.TempDir(), newMachine(t, "")
	m.run("sh", "-ec", `cd "$0"; for name in *; do tar -czf "$1/$name.tar.gz" "$name"; done`, folder, packed)
	return packed
}

const (
	// curlAndTar is the least that could be called an install. It checks and flushes nothing.
	curlAndTar = `curl -sSf "$@" | tar -xzi`
	// curlTarAndSync is the least that outlasts a power cut, as our installs do.
	curlTarAndSync = curlAndTar + ` && find . -exec sync {} +`
)

// recordBesideCurl records our time against curl and tar, and again without a target once they flush.
func recordBesideCurl(t testing.TB, work string, ours figure, times float64, nginx string, names ...string) {
	record(row{work, ours, "curl + tar", fetchWith(t, curlAndTar, nginx, names), atMostTimes(times)})
	record(row{Work: work, Ours: ours, Peer: "curl + tar + sync", Theirs: fetchWith(t, curlTarAndSync, nginx, names)})
}

func fetchWith(t testing.TB, script, nginx string, names []string) figure {
	args := []string{"-c", script, "sh"}
	for _, name := range names {
		args = append(args, nginx+"/"+name+".tar.gz")
	}
	return timed(ourRuns(), func() outcome {
		m := newMachine(t, "")
		o := m.run("sh", args...)
		_, err := os.Stat(filepath.Join(m.home, names[len(names)-1], "SKILL.md"))
		check(t, err)
		return o
	})
}

// startUp shows how much of each client's time passes before it does any work.
func startUp(t testing.TB) {
	m := newMachine(t, "")
	ours := timed(ourRuns(), func() outcome { return m.ours("--cli-version") })
	stock := timed(sized(3, 1), func() outcome { return m.peer("clawhub", "--cli-version") })
	record(row{Work: "Start, and print the version", Ours: ours, Peer: "clawhub", Theirs: stock, Target: target{inverse: true}})
}

func installOne(t testing.TB, registry, nginx, name string) {
	const work = "Install one skill, to ready"
	ours := timed(ourRuns(), func() outcome { return newMachine(t, registry).ours("install", name).says(1, " is ready") })
	recordBesideCurl(t, work, ours, 2, nginx, name)
	stock := timed(sized(5, 1), func() outcome {
		m := newMachine(t, registry)
		return m.peer("clawhub", "--workdir", m.state(), "--no-input", "install", name).says(1, "Installed")
	})
	record(row{work, ours, "clawhub", stock, timesFaster(60)})
	recordPeak("install one", func() outcome { return newMachine(t, registry).weigh("install", name).says(1, " is ready") })
}

// recordPeak records the client's peak memory in several runs of an everyday command.
func recordPeak(work string, weigh func() outcome) {
	peaks := measured("MB")
	for range sized(5, 1) {
		peaks.Samples = append(peaks.Samples, megabytes(weigh().peak).Samples...)
	}
	record(row{Work: "Client's peak memory, " + work, Ours: peaks, Target: atMost(30, "MB")})
}

// installed returns a new machine with the skills on it.
func installed(t testing.TB, registry string, names []string) *machine {
	m := newMachine(t, registry)
	m.ours(append([]string{"install"}, names...)...).says(len(names), "Installed ")
	return m
}

func restoreFifty(t testing.TB, registry, nginx string, fifty shelf) {
	restores := func(runs int, registry string) figure {
		locked := installed(t, registry, fifty.names())
		return timed(runs, func() outcome {
			return newMachine(t, registry).takeLock(locked).ours("install").says(50, " is ready")
		})
	}
	files, bytes := fifty.size()
	work := fmt.Sprintf("Restore 50 skills (%d files, %d KB)", files, bytes/1000)
	recordBesideCurl(t, work, restores(ourRuns(), registry), 5, nginx, fifty.names()...)

	const roundTrip = 50 * time.Millisecond
	far := startRelay(t, registry)
	without := restores(sized(9, 3), far.URL).median()
	far.roundTrip.Store(int64(roundTrip))
	added := measured("round trips")
	for _, with := range restores(sized(9, 3), far.URL).Samples {
		added.Samples = append(added.Samples, (with-without)/float64(roundTrip.Milliseconds()))
	}
	record(row{Work: "Restore 50, time added by 50 ms of latency", Ours: added, Target: atMost(5, "round trips")})

	locked := installed(t, registry, fifty.names())
	recordPeak("restore 50", func() outcome { return newMachine(t, registry).takeLock(locked).weigh("install").says(50, " is ready") })
}

func updateFifty(t testing.TB, registry string, fifty shelf) {
	const work = "`update --all`, 50 skills, nothing new"
	m := installed(t, registry, fifty.names())
	ours := timed(ourRuns(), func() outcome { return m.ours("update", "--all").says(50, "up to date") })
	stock := timed(sized(5, 1), func() outcome {
		return m.peer("clawhub", "--workdir", m.state(), "--no-input", "update", "--all").says(50, "up to date")
	})
	record(row{work, ours, "clawhub", stock, timesFaster(40)})

	counter := startRelay(t, registry)
	m = installed(t, counter.URL, fifty.names())
	counter.requests.Store(0)
	m.ours("update", "--all").says(50, "up to date")
	record(row{Work: work + ": requests", Ours: measured("", float64(counter.requests.Load())), Target: atMost(1, "")})
}

func checkMany(t testing.TB, registry string) {
	const skills, listed = 200, `"name": "local-`
	m := newMachine(t, registry)
	for name, files := range typicalShelf("local", skills) {
		files.write(t, m.state("skills", name))
	}
	// "package" is there only if the client found OpenClaw, whose own skills it then reads too.
	ours := timed(ourRuns(), func() outcome { return m.ours("check", "--json").says(skills, listed).says(1, "\n  \"package\": ") })
	stock := timed(sized(3, 1), func() outcome { return m.peer("openclaw", "skills", "list", "--json").says(skills, listed) })
	record(row{"`check`, 200 skills", ours, "`openclaw skills list`", stock, timesFaster(100)})
	recordPeak("`check` of 200", func() outcome { return m.weigh("check") })
}

// BenchmarkLargeSkill weighs the client while it publishes and installs the largest skill there can be.
func BenchmarkLargeSkill(b *testing.B) {
	const name, slack = "largest", 1000
	files := generateSkill(name, 1, slack/2)
	for i := range sized(bundle.MaxBytes/bundle.MaxFileBytes, 2) {
		files[fmt.Sprintf("references/part-%d.md", i)] = []byte(prose(seeded(fmt.Sprint(i)), bundle.MaxFileBytes-slack))
	}
	_, bytes := shelf{name: files}.size()
	srv := startServer(b)
	author := newMachine(b, srv.URL)
	author.env = append(author.env, "CLAWHUB_TOKEN="+srv.AdminToken)
	files.write(b, filepath.Join(author.home, name))
	recordLarge := func(verb string, o outcome) {
		record(row{Work: fmt.Sprintf("Client's peak memory, %s %.0f MiB", verb, float64(bytes)/(1<<20)), Ours: megabytes(o.peak), Target: atMost(60, "MB")})
	}
	recordLarge("publish", author.weigh("publish", name, "--wait").says(1, "Published"))
	recordLarge("install", newMachine(b, srv.URL).weigh("install", name).says(1, " is ready"))
	srv.recordMemory(b, "with a 50 MiB skill")
}

// BenchmarkLargeLock compares a lock with one that is a tenth as long.
func BenchmarkLargeLock(b *testing.B) {
	many := typicalShelf("locked", sized(2000, 200))
	srv, _ := serveShelves(b, many)
	commands := [][]string{{"install"}, {"list"}, {"update", "--all"}}
	measure := func(names []string) (times, peaks [3]figure) {
		locked := installed(b, srv.URL, names)
		for range sized(3, 1) {
			m := newMachine(b, srv.URL).takeLock(locked)
			for i, o := range []outcome{
				m.weigh(commands[0]...).says(len(names), "Installed "),
				m.weigh(commands[1]...).says(len(names), "1.0.0"),
				m.weigh(commands[2]...).says(len(names), "up to date"),
			} {
				times[i] = measured("ms", append(times[i].Samples, milliseconds(o.took).Samples...)...)
				peaks[i] = measured("MB", append(peaks[i].Samples, megabytes(o.peak).Samples...)...)
			}
		}
		return times, peaks
	}
	fewTimes, fewPeaks := measure(many.names()[:len(many)/10])
	times, peaks := measure(many.names())
	for i, verb := range []string{"Restore", "List", "Update"} {
		work, few := fmt.Sprintf("%s %s skills", verb, number(float64(len(many)))), fmt.Sprintf("%d skills", len(many)/10)
		record(row{work, times[i], few, fewTimes[i], atMostTimes(10)})
		record(row{work + ", peak memory", peaks[i], few, fewPeaks[i], flatMemory})
	}
	srv.recordMemory(b, "with large locks")
}
