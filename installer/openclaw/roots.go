package openclaw

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawhub.example/clawhub/internal/fileio"
)

// root is a folder that is searched for skills.
type root struct {
	dir    string
	source Source
	// shipped marks what came with OpenClaw itself.
	shipped bool
	plugin  bool
}

// followsLinks reports whether a linked folder may lead anywhere.
func (r root) followsLinks() bool {
	return r.source == SourceManaged || r.source == SourcePersonal || r.source == SourceNone
}

// takesLinkTargets reports whether skills.load.allowSymlinkTargets applies.
func (r root) takesLinkTargets() bool {
	return r.source == SourceExtra || r.source == SourceProject || r.source == SourceWorkspace
}

// roots lists what OpenClaw reads, lowest precedence first.
func (m *Machine) roots(searchPath []string, pkg string) []root {
	var roots []root
	add := func(source Source, path ...string) {
		roots = append(roots, root{dir: filepath.Join(path...), source: source,
			shipped: source == SourceBundled || source == SourceCustodian})
	}
	classic := m.classicFolders()
	addClassic := func(source Source, dirs ...string) {
		for _, dir := range dirs {
			if m.dialect == DialectClassic && dir != "" {
				add(source, dir)
			}
		}
	}
	addClassic(SourceExtra, classic.extra...)
	for _, dir := range m.config.list("skills", "load", "extraDirs") {
		add(SourceExtra, m.resolve(dir))
	}
	roots = append(roots, m.pluginRoots(pkg)...)
	if bundled := m.bundledDir(searchPath, pkg); bundled != "" {
		add(SourceBundled, bundled)
		if m.isSystemAgent() {
			add(SourceCustodian, filepath.Dir(bundled), "custodian-skills")
		}
	}
	agentDir := cmp.Or(m.resolve(m.agent.settings.text("agentDir")), filepath.Join(m.dataDir, "agents", m.agent.id, "agent"))
	add(SourceWorkshop, agentDir, "workshop-skills")
	addClassic(SourceManaged, classic.user)
	add(SourceManaged, m.stateDir, "skills")
	addClassic(SourceManaged, classic.profile)
	if state := m.envPath("OPENCLAW_STATE_DIR"); state == "" || realPath(state) == realPath(m.profileDir("")) {
		add(SourcePersonal, m.home, ".agents", "skills")
	}
	add(SourceProject, m.workspace, ".agents", "skills")
	addClassic(SourceProject, classic.agent)
	add(SourceWorkspace, m.workspace, "skills")
	addClassic(SourceWorkspace, classic.project)
	return roots
}

func (m *Machine) bundledDir(searchPath []string, pkg string) string {
	if dir := m.envPath("OPENCLAW_BUNDLED_SKILLS_DIR"); dir != "" || pkg == "" {
		return dir
	}
	if node := m.nodeDir(searchPath); node != "" && exists(filepath.Join(node, "skills")) {
		return filepath.Join(node, "skills")
	}
	return filepath.Join(pkg, "skills")
}

// findPackage returns the folder of the npm package behind the openclaw command, or "".
func (m *Machine) findPackage(searchPath []string) string {
	// OpenClaw's install script puts the command in its state folder.
	command := m.findProgram(append(slices.Clip(searchPath), filepath.Join(m.profileDir(""), "bin")), "openclaw")
	if command == "" {
		return ""
	}
	command = realPath(command)
	if pkg := enclosingPackage(command); pkg != "" {
		return pkg
	}
	// A shim or wrapper script names the package's entry point.
	const maxShimBytes = 16 << 10
	script, _, _ := fileio.Read(command, maxShimBytes)
	dir := filepath.Dir(command)
	expand := strings.NewReplacer("$basedir", dir, "%~dp0", dir+"/", "%dp0%", dir, "${HOME}", m.home, "$HOME", m.home, `\`, "/")
	quoted := strings.FieldsFunc(string(script), func(r rune) bool { return r == '"' || r == '\'' || r == '\n' })
	for _, word := range slices.Concat(quoted, strings.Fields(string(script))) {
		if path := expand.Replace(word); filepath.IsAbs(path) && strings.HasSuffix(path, "js") {
			if pkg := enclosingPackage(realPath(filepath.Clean(path))); pkg != "" {
				return pkg
			}
		}
	}
	return cmp.Or(enclosingPackage(filepath.Join(dir, "node_modules", "openclaw", packageEntry)),
		enclosingPackage(filepath.Join(dir, "..", "lib", "node_modules", "openclaw", packageEntry)))
}

func (m *Machine) installedVersion() string {
	pkg := m.findPackage(m.SearchPath())
	if pkg == "" {
		return ""
	}
	return readObject(filepath.Join(pkg, "package.json"), maxIncludeBytes).text("version")
}

const packageEntry = "openclaw.mjs"

// enclosingPackage returns OpenClaw's package if the file lies at its top or in its dist folder.
func enclosingPackage(file string) string {
	for _, dir := range []string{filepath.Dir(file), filepath.Dir(filepath.Dir(file))} {
		if exists(filepath.Join(dir, packageEntry)) && exists(filepath.Join(dir, "package.json")) {
			return realPath(dir)
		}
	}
	return ""
}

func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has none
	var dirs []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !skipped(entry.Name()) {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}
