package workdir

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/internal/atomicfile"
	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/skill/bundle"
)

// Tx is a set of changes to one work folder. Its methods that stage changes
// may be called concurrently, for different names.
type Tx struct {
	*State
	mutex *flock.Flock
	// fresh lists the folders that did not exist before, to be removed if they stay empty.
	// Root comes last, and once: with it goes the lock.
	fresh []string

	// unflushed is what was staged. Commit flushes it before anything shows.
	unflushed atomicfile.Batch

	mu      sync.Mutex
	slots   int
	changes []change
}

// Begin waits for the work folder's lock and settles any interrupted change.
// The caller must call Close.
func (d Dir) Begin(ctx context.Context) (*Tx, error) {
	if err := d.checkLinks(); err != nil {
		return nil, err
	}
	freshRoot := !exists(d.Root)
	mutex, err := lockRoot(ctx, d.Root)
	if err != nil {
		return nil, err
	}
	tx := &Tx{mutex: mutex}
	err = d.recover()
	if err == nil {
		tx.State, err = d.read()
	}
	if err != nil {
		return nil, errors.Join(err, tx.mutex.Close())
	}
	for _, folder := range []string{d.Skills, filepath.Join(d.Root, lockfile.Folder)} {
		if !exists(folder) {
			tx.fresh = append(tx.fresh, folder)
		}
	}
	if freshRoot {
		tx.fresh = append(tx.fresh, d.Root)
	}
	return tx, nil
}

// Close drops whatever was not committed, and releases the lock.
func (tx *Tx) Close() {
	// With a journal, the staging folder is the next run's to settle.
	if !exists(tx.journalPath()) {
		_ = removeAll(tx.staging()) // the next run tries again
	}
	for _, folder := range tx.fresh {
		_ = os.Remove(folder) // succeeds only if it is empty
	}
	_ = tx.mutex.Close()
}

// Put stages files to take o's place. With backup, what is there now is kept;
// the result is where it will be.
func (tx *Tx) Put(o *Occupant, entry lockfile.Entry, files *bundle.Bundle, backup bool) (string, error) {
	c := tx.newChange(o, backup)
	c.Entry, c.Swap = &entry, true
	slot := tx.slot(c)
	if err := os.MkdirAll(tx.staging(), folderMode); err != nil {
		return "", err
	}
	if err := fileio.Extract(slot, files); err != nil {
		return "", err
	}
	// Nothing joins the batch until all is written, as a removed file would fail the others' flush.
	var written []string
	create := func(path string, r io.Reader, perm fs.FileMode) error {
		written = append(written, path)
		return fileio.Create(os.OpenFile, path, r, perm)
	}
	err := lockfile.NewReceipt(entry, o.Previous, files.Files).In(o.Name).Write(slot, create)
	if origin := tx.originFor(o, entry, files.Files); origin != nil && err == nil {
		c.Stock, err = new(origin.Entry()), origin.Write(slot, create)
	}
	if err != nil {
		return "", errors.Join(err, removeAll(slot))
	}
	for _, f := range files.Files {
		written = append(written, filepath.Join(slot, filepath.FromSlash(f.Path)))
	}
	tx.unflushed.Add(written, foldersOf(written, slot))
	return tx.add(c), nil
}

// foldersOf returns top, and every folder between it and the files.
func foldersOf(files []string, top string) []string {
	folders := map[string]bool{top: true}
	for _, file := range files {
		for folder := filepath.Dir(file); !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Collect(maps.Keys(folders))
}

// Record makes the records say that o's folder holds entry, and leaves its files alone.
func (tx *Tx) Record(o *Occupant, entry lockfile.Entry) error {
	c := tx.newChange(o, false)
	c.Entry = &entry
	receipt, origin := tx.recordsFor(o, entry)
	if !reflect.DeepEqual(receipt, o.receipt) {
		if err := receipt.Write(o.Path, atomicfile.Write); err != nil {
			return err
		}
	}
	if origin != nil {
		if !reflect.DeepEqual(origin, o.origin) {
			if err := origin.Write(o.Path, atomicfile.Write); err != nil {
				return err
			}
		}
		c.Stock = new(origin.Entry())
	}
	tx.add(c)
	return nil
}

// Pin sets or lifts the pin in each lockfile that lists o.
func (tx *Tx) Pin(o *Occupant, pin lockfile.Pin) {
	c := tx.newChange(o, false)
	c.Pin = &pin
	tx.add(c)
}

// Flatten stages the move of a nested "@owner/slug" to the name [State.FlatName] gives.
func (tx *Tx) Flatten(o *Occupant, name string) {
	c := tx.newChange(o, false)
	c.Name, c.From, c.Swap = name, o.Name, o.Present
	tx.add(c)
}

// Remove stages the removal of o. With backup, its folder is kept; the result
// is where it will be.
func (tx *Tx) Remove(o *Occupant, backup bool) string {
	c := tx.newChange(o, backup)
	c.Swap = o.Present
	return tx.add(c)
}

func (tx *Tx) newChange(o *Occupant, backup bool) change {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.slots++
	c := change{Name: o.Name, Slot: tx.slots}
	if backup && o.Present {
		stem := filepath.Base(o.Path) + time.Now().Format("-20060102-150405")
		c.Backup = stem
		for n := 2; exists(tx.backup(c)); n++ {
			c.Backup = stem + "-" + strconv.Itoa(n)
		}
	}
	return c
}

func (tx *Tx) add(c change) (backup string) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.changes = append(tx.changes, c)
	if c.Backup == "" {
		return ""
	}
	return tx.backup(c)
}

// Commit applies the staged changes. If it fails, each skill is still wholly
// old or wholly new, and the lockfiles say which.
func (tx *Tx) Commit() error {
	pending, err := tx.prepareLockfiles(tx.changes, &tx.unflushed)
	if err != nil {
		return err
	}
	defer pending.discard()
	// One rename needs no journal. Two do, or a crash could leave the lockfiles at odds.
	if !swapsAny(tx.changes) && len(pending.files) < 2 {
		if err := tx.unflushed.Flush(); err != nil {
			return err
		}
		return pending.commit()
	}
	if err := tx.writeJournal(tx.changes, &tx.unflushed); err != nil {
		return err
	}
	if err := tx.swapAll(tx.changes); err != nil {
		return errors.Join(err, tx.recover())
	}
	if err := pending.commit(); err != nil {
		return err
	}
	return tx.finish(tx.changes)
}
