package reservation_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/reservation"
)

// TestAlternatives takes the cheapest that fits, or on request the first.
func TestAlternatives(t *testing.T) {
	d := within(0, 10)
	d.Stages = reservation.AnyOf(gang(11, 1), gang(2, 4), gang(7, 1), gang(1, 11))
	for listed, want := range map[bool]int{false: 2, true: 1} {
		b := planOfTen(t, reservation.Config{ListedOrder: listed}).book(t, "", d)
		wantSame(t, fmt.Sprint("the stage with ListedOrder ", listed), want, slices.Collect(b.Batches())[0].Stage)
	}
}

// TestRefusals gives each reason, with its stage and resource, and books nothing.
func TestRefusals(t *testing.T) {
	r := planOfTen(t, reservation.Config{
		MaxContainer: sdk.MustParseLimits("mem:60"), UserPeakPercent: 80, UserAveragePercent: 50, UserWindow: 10 * time.Second,
	})
	sized := func(size string) reservation.Stage {
		return reservation.Stage{Size: sdk.MustParseQuantities(size), Containers: 1, Gang: 1, Duration: time.Second}
	}
	every := func(period time.Duration, until time.Time) reservation.Definition {
		d := within(10, 20, gang(1, 1))
		d.Period, d.Until = period, until
		return d
	}
	uneven, either := gang(2, 1), within(0, 9)
	uneven.Containers = 3
	either.Stages = reservation.AnyOf(gang(1, 1), gang(1, 0))
	r.book(t, "ann", within(0, 1, sized("mem:60")))
	before := r.saved(t)
	for want, d := range map[string]reservation.Definition{
		"deadline_not_future -1 ": within(-5, 0, gang(1, 1)),
		"no_stages -1 ":           within(0, 9),
		"bad_stage 0 ":            within(0, 9, uneven),
		"bad_stage 1 ":            either,
		"bad_stage 2 ":            within(0, 9, gang(1, 1), gang(1, 1), sized("")),
		"bad_stage 0 mem":         within(0, 9, sized("mem:61")),
		"empty_window -1 ":        within(9, 9, gang(1, 1)),
		"window_too_short -1 ":    within(0, 9, gang(1, 10)),
		"window_too_short 0 ":     within(-9, 1, gang(1, 2)),
		"gang_too_big 0 cpus":     within(0, 9, gang(11, 1)),
		"gang_too_big 0 gpus":     within(0, 9, sized("gpus:1")),
		"period_negative -1 ":     every(-time.Hour, time.Time{}),
		"window_over_period -1 ":  every(time.Second, time.Time{}),
		"period_not_divisor -1 ":  every(7*time.Hour, time.Time{}),
		"bad_definition -1 ":      every(0, second(99)),
		"no_room 0 mem":           within(0, 1, sized("cpus:1; mem:41")),
		"user_peak 0 cpus":        within(0, 9, gang(9, 1)),
		"user_average 0 cpus":     within(0, 99, gang(6, 9)),
	} {
		_, err := r.Submit(reservation.ID{Cluster: 1}, "bob", d)
		got := refusalOf(t, err)
		if got == nil || fmt.Sprint(got.Reason, " ", got.Stage, " ", got.Resource) != want || !strings.Contains(got.Error(), got.Resource) {
			t.Errorf("got %#v, want %s", got, want)
		}
	}
	_, err := r.DryRun("bob", within(0, 9, make([]reservation.Stage, 1001)...))
	wantError(t, "too many stages", err, "limit of 1000")
	wantSame(t, "the plan", before, r.saved(t))
}

