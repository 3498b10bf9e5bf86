package calendar_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/allot/allot/sdk/v1/reservation"
)

// A file of each released format stays in testdata for good. Each holds the same plan
// as a snapshot, whose content the conformance suite lists.
func TestReleasedFormatsOpenWhole(t *testing.T) {
	for format, snapshot := range map[string]string{"format-1": "version-2", "format-2": "version-3"} {
		path := filepath.Join(t.TempDir(), "calendar")
		check(t, os.WriteFile(path, contentOf(t, "testdata/"+format+".calendar"), 0o600))
		var got bytes.Buffer
		check(t, open(t, path).View(func(plan *reservation.Plan) error { return plan.Save(&got) }))
		if !bytes.Equal(got.Bytes(), contentOf(t, "../conformance/testdata/snapshots/"+snapshot+".binpb")) {
			t.Errorf("%s does not hold the plan that was put in it", format)
		}

		// A change brings the file to the current format, and leaves the other bookings as they were.
		before, err := read(path)
		check(t, err)
		check(t, open(t, path).Update(bookAnHour))
		after, err := read(path)
		check(t, err)
		if len(after) != len(before)+1 || !slices.EqualFunc(before, after[:len(before)], reservation.Booking.Equal) {
			t.Errorf("%s had %v, and has %v", format, before, after)
		}
	}
}
