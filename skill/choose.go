package skill

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Host is what the choice of an install spec depends on. It may describe a
// real machine, or a typical one for a page that shows each platform.
type Host struct {
	// OS is the platform by Node's name: darwin, linux or win32.
	OS string
	// Arch is the CPU by Go's name, such as amd64. Empty matches every CPU.
	Arch string
	// PreferBrew puts Homebrew first, as OpenClaw does by default.
	PreferBrew bool
	// Managers lists the kinds whose package manager is present. Downloads need none.
	Managers []Kind
	// Missing lists the programs to obtain, as [Requirements.MissingPrograms] returns them.
	Missing []string
}

// MissingPrograms lists the programs in Bins that are not found, then all of
// AnyBins if none of those is.
func (r Requirements) MissingPrograms(found func(program string) bool) []string {
	var missing []string
	wanted := r.Bins
	if !slices.ContainsFunc(r.AnyBins, found) {
		wanted = slices.Concat(r.Bins, r.AnyBins)
	}
	for _, program := range wanted {
		if !slices.Contains(missing, program) && !found(program) {
			missing = append(missing, program)
		}
	}
	return missing
}

// ChooseInstall returns the specs that may supply a missing program on host.
//
// Usable specs come best first, in OpenClaw's order: brew if preferred, uv,
// node, brew, go, download. Homebrew stands in for a missing uv or go, since
// it can install them. Manual specs are left to a person: their manager is
// absent, or they must not be run. Specs for another platform or CPU, or for
// programs that are not missing, are in neither list.
func (r Reading) ChooseInstall(host Host) (usable, manual []InstallSpec) {
	if !runsOn(r.OS, host.OS) {
		return nil, nil
	}
	for _, spec := range r.Install {
		switch {
		case !spec.fits(host) || len(r.Supplies(spec, host.Missing)) == 0:
		case spec.Manual == "" && host.canRun(spec.Kind):
			usable = append(usable, spec)
		default:
			manual = append(manual, spec)
		}
	}
	slices.SortStableFunc(usable, func(a, b InstallSpec) int {
		return cmp.Compare(host.rank(a), host.rank(b))
	})
	return usable, manual
}

// Supplies returns those of the missing programs that spec is expected to
// supply: the ones it declares, else the required program that it is named
// after, else all of them.
func (r Reading) Supplies(spec InstallSpec, missing []string) []string {
	offered := spec.Bins
	if len(offered) == 0 {
		name := spec.namesake(slices.Concat(r.Requires.Bins, r.Requires.AnyBins))
		if name == "" {
			return slices.Clone(missing)
		}
		offered = []string{name}
	}
	return slices.DeleteFunc(slices.Clone(missing), func(program string) bool {
		return !slices.Contains(offered, program)
	})
}

// namesake returns the program that the spec's target is named after, if any.
// A download's name may go on, as in tool-linux-x64.
func (s InstallSpec) namesake(programs []string) (best string) {
	name := path.Base(cmp.Or(s.Formula, s.Package, s.Module, s.Dest, s.URL))
	if end := strings.IndexAny(name, "@[=<>!~?"); end >= 0 {
		name = name[:end]
	}
	for _, program := range programs {
		rest, found := strings.CutPrefix(name, program)
		if found && len(program) > len(best) && (rest == "" || s.Kind == KindDownload && strings.ContainsAny(rest[:1], "-_.")) {
			best = program
		}
	}
	return best
}

func (h Host) canRun(kind Kind) bool {
	switch kind {
	case KindDownload:
		return true
	case KindUV, KindGo:
		return slices.Contains(h.Managers, kind) || slices.Contains(h.Managers, KindBrew)
	case KindBrew, KindNode:
		return slices.Contains(h.Managers, kind)
	}
	return false
}

func (h Host) rank(spec InstallSpec) int {
	if spec.Kind == KindBrew && h.PreferBrew {
		return -1
	}
	order := []Kind{KindUV, KindNode, KindBrew, KindGo, KindDownload}
	rank := slices.Index(order, spec.Kind)
	if spec.Kind == KindDownload {
		// One that names exactly this CPU beats one that is vague, or silent.
		if !slices.Equal(spec.hints(cpusNamed), []string{h.Arch}) {
			rank++
		}
	}
	return rank
}

func runsOn(platforms []string, os string) bool {
	return len(platforms) == 0 || slices.Contains(platforms, os)
}

func (s InstallSpec) fits(host Host) bool {
	if s.Kind != KindDownload {
		return runsOn(s.OS, host.OS)
	}
	platforms := s.OS
	if named := s.hints(platformsNamed); len(platforms) == 0 {
		platforms = named
	}
	return runsOn(platforms, host.OS) && (host.Arch == "" || runsOn(s.hints(cpusNamed), host.Arch))
}

// hints returns what the most telling text of a download names: its file
// name, else folders such as /linux/amd64/, else its label, else its id.
func (s InstallSpec) hints(named func(word string) []string) []string {
	var file, folders string
	if address, err := url.Parse(s.URL); err == nil {
		folders, file = path.Split(address.Path)
	}
	sources := [][]string{hintWords(file), platformFolders(folders), hintWords(s.Label), hintWords(s.ID)}
	for _, words := range sources {
		var names []string
		for _, word := range words {
			// A program may itself be called mac-cleanup or intel-top.
			if !slices.ContainsFunc(s.Bins, func(bin string) bool { return slices.Contains(hintWords(bin), word) }) {
				names = append(names, named(word)...)
			}
		}
		if len(names) > 0 {
			slices.Sort(names)
			return slices.Compact(names)
		}
	}
	return nil
}

// platformFolders keeps the folders that name nothing but a platform, which
// leaves out owners and repositories such as /apple/ or /linux-tools/.
func platformFolders(folders string) []string {
	var kept []string
	for folder := range strings.SplitSeq(folders, "/") {
		words := hintWords(folder)
		if !slices.ContainsFunc(words, func(word string) bool {
			return word == "intel" || platformsNamed(word) == nil && cpusNamed(word) == nil
		}) {
			kept = append(kept, words...)
		}
	}
	return kept
}

func hintWords(text string) []string {
	text = strings.ReplaceAll(Slugify(text), "-", " ")
	text = strings.ReplaceAll(text, "x86 64", "amd64")
	text = strings.ReplaceAll(text, "apple silicon", "applesilicon")
	return strings.Fields(text)
}

func platformsNamed(word string) []string {
	switch word {
	case "linux", "linux64", "linux32", "appimage":
		return []string{"linux"}
	case "darwin", "mac", "macos", "macosx", "osx", "applesilicon":
		return []string{"darwin"}
	case "windows", "win", "win32", "win64", "exe":
		return []string{"win32"}
	case "freebsd", "openbsd", "netbsd":
		return []string{word}
	}
	return nil
}

func cpusNamed(word string) []string {
	switch word {
	case "amd64", "x64", "intel", "linux64", "win64":
		return []string{"amd64"}
	case "arm64", "aarch64", "armv8", "applesilicon":
		return []string{"arm64"}
	case "arm":
		return []string{"arm", "arm64"}
	case "armv6", "armv6l", "armv7", "armv7l", "armhf", "arm32":
		return []string{"arm"}
	case "i386", "i686", "386", "ia32", "linux32":
		return []string{"386"}
	case "x86":
		return []string{"386", "amd64"}
	case "universal", "universal2":
		return []string{"amd64", "arm64"}
	case "riscv64", "ppc64le", "s390x", "loong64":
		return []string{word}
	}
	return nil
}
