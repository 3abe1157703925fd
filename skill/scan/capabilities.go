package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clawhub.example/clawhub/skill"
)

// Capabilities is what a skill asks for. Each list is sorted and never nil.
// The entries are the author's text: escape them before showing them.
type Capabilities struct {
	// Programs are those that it requires or installs.
	Programs []string `json:"programs"`
	// Secrets are the variables and settings that it requires, and the
	// variables with a credential's name that its files read.
	Secrets []string `json:"secrets"`
	// Hosts are those of the addresses in its files, other than this machine.
	Hosts []string `json:"hosts"`
	// Scripts are the paths of the files that can be run.
	Scripts []string `json:"scripts"`
	// InstallSpecs gives each as its kind and target, such as "brew jq".
	InstallSpecs []string `json:"installSpecs"`
	// Always is set if OpenClaw offers the skill whatever it lacks.
	Always bool `json:"always"`
}

// AddedSince returns what c asks for and old did not.
func (c Capabilities) AddedSince(old Capabilities) Capabilities {
	return Capabilities{
		Programs:     without(c.Programs, old.Programs),
		Secrets:      without(c.Secrets, old.Secrets),
		Hosts:        without(c.Hosts, old.Hosts),
		Scripts:      without(c.Scripts, old.Scripts),
		InstallSpecs: without(c.InstallSpecs, old.InstallSpecs),
		Always:       c.Always && !old.Always,
	}
}

// NeedsConsent reports whether c, as the result of AddedSince, has a secret,
// a host, a script or an install spec.
func (c Capabilities) NeedsConsent() bool {
	return len(c.Secrets)+len(c.Hosts)+len(c.Scripts)+len(c.InstallSpecs) > 0
}

// Empty reports whether c asks for nothing.
func (c Capabilities) Empty() bool { return !c.NeedsConsent() && len(c.Programs) == 0 && !c.Always }

func without(list, old []string) []string {
	rest := nameSet{}
	rest.add(list...)
	for _, name := range old {
		delete(rest, name)
	}
	return rest.sorted()
}

type nameSet map[string]struct{}

func (s nameSet) add(names ...string) {
	for _, name := range names {
		if name != "" {
			s[strings.Clone(name)] = struct{}{} // The next file overwrites this one's text.
		}
	}
}

func (s nameSet) sorted() []string {
	names := slices.AppendSeq(make([]string, 0, len(s)), maps.Keys(s))
	slices.Sort(names)
	return names
}

// asks gathers capabilities.
type asks struct {
	programs, secrets, hosts, scripts, specs nameSet
	always                                   bool
	// overflowed is set once a list has been cut at maxMentions.
	overflowed bool
}

// declaredBy takes both readings, as OpenClaw acts on one and the installer on the other.
func declaredBy(m *skill.Manifest) *asks {
	a := &asks{programs: nameSet{}, secrets: nameSet{}, hosts: nameSet{}, scripts: nameSet{}, specs: nameSet{}}
	for _, r := range []skill.Reading{m.Exact, m.Lenient} {
		a.always = a.always || r.Always
		a.programs.add(slices.Concat(r.Requires.Bins, r.Requires.AnyBins)...)
		a.secrets.add(slices.Concat(r.Requires.Env, r.Requires.Config, []string{r.PrimaryEnv})...)
		for _, spec := range r.Install {
			a.programs.add(spec.Bins...)
			target := cmp.Or(spec.Formula, spec.Package, spec.Module, spec.URL, spec.Manual)
			if spec.Tap != "" && !strings.HasPrefix(target, spec.Tap+"/") {
				target = spec.Tap + "/" + target
			}
			a.specs.add(strings.TrimSpace(string(spec.Kind) + " " + target))
		}
	}
	return a
}

func (a *asks) list() Capabilities {
	return Capabilities{a.programs.sorted(), a.secrets.sorted(), a.hosts.sorted(), a.scripts.sorted(), a.specs.sorted(), a.always}
}
