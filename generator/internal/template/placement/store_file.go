package placement

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A FileStore is a [Store] in one JSON file, whose path it is. The file is made by
// the first save, and each save replaces all of it, so it suits up to a few thousand
// tasks. It takes no lock: only one scheduler at a time may use it.
//
//	config.Store = placement.FileStore("shop.json")
type FileStore string

// Load returns every record. A file that does not exist has none.
func (f FileStore) Load() (map[string][]byte, error) {
	stored, err := f.read()
	if err != nil {
		return nil, err
	}
	records := make(map[string][]byte, len(stored))
	for key, record := range stored {
		records[key] = record
	}
	return records, nil
}

func (f FileStore) read() (map[string]json.RawMessage, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]json.RawMessage{}, nil
	}
	if err != nil {
		return nil, err
	}
	var records map[string]json.RawMessage
	if err := json.Unmarshal(data, &records); err != nil {
		return nil, fmt.Errorf("%s is not a scheduler's file: %w", f, err)
	}
	if records == nil {
		return nil, fmt.Errorf("%s is not a scheduler's file: it holds null", f)
	}
	return records, nil
}

// Save makes all of the changes or none, even if the machine stops meanwhile. Each
// value has to be JSON.
func (f FileStore) Save(changes map[string][]byte) error {
	records, err := f.read()
	if err != nil {
		return err
	}
	for key, record := range changes {
		records[key] = record
		if record == nil {
			delete(records, key)
		}
	}
	data, err := json.Marshal(records)
	if err != nil {
		return fmt.Errorf("%s: %w", f, err)
	}
	return f.replace(data)
}

func (f FileStore) replace(data []byte) error {
	draft, err := os.OpenFile(string(f)+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), string(f)); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		return nil // A folder cannot be synced there.
	}
	folder, err := os.Open(filepath.Dir(string(f)))
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}
