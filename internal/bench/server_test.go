package bench

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill/bundle"
)

// BenchmarkServer asks for one skill again and again. nginx serves the same bytes from files,
// and net/http alone from memory, which is the most that a server built on it could do.
func BenchmarkServer(b *testing.B) {
	s := newStorage(b).serveWatched(b)
	check(b, publishSkill(b.Context(), s.apiClient(b), "hot", tenKilobyteSkill("hot")))
	metadataPath, bundlePath := "/api/v1/skills/hot", "/api/v1/skills/hot/bundle?ownerHandle=admin&version=1.0.0"
	zipPath := "/api/v1/download?slug=hot&ownerHandle=admin&version=1.0.0"
	metadata, archive := get(b, s.URL+metadataPath, ""), get(b, s.URL+bundlePath, "")

	folder := b.TempDir()
	skillFiles{"metadata": metadata, "archive": archive}.write(b, folder)
	nginx, npm := startNginx(b, folder), startVerdaccio(b, archive)
	progress("metadata is %d bytes (Verdaccio's %d), the tar.gz %d and the zip %d", len(metadata),
		len(get(b, npm.Metadata.URL+npm.Metadata.Paths[0], "")), len(archive), len(get(b, s.URL+zipPath, "")))

	type request struct{ work, name, token, path string }
	for _, kind := range []struct {
		ours                     []request
		verdaccio                load
		file                     string
		content                  []byte
		ofVerdaccio, partOfNginx float64
	}{
		{[]request{
			{"Metadata, anonymous", "metadata", "", metadataPath},
			{"Metadata, with a token", "metadata-token", s.AdminToken, metadataPath},
		}, npm.Metadata, "/metadata", metadata, 12, 0.4},
		{[]request{
			{"Download of 10 KB, S3 behind", "download", "", bundlePath},
			{"The same as a zip, for stock clients", "download-zip", "", zipPath},
		}, npm.Tarball, "/archive", archive, 8, 0.3},
	} {
		bare := serveBare(b, kind.content)
		measurements := []func() float64{
			func() float64 { return kind.verdaccio.rate(b) },
			func() float64 { return load{URL: nginx, Paths: []string{kind.file}}.rate(b) },
			func() float64 { return load{URL: bare, Paths: []string{"/"}}.rate(b) },
		}
		for _, r := range kind.ours {
			measurements = append(measurements, func() float64 { return s.rate(b, r.token, r.path) })
		}
		figures := interleaved(measurements...)
		hotFigure(kind.verdaccio, figures[0])
		for i, r := range kind.ours {
			record(row{r.work, figures[3+i], "Verdaccio", figures[0], atLeastTimes(kind.ofVerdaccio)})
			record(row{r.work, figures[3+i], "nginx", figures[1], atLeastTimes(kind.partOfNginx)})
			s.profile(b, r.name, r.token, r.path)
		}
		record(row{Work: kind.ours[0].work, Ours: figures[3], Peer: "net/http alone", Theirs: figures[2]})
	}
	record(row{"Server's peak memory, one hot skill", megabytes(s.peakRSS(b)), "Verdaccio", megabytes(memoryOf(b, npm.pid, "VmHWM")), memoryTarget})
}

// serveBare answers every request with the content until the part ends, and returns its URL.
func serveBare(t testing.TB, content []byte) string {
	length := []string{strconv.Itoa(len(content))}
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"], w.Header()["Content-Length"] = nil, length
		_, _ = w.Write(content) // wrk counts what fails
	}))
	t.Cleanup(bare.Close)
	return bare.URL
}

// tenKilobyteSkill packs into about 10 KB.
func tenKilobyteSkill(name string) skillFiles { return generateSkill(name, 2, 24000) }

// apiClient calls the server as its admin.
func (s *server) apiClient(t testing.TB) *api.Client {
	t.Helper()
	client, err := api.NewClient(s.URL, api.Options{Token: s.AdminToken, Transport: direct})
	check(t, err)
	return client
}

func (s skillFiles) bundle() (*bundle.Bundle, error) {
	var builder bundle.Builder
	for path, content := range s {
		_ = builder.Add(path, false, bytes.NewReader(content)) // Finish returns it
	}
	return builder.Finish()
}

// publishSkill publishes the files as the skill's next version.
func publishSkill(ctx context.Context, client *api.Client, slug string, files skillFiles) error {
	packed, err := files.bundle()
	if err != nil {
		return err
	}
	defer packed.Close()
	_, err = client.Publish(ctx, api.PublishRequest{Slug: slug}, packed.WriteTarGz)
	return err
}
