package lockfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"

	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
)

const (
	stockLockName = "lock.json"
	originName    = "origin.json"
)

type object = map[string]json.RawMessage

// StockLock is lock.json. What it does not understand, it writes back as it was.
type StockLock struct {
	top object
	// skills stay encoded, which takes half the room.
	skills map[string]json.RawMessage
	found  bool
}

// StockEntry is what we understand of an entry of lock.json. OpenClaw needs
// the fields that it shares with [Origin] to be identical.
type StockEntry struct {
	Version        string     `json:"version"`
	Registry       string     `json:"registry,omitempty"`
	InstalledAt    int64      `json:"installedAt"`
	OwnerHandle    string     `json:"ownerHandle,omitempty"`
	SkillFile      *SkillFile `json:"skillFile,omitempty"`
	FileTreeSHA256 string     `json:"fileTreeSha256,omitempty"`
}

// SkillFile is OpenClaw's record of a SKILL.md.
type SkillFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Origin is origin.json.
type Origin struct {
	Version          int        `json:"version"`
	Registry         string     `json:"registry"`
	Slug             string     `json:"slug"`
	OwnerHandle      string     `json:"ownerHandle,omitempty"`
	InstalledVersion string     `json:"installedVersion"`
	InstalledAt      int64      `json:"installedAt"`
	Fingerprint      string     `json:"fingerprint,omitempty"`
	SkillFile        *SkillFile `json:"skillFile,omitempty"`
	FileTreeSHA256   string     `json:"fileTreeSha256,omitempty"`
}

// StockPath returns the place of lock.json in a work folder.
func StockPath(workdir string) string { return filepath.Join(workdir, Folder, stockLockName) }

// ReadStock returns a work folder's lock.json, which is empty if there is none.
func ReadStock(workdir string) (*StockLock, error) {
	lock := &StockLock{}
	path, err := readStockJSON(workdir, stockLockName, &lock.top)
	if lock.found = !errors.Is(err, fs.ErrNotExist); !lock.found {
		lock.top, err = object{"version": json.RawMessage("1")}, nil
	}
	if err == nil && string(lock.top["version"]) != "1" {
		err = errors.New(`its "version" is not 1`)
	}
	if skills, ok := lock.top["skills"]; ok && err == nil {
		err = json.Unmarshal(skills, &lock.skills)
		delete(lock.top, "skills") // or it would be held twice
	}
	for name, entry := range lock.skills {
		if fault := checkObject(entry); fault != nil {
			err = fmt.Errorf("entry %.120q: %w", name, fault)
		}
		lock.skills[name] = compact(entry)
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	if lock.skills == nil {
		lock.skills = map[string]json.RawMessage{}
	}
	return lock, nil
}

func checkObject(entry json.RawMessage) error {
	if entry[0] != '{' && string(entry) != "null" {
		return errors.New("it is not an object")
	}
	return nil
}

func compact(entry json.RawMessage) json.RawMessage {
	var short bytes.Buffer
	_ = json.Compact(&short, entry) // it has been decoded once
	return bytes.Clone(short.Bytes())
}

// fields decodes an entry. It is nil if there is none.
func (l *StockLock) fields(name string) (fields object) {
	_ = json.Unmarshal(l.skills[name], &fields) // it is an object, or nothing
	return fields
}

// mayHave is false only if no key of an entry starts with prefix. It spares most entries their decoding.
func (l *StockLock) mayHave(name, prefix string) bool {
	return bytes.Contains(l.skills[name], []byte(prefix)) || bytes.Contains(l.skills[name], []byte(`\u`))
}

// edit changes an entry's fields. If they stay the same, so does their order.
func (l *StockLock) edit(name string, change func(object)) {
	before, after := l.fields(name), object{}
	maps.Copy(after, before)
	if change(after); !reflect.DeepEqual(before, after) {
		data, _ := atomicfile.MarshalJSON(after) // the values are JSON
		l.skills[name] = compact(data)
	}
}

func readStockJSON(dir, name string, v any) (path string, err error) {
	for _, folder := range []string{Folder, legacyFolder} {
		path = filepath.Join(dir, folder, name)
		if err = readJSON(path, v); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return path, err
}

// Names returns the keys that can be folders, sorted.
func (l *StockLock) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.skills)), func(name string) bool { return CheckName(name) != nil })
}

// Has reports whether there is an entry.
func (l *StockLock) Has(name string) bool {
	_, ok := l.skills[name]
	return ok
}

