package lockfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// ReadEither returns the entries, by folder, of a file in the format of skills.lock or
// of lock.json. Those of lock.json are completed from the installed skills beside
// it, where there are any. They have no digest, and may lack a source and an owner.
func ReadEither(file string) (map[string]Entry, error) {
	var content struct {
		Version int
		Skills  map[string]json.RawMessage
	}
	err := readJSON(file, &content)
	if err == nil && (content.Version != formatVersion || content.Skills == nil) {
		err = errors.New("it is not a skills.lock or a lock.json of format version 1")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	}
	stock, entries := &StockLock{skills: content.Skills}, map[string]Entry{}
	for name, data := range content.Skills {
		var entry Entry
		if err = cmp.Or(CheckName(name), checkObject(data)); err == nil && stock.fields(name)["digest"] != nil {
			err = cmp.Or(json.Unmarshal(data, &entry), entry.Check())
		} else if err == nil {
			entry = stock.entry(name, filepath.Join(filepath.Dir(file), "..", "skills"))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: entry %.120q: %w", file, name, err)
		}
		entries[name] = entry
	}
	return entries, nil
}

func (l *StockLock) entry(name, skillsDir string) Entry {
	stock, _ := l.Get(name)
	entry := Entry{Source: stock.Registry, Owner: stock.OwnerHandle, Slug: path.Base(name), Version: stock.Version}
	if owner, _, nested := strings.Cut(name, "/"); nested {
		entry.Owner = cmp.Or(entry.Owner, owner[1:])
	}
	if origin := ReadOrigin(filepath.Join(skillsDir, name)); origin != nil {
		entry.Source, entry.Owner = cmp.Or(entry.Source, origin.Registry), cmp.Or(entry.Owner, origin.OwnerHandle)
		entry.Slug = cmp.Or(origin.Slug, entry.Slug)
	}
	if l.Foreign(name) {
		entry.Source = "another catalog"
	}
	return entry
}
