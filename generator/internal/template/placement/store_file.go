package placement

import (
	"errors"
	"fmt"

	"github.com/allot/allot/internal/system/recordfile"
)

// A FileStore is a [FencedStore] in one file of JSON, whose path it is:
//
//	config.Store = placement.FileStore("shop.json")
//
// The first save makes the file, which only its owner can read, and a small one
// beside it whose name ends in ".writer". The folder has to exist, and the path may be a
// symbolic link. Once the file is large, a save appends a line with its changes, so its
// cost does not grow with the number of tasks.
//
// A scheduler's save fails with [ErrStale] if another scheduler has written the file,
// or if the file has vanished or been replaced.
type FileStore string

// Load returns every record. A file that does not exist has none.
func (f FileStore) Load() (map[string][]byte, error) {
	if f == "" {
		return nil, errors.New("the FileStore has no path")
	}
	stored, err := recordfile.Read(string(f))
	if err != nil {
		return nil, f.explain(err)
	}
	records := make(map[string][]byte, len(stored))
	for key, record := range stored {
		records[key] = record
	}
	return records, nil
}

// Save makes all of the changes or none, even if the machine stops meanwhile. Each
// value has to be JSON.
func (f FileStore) Save(changes map[string][]byte) error {
	records := make(recordfile.Records, len(changes))
	for key, record := range changes {
		records[key] = record
	}
	check := func(stored []byte) error {
		if err := CheckSave(stored, changes); err != nil {
			return fmt.Errorf("%s: %w", f, err)
		}
		return nil
	}
	return f.explain(recordfile.Write(string(f), records, recordfile.Guard{Key: RevisionKey, Check: check}))
}

// Fenced marks it as a [FencedStore].
func (FileStore) Fenced() {}

func (f FileStore) explain(err error) error {
	if damage := new(recordfile.DamageError); errors.As(err, &damage) {
		return fmt.Errorf("%s is not a scheduler's file: %w", f, err)
	}
	if errors.Is(err, recordfile.ErrVanished) {
		return fmt.Errorf("%w: %w", err, ErrStale)
	}
	return err
}