// Get returns as much of an entry as has the expected types.
func (l *StockLock) Get(name string) (entry StockEntry, ok bool) {
	data, ok := l.skills[name]
	if ok {
		_ = json.Unmarshal(data, &entry) // fills in what it can
	}
	return entry, ok
}

// Set records an install, and keeps the entry's other keys.
func (l *StockLock) Set(name string, entry StockEntry) error {
	data, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	old, _ := l.Get(name)
	l.edit(name, func(fields object) {
		if old.FileTreeSHA256 != entry.FileTreeSHA256 || old.Version != entry.Version {
			// These are OpenClaw's records of the bytes that were there before.
			delete(fields, "artifact")
			delete(fields, "verification")
		}
		err = json.Unmarshal(data, &fields)
	})
	return err
}

// Move gives an entry another name, and an owner if it lacks one.
func (l *StockLock) Move(from, to, owner string) {
	if l.fields(from) != nil {
		l.skills[to] = l.skills[from]
		l.edit(to, func(fields object) {
			if _, ok := fields["ownerHandle"]; !ok {
				setField(fields, "ownerHandle", owner)
			}
		})
	}
	delete(l.skills, from)
}

// Foreign reports whether a stock client took the skill from another catalog than a registry's.
func (l *StockLock) Foreign(name string) bool {
	fields := l.fields(name)
	return fields["sourceRef"] != nil || fields["requestedReference"] != nil
}

// Delete forgets an entry.
func (l *StockLock) Delete(name string) { delete(l.skills, name) }

// Marshal returns the file's content.
func (l *StockLock) Marshal() ([]byte, error) {
	top := map[string]any{}
	for key, value := range l.top {
		top[key] = value
	}
	top["skills"] = l.skills
	return atomicfile.MarshalJSON(top)
}

// NewOrigin describes an install so that both stock clients see it as untouched.
func NewOrigin(entry Entry, files []bundle.File, installedAt int64) *Origin {
	origin := &Origin{
		Version:          1,
		Registry:         entry.Source,
		Slug:             entry.Slug,
		OwnerHandle:      entry.Owner,
		InstalledVersion: entry.Version,
		InstalledAt:      installedAt,
		Fingerprint:      bundle.Fingerprint(files),
		FileTreeSHA256:   FileTreeHash(files),
	}
	if i := slices.IndexFunc(files, func(f bundle.File) bool { return f.Path == skill.ManifestName }); i >= 0 {
		origin.SkillFile = &SkillFile{Path: skill.ManifestName, SHA256: files[i].SHA256}
	}
	return origin
}

// ReadOrigin returns the origin.json in a skill's folder, or nil if it has no sound one.
func ReadOrigin(dir string) *Origin {
	var origin Origin
	if _, err := readStockJSON(dir, originName, &origin); err != nil || origin.Version != 1 || origin.Slug == "" {
		return nil
	}
	return &origin
}

// Write puts origin.json in a skill's folder.
func (o *Origin) Write(dir string, write Writer) error { return writeRecord(dir, originName, o, write) }

// Entry returns the matching entry of lock.json.
func (o *Origin) Entry() StockEntry {
	return StockEntry{
		Version:        o.InstalledVersion,
		Registry:       o.Registry,
		InstalledAt:    o.InstalledAt,
		OwnerHandle:    o.OwnerHandle,
		SkillFile:      o.SkillFile,
		FileTreeSHA256: o.FileTreeSHA256,
	}
}

// FileTreeHash is OpenClaw's hash of a folder that has no empty subfolder: the
// SHA-256 of a compact JSON array of its entries, depth first.
func FileTreeHash(files []bundle.File) string {
	type node struct {
		Path   string `json:"path"`
		Type   string `json:"type"`
		SHA256 string `json:"sha256,omitempty"`
	}
	depthFirst := func(a, b bundle.File) int {
		return slices.Compare(codeUnits(a.Path), codeUnits(b.Path))
	}
	nodes, seen := []node{}, map[string]bool{}
	for _, f := range slices.SortedFunc(slices.Values(files), depthFirst) {
		for i, c := range f.Path {
			if folder := f.Path[:i]; c == '/' && !seen[folder] {
				seen[folder] = true
				nodes = append(nodes, node{Path: folder, Type: "directory"})
			}
		}
		nodes = append(nodes, node{Path: f.Path, Type: "file", SHA256: f.SHA256})
	}
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(nodes) // strings always encode
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(buf.Bytes())))
}

// codeUnits orders paths as JavaScript orders the names within each folder.
func codeUnits(path string) []uint16 {
	return utf16.Encode([]rune(strings.ReplaceAll(path, "/", "\x00")))
}
