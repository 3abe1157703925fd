package lockfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readStockWith(t *testing.T, skills string) (*StockLock, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, Folder), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(StockPath(dir), []byte(`{"version": 1, "skills": `+skills+`}`), 0o644); err != nil {
		t.Fatal(err)
	}
	return ReadStock(dir)
}

func TestEncodedEntriesReadAsDecodedOnes(t *testing.T) {
	lock, err := readStockWith(t, `{"escaped": {"\u0070inned": true}, "spin": {"version": "1.0.0-pin", "installedAt": 1}, "empty": null}`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"escaped": true, "spin": false, "empty": false, "absent": false} {
		if pin, _ := lock.Pin(name); pin.Pinned != want {
			t.Errorf("%s: got %+v", name, pin)
		}
	}
	before, _ := lock.Marshal()
	lock.SetPin("spin", Pin{}, true)
	lock.SetPin("absent", Pin{Pinned: true}, true)
	err = lock.Set("spin", StockEntry{Version: "1.0.0-pin", InstalledAt: 1})
	if after, _ := lock.Marshal(); err != nil || string(after) != string(before) {
		t.Errorf("nothing changed, yet %s became %s (%v)", before, after, err)
	}
	if _, err := readStockWith(t, `{"odd": 1}`); err == nil || !strings.Contains(err.Error(), `"odd"`) {
		t.Errorf("an entry that is no object: %v", err)
	}
}
