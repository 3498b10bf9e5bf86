// Package calendar keeps a [reservation.Plan] in one file, which several
// processes may use at once. It is the file of the command "allot calendar".
//
// A change is on disk before [File.Update] returns. It is kept whole or not at
// all, also if the process is killed or the disk is full. Only what changed is
// written. The file is a bbolt database, and needs a file system whose locks work.
// One that is damaged is read whole or refused, and never read in part.
package calendar

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/allot/allot/sdk/v1/reservation"
)

// Causes of failure, for [errors.Is]. A missing file is [io/fs.ErrNotExist].
var (
	// ErrNotCalendar means that the file holds something else, or nothing.
	ErrNotCalendar = errors.New("it is not a calendar")
	// ErrDamaged means that the file is cut short, or that its content is not what was written.
	ErrDamaged = errors.New("it is damaged")
	// ErrBusy means that other processes had the file for all of [Options.Patience].
	ErrBusy = errors.New("it is locked by another process")
)

// Options are the settings of an open file. The zero value is the defaults.
type Options struct {
	// Now is the plan's clock. The default is [time.Now].
	Now func() time.Time
	// Patience is how long a call waits for other processes. The default is a minute.
	Patience time.Duration
}

// A File is a calendar on disk. It is safe for concurrent use.
//
// The file is open and locked only during a call, so there is nothing to close,
// and a process that keeps a File keeps nobody out. The plan stays in memory
// between calls, and is read again only after someone else has changed it.
type File struct {
	path    string
	options Options

	mu      sync.Mutex
	turns   turns
	checked lastCheck
	// plan is what the file holds whenever the file has this revision.
	plan     *reservation.Plan
	revision []byte
}

// Open returns the calendar that [Create] made at path. It checks the file's
// format and its pages, and leaves reading the plan to the first call that needs it.
func Open(path string, options Options) (*File, error) {
	options.Patience = cmp.Or(options.Patience, time.Minute)
	f := &File{path: path, options: options}
	if err := f.read(nil); err != nil {
		return nil, err
	}
	return f, nil
}

// View calls read with the plan as it is now, and returns read's error. Whatever
// read changes is undone, so View also serves for a dry run. The function must
// not keep the plan, or use f.
func (f *File) View(read func(*reservation.Plan) error) error {
	if f == nil || read == nil {
		return errNilArgument
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.read(f.refresh); err != nil {
		return err
	}
	return f.plan.Transact(read, nil)
}

// Update calls change with the plan, and stores what it changed. If change
// returns an error, nothing is changed and Update returns that error. Other
// processes wait meanwhile. The function must not keep the plan, or use f.
func (f *File) Update(change func(*reservation.Plan) error) error {
	if f == nil || change == nil {
		return errNilArgument
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// To open a file for writing, bbolt already reads the list of free pages. So a reader checks it first.
	if !f.checked.holdsFor(f.path) {
		if err := f.read(nil); err != nil {
			return err
		}
	}
	return f.inTransaction(readWrite, func(db *database, tx *bolt.Tx) error {
		if err := f.refresh(tx); err != nil {
			return err
		}
		return f.plan.Transact(change, func(changed []reservation.Record) error {
			revision, err := db.commit(tx, changed)
			if err != nil {
				return f.describe(fmt.Errorf("the change was not saved: %w", err))
			}
			f.revision = revision
			f.checked.left, _ = db.file.Stat() // Without it, the file is checked again.
			return nil
		})
	})
}

var errNilArgument = errors.New("calendar: an argument is nil")

// refresh reads the plan, unless the one in memory is current.
func (f *File) refresh(tx *bolt.Tx) error {
	header, err := readHeader(tx)
	if err != nil {
		return f.describe(err)
	}
	if f.plan != nil && bytes.Equal(header.revision, f.revision) {
		return nil
	}
	plan, err := readPlan(tx, f.options.Now)
	if err != nil {
		return f.describe(err)
	}
	f.plan, f.revision = plan, header.revision
	return nil
}

// read checks the file if that is due, and then calls use, unless it is nil, in the same transaction.
func (f *File) read(use func(*bolt.Tx) error) error {
	return f.inTransaction(readOnly, func(db *database, tx *bolt.Tx) error {
		if !f.checked.holdsFor(f.path) {
			f.checked = lastCheck{}
			if err := db.check(tx); err != nil {
				return f.describe(err)
			}
			f.checked.at = time.Now()
			f.checked.left, _ = db.file.Stat() // Without it, the file is checked again.
		}
		if use == nil {
			return nil
		}
		return use(tx)
	})
}

// inTransaction waits for its turn at the file, and calls use in a transaction.
// That is rolled back unless use commits it.
func (f *File) inTransaction(mode access, use func(*database, *bolt.Tx) error) error {
	f.turns.begin()
	defer f.turns.end()
	db, err := openWhenFree(f.path, mode, f.options.Patience)
	if err != nil {
		return f.describe(err)
	}
	defer db.Close() //nolint:errcheck // A commit has reached the disk already.

	tx, err := db.Begin(mode == readWrite)
	if err != nil {
		return f.describe(err)
	}
	defer tx.Rollback() //nolint:errcheck // It fails only after a commit.
	return use(db, tx)
}

func (f *File) describe(err error) error { return describe(f.path, err) }

// describe names the file in an error, unless that is nil.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}
