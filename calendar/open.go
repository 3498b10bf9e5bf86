package calendar

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// An access says what a process means to do with the file. Readers share bbolt's
// lock on it, and a writer has the lock alone.
type access int

const (
	readOnly access = iota
	readWrite
)

// A database is an open bbolt database, with the file under it.
type database struct {
	*bolt.DB
	file *os.File
}

func openDatabase(path string, options bolt.Options) (*database, error) {
	db, openFile := &database{}, options.OpenFile
	options.OpenFile = func(path string, flag int, mode fs.FileMode) (_ *os.File, err error) {
		db.file, err = openFile(path, flag, mode)
		return db.file, err
	}
	err := catchDamage(func() (err error) {
		db.DB, err = bolt.Open(path, 0o666, &options)
		return err
	})
	return db, err
}

// openWhenFree opens the database, waiting while another process has its lock.
// bbolt would try every 50 ms, and so seldom find the gaps that a busy server
// leaves. This tries more often, and then less so as the wait grows.
func openWhenFree(path string, mode access, patience time.Duration) (*database, error) {
	began := time.Now()
	for {
		db, err := openOnce(path, mode)
		if !errors.Is(err, bolterrors.ErrTimeout) {
			return db, err
		}
		waited := time.Since(began)
		if waited >= patience {
			return nil, fmt.Errorf("%w, and still was after %v", ErrBusy, patience)
		}
		time.Sleep(rand.N(min(pauseLength+waited/20, 25*time.Millisecond)))
	}
}

func openOnce(path string, mode access) (*database, error) {
	db, err := openDatabase(path, bolt.Options{
		ReadOnly: mode == readOnly,
		Timeout:  time.Nanosecond, // Zero would wait for ever.
		OpenFile: openExisting,
	})

	var pathError *fs.PathError
	switch {
	case errors.As(err, &pathError):
		return nil, pathError.Err
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrVersionMismatch):
		return nil, ErrNotCalendar
	case errors.Is(err, bolterrors.ErrChecksum):
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return db, err
}

// openExisting keeps bbolt from making a database of a missing or empty file.
func openExisting(path string, flag int, mode fs.FileMode) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w, or any regular file", ErrNotCalendar)
	case info.Size() == 0:
		return nil, fmt.Errorf("%w: it is empty", ErrNotCalendar)
	}
	return os.OpenFile(path, flag&^os.O_CREATE, mode)
}

// A process that has had the file for a whole turn leaves it alone for a pause.
const (
	turnLength  = 100 * time.Millisecond
	pauseLength = 4 * time.Millisecond
)

// turns keeps a busy process from starving the others. The lock has no queue,
// so one that takes it again at once would always win.
type turns struct {
	// began is when this process last took the file after a pause.
	began time.Time
	// released is when it last let the file go.
	released time.Time
}

func (t *turns) begin() {
	idle := time.Since(t.released)
	if idle < pauseLength && time.Since(t.began) < turnLength {
		return
	}
	time.Sleep(pauseLength - idle)
	t.began = time.Now()
}

func (t *turns) end() { t.released = time.Now() }
