// Package recorded reads the answers recorded from Mesos and YARN.
package recorded

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// Each decodes every line of a recording such as "resources/algebra" into a C,
// and runs check on it as a subtest named for the line.
//
// Recordings are in testdata, or in the folder that ALLOT_RECORDED names. Only
// one that is absent from such a folder skips the test.
func Each[C any](t *testing.T, name string, check func(*testing.T, C)) {
	t.Helper()
	lines := json.NewDecoder(open(t, name))
	for line := 1; ; line++ {
		var c C
		switch err := lines.Decode(&c); {
		case errors.Is(err, io.EOF) && line > 1:
			return
		case err != nil:
			t.Fatalf("%s, line %d: %v", name, line, err)
		}
		t.Run(strconv.Itoa(line), func(t *testing.T) { check(t, c) })
	}
}

func open(t *testing.T, name string) io.Reader {
	t.Helper()
	dir, other := "testdata", os.Getenv("ALLOT_RECORDED")
	if other != "" {
		dir = other
	}
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("no folder of recordings: %v", err)
	}
	f, err := os.Open(filepath.Join(dir, name+".jsonl.gz"))
	if other != "" && errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s has no %s", dir, name)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	r, err := gzip.NewReader(f)
	if err != nil {
		t.Fatalf("%s: %v", f.Name(), err)
	}
	return r
}
