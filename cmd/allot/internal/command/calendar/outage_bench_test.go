//go:build unix

package calendar

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/cmd/allot/internal/cli"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

const benchDay = 24 * time.Hour

// calendarOf has so many bookings of 64 gpus. Each is of 1 to 8 for up to 6 hours, and is completed by draw.
func calendarOf(b *testing.B, count int, draw func(*rand.Rand, *reservation.Definition)) testCalendar {
	c := newTestCalendar(b, "")
	now, _ := time.Parse(time.RFC3339, calendarNow)
	plan, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("gpus:64"), MaxPeriod: defaultMaxPeriod, Now: func() time.Time { return now }})
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < count && err == nil; i++ {
		gpus := 1 + random.IntN(8)
		stage := reservation.Stage{Size: sdk.MustParseQuantities("gpus:1"), Containers: gpus, Gang: gpus, Duration: time.Duration(30+random.IntN(330)) * time.Minute}
		definition := reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true, Arrival: now}
		draw(random, &definition)
		_, err = plan.Submit(plan.NewID(), fmt.Sprint("user", i%50), definition)
	}
	if err == nil {
		err = calendar.Create(c.path, plan)
	}
	if err != nil {
		b.Fatal(err)
	}
	return c
}

// timeOutage reports the CPU time of a process that adds an outage, and of one that then lists the calendar.
func timeOutage(b *testing.B, c testCalendar, days int, less string) {
	before, err := os.ReadFile(c.path)
	var outage, list time.Duration
	cpuOf := func(args ...string) time.Duration {
		child := c.process(args...)
		c.finish(child).Exits(cli.ExitYes)
		return child.ProcessState.UserTime() + child.ProcessState.SystemTime()
	}
	for b.Loop() {
		if err != nil {
			b.Fatal(err)
		}
		outage += cpuOf("outage", "--from", "+1d", "--for", fmt.Sprint(days, "d"), "--less", less)
		list += cpuOf("list")
		err = os.WriteFile(c.path, before, 0o600)
	}
	b.ReportMetric(outage.Seconds()/float64(b.N), "outage-cpu-s")
	b.ReportMetric(list.Seconds()/float64(b.N), "list-cpu-s")
}

// BenchmarkCalendarOutageOverRepeats has 100 daily and weekly repeats, of which an outage leaves room for some on some days.
func BenchmarkCalendarOutageOverRepeats(b *testing.B) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for name, zone := range map[string]*time.Location{"fixed": nil, "local": berlin} {
		for _, days := range []int{36, 360, 3600} {
			b.Run(fmt.Sprint(name, "/", days), func(b *testing.B) {
				timeOutage(b, calendarOf(b, 100, func(random *rand.Rand, d *reservation.Definition) {
					d.Period, d.Zone = []time.Duration{benchDay, 7 * benchDay}[random.IntN(2)], zone
					d.Arrival = d.Arrival.Add(time.Duration(random.IntN(7*24*4)) * 15 * time.Minute)
				}), days, "gpus:36")
			})
		}
	}
}

// BenchmarkCalendarOutageOverBookings has 60 bookings a day, and an outage over half of them.
func BenchmarkCalendarOutageOverBookings(b *testing.B) {
	for _, less := range []string{"gpus:40", "gpus:64"} {
		for _, count := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(less, "/", count), func(b *testing.B) {
				timeOutage(b, calendarOf(b, count, func(random *rand.Rand, d *reservation.Definition) {
					d.Arrival = d.Arrival.Add(time.Duration(random.IntN(count*24)) * time.Minute)
				}), count/120, less)
			})
		}
	}
}

// BenchmarkCalendarOutageOverFrequentRepeats has 100 repeats of an hour to a week, which an outage breaks into thousands of pieces.
func BenchmarkCalendarOutageOverFrequentRepeats(b *testing.B) {
	for _, days := range []int{36, 360} {
		b.Run(fmt.Sprint(days), func(b *testing.B) {
			timeOutage(b, calendarOf(b, 100, func(random *rand.Rand, d *reservation.Definition) {
				d.Period = []time.Duration{1, 2, 4, 6, 12, 24, 168}[random.IntN(7)] * time.Hour
				d.Arrival = d.Arrival.Add(time.Duration(random.IntN(7*24*60)) * time.Minute)
				stage := d.Stages.List()[0]
				stage.Containers, stage.Gang, stage.Duration = 2, 2, min(stage.Duration, d.Period/4)
				d.Stages = reservation.AllOf(stage)
			}), days, "gpus:36")
		})
	}
}
