package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/sumdb/dirhash"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/internal/testenv"
)

const manifestText = "---\nname: demo\ndescription: A demonstration.\n---\n"

// must unwraps a bundle and closes it with the test.
func must(t testing.TB) func(*Bundle, error) *Bundle {
	return func(b *Bundle, err error) *Bundle {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { b.Close() })
		return b
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t testing.TB, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// build adds files in no particular order.
func build(files map[string]string) (*Bundle, error) {
	var b Builder
	defer b.Close()
	for path, content := range files {
		if err := b.Add(path, false, strings.NewReader(content)); err != nil {
			return nil, err
		}
	}
	return b.Finish()
}

// holdingNames builds files that each hold their own path.
func holdingNames(names string) map[string]string {
	files := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		files[name] = name
	}
	return files
}

func shipped(files []File) string {
	var names []string
	for _, f := range files {
		names = append(names, f.Path)
	}
	return strings.Join(names, " ")
}

func omitted(b *Bundle) string {
	var names []string
	for _, o := range b.Omitted {
		names = append(names, o.Path)
	}
	return strings.Join(names, " ")
}

func written(t testing.TB, write func(io.Writer) error) []byte {
	t.Helper()
	var buffer bytes.Buffer
	check(t, write(&buffer))
	return buffer.Bytes()
}

func TestEveryWayInNormalisesAlike(t *testing.T) {
	tests := []struct{ name, in, ships, omits, renamed string }{
		{"plain", "SKILL.md a/b.txt", "SKILL.md a/b.txt", "", ""},
		{"wrapper", "w/SKILL.md w/a w/_meta.json", "SKILL.md a", "_meta.json", ""},
		{"two wrappers", "x/y/SKILL.md x/_meta.json _meta.json x/y/skill-card.md", "SKILL.md", "_meta.json skill-card.md x/_meta.json", ""},
		{"made by Finder", "w/SKILL.md __MACOSX/w/._SKILL.md w/.DS_Store", "SKILL.md", ".DS_Store __MACOSX/", ""},
		{"hidden", "SKILL.md .env .git/a .git/b/c a/.x/y a/Thumbs.db", "SKILL.md", ".env .git/ a/.x/ a/Thumbs.db", ""},
		{"registry names below the root", "SKILL.md a/_meta.json a/skill-card.md", "SKILL.md a/_meta.json a/skill-card.md", "", ""},
		{"lower-case manifest", "skill.md", "SKILL.md", "", "skill.md"},
		{"plural manifest", "w/Skills.MD", "SKILL.md", "", "Skills.MD"},
		{"plural beside the real one", "SKILL.md SKILLS.md", "SKILL.md SKILLS.md", "", ""},
		{"singular before plural", "SKILLS.md skill.md", "SKILL.md SKILLS.md", "", "skill.md"},
		{"nested skill", "SKILL.md a/skill.md", "SKILL.md a/skill.md", "", ""},
		{"decomposed name", "SKILL.md cafe\u0301/日本語.md", "SKILL.md caf\u00e9/日本語.md", "", ""},
		{"near device names", "SKILL.md com10 console.md", "SKILL.md com10 console.md", "", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			files := holdingNames(test.in)
			var entries []entry
			for name, body := range files {
				entries = append(entries, entry{name: "./" + name, body: body})
			}
			for way, b := range map[string]*Bundle{
				"builder": must(t)(build(files)),
				"folder":  must(t)(FromDir(writeTree(t, files))),
				"tar.gz":  must(t)(FromArchive(bytes.NewReader(tarGz(t, entries...)))),
				"zip":     must(t)(FromArchive(bytes.NewReader(zipped(t, entries...)))),
			} {
				same(t, way, []string{test.ships, test.omits, test.renamed}, []string{shipped(b.Files), omitted(b), b.Renamed})
				again := must(t)(FromArchive(bytes.NewReader(written(t, b.WriteTarGz))))
				same(t, way+", normalised again", b.Files, again.Files)
			}
		})
	}
}

