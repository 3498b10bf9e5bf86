//go:build unix

package calendar

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/cmd/allot/internal/cli"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// busyCalendar has 10,000 bookings of 50 users, which fill about half of a year.
// Ten of them repeat, daily or weekly.
func busyCalendar(b *testing.B) testCalendar {
	c := newTestCalendar(b, "cpus:512; gpus:64; mem:4TiB")
	now, _ := time.Parse(time.RFC3339, calendarNow)
	file, err := calendar.Open(c.path, calendar.Options{Now: func() time.Time { return now }})
	if err != nil {
		b.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	size := sdk.MustParseQuantities("gpus:1; cpus:4; mem:16384")
	err = file.Update(func(plan *reservation.Plan) error {
		for i := range 10_000 {
			containers := 1 + random.IntN(8)
			stage := reservation.Stage{Size: size, Containers: containers, Gang: containers, Duration: time.Duration(30+random.IntN(690)) * time.Minute}
			definition := reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true}
			definition.Arrival = now.Add(time.Duration(random.IntN(365*24*60)) * time.Minute)
			if i < 10 {
				definition.Period = time.Duration(1+i%2*6) * 24 * time.Hour
			}
			if _, err := plan.Submit(plan.NewID(), fmt.Sprint("user", i%50), definition); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return c
}

// BenchmarkCalendarBook times a whole process, from its start to its exit.
func BenchmarkCalendarBook(b *testing.B) {
	c := busyCalendar(b)
	for b.Loop() {
		c.finish(c.process("book", "--user", "ana", "--size", "gpus:1; cpus:4", "--count", "8", "--for", "6h")).Exits(cli.ExitYes)
	}
}

// BenchmarkCalendarServe times one client's two requests, new-reservation and submit.
func BenchmarkCalendarServe(b *testing.B) {
	server := busyCalendar(b).serve()
	booked := 0
	for b.Loop() {
		if _, err := server.book(booked%365, 2); err != nil {
			b.Fatal(err)
		}
		booked++
	}
	b.ReportMetric(float64(booked)/b.Elapsed().Seconds(), "bookings/s")
}
