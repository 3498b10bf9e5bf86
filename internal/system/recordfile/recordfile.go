// Package recordfile keeps JSON values by key in one file, at a cost that follows the
// size of a change and not that of the file.
//
// The file is a series of JSON objects, one a line. The first has every record as it
// once was. Each later one is a change, in which null deletes a key. A small file is
// always a single object.
package recordfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/allot/allot/internal/system/atomicfile"
)

// Records has JSON values by their keys.
type Records = map[string]json.RawMessage

// A DamageError says why a file is not one of records.
type DamageError struct{ Err error }

func (e *DamageError) Error() string { return e.Err.Error() }

func (e *DamageError) Unwrap() error { return e.Err }

// ErrVanished says that a file has gone since it was last written, and has not been read since.
var ErrVanished = errors.New("the file has vanished")

const (
	// lockSuffix names the file that writers lock. It is empty until they have written.
	// It is not ".lock", which the user's supervisor may hold for as long as the program runs.
	lockSuffix = ".writer"
	// smallFile is the size up to which a change replaces the whole file.
	smallFile = 32 << 10
	// private is the mode of a new file, whose records may hold secrets.
	private = 0o600
)

// Read returns every record. A file that does not exist has none, if its folder exists.
func Read(path string) (Records, error) {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		if err != nil {
			return nil, err
		}
		return replay(data)
	}
	target, err := atomicfile.Target(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(target)); err != nil {
		return nil, fmt.Errorf("the folder of %s: %w", path, err)
	}
	// The reader knows that there are no records, so it may begin anew.
	if mark, err := os.Stat(target + lockSuffix); err == nil && mark.Size() > 0 {
		return Records{}, os.Truncate(target+lockSuffix, 0)
	}
	return Records{}, nil
}

func replay(data []byte) (Records, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	var records Records
	if err := decoder.Decode(&records); err != nil {
		return nil, &DamageError{err}
	}
	if records == nil {
		return nil, &DamageError{errors.New("it holds null")}
	}
	for {
		rest := bytes.TrimSpace(data[decoder.InputOffset():])
		var changes Records
		err := decoder.Decode(&changes)
		switch {
		case err == nil:
			apply(records, changes)
		case bytes.ContainsRune(rest, '\n'):
			return nil, &DamageError{fmt.Errorf("the change at byte %d: %w", len(data)-len(rest), err)}
		default:
			// A last line that is not whole is a write that a crash cut short, and
			// that nobody was told had succeeded.
			return records, nil
		}
	}
}

func apply(records, changes Records) {
	for key, value := range changes {
		records[key] = value
		if isDeletion(value) {
			delete(records, key)
		}
	}
}

func isDeletion(value json.RawMessage) bool { return value == nil || string(value) == "null" }

// A Guard is asked before a write, while no other writer can get in between.
type Guard struct {
	// Key names a record that most changes set.
	Key string
	// Check is given that record, or nil, and may refuse the write.
	Check func(value []byte) error
}

// Write durably makes all of the changes or none. A nil value deletes its key.
func Write(path string, changes Records, guard Guard) error {
	line, err := json.Marshal(changes)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	line = append(line, '\n')
	target, err := atomicfile.Target(path)
	if err != nil {
		return err
	}
	lock, err := lockFile(target + lockSuffix)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // It holds no data.

	mark, err := lock.Stat()
	if err != nil {
		return err
	}
	if _, err := os.Stat(target); mark.Size() > 0 && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, ErrVanished)
	}
	if err := writeLocked(target, line, changes, guard); err != nil || mark.Size() > 0 {
		return err
	}
	return lock.Truncate(1)
}

// writeLocked makes some changes, of which line is the encoding.
func writeLocked(target string, line []byte, changes Records, guard Guard) error {
	last, size := lastLine(target)
	guarded := last[guard.Key]
	canAppend := last != nil && size > smallFile
	// The whole file is read only when its size passes a power of two, which spreads
	// that cost over the bytes that were appended since.
	grown := size + int64(len(line))
	isDue := bits.Len64(uint64(grown)) > bits.Len64(uint64(size))
	if canAppend && !isDue && !isDeletion(guarded) && !isDeletion(changes[guard.Key]) {
		if err := guard.Check(guarded); err != nil {
			return err
		}
		return appendLine(target, line)
	}

	records, err := Read(target)
	if err != nil {
		return err
	}
	if err := guard.Check(records[guard.Key]); err != nil {
		return err
	}
	apply(records, changes)
	whole, err := json.Marshal(records)
	if err != nil {
		return err
	}
	if canAppend && int64(len(whole)) > grown/2 {
		return appendLine(target, line)
	}
	return atomicfile.Replace(target, append(whole, '\n'), private)
}

// lastLine returns the object on the last line of a file, and the file's size. The
// object is nil if that line is not whole, or cannot be read.
func lastLine(path string) (Records, int64) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	defer file.Close() //nolint:errcheck // It is only read.
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, 0
	}
	for length := int64(4 << 10); ; length *= 4 {
		tail := make([]byte, min(length, size))
		if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
			return nil, size
		}
		tail, isWhole := bytes.CutSuffix(tail, []byte("\n"))
		start := bytes.LastIndexByte(tail, '\n')
		if isWhole && start < 0 && length < size {
			continue
		}
		var last Records
		if !isWhole || json.Unmarshal(tail[start+1:], &last) != nil {
			return nil, size
		}
		return last, size
	}
}

func appendLine(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return cmp.Or(err, file.Sync(), file.Close())
}
