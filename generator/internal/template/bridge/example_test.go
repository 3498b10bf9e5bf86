package bridge_test

import (
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/bridge"
	"github.com/allot/allot/generator/internal/template/reservation"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	var a allocator.Allocator
	id := "n1"
	check(a.AddAgent(&sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: sdk.MustParse("cpus:8").Proto()}, sdk.AgentCapabilities{}, nil))

	now := time.Date(2030, 1, 1, 8, 0, 0, 0, time.UTC)
	plan, err := reservation.New(reservation.Config{Capacity: bridge.Capacity(&a), Now: func() time.Time { return now }})
	check(err)
	stage := reservation.Stage{Size: sdk.MustParseQuantities("cpus:6"), Containers: 1, Gang: 1, Duration: time.Hour}
	_, err = plan.Submit(plan.NewID(), "ana", reservation.Definition{Stages: reservation.AllOf(stage), Arrival: now.Add(time.Hour), Earliest: true})
	check(err)

	b, err := bridge.New(plan, &a, bridge.Options{Lead: 15 * time.Minute, Role: reservation.Booking.User})
	check(err)
	for !now.IsZero() {
		status, err := b.Sync()
		check(err)
		fmt.Println(now.Format("15:04"), status.Guarantees)
		now = status.Next
	}
	// Output:
	// 08:00 map[]
	// 08:45 map[ana:cpus:6]
	// 09:00 map[ana:cpus:6]
	// 10:00 map[]
}
