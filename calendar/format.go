package calendar

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/allot/allot/sdk/v1/reservation"
)

// formatVersion names the layout below. A change to it needs a new version, a
// reader for the old one, and a new file in testdata.
const formatVersion = "1"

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
	header, err := tx.CreateBucket(headerBucket)
	if err != nil {
		return err
	}
	if _, err := tx.CreateBucket(recordsBucket); err != nil {
		return err
	}
	return header.Put(formatKey, []byte(formatVersion))
}

// readRevision checks that the file is a whole calendar of a known format, and returns its revision.
func readRevision(tx *bolt.Tx) (revision []byte, err error) {
	if info, err := os.Stat(tx.DB().Path()); err == nil && info.Size() < tx.Size() {
		return nil, fmt.Errorf("%w: it is cut short, at %d of %d bytes", ErrDamaged, info.Size(), tx.Size())
	}
	err = catchDamage(func() error {
		header := tx.Bucket(headerBucket)
		if header == nil {
			return ErrNotCalendar
		}
		if version := header.Get(formatKey); string(version) != formatVersion {
			return fmt.Errorf("it has format %.20q, and this release reads format %s", version, formatVersion)
		}
		revision = bytes.Clone(header.Get(revisionKey))
		return nil
	})
	return revision, err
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
func commit(tx *bolt.Tx, records []reservation.Record) (revision []byte, err error) {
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
		if err := tx.Bucket(headerBucket).Put(revisionKey, revision); err != nil {
			return err
		}
		return tx.Commit()
	})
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