// TestIDs covers retries, and ids that are taken, unknown or malformed.
func TestIDs(t *testing.T) {
	r, d := planOfTen(t, reservation.Config{}), within(0, 5, gang(10, 5))
	first := r.book(t, "ann", d)
	wantSame(t, "the id", "reservation_1800000000000_0001", first.ID().String())
	wantSame(t, "unpadded", first.ID(), ok(reservation.ParseID("reservation_1800000000000_1"))(t))
	r.now += 60_000
	wantSame(t, "a retry after the deadline", first, ok(r.Submit(first.ID(), "ann", d))(t))

	later := within(90, 99, gang(1, 1))
	_, inUse := r.Submit(first.ID(), "ann", later)
	_, unknown := r.Update(r.NewID(), "ann", later)
	_, zero := r.Submit(reservation.ID{}, "ann", later)
	if !errors.Is(inUse, reservation.ErrIDInUse) || !errors.Is(unknown, reservation.ErrUnknownID) || zero == nil {
		t.Errorf("got the errors %v, %v and %v", inUse, unknown, zero)
	}
	wantSame(t, "bookings", []reservation.Booking{first}, r.all())

	taken := ok(r.Submit(reservation.ID{Cluster: zeroMillis, Sequence: 3}, "ann", later))(t)
	if id := r.NewID(); id == taken.ID() {
		t.Errorf("%v was issued though it is booked", id)
	}
	for _, text := range []string{"", "reservation_1", "reservation_1_2_3", "application_1_2", "reservation_x_2"} {
		_, err := reservation.ParseID(text)
		wantError(t, text, err, text)
	}
}

// TestRepair moves what it can, and then evicts by priority and age.
func TestRepair(t *testing.T) {
	r := planOfTen(t, reservation.Config{Earliest: true})
	for i, c := range []struct {
		deadline int
		priority int32
	}{{110, 1}, {110, 0}, {200, 0}, {110, 0}, {110, -1}} {
		d := within(100, c.deadline, gang(2, 10))
		d.Name, d.Priority = fmt.Sprint(i), c.priority
		r.book(t, "", d)
	}
	for _, step := range []struct{ capacity, want string }{
		{"cpus:8; mem:100", "2 moves to 110;"},
		{"cpus:6; mem:100", "0 is evicted;"},
		{"cpus:4; mem:100", "3 is evicted;"},
		{"cpus:9; mem:100", ""},
		{"cpus:9", "1 is evicted;2 is evicted;4 is evicted;"},
	} {
		var got string
		for _, c := range ok(r.SetCapacity(sdk.MustParseQuantities(step.capacity)))(t) {
			if name := c.Before.Definition().Name; c.Evicted {
				got += name + " is evicted;"
			} else {
				got += fmt.Sprint(name, " moves to ", c.After.Start().Sub(second(0)).Seconds(), ";")
			}
		}
		wantSame(t, step.capacity, step.want, got)
	}
}

// To move a booking that runs would start its work again, so it is evicted instead.
func TestRepairMovesNothingThatHasStarted(t *testing.T) {
	r := planOfTen(t, reservation.Config{Earliest: true})
	r.book(t, "", within(0, 1000, gang(5, 10)))
	newer := r.book(t, "", within(0, 1000, gang(5, 10)))
	r.now += 5000
	changes := ok(r.SetCapacity(sdk.MustParseQuantities("cpus:5; mem:100")))(t)
	if len(changes) != 1 || !changes[0].Evicted || changes[0].Before.ID() != newer.ID() {
		t.Errorf("got %v, want the newer booking evicted", changes)
	}
}

// TestSettings refuses settings that mean nothing, and works with none.
func TestSettings(t *testing.T) {
	var names []string
	for i := range 101 {
		names = append(names, fmt.Sprint("r", i, ":1"))
	}
	for cause, c := range map[string]reservation.Config{
		"Step is -1s":               {Step: -time.Second},
		"MaxPeriod is 1.5ms":        {MaxPeriod: 1500 * time.Microsecond},
		"UserPeakPercent is 101":    {UserPeakPercent: 101},
		"UserAveragePercent is NaN": {UserAveragePercent: math.NaN()},
		"from 0.001":                {UserPeakPercent: 1e-9},
		"limit of 100":              {Capacity: sdk.MustParseQuantities(strings.Join(names, ";"))},
	} {
		_, err := reservation.New(c)
		wantError(t, cause, err, cause)
	}
	var zero reservation.Plan
	d := reservation.Definition{Stages: reservation.AllOf(gang(1, 1)), Deadline: time.Now().Add(time.Hour)}
	_, err := zero.DryRun("", d)
	wantError(t, "no capacity", err, "above the capacity of 0")
	ok(zero.SetCapacity(gang(1, 1).Size))(t)
	wantSame(t, "allocations", 1, len(ok(zero.Submit(zero.NewID(), "", d))(t).Allocations()))
}
