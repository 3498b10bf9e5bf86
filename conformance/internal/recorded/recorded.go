// Package recorded reads the answers recorded from Mesos and YARN.
package recorded

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"testing"
)

const extension = ".jsonl.gz"

// Read decodes every line of a recording such as "resources/algebra" into a C.
// A recording with no case is an error, since replaying it would prove nothing.
func Read[C any](folder fs.FS, name string) ([]C, error) {
	file, err := folder.Open(name + extension)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s%s: %w", name, extension, err)
	}
	var cases []C
	lines := json.NewDecoder(text)
	for {
		var next C
		err := lines.Decode(&next)
		switch {
		case errors.Is(err, io.EOF) && len(cases) == 0:
			return nil, fmt.Errorf("%s%s holds no case", name, extension)
		case errors.Is(err, io.EOF):
			return cases, nil
		case err != nil:
			return nil, fmt.Errorf("%s%s, line %d: %w", name, extension, len(cases)+1, err)
		}
		cases = append(cases, next)
	}
}

// Exists reports whether a folder has the named recording.
func Exists(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name+extension)
	return !errors.Is(err, fs.ErrNotExist)
}

// Folder returns the folder in which a test finds the named recording: testdata,
// or the one that ALLOT_RECORDED names. It skips the test if the recording is
// absent from the latter.
func Folder(t *testing.T, name string) fs.FS {
	t.Helper()
	dir := os.Getenv("ALLOT_RECORDED")
	if dir == "" {
		return os.DirFS("testdata")
	}
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("no folder of recordings: %v", err)
	}
	folder := os.DirFS(dir)
	if !Exists(folder, name) {
		t.Skipf("%s has no %s", dir, name)
	}
	return folder
}

// Each runs check on every case of a recording in [Folder], as a subtest named for its line.
func Each[C any](t *testing.T, name string, check func(*testing.T, C)) {
	t.Helper()
	cases, err := Read[C](Folder(t, name), name)
	if err != nil {
		t.Fatal(err)
	}
	for i, one := range cases {
		t.Run(strconv.Itoa(i+1), func(t *testing.T) { check(t, one) })
	}
}
