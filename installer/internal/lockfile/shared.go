package lockfile

import (
	"encoding/json"
	"path/filepath"
	"slices"
)

// The two lockfiles can each change without the other: lock.json through a
// stock client, skills.lock through version control. Two records say what we
// last wrote to both, and so which of them has changed since.
const (
	// sharedName lists the skills that were in both. It is not a key of lock.json,
	// as OpenClaw drops those, and lies with the skills, as it is true of this machine alone.
	sharedName = ".clawhub-shared.json"
	// sharedPinKey marks an entry of lock.json that was pinned in both.
	sharedPinKey = "pinnedInSkillsLock"
	// pinKeys begins every key that is about a pin.
	pinKeys = "pin"
)

// SharedPath returns the place of the list that [ReadShared] reads.
func SharedPath(skillsDir string) string { return filepath.Join(skillsDir, sharedName) }

// ReadShared returns the sorted names that both lockfiles had when we last
// wrote them. A damaged list counts as empty, which loses no skill.
func ReadShared(skillsDir string) []string {
	var names []string
	if readJSON(SharedPath(skillsDir), &names) != nil {
		return nil
	}
	slices.Sort(names)
	return names
}

// Found reports whether lock.json was there to read.
func (l *StockLock) Found() bool { return l.found }

// Pin returns an entry's pin, and whether a stock client has set or lifted it.
func (l *StockLock) Pin(name string) (pin Pin, changed bool) {
	if !l.mayHave(name, pinKeys) {
		return Pin{}, false
	}
	fields := l.fields(name)
	if pin.Pinned = string(fields["pinned"]) == "true"; pin.Pinned {
		_ = json.Unmarshal(fields["pinReason"], &pin.PinReason) // it is optional
	}
	return pin, pin.Pinned != (fields[sharedPinKey] != nil)
}

// SetPin changes the pin of an entry, if there is one. shared says that skills.lock has the same.
func (l *StockLock) SetPin(name string, pin Pin, shared bool) {
	if !pin.Pinned && !l.mayHave(name, pinKeys) || l.fields(name) == nil {
		return
	}
	l.edit(name, func(fields object) {
		for _, key := range []string{"pinned", "pinReason", sharedPinKey} {
			delete(fields, key)
		}
		if !pin.Pinned {
			return
		}
		setField(fields, "pinned", true)
		if pin.PinReason != "" {
			setField(fields, "pinReason", pin.PinReason)
		}
		if shared {
			setField(fields, sharedPinKey, true)
		}
	})
}

func setField[T bool | string](fields object, key string, value T) {
	fields[key], _ = json.Marshal(value) // these types always encode
}
