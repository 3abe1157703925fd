package bench

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"clawhub.example/clawhub/internal/bench/seed"
	"clawhub.example/clawhub/internal/testenv/programtest"
	"clawhub.example/clawhub/registry/api"
)

var withImport = flag.Bool("import", false, "in the part \"transfer\", also time the import of each export")

// BenchmarkTransfer exports and mirrors a catalog of the size and shape of a sample of ClawHub,
// and then one ten times as large. The source keeps its blobs on disk, and each copy in S3.
func BenchmarkTransfer(b *testing.B) {
	sample := sized(948, 10)
	source := newSource(b)
	source.growTo(b, sample)
	once := source.transfers(b)
	source.growTo(b, 10*sample)
	for i, tenfold := range source.transfers(b) {
		work, beside := tenfold.name+" of "+number(float64(10*sample))+" skills", number(float64(sample))
		// A tenth more than linear allows for one run's noise.
		record(row{work, measured("s", tenfold.took.Seconds()), beside, measured("s", once[i].took.Seconds()), atMostTimes(11)})
		record(row{work + ", server's peak memory", megabytes(tenfold.peak), beside, megabytes(once[i].peak), flatServerMemory})
	}
}

// A transferSource is a registry whose every version has its files.
type transferSource struct {
	storage
	data   string
	skills int
}

func newSource(t testing.TB) *transferSource {
	s := &transferSource{storage: newStorage(t), data: t.TempDir()}
	s.serve(t).Stop(syscall.SIGTERM)
	return s
}

func (s *transferSource) serve(t testing.TB) *server {
	onDisk := slices.DeleteFunc(s.settings(), func(setting string) bool { return strings.HasPrefix(setting, "CLAWHUBD_S3_") })
	return &server{programtest.Serve(t, append(onDisk, "CLAWHUBD_DATA="+s.data)), s.storage}
}

func (s *transferSource) growTo(t testing.TB, skills int) {
	check(t, seed.Fill(t.Context(), s.DatabaseURL, seed.Options{From: s.skills, To: skills, Versions: 1, Latest: s.store}))
	s.skills = skills
}

// store writes a skill's tar.gz where the disk store looks for it. No transfer reads the zip.
func (s *transferSource) store(of seed.Skill) (seed.Archives, error) {
	files, err := variedSkill(of.Slug).bundle()
	if err != nil {
		return seed.Archives{}, err
	}
	defer files.Close()
	var packed bytes.Buffer
	err = files.WriteTarGz(&packed)
	sum := sha256Hex(packed.Bytes())
	dir := filepath.Join(s.data, "store", "blobs", "sha256", sum[:2])
	err = cmp.Or(err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, sum), packed.Bytes(), 0o644))
	return seed.Archives{Files: files.Files, BundleSHA256: sum, BundleSize: int64(packed.Len())}, err
}

type transfer struct {
	name string
	took time.Duration
	peak int64
}

// transfers does each kind on a server that has just started.
func (s *transferSource) transfers(t testing.TB) (done []transfer) {
	timed := func(name string, on *server, work func(*api.Client) (moved int)) {
		progress("%s of %d skills", name, s.skills)
		began := time.Now()
		if moved := work(on.apiClient(t)); moved != s.skills {
			t.Fatalf("%s moved %d of %d skills", name, moved, s.skills)
		}
		done = append(done, transfer{name, time.Since(began), on.peakRSS(t)})
	}
	ctx, source := t.Context(), s.serve(t)
	defer source.Stop(syscall.SIGTERM)
	archive, err := os.Create(filepath.Join(t.TempDir(), "export"))
	check(t, err)
	defer archive.Close()

	var export *api.Export
	timed("Export", source, func(client *api.Client) int {
		export, err = client.ExportCatalog(ctx, api.ExportRequest{}, archive)
		check(t, err)
		return export.Versions
	})
	mirror := startServer(t)
	defer mirror.Stop(syscall.SIGTERM)
	timed("Mirror sync", mirror, func(client *api.Client) int { return syncAll(t, client, source) })
	if *withImport {
		site := startServer(t)
		defer site.Stop(syscall.SIGTERM)
		timed("Import", site, func(client *api.Client) int {
			_, err := client.TrustKey(ctx, "source", api.TrustRequest{Key: export.Key})
			check(t, err)
			imported, err := client.ImportCatalog(ctx, archive, export.Size, func(api.ImportEvent) {})
			check(t, err)
			return imported.Added + imported.Held
		})
	}
	return done
}

// syncAll mirrors all of an upstream, and returns how many skills arrived.
func syncAll(t testing.TB, client *api.Client, upstream *server) int {
	const name = "upstream"
	_, err := client.AddMirror(t.Context(), api.NewMirror{
		Name: name, Token: upstream.AdminToken, MirrorSettings: api.MirrorSettings{URL: upstream.URL, Allow: []string{"*"}},
	})
	check(t, err)
	ticket, err := client.SyncMirror(t.Context(), name)
	check(t, err)
	for {
		time.Sleep(250 * time.Millisecond)
		status, err := client.MirrorStatus(t.Context(), name)
		check(t, err)
		if last := status.Last; last != nil && last.Run >= ticket.Run {
			if last.Error != "" || last.Failed > 0 {
				t.Fatalf("the sync failed: %s %+v", last.Error, status.Problems)
			}
			return last.New + last.Held
		}
	}
}
