package bench

import (
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"clawhub.example/clawhub/internal/bench/seed"
)

// BenchmarkSpread asks for all skills of the big catalog evenly, with a token that may read the private tenth too.
// Verdaccio is asked for its one package.
func BenchmarkSpread(b *testing.B) {
	catalog := bigCatalog(b).growTo(b, bigSkills())
	catalog.recordSize(b)
	skills, token := catalog.stock(b), catalog.AdminToken
	var metadata, downloads []string
	for _, s := range skills {
		metadata, downloads = append(metadata, s.MetadataPath), append(downloads, s.DownloadPath)
	}
	_, archive, err := latestArchive(seed.At(0))
	check(b, err)
	npm := startVerdaccio(b, archive)
	for _, one := range []load{npm.Metadata, npm.Tarball} {
		hotFigure(one, interleaved(func() float64 { return one.rate(b) })[0])
	}

	warm := catalog.serveWatched(b)
	began := time.Now()
	check(b, forEach(b.Context(), len(skills), connections, func(i int) error { return skills[i].download(warm.URL, token) }))
	check(b, forEach(b.Context(), len(skills), connections, func(i int) error {
		_, err := tryGet(warm.URL+metadata[i], token)
		return err
	}))
	progress("read every skill once, and checked its archive of about %d bytes, in %.0f s", len(archive), time.Since(began).Seconds())

	var peak int64
	onNewServer := func(work func(watchedServer)) {
		s := catalog.serveWatched(b)
		work(s)
		peak = max(peak, s.peakRSS(b))
		s.Stop(syscall.SIGTERM)
	}
	over := " over " + number(float64(len(skills))) + " skills"
	for _, kind := range []struct {
		work, name string
		paths      []string
		verdaccio  load
	}{
		{"Metadata" + over, "spread-metadata", metadata, npm.Metadata},
		{"Downloads" + over, "spread-download", downloads, npm.Tarball},
	} {
		figures := interleaved(
			func() float64 { return kind.verdaccio.rate(b) },
			func() (rate float64) {
				onNewServer(func(s watchedServer) { rate = s.rate(b, token, kind.paths...) })
				return rate
			},
			func() float64 { return warm.rate(b, token, kind.paths...) },
		)
		hot := hotFigure(kind.verdaccio, figures[0])
		record(row{kind.work + ", cold", figures[1], "Verdaccio, one package", hot, atLeastTimes(2)})
		if *profiles != "" {
			onNewServer(func(s watchedServer) { s.profile(b, kind.name+"-cold", token, kind.paths...) })
		}
		record(row{kind.work + ", warm", figures[2], "Verdaccio, one package", hot, atLeastTimes(2)})
		warm.profile(b, kind.name+"-warm", token, kind.paths...)
	}
	record(row{Work: "Server's peak memory," + over, Ours: megabytes(max(peak, warm.peakRSS(b))), Target: memoryTarget})
}

// recordSize shares the database's tables and indexes out between skills and versions.
func (c *seededCatalog) recordSize(t testing.TB) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), c.DatabaseURL)
	check(t, err)
	defer conn.Close(t.Context())
	var skill, search, version float64
	check(t, conn.QueryRow(t.Context(), `
		SELECT sum(bytes) FILTER (WHERE NOT of_versions) / (SELECT count(*) FROM skills),
			sum(bytes) FILTER (WHERE name LIKE 'search%') / (SELECT count(*) FROM skills),
			sum(bytes) FILTER (WHERE of_versions) / (SELECT count(*) FROM versions)
		FROM (
			SELECT relname AS name, pg_total_relation_size(relid) AS bytes, relname IN ('versions', 'scans', 'audit_log') AS of_versions
			FROM pg_stat_user_tables WHERE relname NOT LIKE 'river%'
		) AS tables`).Scan(&skill, &search, &version))
	record(row{Work: "Database, for each skill", Ours: measured("bytes", skill)})
	record(row{Work: "Of that, for search", Ours: measured("bytes", search)})
	record(row{Work: "Database, for each version with its scan and audit entry", Ours: measured("bytes", version)})
}
