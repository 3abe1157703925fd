package bench

import (
	"bytes"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"clawhub.example/clawhub/internal/testenv"
)

const verdaccioConfig = `storage: ./storage
auth: {htpasswd: {file: ./htpasswd}}
uplinks: {}
packages: {"**": {access: $all, publish: $all}}
middlewares: {audit: {enabled: false}}
web: {enable: false}
log: {type: stdout, format: json, level: error}
`

// verdaccio is an npm registry that holds one package.
type verdaccio struct {
	Metadata, Tarball load
	pid               int
}

// startVerdaccio publishes an archive as a package, and serves it until the part ends.
func startVerdaccio(t testing.TB, tarball []byte) verdaccio {
	t.Helper()
	script := filepath.Join(os.Getenv("VERDACCIO"), "node_modules", "verdaccio", "bin", "verdaccio")
	if _, err := os.Stat(script); err != nil {
		testenv.Missing(t, "VERDACCIO does not name a folder with Verdaccio; internal/bench/run installs it")
	}
	dir, address := t.TempDir(), freeAddress(t)
	config := filepath.Join(dir, "config.yaml")
	check(t, os.WriteFile(config, []byte(verdaccioConfig), 0o600))
	cmd := exec.Command(testenv.Program(t, "node"), script, "--config", config, "--listen", address)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "NODE_ENV=production", "NODE_NO_WARNINGS=1"}
	startPeer(t, cmd, address)

	const metadataPath, tarballPath = "/hot", "/hot/-/hot-1.0.0.tgz"
	url := "http://" + address
	type object = map[string]any
	body, err := json.Marshal(object{
		"name": "hot", "dist-tags": object{"latest": "1.0.0"},
		"versions": object{"1.0.0": object{
			"name": "hot", "version": "1.0.0", "description": prose(seeded("hot"), 500),
			"dist": object{"tarball": url + tarballPath, "shasum": fmt.Sprintf("%x", sha1.Sum(tarball))},
		}},
		"_attachments": object{"hot-1.0.0.tgz": object{"content_type": "application/octet-stream", "data": tarball, "length": len(tarball)}},
	})
	check(t, err)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url+metadataPath, bytes.NewReader(body))
	check(t, err)
	req.Header.Set("Content-Type", "application/json")
	_, err = exchange(req, http.StatusCreated)
	check(t, err)
	if !bytes.Equal(get(t, url+tarballPath, ""), tarball) {
		t.Fatal("Verdaccio does not return the archive that it was given")
	}
	v := verdaccio{load{URL: url, Paths: []string{metadataPath}}, load{URL: url, Paths: []string{tarballPath}}, cmd.Process.Pid}
	v.Metadata.rate(t) // Node compiles what is hot
	v.Tarball.rate(t)
	return v
}

// hotFigures are Verdaccio's best in this run, by path.
var hotFigures = map[string]figure{}

// hotFigure returns the best so far, of which this may be one. Verdaccio is slower after a long wait.
func hotFigure(of load, latest figure) figure {
	if best, ok := hotFigures[of.Paths[0]]; !ok || latest.median() > best.median() {
		hotFigures[of.Paths[0]] = latest
	}
	return hotFigures[of.Paths[0]]
}
