package calendar_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/allot/allot/calendar"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

func clock() time.Time { return time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPlan(t testing.TB) *reservation.Plan {
	t.Helper()
	plan, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("gpus:1"), Now: clock})
	check(t, err)
	return plan
}

// create makes a calendar of one gpu, with some bookings.
func create(t testing.TB, bookings int) (path string) {
	t.Helper()
	plan := newPlan(t)
	for range bookings {
		check(t, bookAnHour(plan))
	}
	path = filepath.Join(t.TempDir(), "calendar")
	check(t, calendar.Create(path, plan))
	return path
}

func open(t testing.TB, path string) *calendar.File {
	t.Helper()
	file, err := calendar.Open(path, calendar.Options{Now: clock})
	check(t, err)
	return file
}

func bookAnHour(plan *reservation.Plan) error {
	stage := reservation.Stage{Size: sdk.MustParseQuantities("gpus:1"), Containers: 1, Gang: 1, Duration: time.Hour}
	_, err := plan.Submit(plan.NewID(), "ana", reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true})
	return err
}

// read returns the bookings as a new process would find them.
func read(path string) (bookings []reservation.Booking, err error) {
	file, err := calendar.Open(path, calendar.Options{Now: clock, Patience: 20 * time.Millisecond})
	if err != nil {
		return nil, err
	}
	err = file.View(func(plan *reservation.Plan) error {
		bookings = plan.List(time.Time{}, time.Time{})
		return nil
	})
	return bookings, err
}

// wantHours checks that the file holds so many bookings, one after the other.
func wantHours(t *testing.T, path string, want int) {
	t.Helper()
	bookings, err := read(path)
	check(t, err)
	if len(bookings) != want {
		t.Fatalf("the file has %d bookings, want %d", len(bookings), want)
	}
	for i, booking := range bookings {
		if !booking.Start().Equal(clock().Add(time.Duration(i) * time.Hour)) {
			t.Errorf("booking %d is %v", i, booking)
		}
	}
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func TestFilesOnOnePathTakeTurns(t *testing.T) {
	path := create(t, 0)
	files := []*calendar.File{open(t, path), open(t, path)}
	var group sync.WaitGroup
	for i := range 16 {
		group.Add(1)
		go func() {
			defer group.Done()
			if err := files[i%2].Update(bookAnHour); err != nil {
				t.Error(err)
			}
		}()
	}
	group.Wait()
	wantHours(t, path, 16)
}

func TestViewAndFailedUpdateChangeNothing(t *testing.T) {
	path := create(t, 1)
	before := contentOf(t, path)
	file := open(t, path)
	check(t, file.View(bookAnHour))
	errRegret := errors.New("regret")
	err := file.Update(func(plan *reservation.Plan) error { return errors.Join(bookAnHour(plan), errRegret) })
	if !errors.Is(err, errRegret) || !bytes.Equal(contentOf(t, path), before) {
		t.Fatalf("got %v, or the file changed", err)
	}
	check(t, file.Update(bookAnHour))
	wantHours(t, path, 2)
}

func TestFileRestoredFromACopyIsReadAgain(t *testing.T) {
	path := create(t, 0)
	backup := contentOf(t, path)
	longLived := open(t, path)
	check(t, longLived.Update(func(plan *reservation.Plan) error { return errors.Join(bookAnHour(plan), bookAnHour(plan)) }))

	// The restored file has had as many changes as the one that longLived remembers.
	check(t, os.WriteFile(path, backup, 0o600))
	check(t, open(t, path).Update(bookAnHour))
	check(t, longLived.Update(bookAnHour))
	wantHours(t, path, 2)
}

func TestCreateReplacesNothing(t *testing.T) {
	path := create(t, 1)
	if err := calendar.Create(path, newPlan(t)); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantHours(t, path, 1)
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the directory has %v", entries)
	}

	check(t, os.Truncate(path, 0))
	check(t, calendar.Create(path, newPlan(t)))
	wantHours(t, path, 0)
	if err := calendar.Create(filepath.Join(path+".missing", "calendar"), newPlan(t)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other")
	if _, err := read(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := read(filepath.Dir(path)); !errors.Is(err, calendar.ErrNotCalendar) {
		t.Errorf("a directory: %v", err)
	}
	db, err := bolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, db.Close())
	for _, content := range []string{string(contentOf(t, path)), "", "notes", strings.Repeat("notes\n", 10_000)} {
		check(t, os.WriteFile(path, []byte(content), 0o600))
		if _, err := read(path); !errors.Is(err, calendar.ErrNotCalendar) || string(contentOf(t, path)) != content {
			t.Errorf("%.20q: got %v, or the file changed", content, err)
		}
	}
}

func TestLockedFileAndLaterFormat(t *testing.T) {
	path := create(t, 0)
	db, err := bolt.Open(path, 0, nil)
	check(t, err)
	if _, err := read(path); !errors.Is(err, calendar.ErrBusy) {
		t.Errorf("got %v", err)
	}
	check(t, db.Update(func(tx *bolt.Tx) error { return tx.Bucket([]byte("allot calendar")).Put([]byte("format"), []byte("3")) }))
	check(t, db.Close())
	if _, err := read(path); err == nil || !strings.Contains(err.Error(), `format "3"`) {
		t.Errorf("got %v", err)
	}
}

// Damage to a page that is not in use does no harm, so a damaged file may still open.
func TestDamageIsNeverReadAsFewerBookings(t *testing.T) {
	const bookings = 100
	path := create(t, bookings)
	whole := contentOf(t, path)
	page := os.Getpagesize()
	refusals := 0
	for offset := 2 * page; offset < len(whole); offset += page {
		flipped, zeroed := bytes.Clone(whole), bytes.Clone(whole)
		flipped[offset+page/2] ^= 0x10
		clear(zeroed[offset : offset+page])
		for _, damaged := range [][]byte{whole[:offset], flipped, zeroed} {
			damagedPath := filepath.Join(t.TempDir(), "damaged")
			check(t, os.WriteFile(damagedPath, damaged, 0o600))
			if _, err := read(damagedPath); errors.Is(err, calendar.ErrDamaged) {
				refusals++
			} else {
				wantHours(t, damagedPath, bookings)
			}
		}
	}
	if refusals == 0 {
		t.Error("no damage was noticed")
	}
}

func TestNilArguments(t *testing.T) {
	path := create(t, 0)
	var none *calendar.File
	for i, err := range []error{calendar.Create(path, nil), open(t, path).View(nil), open(t, path).Update(nil), none.View(bookAnHour)} {
		if err == nil {
			t.Errorf("call %d succeeded", i)
		}
	}
}
