package lockfile

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/skill/bundle"
)

func fileOf(path, content string) bundle.File {
	return bundle.File{Path: path, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
}

func TestFileTreeHashAgreesWithOpenClaw(t *testing.T) {
	files := []bundle.File{fileOf("SKILL.md", "skill\n")}
	for path := range strings.FieldsSeq("_u.md a_b.md a-b.md a.md a10.md a2.md refs.md refs/x.md Zeta.md") {
		files = append(files, fileOf(path, "x\n"))
	}
	const want = "sha256:58ff2985b82b2c27f4f0348acd406fd3663d1a42da76f68a50604d3a384bed60"
	if got := FileTreeHash(files); got != want {
		t.Errorf("FileTreeHash = %s, want %s", got, want)
	}
}

func TestCheckName(t *testing.T) {
	for name, sound := range map[string]bool{
		"notes": true, "My_Notes": true, "@acme/notes": true,
		"": false, ".": false, "..": false, ".clawhub-backups": false, "/notes": false, "acme/notes": false,
		"@acme": false, "@acme/": false, "@acme/..": false, "@../notes": false, "@acme/a/b": false, `a\b`: false, "a\nb": false,
	} {
		if err := CheckName(name); (err == nil) != sound {
			t.Errorf("CheckName(%q) = %v", name, err)
		}
	}
}

func TestRead(t *testing.T) {
	const entry = `{"source": "https://skills.example.com", "owner": "acme", "slug": "notes", "version": "1.0.0", "digest": "h1:x"}`
	for _, test := range []struct{ content, wantErr string }{
		{"\ufeff{\r\n\"version\": 1, \"skills\": {\"notes\": " + entry + "}}\r\n", ""},
		{"", "line 1"},
		{"{\n\"version\": 1,\n\"skills", "line 3"},
		{"{\n<<<<<<< ours\n", "merge conflict"},
		{`{"skills": {}}`, `no "version"`},
		{`{"version": 2, "skills": []}`, "upgrade clawhub"},
		{`{"version": 1, "skills": {"../notes": ` + entry + `}}`, "not the name of a skill's folder"},
	} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, Folder), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(Path(dir), []byte(test.content), 0o644); err != nil {
			t.Fatal(err)
		}
		lock, err := Read(dir)
		if test.wantErr == "" && (err != nil || lock.Skills["notes"].Owner != "acme") ||
			test.wantErr != "" && (err == nil || !strings.Contains(err.Error(), test.wantErr)) {
			t.Errorf("reading %q: %+v, %v; want error %q", test.content, lock, err, test.wantErr)
		}
	}
}

func TestReceiptCountsOnlyIfItsHashesMakeItsDigest(t *testing.T) {
	files := []bundle.File{fileOf("SKILL.md", "skill\n")}
	entry := Entry{Source: "https://skills.example.com", Owner: "acme", Slug: "notes", Version: "1.0.0", Digest: bundle.Digest(files)}
	for content, sound := range map[string]bool{"skill\n": true, "edited\n": false} {
		dir := t.TempDir()
		if err := NewReceipt(entry, nil, []bundle.File{fileOf("SKILL.md", content)}).Write(dir, atomicfile.Write); err != nil {
			t.Fatal(err)
		}
		if got := ReadReceipt(dir); (got != nil) != sound {
			t.Errorf("with the hash of %q: %+v", content, got)
		}
	}
}
