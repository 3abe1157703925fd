package openclaw

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"clawhub.example/clawhub/internal/jstext"
	"clawhub.example/clawhub/internal/skilldir"
)

// Inventory is the skills of a machine at one moment.
type Inventory struct {
	// Skills holds every candidate, ready or not, sorted by name as OpenClaw
	// sorts. Among namesakes the winner is first. A folder that is reached
	// through several roots is listed once.
	Skills []*Skill
	// Package is the folder of the installed OpenClaw, or "" if none was found.
	Package string

	m     *Machine
	roots []root
	byDir map[string]*Skill // the first of Skills in each real folder
}

// Scan finds every skill and tries it against the gates and the catalog's budget.
// A skill that cannot be read is listed with the reason, so Scan itself does not fail.
func (m *Machine) Scan() *Inventory {
	gates := m.newGates()
	inv := &Inventory{m: m, Package: m.findPackage(gates.searchPath)}
	inv.roots = m.roots(gates.searchPath, inv.Package)
	roots := slices.Concat(m.earlierRoots(), inv.roots)
	found := make([][]*Skill, len(roots))
	// Side by side, as the walk of each uses one processor.
	inParallel(len(roots), func(i int) { found[i] = m.loadRoot(roots[i]) })
	inv.Skills = m.settle(slices.Concat(found...))
	inv.byDir = make(map[string]*Skill, len(inv.Skills))
	for _, s := range slices.Backward(inv.Skills) {
		inv.byDir[s.realDir] = s
	}
	inv.evaluate(gates)
	return inv
}

func (m *Machine) loadRoot(r root) []*Skill {
	limits := m.limits()
	candidates := m.walk(r, limits)
	skills := make([]*Skill, len(candidates))
	inParallel(len(skills), func(i int) { skills[i] = m.load(candidates[i], r, limits) })
	loaded := 0
	for _, s := range skills {
		if r.source == SourceNone {
			s.discovery = slices.Insert(s.discovery, 0, m.unseen(r.dir))
		} else if len(s.discovery) == 0 {
			if loaded++; loaded > limits.loaded {
				s.discovery = []Problem{{KindCut,
					fmt.Sprintf("OpenClaw loads only the first %d skills of %s", limits.loaded, m.Abbreviate(r.dir)),
					m.limitFix("maxSkillsLoadedPerSource", len(skills))}}
			}
		}
	}
	return skills
}

// settle takes skills in rising precedence, lets the last of each name hide the others, and sorts them.
func (m *Machine) settle(skills []*Skill) []*Skill {
	// Put those that OpenClaw loads first, highest precedence first.
	slices.Reverse(skills)
	slices.SortStableFunc(skills, func(a, b *Skill) int { return min(len(a.discovery), 1) - min(len(b.discovery), 1) })
	winners := make(map[string]*Skill, len(skills))
	seen := make(map[[2]string]bool, len(skills))
	kept := skills[:0]
	for _, s := range skills {
		identity := [2]string{s.realDir, s.Name}
		if seen[identity] {
			continue
		}
		seen[identity] = true
		kept = append(kept, s)
		if len(s.discovery) > 0 {
			continue
		}
		if s.HiddenBy = winners[s.Name]; s.HiddenBy == nil {
			winners[s.Name] = s
			continue
		}
		s.discovery = []Problem{{KindHidden,
			fmt.Sprintf("%s has the same name, %q, and takes its place", m.Abbreviate(s.HiddenBy.Dir), s.Name),
			"remove one of the two, or change the name in its SKILL.md"}}
	}
	slices.SortStableFunc(kept, func(a, b *Skill) int { return cmp.Or(jstext.Collate(a.Name, b.Name), strings.Compare(a.Name, b.Name)) })
	return kept
}

// Find returns the skills that have this name, the winner first. If there are
// none it tries folder names and keys, then folders of a root that hold no skill.
func (inv *Inventory) Find(name string) []*Skill {
	var named, related []*Skill
	for _, s := range inv.Skills {
		if s.Name == name {
			named = append(named, s)
		} else if s.folder == name || s.Key == name {
			related = append(related, s)
		}
	}
	if len(named) > 0 {
		return named
	}
	if len(related) > 0 || name == "." || !filepath.IsLocal(name) {
		return related
	}
	for _, r := range slices.Backward(inv.roots) {
		if dir := filepath.Join(r.dir, name); isDir(dir) {
			related = append(related, inv.At(dir))
		}
	}
	return related
}

// At returns the skill in a folder. It is never nil: a folder that the scan
// did not reach is read now, and its problems say why OpenClaw does not see it.
func (inv *Inventory) At(dir string) *Skill {
	m := inv.m
	dir = absolute(m.dir, dir)
	if s := inv.byDir[dir]; s != nil {
		return s // without the system calls that resolve a path
	}
	c := candidate{dir: dir, realDir: realPath(dir)}
	if s := inv.byDir[c.realDir]; s != nil {
		return s
	}
	if !hasManifest(dir) {
		entries, _ := readEntries(dir)
		for _, entry := range entries {
			if skilldir.IsMisnamedManifest(entry.Name()) {
				c.misnamed = entry.Name()
			}
		}
	}
	var r root
	r, c.obstacle = inv.whyUnseen(c)
	return m.Evaluate(m.load(c, r, m.limits()))
}

// whyUnseen returns the root around a folder that is not in the inventory, and what keeps it out.
func (inv *Inventory) whyUnseen(c candidate) (root, *Problem) {
	m := inv.m
	for _, r := range slices.Backward(inv.roots) {
		rest, inside := strings.CutPrefix(c.realDir, realPath(r.dir)+string(filepath.Separator))
		if !inside {
			continue
		}
		if !hasManifest(c.dir) {
			return r, nil
		}
		fix := "move it directly into " + m.Abbreviate(r.dir)
		names := strings.Split(rest, string(filepath.Separator))
		if i := slices.IndexFunc(names, skipped); i >= 0 {
			return r, &Problem{KindUnseen, fmt.Sprintf("OpenClaw skips folders with names such as %q", names[i]), fix + ", under a name without a leading dot"}
		}
		return r, &Problem{KindUnseen, "it lies inside another skill, or beyond where OpenClaw searches", fix}
	}
	unseen := m.unseen(filepath.Dir(c.dir))
	if filepath.Base(filepath.Dir(c.dir)) != "skills" {
		unseen = m.unseen(c.dir) // its neighbours need not be skills
	}
	return root{}, &unseen
}

func (m *Machine) unseen(dir string) Problem {
	return Problem{KindUnseen, "OpenClaw does not read " + m.Abbreviate(dir),
		fmt.Sprintf("move the skill to %s, or %s", m.Abbreviate(filepath.Join(m.stateDir, "skills")),
			m.configFix(jsonList(append(m.config.list("skills", "load", "extraDirs"), m.Abbreviate(dir))...), "skills", "load", "extraDirs"))}
}

// inParallel calls do for each index below n, on every processor.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
