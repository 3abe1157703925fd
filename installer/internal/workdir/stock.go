package workdir

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/skill/bundle"
)

// uninstalledByStock tells a skill that a stock client removed from one that
// skills.lock brought from another machine and that was never here.
func (s *State) uninstalledByStock(name string) bool {
	_, shared := slices.BinarySearch(s.shared, name)
	return shared && !s.Frozen && s.stock.Found() && !s.stock.Has(name) && !exists(s.Path(name))
}

// pin returns the pin of whichever lockfile changed last.
func (s *State) pin(name string) lockfile.Pin {
	theirs, changed := s.stock.Pin(name)
	entry, locked := s.lock.Skills[name]
	if !locked || changed || theirs.Pinned && entry.Pinned || s.uninstalledByStock(name) {
		return theirs
	}
	if entry.Pinned {
		// A pin does not outlive the version that a stock client has replaced.
		if origin := lockfile.ReadOrigin(s.Path(name)); origin != nil && origin.InstalledVersion != entry.Version && lockfile.ReadReceipt(s.Path(name)) == nil {
			return theirs
		}
	}
	return entry.Pin
}

func (s *State) setPin(name string, pin lockfile.Pin) {
	entry, locked := s.lock.Skills[name]
	if entry.Pin = pin; locked {
		s.lock.Skills[name] = entry
	}
	s.stock.SetPin(name, pin, locked)
}

// inBoth returns the names that both lockfiles have, sorted.
func (s *State) inBoth() []string {
	return slices.DeleteFunc(s.stock.Names(), func(name string) bool { _, locked := s.lock.Skills[name]; return !locked })
}

// stillShared also keeps the names that have since left skills.lock alone, so that a prune knows them for ours.
func (s *State) stillShared() []string {
	return slices.DeleteFunc(s.stock.Names(), func(name string) bool {
		_, locked := s.lock.Skills[name]
		_, wasLocked := slices.BinarySearch(s.shared, name)
		return !locked && !wasLocked
	})
}

// Stale reports whether the lockfiles disagree on pins or uninstalls, which any commit mends.
func (s *State) Stale() bool {
	return !slices.Equal(s.stillShared(), s.shared) || slices.ContainsFunc(s.inBoth(), func(name string) bool {
		theirs, changed := s.stock.Pin(name)
		return changed || theirs != s.lock.Skills[name].Pin
	})
}

// adoptStockChanges brings the stock clients' pins and uninstalls into skills.lock.
func (s *State) adoptStockChanges() {
	for name := range s.lock.Skills {
		if s.uninstalledByStock(name) {
			delete(s.lock.Skills, name)
		} else {
			s.setPin(name, s.pin(name))
		}
	}
}

// share brings skills.lock's pins into lock.json.
func (s *State) share() {
	for _, name := range s.inBoth() {
		// A stock client's pin waits for a run that may change skills.lock.
		if _, changed := s.stock.Pin(name); !changed || !s.Frozen {
			s.stock.SetPin(name, s.lock.Skills[name].Pin, true)
		}
	}
	s.shared = s.stillShared()
}

// Displaced returns the skills whose folder may not be their slug because they are nested or renamed.
func (s *State) Displaced() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return nestedOwner(name) == "" && s.lock.Skills[name].Formerly == "" })
}

// FlatName returns the plain name for a nested "@owner/slug", or "" if o is not
// nested or cannot move. One nested name stops OpenClaw updating any skill.
func (s *State) FlatName(o *Occupant) string {
	if nestedOwner(o.Name) == "" || !o.Listed || o.isLink || isLink(filepath.Dir(o.Path)) {
		return ""
	}
	flat := s.Occupant(path.Base(o.Name))
	same := flat.Skill.Owner == o.Skill.Owner && flat.Skill.Slug == o.Skill.Slug
	// Of two entries for one skill, the one without a folder gives way.
	if flat.Present && o.Present || (flat.Present || flat.Listed) && !same {
		return ""
	}
	return flat.Name
}

func (s *State) move(from, to string) {
	entry, locked := s.lock.Skills[from]
	delete(s.lock.Skills, from)
	if _, taken := s.lock.Skills[to]; locked && !taken {
		s.lock.Skills[to] = entry
	}
	s.stock.Move(from, to, nestedOwner(from))
}

// originFor returns the stock clients' record of a skill. They take a folder's
// name for the slug, so one that has another gets none, nor does one from no registry.
func (s *State) originFor(o *Occupant, entry lockfile.Entry, files []bundle.File) *lockfile.Origin {
	if entry.Direct() {
		return nil
	}
	if former := entry.FormerRef(); path.Base(o.Name) != entry.Slug {
		if path.Base(o.Name) != former.Slug {
			return nil
		}
		entry.Owner, entry.Slug = cmp.Or(former.Owner, entry.Owner), former.Slug
	}
	o.reread()
	installedAt := time.Now().UnixMilli()
	// A version that is only put back keeps its time, so a committed record does not change.
	if old, ok := s.stock.Get(o.Name); ok && old.Version == entry.Version && old.InstalledAt > 0 {
		installedAt = old.InstalledAt
	} else if o.origin != nil && o.origin.InstalledVersion == entry.Version && o.origin.InstalledAt > 0 {
		installedAt = o.origin.InstalledAt
	}
	return lockfile.NewOrigin(entry, files, installedAt)
}

// recordsFor returns what o's folder should say of entry. That is what it says
// now if the installed files are not known, or writing would follow a link.
func (s *State) recordsFor(o *Occupant, entry lockfile.Entry) (*lockfile.Receipt, *lockfile.Origin) {
	o.reread()
	if o.isLink || isLink(filepath.Join(o.Path, lockfile.Folder)) || bundle.Digest(o.baseline) != entry.Digest {
		return o.receipt, o.origin
	}
	return lockfile.NewReceipt(entry, o.Previous, o.baseline).In(o.Name), s.originFor(o, entry, o.baseline)
}

// Records reports whether every record already says that o holds entry.
func (s *State) Records(o *Occupant, entry lockfile.Entry) bool {
	receipt, origin := s.recordsFor(o, entry)
	if o.Locked == nil || *o.Locked != entry || !reflect.DeepEqual(receipt, o.receipt) {
		return false
	}
	stock, inStock := s.stock.Get(o.Name)
	if origin == nil {
		return !inStock
	}
	return reflect.DeepEqual(origin, o.origin) && reflect.DeepEqual(stock, origin.Entry())
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}
