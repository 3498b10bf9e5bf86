package suite

import (
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

func labelled(id int) sdk.Builder {
	return sdk.Scalar("cpus", 1).Reserve("db", "ops", sdk.Label("id", strconv.Itoa(id)))
}

// CheckAllocationCounts pins how often arithmetic allocates.
func CheckAllocationCounts(t *testing.T) {
	var reserved []sdk.Resource
	for id := range 100 {
		reserved = append(reserved, labelled(id).MustBuild())
	}
	for name, test := range map[string]struct {
		a, b sdk.Resources
		most float64
	}{
		"scalars":      {sdk.MustParse("cpus:2;gpus:2;mem:256;disk:512"), sdk.MustParse("cpus:1;mem:128"), 1},
		"shared":       {sdk.MustParse("cpus:2;" + sharedVolume + "<2>"), sdk.MustParse("cpus:1;" + sharedVolume), 1},
		"reservations": {sdk.Of(reserved...), sdk.Of(reserved[20:60]...), 1},
		"ranges":       {sdk.MustParse("ports:[1-9, 20-29]"), sdk.MustParse("ports:[2-3, 22-23]"), 3},
	} {
		var kept sdk.Resources
		wantAllocations(t, name+": add", test.most, func() { kept = test.a.Add(test.b) })
		wantAllocations(t, name+": subtract", test.most, func() { kept = test.a.Sub(test.b) })
		wantAllocations(t, name+": contains and equal", 0, func() { _ = test.a.Contains(test.b) && test.a.Equal(kept) })
		var running sdk.Accumulator
		running.Add(test.a.Scalars())
		scalars := test.b.Scalars()
		wantAllocations(t, name+": accumulate", 0, func() { running.Add(scalars); running.Sub(scalars) })
		var total sdk.ResourceQuantities
		wantAllocations(t, name+": quantities", 0, func() { total = total.Add(test.a.Quantities()).Sub(test.b.Quantities()); _ = total.Contains(total) })
	}
}

func wantAllocations(t *testing.T, what string, most float64, f func()) {
	t.Helper()
	if got := testing.AllocsPerRun(20, f); got > most {
		t.Errorf("%s allocates %v times, want at most %v", what, got, most)
	}
}

// CheckLabelsComeAndGo shows that 200,000 labels leave nothing behind.
func CheckLabelsComeAndGo(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	const labels, slack = 200_000, 8 << 20 // Keeping them would take 120 MB.
	var running sdk.Accumulator
	message, before := labelled(0).MustBuild().Proto(), liveHeap()
	for id := range labels {
		*message.Reservations[0].Labels.Labels[0].Value = strconv.Itoa(id)
		r := ok(sdk.FromProto(message))(t)
		running.Add(r)
		running.Sub(r)
	}
	// Forgetting a kind takes one collection to find it and one to free its key.
	for tries := 0; liveHeap() > before+slack; tries++ {
		if tries == 200 {
			t.Fatalf("the heap grew from %d to %d bytes", before, liveHeap())
		}
	}
	wantSame(t, "empty", true, running.IsEmpty())
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// CheckSharingBetweenGoroutines reads one value and interns the same kinds from
// many goroutines. It is for the race detector.
func CheckSharingBetweenGoroutines(t *testing.T) {
	held := sdk.MustParse("cpus:4; seats:2; ports:[1-9]; zones:{a, b}; " + sharedVolume)
	seats := held.Quantities()
	work := func() string {
		total := held
		for id := range 100 {
			total = total.Add(sdk.Of(labelled(id).Allocate("db").MustBuild())).Add(held).Sub(held.Scalars()).Unallocate()
		}
		runtime.GC()
		return fmt.Sprint(sdk.MustParse(total.String()), len(held.Proto()), seats.Add(total.Quantities()))
	}
	var wg sync.WaitGroup
	results := make([]string, 8)
	for i := range results {
		wg.Add(1)
		go func() { defer wg.Done(); results[i] = work() }()
	}
	wg.Wait()
	for _, got := range results {
		wantSame(t, "result", results[0], got)
	}
}
