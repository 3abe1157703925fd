package openclaw

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/skill"
)

const maxOriginBytes = 16 << 10

// load reads a candidate. The skill it returns has yet to pass the gates.
func (m *Machine) load(c candidate, r root, l limits) *Skill {
	s := &Skill{Dir: c.dir, Source: r.source, Shipped: r.shipped, folder: filepath.Base(c.dir), realDir: cmp.Or(c.realDir, c.dir)}
	if r.followsLinks() && r.source != SourceNone && c.rel != "" {
		s.Dir = s.realDir
	}
	s.File = filepath.Join(s.Dir, skill.ManifestName)
	if r.plugin && !strings.Contains(c.rel, "/") {
		s.File = filepath.Join(m.pluginLinks(), s.folder, skill.ManifestName)
	}
	var preloaded bool
	if s.Manifest, s.text, preloaded = m.preloadedIn(c, r); !preloaded {
		s.Manifest, s.text = m.parseManifest(c, r, l.fileBytes)
	}
	if c.obstacle != nil && c.obstacle.Kind == KindCut {
		s.shed()
	}
	s.Name = cmp.Or(s.Manifest.Exact.Name, s.Manifest.Lenient.Name, s.folder)
	if s.Key = s.Manifest.Exact.SkillKey; s.Key == "" {
		s.Key = cmp.Or(readObject(filepath.Join(c.dir, ".openclaw", "source-origin.json"), maxOriginBytes).text("slug"), s.Name)
	}
	if c.obstacle != nil {
		s.discovery = append(s.discovery, *c.obstacle)
	}
	if drop := s.Manifest.Dropped; drop != nil {
		message := drop.Message
		if drop.Line > 0 {
			message = place(skill.ManifestName, drop.Line) + ": " + message
		}
		s.discovery = append(s.discovery, Problem{KindDropped, message, drop.Fix})
	}
	return s
}

// shed lets go of the text of a skill that OpenClaw never reads, so that its
// limits bound the text that an inventory holds too. A hash still shows an edit.
func (s *Skill) shed() {
	m, sum := s.Manifest, sha256.Sum256(s.text.bytes())
	s.Manifest = &skill.Manifest{Exact: m.Exact, Lenient: m.Lenient, Dropped: m.Dropped, Differences: m.Differences, Version: m.Version, License: m.License}
	s.text = storedText{head: string(sum[:])}
}

// storedText is a SKILL.md as it was read. Where it can, it shares the body with
// the manifest, which an inventory would otherwise hold twice.
type storedText struct{ head, body string }

func (t storedText) bytes() []byte {
	return append(append(make([]byte, 0, len(t.head)+len(t.body)), t.head...), t.body...)
}

// A manifestBuffer holds nearly any SKILL.md while it is parsed.
type manifestBuffer [32 << 10]byte

var manifestBuffers = sync.Pool{New: func() any { return new(manifestBuffer) }}

func (m *Machine) parseManifest(c candidate, r root, limit int) (*skill.Manifest, storedText) {
	buffer := manifestBuffers.Get().(*manifestBuffer)
	defer manifestBuffers.Put(buffer)
	manifest, data := m.readManifest(c, r, limit, buffer[:])
	if cut := len(data) - len(manifest.Body); cut >= 0 && string(data[cut:]) == manifest.Body {
		return manifest, storedText{string(data[:cut]), manifest.Body}
	}
	return manifest, storedText{head: string(data)}
}

// readManifest parses SKILL.md, and adds the refusals that depend on how it is stored.
func (m *Machine) readManifest(c candidate, r root, limit int, buffer []byte) (manifest *skill.Manifest, data []byte) {
	manifest = &skill.Manifest{}
	refuse := func(reason skill.DropReason, message, fix string) (*skill.Manifest, []byte) {
		manifest.Exact, manifest.Dropped = skill.Reading{}, &skill.Drop{Reason: reason, Message: message, Fix: fix}
		return manifest, data
	}
	if c.realDir == "" {
		return refuse(skill.DropUnreadable, m.Abbreviate(c.dir)+" is a link that leads nowhere", "restore the folder that it points to, or delete the link")
	}
	file := filepath.Join(c.dir, cmp.Or(c.misnamed, skill.ManifestName))
	info, err := os.Lstat(file)
	if isAbsent(err) {
		return refuse(skill.DropNoManifest, m.Abbreviate(c.dir)+" has no SKILL.md", "add one, with a name and a description in its frontmatter")
	}
	if err == nil && info.Mode()&os.ModeSymlink != 0 {
		if info, err = os.Stat(file); err == nil && !within(c.realDir, realPath(file)) {
			return refuse(skill.DropUnreadable, "SKILL.md is a link to a file outside the skill's folder", "replace the link by a copy of the file")
		}
	}
	if err == nil {
		data, err = fileio.ReadInto(buffer, file, info, max(limit, skill.MaxManifestBytes))
	}
	if err != nil {
		return refuse(skill.DropUnreadable, "SKILL.md cannot be read: "+fileio.Cause(err).Error(), "make "+m.Abbreviate(file)+" a file that you can read")
	}
	manifest = skill.ParseLimit(data, filepath.Base(c.dir), limit)
	switch {
	case c.misnamed != "":
		return refuse(skill.DropNoManifest, fmt.Sprintf("its manifest is named %q, and OpenClaw reads only SKILL.md", c.misnamed),
			"rename "+m.Abbreviate(file)+" to SKILL.md")
	case !r.shipped && isHardLinked(file, info):
		return refuse(skill.DropUnreadable, "SKILL.md is a hard link, which OpenClaw refuses", "replace "+m.Abbreviate(file)+" by a copy of itself")
	case len(data) > limit:
		return refuse(skill.DropTooLarge, fmt.Sprintf("SKILL.md has %d bytes, and OpenClaw reads at most %d", info.Size(), limit),
			"move some of its text to other files, or "+m.configFix(fmt.Sprint(info.Size()), "skills", "limits", "maxSkillFileBytes"))
	}
	return manifest, data
}
