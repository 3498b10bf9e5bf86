package calendar

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/allot/allot/sdk/v1/reservation"
)

// The versions of the layout below. A change to it needs a new version, a reader
// for the old ones, and a new file in testdata.
const (
	firstFormat = "1"
	// currentFormat has the same buckets. Its two meta pages are alike after each
	// change, and its records may be of version 3. A file gets it with its next change.
	currentFormat = "2"
)

var (
	// headerBucket holds the two keys that follow.
	headerBucket = []byte("allot calendar")
	formatKey    = []byte("format")
	// revisionKey has a random value that every change replaces. A counter could
	// come round again after the file was restored from a copy.
	revisionKey = []byte("revision")

	// recordsBucket holds the plan's records, which have checksums and a version of their own.
	recordsBucket = []byte("records")
)

// layOut makes the buckets of a new calendar.
func layOut(tx *bolt.Tx) error {
	if _, err := tx.CreateBucket(headerBucket); err != nil {
		return err
	}
	_, err := tx.CreateBucket(recordsBucket)
	return err
}

// A header is the content of headerBucket.
type header struct {
	format   string
	revision []byte
}

// readHeader also checks that the file is a calendar of a known format.
func readHeader(tx *bolt.Tx) (read header, err error) {
	err = catchDamage(func() error {
		bucket := tx.Bucket(headerBucket)
		if bucket == nil {
			return ErrNotCalendar
		}
		read = header{format: string(bucket.Get(formatKey)), revision: bytes.Clone(bucket.Get(revisionKey))}
		if read.format != firstFormat && read.format != currentFormat {
			return fmt.Errorf("it has format %.20q, and this release reads formats %s and %s", read.format, firstFormat, currentFormat)
		}
		return nil
	})
	return read, err
}

func readPlan(tx *bolt.Tx, now func() time.Time) (*reservation.Plan, error) {
	var records []reservation.Record
	err := catchDamage(func() error {
		bucket := tx.Bucket(recordsBucket)
		if bucket == nil {
			return fmt.Errorf("%w: it has no records", ErrDamaged)
		}
		// Each value is copied here, where a fault in reading it is caught.
		remaining := tx.Size()
		return bucket.ForEach(func(key, value []byte) error {
			remaining -= int64(len(key) + len(value) + 1)
			if remaining < 0 {
				return fmt.Errorf("%w: its records are longer than the file", ErrDamaged)
			}
			records = append(records, reservation.Record{Key: string(key), Value: bytes.Clone(value)})
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	plan, err := reservation.LoadRecords(records, now)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return plan, nil
}

// commit writes records under a new revision, and returns that once it is on disk.
func (db *database) commit(tx *bolt.Tx, records []reservation.Record) (revision []byte, err error) {
	// Within one transaction, bbolt takes quadratic time for keys that come in no order.
	slices.SortFunc(records, func(a, b reservation.Record) int { return strings.Compare(a.Key, b.Key) })
	transaction := tx.ID()
	revision = []byte(rand.Text())
	err = catchDamage(func() error {
		bucket := tx.Bucket(recordsBucket)
		// Ids rise, so most records go at the end, and a page needs little room to spare.
		bucket.FillPercent = 0.9
		for _, record := range records {
			if err := writeRecord(bucket, record); err != nil {
				return err
			}
		}
		header := tx.Bucket(headerBucket)
		if err := cmp.Or(header.Put(formatKey, []byte(currentFormat)), header.Put(revisionKey, revision)); err != nil {
			return err
		}
		return tx.Commit()
	})
	if err == nil {
		db.mirrorMeta(transaction)
	}
	return revision, err
}

func writeRecord(bucket *bolt.Bucket, record reservation.Record) error {
	if record.Value == nil {
		return bucket.Delete([]byte(record.Key))
	}
	return bucket.Put([]byte(record.Key), record.Value)
}

// catchDamage calls use, which calls bbolt. That trusts its file: it panics on a
// page that makes no sense, and faults on one past the end.
func catchDamage(use func() error) (err error) {
	before := debug.SetPanicOnFault(true)
	defer func() {
		debug.SetPanicOnFault(before)
		if recover() != nil {
			err = fmt.Errorf("%w: a page of it is missing or makes no sense", ErrDamaged)
		}
	}()
	return use()
}
