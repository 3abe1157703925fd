package workdir

import (
	"maps"
	"slices"
	"strings"

	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/skill/bundle"
)

// Edit is one way in which a folder differs from what was installed.
type Edit struct {
	Path string `json:"path"`
	// Change is "edited", "added" or "removed".
	Change string `json:"change"`
}

// Edits finds the user's changes, offline. If there is no record to compare
// with, known is false and the whole folder may be the user's work.
func (o *Occupant) Edits() (edits []Edit, known bool, err error) {
	if !o.Present {
		return nil, true, nil
	}
	o.reread()
	if o.isLink || o.baseline == nil && o.origin == nil {
		return nil, o.Skill.Digest != "" && o.Holds(o.Skill.Digest), nil
	}
	files, err := bundle.ScanDir(o.Path)
	if err != nil {
		return nil, false, err
	}
	if o.baseline != nil {
		return compare(o.baseline, files), true, nil
	}
	return nil, untouchedSinceStockInstall(o.origin, files), nil
}

// Assume supplies the files that were installed, for a folder that has no receipt.
func (o *Occupant) Assume(files []bundle.File) {
	if !o.Ours() {
		// A registry replaces the _meta.json that was published.
		o.baseline = slices.DeleteFunc(slices.Clone(files), func(f bundle.File) bool { return isRegistryFile(f.Path) })
	}
}

// Holds reports whether the folder's files, apart from litter, have this digest.
func (o *Occupant) Holds(digest string) bool {
	if !o.Present || o.isLink {
		return false
	}
	files, err := bundle.ScanDir(o.Path)
	return err == nil && bundle.Digest(slices.DeleteFunc(files, func(f bundle.File) bool { return isLitter(f.Path) })) == digest
}

func untouchedSinceStockInstall(origin *lockfile.Origin, files []bundle.File) bool {
	if origin.FileTreeSHA256 == lockfile.FileTreeHash(files) {
		return true
	}
	// The fingerprint is blind to these, so it cannot vouch for them.
	unseen := func(f bundle.File) bool {
		path := "/" + f.Path
		return !isLitter(f.Path) && (strings.Contains(path, "/.") || strings.Contains(path, "/node_modules/"))
	}
	return origin.Fingerprint == bundle.Fingerprint(files) && !slices.ContainsFunc(files, unseen)
}

func compare(installed, files []bundle.File) []Edit {
	var edits []Edit
	missing := make(map[string]string, len(installed))
	for _, f := range installed {
		missing[f.Path] = f.SHA256
	}
	for _, f := range files {
		sum, wasInstalled := missing[f.Path]
		delete(missing, f.Path)
		switch {
		case wasInstalled && sum != f.SHA256:
			edits = append(edits, Edit{f.Path, "edited"})
		case !wasInstalled && !isLitter(f.Path):
			edits = append(edits, Edit{f.Path, "added"})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(missing)) {
		edits = append(edits, Edit{path, "removed"})
	}
	return edits
}

// isLitter reports whether a file appears without the user doing anything:
// registries, desktops and Python leave these behind.
func isLitter(path string) bool {
	switch path[strings.LastIndex(path, "/")+1:] {
	case ".DS_Store", "Thumbs.db", "desktop.ini":
		return true
	}
	return isRegistryFile(path) || strings.Contains("/"+path, "/__pycache__/")
}

func isRegistryFile(path string) bool { return path == "_meta.json" || path == "skill-card.md" }
