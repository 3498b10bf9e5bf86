package suite

import (
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// CheckPlanTakesNoStepForEachGang books two thousand million gangs in a window of
// decades, and fits a gang at the far end of one. Neither could finish step by step.
func CheckPlanTakesNoStepForEachGang(t *testing.T) {
	const year = 365 * 24 * 3600
	many := planGang(1, 1)
	many.Containers = math.MaxInt32
	for i, combine := range planCombiners {
		r, d := planOfTen(t), planWithin(50*year)
		d.Stages = combine(many, many)
		var seconds float64
		for _, a := range r.book(t, d).Allocations() {
			seconds += a.Amount.Get("cpus") * a.End.Sub(a.Start).Seconds()
		}
		wantSame(t, "cpu-seconds", float64(math.MaxInt32)*float64(min(i+1, 2)), seconds)
		if size := len(r.saved(t)); size > 1000 {
			t.Errorf("%v: the snapshot has %d bytes", d.Stages.Interpreter(), size)
		}
	}

	r, hourly := planOfTen(t), planWithin(1800, planGang(6, 1800))
	hourly.Period, hourly.Until = time.Hour, planAt(40*year)
	r.book(t, hourly)
	_, err := r.DryRun("", planWithin(39*year, planGang(5, 3600)))
	wantError(t, "while the recurrence lasts", err, `too little "cpus"`)
	late := r.book(t, planWithin(50*year, planGang(5, 3600)))
	wantSame(t, "the start", planAt(40*year-1800), late.Start())
}

// CheckPlanBetweenGoroutines has rivals ask for more than there is.
func CheckPlanBetweenGoroutines(t *testing.T) {
	r := planOfTen(t)
	var (
		rivals sync.WaitGroup
		booked atomic.Int64
	)
	for user := range 8 {
		rivals.Add(1)
		go func() {
			defer rivals.Done()
			for range 20 {
				b, err := r.Submit(r.NewID(), fmt.Sprint(user), planWithin(10, planGang(1, 1)))
				if err == nil {
					booked.Add(int64(len(b.Allocations())))
				}
				_, listErr := r.Timeline(planAt(0), planAt(10))
				_, capacityErr := r.SetCapacity(r.Config().Capacity)
				if saveErr := r.Save(io.Discard); saveErr != nil || listErr != nil || capacityErr != nil || len(r.Guarantees())+len(r.Expire()) > 100 {
					t.Errorf("got the errors %v, %v and %v, or too many bookings", saveErr, listErr, capacityErr)
				}
			}
		}()
	}
	rivals.Wait()
	wantSame(t, "booked", 100, booked.Load())
	r.wantKept(t)
}
