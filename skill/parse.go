package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/internal/jstext"
	"clawhub.example/clawhub/internal/skilldir"
)

// Parse reads the contents of a SKILL.md. The name of the skill's folder
// stands in for a missing name. Parse never fails: see [Manifest.Dropped].
func Parse(data []byte, folder string) *Manifest {
	return ParseLimit(data, folder, MaxManifestBytes)
}

// ParseLimit is [Parse] for an OpenClaw whose maxSkillFileBytes is maxBytes.
func ParseLimit(data []byte, folder string, maxBytes int) *Manifest {
	folder = jstext.Trim(folder)
	front, drop := readFrontmatter(data, max(maxBytes, MaxManifestBytes))
	exact := front.exact(folder)
	switch {
	case len(data) > maxBytes:
		drop = &Drop{
			Reason:  DropTooLarge,
			Message: fmt.Sprintf("%s is larger than the %d bytes that OpenClaw loads", ManifestName, maxBytes),
			Fix:     "move the details into other files and link to them",
		}
	case drop == nil && exact.Description == "":
		drop = &Drop{
			Reason:  DropNoDescription,
			Line:    cmp.Or(front.fields["description"].line, 1),
			Message: "the frontmatter has no description",
			Fix:     `add "description: " with what the skill does and when to use it`,
		}
	}
	m := &Manifest{
		Dropped: drop,
		Version: front.fields["version"].written(),
		License: front.fields["license"].written(),
		Body:    front.body,
		front:   front,
	}
	if drop == nil {
		m.Exact = exact
	}
	m.Lenient, m.Differences = front.lenient(exact)
	return m
}

// Load reads the SKILL.md at the root of fsys, as [Parse] does. Of a file that
// is too large it reads only the start. A misnamed manifest, such as skill.md,
// is reported as dropped but still gives a lenient reading.
func Load(fsys fs.FS, folder string) *Manifest {
	_, data, drop := findManifest(fsys)
	m := Parse(data, folder)
	if drop != nil {
		m.Exact, m.Dropped = Reading{}, drop
	}
	return m
}

// findManifest reads the file that serves as the manifest. The drop says why
// OpenClaw would not read it, and data is nil if nobody can.
func findManifest(fsys fs.FS) (name string, data []byte, drop *Drop) {
	data, err := readManifest(fsys, ManifestName)
	if err == nil {
		return ManifestName, data, nil
	}
	name, drop = ManifestName, &Drop{
		Reason:  DropUnreadable,
		Message: fmt.Sprintf("%s cannot be read: %v", ManifestName, fileio.Cause(err)),
		Fix:     "make it a regular file that you may read",
	}
	if errors.Is(err, fs.ErrNotExist) {
		drop = &Drop{
			Reason:  DropNoManifest,
			Message: "the folder has no " + ManifestName,
			Fix:     "add one, with a name and a description in its frontmatter",
		}
		if other := misnamedManifest(fsys); other != "" {
			name = other
			drop.Message = fmt.Sprintf("the manifest is named %s, and OpenClaw reads only %s", name, ManifestName)
			drop.Fix = fmt.Sprintf("rename %s to %s", name, ManifestName)
			data, _ = readManifest(fsys, name) // the name is the fault to report
		}
	}
	return name, data, drop
}

func readManifest(fsys fs.FS, name string) ([]byte, error) {
	// Look first, because opening a named pipe would block.
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fileio.ErrNotRegular
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxManifestBytes+1))
}

func misnamedManifest(fsys fs.FS) string {
	entries, _ := fs.ReadDir(fsys, ".") // without a listing there is no hint
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && skilldir.IsMisnamedManifest(name) {
			return name
		}
	}
	return ""
}
