package mastertest_test

import (
	"fmt"
	"log"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

// A test subscribes, launches a task on the first offer, and lets the task finish.
func Example() {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:4; mem:4096", "rack:r1")
	stream := master.MustSubscribe(sdk.NewFrameworkInfo("batch", "eng"))

	offer := stream.Offers()[0]
	task := sdk.NewCommandTask("t1", offer.AgentID(), sdk.MustParse("cpus:1; mem:128"), "sleep 60")
	if err := stream.Send(sdk.AcceptCall(offer, time.Minute, sdk.LaunchOp(task))); err != nil {
		log.Fatal(err)
	}
	if err := master.FinishTask(stream.FrameworkID(), "t1"); err != nil {
		log.Fatal(err)
	}
	stream.AcknowledgeAll()

	for _, event := range stream.Events() {
		if status := event.GetUpdate().GetStatus(); status != nil {
			fmt.Println(status.GetTaskId().GetValue(), status.GetState())
		}
	}
	// Output:
	// t1 TASK_RUNNING
	// t1 TASK_FINISHED
}

// An update comes again, at ever longer intervals, until it is acknowledged.
func ExampleStream_OnEvent() {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:1; mem:128")
	stream := master.MustSubscribe(sdk.NewFrameworkInfo("forgetful"))
	start := master.Now()

	stream.OnEvent(func(event *pb.Event) {
		for _, offer := range stream.Offers() {
			task := sdk.NewCommandTask("t1", offer.AgentID(), offer.Resources(), "sleep 600")
			if err := stream.Send(sdk.AcceptCall(offer, 0, sdk.LaunchOp(task))); err != nil {
				log.Fatal(err)
			}
		}
		if event.GetType() == pb.Event_UPDATE {
			fmt.Println(master.Now().Sub(start), event.GetUpdate().GetStatus().GetState())
		}
	})
	master.Advance(2 * time.Minute)
	// Output:
	// 0s TASK_RUNNING
	// 10s TASK_RUNNING
	// 30s TASK_RUNNING
	// 1m10s TASK_RUNNING
}

// A real master drops this RESERVE and tells the framework nothing.
func ExampleMaster_Refusals() {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:4; mem:4096")
	stream := master.MustSubscribe(sdk.NewFrameworkInfo("database", "db"))

	tooMuch := sdk.Scalar("cpus", 8).Reserve("db", "").MustBuild()
	if err := stream.Send(sdk.AcceptCall(stream.Offers()[0], 0, sdk.ReserveOp(sdk.Of(tooMuch)))); err != nil {
		log.Fatal(err)
	}
	for _, refusal := range master.Refusals() {
		fmt.Println(refusal.OperationType, refusal.Cause)
	}
	// Output: RESERVE not-offered
}

// A reservation outlasts the framework that made it.
func ExampleMaster_Leftovers() {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:4; mem:4096")
	stream := master.MustSubscribe(sdk.NewFrameworkInfo("database", "db"))

	reserved := sdk.Scalar("cpus", 2).Reserve("db", "").MustBuild()
	if err := stream.Send(sdk.AcceptCall(stream.Offers()[0], 0, sdk.ReserveOp(sdk.Of(reserved)))); err != nil {
		log.Fatal(err)
	}
	stream.Close()

	leftovers, err := master.Leftovers(stream.FrameworkID())
	if err != nil {
		log.Fatal(err)
	}
	for _, left := range leftovers {
		fmt.Println(left.AgentID, left.Reservations.Quantities())
	}
	// Output: a1 cpus:2
}
