package openclaw

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/internal/json5"
)

const pluginManifest = "openclaw.plugin.json"

type pluginOrigin int

const (
	pluginInstalled pluginOrigin = iota
	pluginInWorkspace
	pluginShipped
)

// pluginRoots lists the skill folders of the plugins that are switched on.
func (m *Machine) pluginRoots(pkg string) []root {
	if m.config.get("plugins", "enabled") == false {
		return nil
	}
	var roots []root
	seen := map[string]bool{}
	add := func(origin pluginOrigin, dirs ...string) {
		for _, dir := range dirs {
			manifest := readObject(filepath.Join(dir, pluginManifest), maxIncludeBytes)
			id := strings.ToLower(manifest.text("id"))
			if id == "" || seen[id] {
				continue
			}
			seen[id] = true
			for _, skills := range manifest.list("skills") {
				if skills = absolute(dir, skills); m.pluginEnabled(id, origin, manifest) && within(realPath(dir), realPath(skills)) {
					roots = append(roots, root{dir: skills, source: SourceExtra, plugin: true, shipped: origin == pluginShipped})
				}
			}
		}
	}
	for _, path := range m.config.list("plugins", "load", "paths") {
		add(pluginInstalled, m.resolve(path))
	}
	add(pluginInWorkspace, subfolders(filepath.Join(m.workspace, ".openclaw", "extensions"))...)
	if pkg != "" {
		// Few of the many shipped plugins have skills, and reading every manifest is slow.
		shipped := subfolders(cmp.Or(m.envPath("OPENCLAW_BUNDLED_PLUGINS_DIR"), filepath.Join(pkg, "dist", "extensions")))
		add(pluginShipped, slices.DeleteFunc(shipped, func(dir string) bool { return !exists(filepath.Join(dir, "skills")) })...)
	}
	add(pluginInstalled, subfolders(filepath.Join(m.stateDir, "extensions"))...)
	// OpenClaw records other plugins in its database, but leaves a link to each of their skills.
	for _, link := range subfolders(m.pluginLinks()) {
		dir := realPath(link)
		for range 3 {
			dir = filepath.Dir(dir)
			if enclosingPackage(filepath.Dir(dir)) != "" {
				add(pluginShipped, dir)
			} else {
				add(pluginInstalled, dir)
			}
		}
	}
	return roots
}

func (m *Machine) pluginLinks() string { return filepath.Join(m.stateDir, "plugin-skills") }

func (m *Machine) pluginEnabled(id string, origin pluginOrigin, manifest object) bool {
	plugins := m.config.child("plugins")
	enabled, allow := plugins.get("entries", id, "enabled"), plugins.list("allow")
	allowed := slices.Contains(allow, id)
	switch {
	case enabled == false || slices.Contains(plugins.list("deny"), id) || len(allow) > 0 && !allowed:
		return false
	case enabled == true:
		return true
	case origin == pluginShipped:
		return manifest.get("enabledByDefault") == true
	}
	return origin == pluginInstalled || allowed
}

// readObject returns the object in a file that OpenClaw ignores when it is absent or broken.
func readObject(path string, limit int) object {
	data, _, err := fileio.Read(path, limit)
	if err != nil || len(data) > limit {
		return nil
	}
	value, _ := json5.Parse(data)
	fields, _ := value.(map[string]any)
	return fields
}