func TestExecutable(t *testing.T) {
	entries := []entry{
		{name: "SKILL.md"}, {name: "hash", body: "#"}, {name: "marked", mode: 0o700},
		{name: "setuid", mode: 0o755 | fs.ModeSetuid}, {name: "shebang", body: "#!/bin/sh\n"},
	}
	for _, archive := range [][]byte{tarGz(t, entries...), zipped(t, entries...)} {
		b := must(t)(FromArchive(bytes.NewReader(archive)))
		dir := filepath.Join(t.TempDir(), "out")
		check(t, fileio.Extract(dir, b))
		for i, want := range []fs.FileMode{0o644, 0o644, 0o755, 0o755, 0o755} {
			f := b.Files[i]
			same(t, f.Path, want == 0o755, f.Executable)
			info, err := os.Stat(filepath.Join(dir, f.Path))
			check(t, err)
			if runtime.GOOS != "windows" {
				same(t, f.Path, want, info.Mode())
			}
		}
	}
}

func randomFiles(random *rand.Rand) map[string]string {
	folders := []string{"", "", "a/", "a/b/", "a-b/", "é/", "文書/", strings.Repeat("long", 40) + "/"}
	files := map[string]string{"SKILL.md": manifestText}
	for i := range random.IntN(8) {
		content := make([]byte, random.IntN(1<<random.IntN(22)))
		spread := 1 + random.IntN(256)
		for j := range content {
			content[j] = byte(random.IntN(spread))
		}
		name := fmt.Sprintf("%sfile %d", folders[random.IntN(len(folders))], i)
		files[name] = []string{"", "", "#!"}[random.IntN(3)] + string(content)
	}
	return files
}

func TestRoundTrips(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			files := randomFiles(rand.New(rand.NewPCG(seed, 0)))
			b, twin := must(t)(build(files)), must(t)(build(files))
			for _, write := range []func(*Bundle, io.Writer) error{(*Bundle).WriteTarGz, (*Bundle).WriteZip} {
				archive := written(t, func(w io.Writer) error { return write(b, w) })
				if !bytes.Equal(archive, written(t, func(w io.Writer) error { return write(twin, w) })) {
					t.Error("the same files gave two archives")
				}
				same(t, "stored files", b.Files, must(t)(ReadStored(bytes.NewReader(archive))).Files)
			}

			dir := filepath.Join(t.TempDir(), "out")
			check(t, fileio.Extract(dir, b))
			for path, want := range files {
				if got, err := os.ReadFile(filepath.Join(dir, path)); err != nil || string(got) != want {
					t.Errorf("%s was not extracted intact: %v", path, err)
				}
			}
			same(t, "files from the folder", b.Files, must(t)(FromDir(dir)).Files)
			scanned, err := ScanDir(dir)
			check(t, err)
			want, err := dirhash.HashDir(dir, "", dirhash.Hash1)
			check(t, err)
			same(t, "digests", []string{want, want}, []string{b.Digest(), Digest(scanned)})
		})
	}
}

func TestFS(t *testing.T) {
	files := holdingNames("a/b/c a/b.txt a/b-c/d a.txt z")
	files["SKILL.md"] = manifestText
	b := must(t)(build(files))
	check(t, fstest.TestFS(b, slices.Collect(maps.Keys(files))...))
	same(t, "name", "demo", b.Manifest("folder").Exact.Name)

	check(t, b.Close())
	if _, err := fs.ReadFile(b, "z"); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("reading a closed bundle: %v", err)
	}
}

