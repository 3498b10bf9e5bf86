package calendar_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/sdk/v1/reservation"
)

// The offsets of bbolt's meta within its page, and of some of its fields.
const (
	metaStart, metaEnd = 16, 80
	pageSizeField      = 24
	freelistField      = 48
	transactionField   = 64
)

var native = binary.NativeEndian

func pageSizeOf(content []byte) int { return int(native.Uint32(content[pageSizeField:])) }

// usedCalendar has had one change after another, so that some of its pages are free.
func usedCalendar(t *testing.T, bookings int) (path string) {
	path = create(t, bookings-3)
	for range 3 {
		check(t, open(t, path).Update(bookAnHour))
	}
	return path
}

func TestEitherMetaPageStandsInForTheOther(t *testing.T) {
	path := usedCalendar(t, 3)
	whole := contentOf(t, path)
	for page := range 2 {
		for offset := metaStart; offset < metaEnd; offset++ {
			damaged := bytes.Clone(whole)
			damaged[page*pageSizeOf(whole)+offset] ^= 1 << (offset % 8)
			check(t, os.WriteFile(path, damaged, 0o600))
			wantHours(t, path, 3)
		}
		check(t, open(t, path).Update(bookAnHour))
		wantHours(t, path, 4)
	}
}

func TestATornCommitLeavesTheFileAsItWas(t *testing.T) {
	path := usedCalendar(t, 3)
	before := contentOf(t, path)
	check(t, open(t, path).Update(bookAnHour))
	after, size := contentOf(t, path), pageSizeOf(before)
	written := int(native.Uint64(after[transactionField:])%2) * size
	for reached := metaStart; reached <= transactionField+8; reached++ {
		// The new pages are all there, and the new meta is only begun.
		torn := bytes.Clone(after)
		copy(torn, before[:2*size])
		copy(torn[written:], after[written:written+reached])
		check(t, os.WriteFile(path, torn, 0o600))
		wantHours(t, path, 3)
	}
	check(t, open(t, path).Update(bookAnHour))
	wantHours(t, path, 4)
}

func TestTheFirstFormatTellsAFlippedBitFromATornWrite(t *testing.T) {
	whole := contentOf(t, "testdata/format-1.calendar")
	newer, older := 0, pageSizeOf(whole)
	if native.Uint64(whole[older+transactionField:]) > native.Uint64(whole[transactionField:]) {
		newer, older = older, newer
	}
	path := filepath.Join(t.TempDir(), "calendar")
	flip := func(offset int) error {
		damaged := bytes.Clone(whole)
		damaged[offset] ^= 4
		check(t, os.WriteFile(path, damaged, 0o600))
		_, err := read(path)
		return err
	}
	for offset := metaStart; offset < metaEnd; offset++ {
		if err := flip(newer + offset); !errors.Is(err, calendar.ErrDamaged) {
			t.Errorf("byte %d of the newer meta: %v", offset, err)
		}
		check(t, flip(older+offset))
	}
	torn := bytes.Clone(whole)
	native.PutUint64(torn[older+transactionField:], native.Uint64(whole[newer+transactionField:])+1)
	native.PutUint64(torn[older+freelistField:], 99)
	check(t, os.WriteFile(path, torn, 0o600))
	_, err := read(path)
	check(t, err)
}

func TestPagesThatWouldMisleadAreRefused(t *testing.T) {
	path := usedCalendar(t, 100)
	whole, running := contentOf(t, path), open(t, path)
	size := pageSizeOf(whole)
	freelist := int(native.Uint64(whole[freelistField:])) * size
	eachBranch := func(content []byte, change func(number int, page []byte)) {
		for number := 2; number < len(content)/size; number++ {
			if page := content[number*size:]; native.Uint16(page[8:]) == 1 {
				change(number, page)
			}
		}
	}
	for name, damage := range map[string]func(content []byte){
		"a list of free pages of another kind": func(content []byte) { content[freelist+8] ^= 0x11 },
		"an endless list of free pages":        func(content []byte) { copy(content[freelist+10:], "\xff\xff\x00\x00\x00\x00\xff\xff\xff\xff\xff") },
		"a free page that is in use":           func(content []byte) { copy(content[freelist+16:], content[32:40]) },
		"a page that leads to itself": func(content []byte) {
			eachBranch(content, func(number int, page []byte) { native.PutUint64(page[24:], uint64(number)) })
		},
		"a key that leads astray": func(content []byte) {
			eachBranch(content, func(_ int, page []byte) { page[32+native.Uint32(page[32:])] = 'z' })
		},
	} {
		damaged := bytes.Clone(whole)
		damage(damaged)
		check(t, os.WriteFile(path, damaged, 0o600))
		_, readErr := read(path)
		for _, err := range []error{readErr, running.Update(bookAnHour), running.View(func(*reservation.Plan) error { return nil })} {
			if !errors.Is(err, calendar.ErrDamaged) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if !bytes.Equal(contentOf(t, path), damaged) {
			t.Errorf("%s: the file was changed", name)
		}
	}

	// No refusal has left the file locked.
	check(t, os.WriteFile(path, whole, 0o600))
	check(t, running.Update(bookAnHour))
	wantHours(t, path, 101)
}

// Whichever byte of a page's header or first elements is damaged, the file is
// refused, or else can be read whole and changed.
func TestDamageToTheLayoutOfAnyPage(t *testing.T) {
	path := usedCalendar(t, 30)
	whole := contentOf(t, path)
	size := pageSizeOf(whole)
	for page := 2; page < int(native.Uint64(whole[freelistField+8:])); page++ {
		for offset := range 48 {
			damaged := bytes.Clone(whole)
			damaged[page*size+offset] ^= 1 << ((page + offset) % 8)
			check(t, os.WriteFile(path, damaged, 0o600))
			if _, err := read(path); errors.Is(err, calendar.ErrDamaged) || errors.Is(err, calendar.ErrNotCalendar) {
				continue
			}
			wantHours(t, path, 30)
			if offset%16 == 10 {
				check(t, open(t, path).Update(bookAnHour))
				wantHours(t, path, 31)
			}
		}
	}
}
