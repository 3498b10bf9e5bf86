package calendar

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/allot/allot/sdk/v1/reservation"
)

// Create makes a calendar at path that holds a copy of plan. It never replaces
// a file that has anything in it: the error is then [fs.ErrExist].
func Create(path string, plan *reservation.Plan) error {
	if plan == nil {
		return errNilArgument
	}
	records, err := plan.Records()
	if err != nil {
		return describe(path, err)
	}
	// Within one transaction, bbolt takes quadratic time for keys that come in no order.
	slices.SortFunc(records, func(a, b reservation.Record) int { return strings.Compare(a.Key, b.Key) })

	switch info, missing := os.Stat(path); {
	case missing != nil:
		err = createBeside(path, records)
	case info.Mode().IsRegular() && info.Size() == 0:
		err = fillEmpty(path, records)
	default:
		err = fs.ErrExist
	}
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err // Its path may be that of the draft.
	}
	return describe(path, err)
}

// createBeside writes a draft and then gives it its name, so nobody sees half a
// calendar. Unlike a rename, a link fails if another process took the name first.
func createBeside(path string, records []reservation.Record) error {
	draft := fmt.Sprintf("%s.%.8s.tmp", path, rand.Text())
	defer os.Remove(draft) //nolint:errcheck // It may never have been made.
	if err := fill(draft, records); err != nil {
		return err
	}
	if err := os.Link(draft, path); err != nil {
		return errors.Unwrap(err)
	}
	// Some systems cannot sync a directory, and keep its entries by other means.
	if directory, err := os.Open(filepath.Dir(path)); err == nil {
		_ = directory.Sync()
		_ = directory.Close()
	}
	return nil
}

// fillEmpty writes into a file that was made beforehand, which keeps its owner and mode.
func fillEmpty(path string, records []reservation.Record) error {
	err := fill(path, records)
	switch {
	case errors.Is(err, bolterrors.ErrBucketExists), errors.Is(err, bolterrors.ErrTimeout):
		return fs.ErrExist // Another process came first.
	case err != nil:
		_ = os.Truncate(path, 0) // The first error is the one to report.
	}
	return err
}

func fill(path string, records []reservation.Record) error {
	db, err := bolt.Open(path, 0o666, &bolt.Options{Timeout: time.Minute})
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // A commit has reached the disk already.
	tx, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails only after a commit.

	if err := layOut(tx); err != nil {
		return err
	}
	_, err = commit(tx, records)
	return err
}
