package recordfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var errBehind = errors.New("behind")

// step writes the count n, if the file has the one before it, and a large record.
func step(path string, n int, key string) error {
	changes := Records{"n": []byte(strconv.Itoa(n)), key: []byte(strconv.Quote(strings.Repeat("x", 9000)))}
	return Write(path, changes, Guard{Key: "n", Check: func(value []byte) error {
		if stored, _ := strconv.Atoi(string(value)); stored != n-1 {
			return errBehind
		}
		return nil
	}})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// grown returns a file of ten changes, which is past the size at which they are appended.
func grown(t *testing.T) (path string, data []byte) {
	path = filepath.Join(t.TempDir(), "j")
	for n := 1; n <= 10; n++ {
		check(t, step(path, n, fmt.Sprint("key", n)))
	}
	data, err := os.ReadFile(path)
	check(t, err)
	return path, data
}

func wantCount(t *testing.T, path string, want int) {
	t.Helper()
	records, err := Read(path)
	check(t, err)
	if got := string(records["n"]); got != strconv.Itoa(want) {
		t.Fatalf("the count is %s, want %d", got, want)
	}
}

func TestChangesAreAppendedAndTheFileStaysSmall(t *testing.T) {
	path, before := grown(t)
	check(t, step(path, 11, "key1"))
	after, _ := os.ReadFile(path)
	if !bytes.HasPrefix(after, before) {
		t.Error("the file was written anew")
	}
	for n := 12; n <= 70; n++ {
		check(t, step(path, n, "key1"))
	}
	wantCount(t, path, 70)
	if after, _ := os.ReadFile(path); len(after) > 4*len(before) {
		t.Errorf("%d bytes hold records of %d", len(after), len(before))
	}
}

func TestAWriteThatWasCutShortIsLeftOut(t *testing.T) {
	path, data := grown(t)
	for _, cut := range []int{2, 100, 9000} {
		check(t, os.WriteFile(path, data[:len(data)-cut], 0o600))
		wantCount(t, path, 9)
		check(t, step(path, 10, "other"))
		wantCount(t, path, 10)
	}
}

func TestDamageBeforeTheLastLineIsRefused(t *testing.T) {
	path, data := grown(t)
	data[bytes.IndexByte(data, '\n')+1] = '?'
	check(t, os.WriteFile(path, data, 0o600))
	var damage *DamageError
	if _, err := Read(path); !errors.As(err, &damage) || !strings.Contains(err.Error(), "the change at byte") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatAnEditorSavedReadsTheSame(t *testing.T) {
	path, data := grown(t)
	edited := "\uFEFF" + strings.NewReplacer("\n", "\r\n\r\n", `",`, "\",\r\n  ").Replace(string(data))
	check(t, os.WriteFile(path, []byte(edited), 0o600))
	check(t, step(path, 11, "key1"))
	wantCount(t, path, 11)
}

func TestOnlyOneOfSeveralWritersSucceeds(t *testing.T) {
	path, _ := grown(t)
	var succeeded atomic.Int32
	var writers sync.WaitGroup
	for range 8 {
		writers.Add(1)
		go func() {
			defer writers.Done()
			if step(path, 11, "key1") == nil {
				succeeded.Add(1)
			}
		}()
	}
	writers.Wait()
	if succeeded.Load() != 1 {
		t.Errorf("%d writers succeeded", succeeded.Load())
	}
}

func TestAMissingFileIsEmptyOnlyIfItsFolderExists(t *testing.T) {
	if records, err := Read(filepath.Join(t.TempDir(), "j")); err != nil || len(records) > 0 {
		t.Errorf("got %s and %v", records, err)
	}
	if _, err := Read(filepath.Join(t.TempDir(), "missing", "j")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatHasVanishedIsMadeAgainOnlyAfterARead(t *testing.T) {
	path, _ := grown(t)
	check(t, os.Remove(path))
	if err := step(path, 1, "key"); !errors.Is(err, ErrVanished) {
		t.Errorf("got %v", err)
	}
	_, err := Read(path)
	check(t, errors.Join(err, step(path, 1, "key")))
}
