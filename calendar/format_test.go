package calendar_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/allot/allot/sdk/v1/reservation"
)

// A file of each released format stays in testdata for good. The first holds the same
// plan as the snapshot of version 2, whose content the conformance suite lists.
func TestReleasedFormatsOpenWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1.calendar")
	check(t, err)
	path := filepath.Join(t.TempDir(), "calendar")
	check(t, os.WriteFile(path, data, 0o600))
	want, err := os.ReadFile("../conformance/testdata/snapshots/version-2.binpb")
	check(t, err)

	var got bytes.Buffer
	file := open(t, path)
	check(t, file.View(func(plan *reservation.Plan) error { return plan.Save(&got) }))
	if !bytes.Equal(got.Bytes(), want) {
		t.Error("the calendar does not hold the plan that was put in it")
	}
	check(t, file.Update(bookAnHour))
}