func TestFingerprint(t *testing.T) {
	files := map[string]string{"SKILL.md": "skill\n"}
	for name := range holdingNames("_u.md a_b.md a-b.md a.md a10.md a2.md refs.md refs/x.md Zeta.md") {
		files[name] = "x\n"
	}
	// As computed by clawhub 0.23.3.
	const want = "3a62eb95e5290cf0fa53d1f18b50c4681ae0cfeb93e7a5914025d45ab1a9430e"
	list := append([]File{{Path: ".hidden/x.md"}, {Path: "a/node_modules/x.md"}}, must(t)(build(files)).Files...)
	same(t, "fingerprint", want, Fingerprint(list))

	list = append(list, File{Path: "logo.png"}, File{Path: "Makefile"})
	same(t, "legacy fingerprint", want, LegacyFingerprint(list))
	if Fingerprint(list) == want || LegacyFingerprint(append(list, File{Path: "x.PY"})) == want {
		t.Error("a file that counts did not change the fingerprint")
	}
}

func TestBuilderErrorsStick(t *testing.T) {
	var b Builder
	check(t, b.Add("SKILL.md", false, strings.NewReader(manifestText)))
	refusal := b.Add("../x", false, strings.NewReader(""))
	if _, err := b.Finish(); refusal == nil || !errors.Is(err, refusal) {
		t.Errorf("Finish after %v: %v", refusal, err)
	}
}

func TestSpoolLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	files := map[string]string{"SKILL.md": strings.Repeat("x", 2*spoolMemory)}
	check(t, must(t)(build(files)).Close())
	check(t, os.Remove(temp)) // fails unless empty

	if _, err := build(files); !errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrInvalid) {
		t.Errorf("with no temporary folder: %v", err)
	}
	must(t)(build(holdingNames("SKILL.md"))) // a small skill needs none
}

func TestExtractLeavesFolderAsItWas(t *testing.T) {
	b := must(t)(build(holdingNames("SKILL.md a/b")))
	taken := writeTree(t, holdingNames("SKILL.md"))
	if err := fileio.Extract(taken, b); !errors.Is(err, fs.ErrExist) {
		t.Errorf("into a folder with files: %v", err)
	}
	check(t, os.Remove(filepath.Join(taken, "SKILL.md")))

	b.Close() // so that every copy fails half way
	empty := t.TempDir()
	for _, dir := range []string{empty, filepath.Join(empty, "new")} {
		err := fileio.Extract(dir, b)
		if left, _ := os.ReadDir(empty); !errors.Is(err, fs.ErrClosed) || len(left) > 0 {
			t.Errorf("Extract(%s) = %v, and left %v", dir, err, left)
		}
	}
}

func TestRealSkillsShipIntact(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus/skills"), "*", "*"))
	if len(dirs) == 0 {
		t.Fatal("no skills")
	}
	for _, dir := range dirs {
		b, err := FromDir(dir)
		if err != nil {
			t.Errorf("%s: %v", dir, err)
			continue
		}
		same(t, dir, b.Files, must(t)(ReadStored(bytes.NewReader(written(t, b.WriteTarGz)))).Files)
		b.Close()
	}
}

func benchmarkSkills(b *testing.B, run func(*testing.B, *Bundle)) {
	text := strings.Repeat("Some instructions for the agent to follow.\n", 120)
	b.Run("typical", func(b *testing.B) {
		b.ReportAllocs()
		run(b, must(b)(build(map[string]string{"SKILL.md": text, "scripts/run.sh": text})))
	})
	b.Run("50MiB", func(b *testing.B) {
		b.ReportAllocs()
		var builder Builder
		for _, name := range []string{"SKILL.md", "a", "b", "c", "d"} {
			check(b, builder.Add(name, false, io.LimitReader(rand.NewChaCha8([32]byte{}), MaxFileBytes)))
		}
		run(b, must(b)(builder.Finish()))
	})
}

func BenchmarkWriteTarGz(b *testing.B) {
	benchmarkSkills(b, func(b *testing.B, bundle *Bundle) {
		for b.Loop() {
			check(b, bundle.WriteTarGz(io.Discard))
		}
	})
}

func BenchmarkReadStored(b *testing.B) {
	benchmarkSkills(b, func(b *testing.B, bundle *Bundle) {
		archive := written(b, bundle.WriteTarGz)
		for b.Loop() {
			read, err := ReadStored(bytes.NewReader(archive))
			check(b, err)
			read.Close()
		}
	})
}
