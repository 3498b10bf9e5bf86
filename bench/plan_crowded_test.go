package bench

// Plans that are shaped like real ones: crowded, or full of recurrences.

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

var planStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func cpus(n int) sdk.ResourceQuantities { return sdk.MustParseQuantities(fmt.Sprint("cpus:", n)) }

func oneGang(containers int, length time.Duration) reservation.Stages {
	return reservation.AllOf(reservation.Stage{Size: cpus(1), Containers: containers, Gang: containers, Duration: length})
}

// crowdedRequests are of 5 to 65 minutes and 1 to 32 cpus, in 4-hour windows within one day.
func crowdedRequests(n int) []reservation.Definition {
	random := rand.New(rand.NewPCG(5, 6))
	requests := make([]reservation.Definition, n)
	for i := range requests {
		arrival := planStart.Add(time.Duration(random.IntN(20*3600)) * time.Second)
		length := time.Duration(5*60+random.IntN(3600)) * time.Second
		requests[i] = reservation.Definition{Stages: oneGang(1+random.IntN(32), length), Arrival: arrival, Deadline: arrival.Add(4 * time.Hour)}
	}
	return requests
}

// recurringRequests has every tenth of those repeat, and a third of the repeats end.
func recurringRequests(n int) []reservation.Definition {
	random := rand.New(rand.NewPCG(7, 8))
	periods := []time.Duration{15 * time.Minute, 30 * time.Minute, time.Hour, 4 * time.Hour, 12 * time.Hour, day}
	requests := crowdedRequests(n)
	for i := 0; i < n; i += 10 {
		request := &requests[i]
		request.Period = periods[random.IntN(len(periods))]
		window := min(request.Period, 4*time.Hour)
		stage := request.Stages.List()[0]
		request.Stages = oneGang(stage.Containers, min(stage.Duration, window/3))
		request.Deadline = request.Arrival.Add(window)
		if random.IntN(3) == 0 {
			request.Until = request.Deadline.Add(time.Duration(1+random.IntN(30)) * day)
		}
	}
	return requests
}

// roomyRequests last a year each. One starts each day, and every other one repeats each few minutes.
func roomyRequests(n int) []reservation.Definition {
	requests := make([]reservation.Definition, n)
	for i := range requests {
		period := day
		if i%2 == 0 {
			period = []time.Duration{2, 3, 5}[i/2%3] * time.Minute
		}
		arrival := planStart.Add(time.Duration(i)*day + time.Duration(i)*time.Second)
		requests[i] = reservation.Definition{
			Stages: oneGang(1, period/2), Arrival: arrival, Deadline: arrival.Add(period), Period: period, Until: arrival.Add(365 * day),
		}
	}
	return requests
}

// booking submits the requests to a new plan, and then lowers its capacity unless that is left as it is.
func booking(requests []reservation.Definition, capacity, laterCapacity int) func(*testing.B) {
	return func(b *testing.B) {
		var admitted, overBudget int
		for b.Loop() {
			plan, err := reservation.New(reservation.Config{Capacity: cpus(capacity), Now: func() time.Time { return planStart }})
			succeed(b, err)
			admitted, overBudget = 0, 0
			for _, request := range requests {
				_, err := plan.Submit(plan.NewID(), "", request)
				var refusal *reservation.Refusal
				if !errors.As(err, &refusal) {
					succeed(b, err)
					admitted++
				} else if refusal.Reason == reservation.SearchLimit {
					overBudget++
				}
			}
			if laterCapacity != capacity {
				_, err = plan.SetCapacity(cpus(laterCapacity))
				succeed(b, err)
			}
		}
		b.ReportMetric(float64(admitted), "admitted")
		b.ReportMetric(float64(overBudget), "over-budget")
	}
}

func BenchmarkPlanCrowded(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), booking(crowdedRequests(n), n/2, n/2))
	}
}

func BenchmarkPlanRecurring(b *testing.B) {
	for _, n := range []int{300, 3000} {
		b.Run(fmt.Sprint(n), booking(recurringRequests(n), n/2, n/8))
	}
}

func BenchmarkPlanRoomy(b *testing.B) { booking(roomyRequests(600), 600, 600)(b) }
