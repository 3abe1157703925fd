package workdir

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"strings"

	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill/bundle"
)

// Occupant is whatever has a name in the skills folder or the lockfiles.
type Occupant struct {
	Name, Path string
	// Present reports whether anything is at Path.
	Present bool
	// Listed reports whether either lockfile has the name.
	Listed bool
	// Foreign reports whether a stock client took it from another catalog than a registry's.
	Foreign bool
	// Skill is what the folder holds, else what the lockfiles expect there. It
	// is zero if nobody knows, and partial if a stock client installed it.
	Skill lockfile.Entry
	// Locked is the entry of skills.lock, if any.
	Locked *lockfile.Entry
	// Previous is what a rollback goes back to, if anything. [Tx.Put] writes it to the new receipt.
	Previous *lockfile.Entry

	receipt *lockfile.Receipt
	origin  *lockfile.Origin
	// baseline lists the files that were installed, if they are known.
	baseline []bundle.File
	// shed is set while those three are left on disk.
	shed   bool
	isLink bool
}

// Occupant looks at one name.
func (s *State) Occupant(name string) *Occupant {
	o := &Occupant{Name: name, Path: s.Path(name)}
	o.readFolder()
	if entry, ok := s.lock.Skills[name]; ok && !s.uninstalledByStock(name) {
		o.Locked = &entry
	}
	inStock := s.stock.Has(name)
	var stock lockfile.StockEntry
	if o.receipt == nil { // decoding it is slow, and a receipt says more
		stock, _ = s.stock.Get(name)
	}
	o.Listed, o.Foreign = inStock || o.Locked != nil, o.receipt == nil && s.stock.Foreign(name)
	switch {
	case o.receipt != nil:
		o.Skill, o.Previous = o.receipt.Skill, o.receipt.Previous
	case o.origin != nil:
		o.Skill = stockSkill(o.origin.Slug, o.origin.Entry())
		o.Skill.Owner = cmp.Or(o.Skill.Owner, stockSkill(name, stock).Owner)
	case o.Locked != nil && (!inStock || !o.Present || stock.Version == o.Locked.Version):
		o.Skill = *o.Locked
	case inStock:
		o.Skill = stockSkill(name, stock)
	}
	o.completeFromLock()
	o.Skill.Pin = s.pin(name)
	return o
}

func (o *Occupant) readFolder() {
	info, err := os.Lstat(o.Path)
	if err != nil {
		return
	}
	o.Present, o.isLink = true, info.Mode()&fs.ModeSymlink != 0
	o.readRecords()
}

func (o *Occupant) readRecords() {
	o.receipt, o.origin = lockfile.ReadReceipt(o.Path), lockfile.ReadOrigin(o.Path)
	if o.receipt != nil && o.origin != nil && o.origin.InstalledVersion != o.receipt.Skill.Version {
		o.receipt = nil // a stock client has unpacked another version over ours
	}
	if o.receipt != nil {
		o.baseline = o.receipt.List()
	}
}

// completeFromLock adds what only skills.lock knows, if it speaks of the same skill.
func (o *Occupant) completeFromLock() {
	held, locked := &o.Skill, o.Locked
	if locked == nil || locked.Slug != held.Slug && locked.FormerRef().Slug != held.Slug {
		return
	}
	held.Range = locked.Range
	if held.Source = cmp.Or(held.Source, locked.Source); held.Source == locked.Source && held.Slug == locked.Slug {
		held.Owner = cmp.Or(held.Owner, locked.Owner)
	}
}

func stockSkill(name string, entry lockfile.StockEntry) lockfile.Entry {
	source, _ := api.CanonicalURL(entry.Registry) // old clients record none
	return lockfile.Entry{
		Source:  source,
		Owner:   strings.ToLower(cmp.Or(entry.OwnerHandle, nestedOwner(name))),
		Slug:    strings.ToLower(path.Base(name)),
		Version: entry.Version,
	}
}

// nestedOwner returns the owner in "@owner/slug", and "" for a plain name.
func nestedOwner(name string) string {
	if owner, _, nested := strings.Cut(name, "/"); nested {
		return strings.TrimPrefix(owner, "@")
	}
	return ""
}

// Ours reports whether we wrote the folder.
func (o *Occupant) Ours() bool { return o.receipt != nil || o.shed }

// Shed lets go of the records of a folder that we wrote, which are most of
// what an occupant weighs. They are read again when they are needed.
func (o *Occupant) Shed() {
	if o.Ours() {
		o.receipt, o.origin, o.baseline, o.shed = nil, nil, nil, true
	}
}

func (o *Occupant) reread() {
	if o.shed {
		o.shed = false
		o.readRecords()
	}
}
