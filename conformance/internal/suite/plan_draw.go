package suite

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// Random plans last a few milliseconds, so that every one can be looked at.

var planCombiners = []func(...reservation.Stage) reservation.Stages{
	reservation.AnyOf, reservation.AllOf, reservation.InOrder, reservation.BackToBack,
}

// planPick draws evenly, where rapid's ranges favour their small end.
func planPick[T any](t *rapid.T, label string, choices ...T) T {
	return choices[rapid.Uint64().Draw(t, label)*0x9e3779b97f4a7c15>>33%uint64(len(choices))]
}

func planBetween(t *rapid.T, label string, lo, hi int) int {
	choices := make([]int, hi-lo+1)
	for i := range choices {
		choices[i] = lo + i
	}
	return planPick(t, label, choices...)
}

func planMillis(t *rapid.T, label string, lo, hi int) time.Duration {
	return time.Duration(planBetween(t, label, lo, hi)) * time.Millisecond
}

func planDrawCapacity(t *rapid.T) sdk.ResourceQuantities {
	return sdk.MustParseQuantities(fmt.Sprintf("cpus:%d;mem:%d;seats:%d",
		planBetween(t, "cpus", 3, 9), planBetween(t, "mem", 4, 9), planPick(t, "seats", 0, 2, 3, 4)))
}

func planDrawRig(t *rapid.T) *planRig {
	return newPlanRig(t, reservation.Config{
		Capacity: planDrawCapacity(t), Step: planPick[time.Duration](t, "step", 1, 1, 1, 2) * time.Millisecond, MaxPeriod: 24 * time.Millisecond,
		UserPeakPercent: planPick(t, "peak", 100.0, 100, 70), UserAveragePercent: planPick(t, "average", 100.0, 100, 100, 60, 35),
		UserWindow:  planPick[time.Duration](t, "window", 3, 7, 12, 30) * time.Millisecond,
		ListedOrder: planPick(t, "listed", false, false, true), Earliest: planPick(t, "earliest", false, false, true),
	}, int64(planBetween(t, "now", 1000, 1023)))
}

func planDrawUser(t *rapid.T) string { return planPick(t, "user", "ann", "bob", "") }

// planDrawDefinition draws a definition whose window is a little longer than its
// stages need, and up to slack longer.
func planDrawDefinition(t *rapid.T, now time.Time, gangs, slack int) reservation.Definition {
	interpreter, need := planBetween(t, "interpreter", 0, 3), time.Duration(0)
	stages := make([]reservation.Stage, planBetween(t, "stages", 1, 3))
	for i := range stages {
		gang := planPick(t, "gang", 1, 1, 2, 3)
		stages[i] = reservation.Stage{
			Size: sdk.MustParseQuantities(planPick(t, "size", "cpus:1;mem:1", "cpus:1;mem:1", "cpus:0.5;mem:2", "cpus:2", "mem:1", "cpus:1;seats:0.5")),
			Gang: gang, Containers: gang * planBetween(t, "gangs", 1, gangs), Duration: planMillis(t, "duration", 1, 3),
		}
		need = max(need, stages[i].Duration)
		if interpreter >= int(reservation.Ordered) && i > 0 {
			need += stages[i-1].Duration
		}
	}
	d := reservation.Definition{Stages: planCombiners[interpreter](stages...), Priority: planPick[int32](t, "priority", 0, 0, 1, -1)}
	d.Arrival = now.Add(planMillis(t, "arrival", -1, 7) + planPick[time.Duration](t, "later", 0, 0, 0, 0, 0, 24, 96)*time.Millisecond)
	window := need + planMillis(t, "slack", 0, slack)
	d.Deadline = d.Arrival.Add(window)
	if period := planPick[time.Duration](t, "period", 0, 0, 0, 0, 0, 0, 6, 8, 12, 24) * time.Millisecond; period >= window {
		d.Period = period
		if planPick(t, "ends", false, true) {
			d.Until = d.Deadline.Add(planMillis(t, "until", 0, 60))
		}
	}
	return d
}
