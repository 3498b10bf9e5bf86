package placement_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/allot/allot/generator/internal/template/placement"
)

func fileWith(t *testing.T, content string) placement.FileStore {
	path := filepath.Join(t.TempDir(), "shop.json")
	check(os.WriteFile(path, []byte(content), 0o600))
	return placement.FileStore(path)
}

func TestAFileStoreOutlastsItsScheduler(t *testing.T) {
	r := newRig(t, roomy)
	r.config.Store = placement.FileStore(filepath.Join(t.TempDir(), "shop.json"))
	r.start(database(100))
	first := r.launchID(0)
	r.start(database(100))
	if r.launchID(0) != first {
		t.Errorf("it ran as %s, and now as %s", first, r.launchID(0))
	}
	r.do(r.Uninstall())
	r.start(database(100))
	if left := must(r.config.Store.Load()); len(left) > 0 || !r.Removed() {
		t.Errorf("an uninstall leaves %s", left)
	}
}

// firstFormat is the file of a scheduler with one stateful task, in version 1 of the records.
const firstFormat = `{"framework":{"version":1,"id":"framework-1","attempts":1},
"task/db":{"run":{"attempt":1,"definition":"b9e6074acaef51c4","launch_ids":["db.1"],"app":"db","agent":{"id":"a1","hostname":"a1"},
"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":1},"allocation_info":{"role":"shop"},"reservations":[{"type":"DYNAMIC","role":"shop","labels":{"labels":[{"key":"allot_owner","value":"framework-1"},{"key":"allot_task","value":"db"},{"key":"allot_token","value":"offer-1"}]}}]},{"name":"disk","type":"SCALAR","scalar":{"value":100},"allocation_info":{"role":"shop"},"reservations":[{"type":"DYNAMIC","role":"shop","labels":{"labels":[{"key":"allot_owner","value":"framework-1"},{"key":"allot_task","value":"db"},{"key":"allot_token","value":"offer-1"}]}}],"disk":{"persistence":{"id":"db.28ebe5c413ac4801"},"volume":{"mode":"RW","container_path":"data"}}},{"name":"mem","type":"SCALAR","scalar":{"value":128},"allocation_info":{"role":"shop"},"reservations":[{"type":"DYNAMIC","role":"shop","labels":{"labels":[{"key":"allot_owner","value":"framework-1"},{"key":"allot_task","value":"db"},{"key":"allot_token","value":"offer-1"}]}}]}]},"claim":{"task_id":"db","token":"offer-1","role":"shop","agent":{"id":"a1","hostname":"a1"},"volumes":["data"]}}}`

func TestTheFirstFormatKeepsOpening(t *testing.T) {
	r := newRig(t)
	r.config.Store = fileWith(t, firstFormat)
	scheduler := must(placement.NewScheduler(r.config, database(100)))
	status := scheduler.Status()[0]
	if scheduler.FrameworkID() != "framework-1" || status.Agent.ID != "a1" || status.Resources.PersistentVolumes().Len() != 1 {
		t.Errorf("the framework %q has %+v", scheduler.FrameworkID(), status)
	}
}

// To start afresh would make a second volume for each stateful task.
func TestADamagedFileIsLeftAlone(t *testing.T) {
	for _, content := range []string{"", "null", "[]", firstFormat[:100]} {
		store := fileWith(t, content)
		_, err := store.Load()
		wantError(t, err, "shop.json is not a scheduler's file")
		wantError(t, store.Save(map[string][]byte{"key": []byte("1")}), "is not a scheduler's file")
		if now := string(must(os.ReadFile(string(store)))); now != content {
			t.Errorf("%q became %q", content, now)
		}
	}
}

func TestAFileThatHasGoneStopsItsScheduler(t *testing.T) {
	for want, disturb := range map[string]func(path string, earlier []byte) error{
		"vanished": func(path string, _ []byte) error { return os.Remove(path) },
		"replaced": func(path string, earlier []byte) error { return os.WriteFile(path, earlier, 0o600) },
	} {
		path := filepath.Join(t.TempDir(), "shop.json")
		w := newWorld(t, "a1")
		w.config.Store = placement.FileStore(path)
		w.start()
		earlier := must(os.ReadFile(path))
		w.set(database(100)).wait(time.Second)
		check(disturb(path, earlier))
		calls, err := w.Replace("db")
		wantError(t, err, want)
		if !errors.Is(err, placement.ErrStale) || len(calls) > 0 {
			t.Errorf("got %v and the calls %v", err, calls)
		}
	}
}

func TestAFileStoreWritesThroughALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "real.json"), filepath.Join(t.TempDir(), "link.json")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	check(placement.FileStore(link).Save(map[string][]byte{"key": []byte("1")}))
	if must(os.Readlink(link)) != target || len(must(placement.FileStore(target).Load())) != 1 {
		t.Error("the link has been replaced")
	}
}

func TestAMissingFolderIsReportedAtOnce(t *testing.T) {
	w := newWorld(t)
	w.config.Store = placement.FileStore(filepath.Join(t.TempDir(), "missing", "shop.json"))
	_, err := placement.NewScheduler(w.config)
	wantError(t, err, "the folder of")
}
