package calendar

import (
	"errors"
	"io/fs"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/allot/allot/internal/system/atomicfile"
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

	switch info, missing := os.Stat(path); {
	case missing != nil:
		err = atomicfile.Create(path, func(draft string) error { return fill(draft, records) })
	case info.Mode().IsRegular() && info.Size() == 0:
		err = fillEmpty(path, records)
	default:
		err = fs.ErrExist
	}
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err // The path is named once, below.
	}
	return describe(path, err)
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
	db, err := openDatabase(path, bolt.Options{Timeout: time.Minute, OpenFile: os.OpenFile})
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
	_, err = db.commit(tx, records)
	return err
}
