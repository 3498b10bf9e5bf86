package suite

import (
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// planZero is when the named cases start. They count seconds from it.
const planZero = 1_800_000_000_000

func planAt(seconds int) time.Time { return time.UnixMilli(planZero + 1000*int64(seconds)).UTC() }

// planOfTen has room for ten containers of planGang.
func planOfTen(t tb) *planRig {
	return newPlanRig(t, reservation.Config{Capacity: sdk.MustParseQuantities("cpus:10; mem:100")}, planZero)
}

// planGang is one gang of n containers.
func planGang(n, seconds int) reservation.Stage {
	return reservation.Stage{Size: sdk.MustParseQuantities("cpus:1; mem:1"), Containers: n, Gang: n, Duration: time.Duration(seconds) * time.Second}
}

func planWithin(to int, stages ...reservation.Stage) reservation.Definition {
	return reservation.Definition{Stages: reservation.AllOf(stages...), Arrival: planAt(0), Deadline: planAt(to)}
}

func (r *planRig) book(t tb, d reservation.Definition) reservation.Booking {
	t.Helper()
	return ok(r.Submit(r.NewID(), "", d))(t)
}

// CheckPlanAllInAnyOrder fills an empty plan in every order of three stages, some
// of which YARN refuses.
func CheckPlanAllInAnyOrder(t *testing.T) {
	stages := []reservation.Stage{planGang(5, 2), planGang(5, 1), planGang(4, 1)}
	for _, o := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		r := planOfTen(t)
		r.wantPlaced(t, r.book(t, planWithin(2, stages[o[0]], stages[o[1]], stages[o[2]])))
		r.wantKept(t)
	}
}
