package calendar_test

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/allot/allot/calendar"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	directory, err := os.MkdirTemp("", "example")
	must(err)
	defer func() { must(os.RemoveAll(directory)) }()
	path := filepath.Join(directory, "team.calendar")
	now := func() time.Time { return time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC) }

	empty, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("gpus:8"), Now: now})
	must(err)
	must(calendar.Create(path, empty))

	file, err := calendar.Open(path, calendar.Options{Now: now})
	must(err)
	stage := reservation.Stage{Size: sdk.MustParseQuantities("gpus:1"), Containers: 8, Gang: 8, Duration: 6 * time.Hour}
	job := reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true}
	for _, user := range []string{"ana", "ben"} {
		must(file.Update(func(plan *reservation.Plan) error {
			_, err := plan.Submit(plan.NewID(), user, job)
			return err
		}))
	}

	must(file.View(func(plan *reservation.Plan) error {
		for _, booking := range plan.List(time.Time{}, time.Time{}) {
			fmt.Println(booking.User(), booking.Start().Format(time.Kitchen))
		}
		return nil
	}))
	// Output:
	// ana 8:00AM
	// ben 2:00PM
}
