package reservation_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/reservation"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func at(hour int) time.Time { return time.Date(2030, 1, 1, hour, 0, 0, 0, time.UTC) }

func clock() time.Time { return at(0) }

// anHourOf asks for so many cpus at once, between two hours of the day.
func anHourOf(cpus, from, to int) reservation.Definition {
	stage := reservation.Stage{Size: sdk.MustParseQuantities("cpus:1"), Containers: cpus, Gang: cpus, Duration: time.Hour}
	return reservation.Definition{Stages: reservation.AllOf(stage), Arrival: at(from), Deadline: at(to)}
}

func Example() {
	plan, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("cpus:8; mem:16384"), Now: clock})
	check(err)

	size := sdk.MustParseQuantities("cpus:2; mem:1024")
	job := reservation.Definition{
		Stages: reservation.BackToBack(
			reservation.Stage{Size: size, Containers: 8, Gang: 1, Duration: time.Hour},
			reservation.Stage{Size: size, Containers: 3, Gang: 3, Duration: time.Hour},
		),
		Arrival: at(1), Deadline: at(6),
	}
	booking, err := plan.Submit(plan.NewID(), "ana", job)
	check(err)
	for _, a := range booking.Allocations() {
		fmt.Println(a.Start.Hour(), "to", a.End.Hour(), a.Amount)
	}

	_, err = plan.Submit(plan.NewID(), "ben", job)
	if refusal := new(reservation.Refusal); errors.As(err, &refusal) {
		deadline, err := plan.SuggestDeadline("ben", job)
		check(err)
		fmt.Println(refusal.Reason, refusal.Resource, "before", deadline.Hour())
	}
	// Output:
	// 1 to 3 cpus:8; mem:4096
	// 3 to 4 cpus:6; mem:3072
	// no_room cpus before 7
}

// While a booking lasts, the allocator holds its cpus back from other roles.
func ExamplePlan_Guarantees() {
	now := at(0)
	plan, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("cpus:8"), Now: func() time.Time { return now }})
	check(err)
	_, err = plan.Submit(plan.NewID(), "ana", anHourOf(6, 1, 2))
	check(err)

	var a allocator.Allocator
	agent := &sdk.AgentInfo{Id: &sdk.AgentID{Value: proto.String("n1")}, Resources: sdk.MustParse("cpus:8").Proto()}
	check(a.AddAgent(agent, sdk.AgentCapabilities{}, nil))
	check(a.AddFramework(&pb.FrameworkInfo{Id: &pb.FrameworkID{Value: proto.String("batch")}}))

	for hour := range 3 {
		now = at(hour)
		for role, guarantee := range plan.Guarantees() {
			check(a.SetQuota(&pb.QuotaConfig{Role: &role, Guarantees: guarantee.Proto()}))
		}
		for _, offer := range a.Allocate() {
			fmt.Println("at", hour, offer.Framework, "is offered", offer.Resources.Quantities())
			check(a.Decline(offer.Framework, offer.Agent, offer.Resources, 0))
		}
	}
	// Output:
	// at 0 batch is offered cpus:8
	// at 1 batch is offered cpus:2
	// at 2 batch is offered cpus:8
}

// A booking with room to move is moved, even though it is the older one.
func ExamplePlan_SetCapacity() {
	plan, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("cpus:8"), Now: clock})
	check(err)
	for _, deadline := range []int{9, 2} {
		_, err = plan.Submit(plan.NewID(), "ana", anHourOf(4, 1, deadline))
		check(err)
	}
	changes, err := plan.SetCapacity(sdk.MustParseQuantities("cpus:6"))
	check(err)
	for _, c := range changes {
		fmt.Println(c.Before.ID(), "moves from", c.Before.Start().Hour(), "to", c.After.Start().Hour())
	}
	// Output: reservation_1893456000000_0001 moves from 1 to 2
}

func ExampleLoad() {
	plan, err := reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("cpus:8"), Now: clock})
	check(err)
	_, err = plan.Submit(plan.NewID(), "ana", anHourOf(4, 1, 9))
	check(err)
	var file bytes.Buffer
	check(plan.Save(&file))

	_, err = reservation.Load(bytes.NewReader(file.Bytes()[:file.Len()/2]), clock)
	fmt.Println(err)
	plan, err = reservation.Load(&file, clock)
	check(err)
	fmt.Println(plan.List(time.Time{}, time.Time{}))
	// Output:
	// bad plan snapshot: it is cut short, or is no snapshot
	// [reservation_1893456000000_0001 for "ana" from 2030-01-01T01:00:00Z to 2030-01-01T02:00:00Z]
}

// As in YARN, JSON with no interpreter asks for any one of its stages.
func ExampleDefinition_UnmarshalJSON() {
	var d reservation.Definition
	check(json.Unmarshal([]byte(`{"arrival": 1893456000000, "deadline": "1893459600000", "reservation-requests": {
		"reservation-request": {"capability": {"memory": 2048, "vCores": 1}, "num-containers": 6, "min-concurrency": 3, "duration": 1200000}}}`), &d))
	fmt.Printf("%v of %+v\n", d.Stages.Interpreter(), d.Stages.List())
	// Output: any of [{Size:cpus:1; mem:2048 Containers:6 Gang:3 Duration:20m0s}]
}
