package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantAlone checks a file's content, and that no draft is left beside it.
func wantAlone(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	drafts, _ := filepath.Glob(path + ".*")
	if err != nil || string(got) != want || len(drafts) > 0 {
		t.Errorf("got %q, %v and the drafts %v; want %q", got, err, drafts, want)
	}
}

func TestReplaceKeepsModesAndLinks(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	must(t, os.Symlink("file", link))
	must(t, Replace(link, []byte("old"), 0o600))
	must(t, os.Chmod(path, 0o660))
	must(t, Replace(link, []byte("new"), 0o600))
	wantAlone(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o660 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestFailuresNameTheFile(t *testing.T) {
	loop := filepath.Join(t.TempDir(), "loop")
	must(t, os.Symlink(loop, loop))
	for _, path := range []string{filepath.Join(t.TempDir(), "no", "file"), loop, t.TempDir()} {
		if err := Replace(path, nil, 0o600); err == nil || !strings.Contains(err.Error(), path+": ") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestCreateReplacesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	create := func(text string) error {
		return Create(path, func(draft string) error { return os.WriteFile(draft, []byte(text), 0o600) })
	}
	must(t, create("first"))
	if err := create("second"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantAlone(t, path, "first")
}
