// Scheduler shares two agents between two frameworks, one of which has booked
// ahead. It compiles with either SDK: only the import paths say v1.
package main

import (
	"errors"
	"fmt"
	"log"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/bridge"
	"github.com/allot/allot/sdk/v1/reservation"
)

var task = sdk.MustParseRequest("cpus:2; mem:1024; ports:1")

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	a, err := newCluster()
	if err != nil {
		return err
	}
	now := time.Date(2030, 1, 1, 8, 0, 0, 0, time.UTC)
	plan, err := reservation.New(reservation.Config{Capacity: bridge.Capacity(a), Now: func() time.Time { return now }})
	if err != nil {
		return err
	}
	fmt.Println("capacity:", plan.Config().Capacity)
	stage := reservation.Stage{Size: sdk.MustParseQuantities("cpus:2; mem:1024"), Containers: 2, Gang: 2, Duration: time.Hour}
	fromNine := reservation.Definition{Stages: reservation.AllOf(stage), Arrival: now.Add(time.Hour), Earliest: true}
	if _, err := plan.Submit(plan.NewID(), "report", fromNine); err != nil {
		return err
	}
	guarantees, err := bridge.New(plan, a, bridge.Options{Lead: 15 * time.Minute, Role: reservation.Booking.User})
	if err != nil {
		return err
	}

	// The batch has the cluster to itself, until the lead time begins.
	if err := addFramework(a, "batch"); err != nil {
		return err
	}
	for _, event := range []func(bridge.Status) error{
		func(bridge.Status) error { return nil },
		func(status bridge.Status) error { return kill(a, status.InTheWay) },
		func(bridge.Status) error { return addFramework(a, "report") },
	} {
		status, err := guarantees.Sync()
		if err != nil {
			return err
		}
		fmt.Println(now.Format("15:04"), "guarantees:", status.Guarantees, "short:", status.Short)
		if err := event(status); err != nil {
			return err
		}
		if err := cycle(a); err != nil {
			return err
		}
		now = status.Next
	}
	return nil
}

// newCluster has two agents. What is reserved or revocable on them cannot be booked.
func newCluster() (*allocator.Allocator, error) {
	a, err := allocator.New(allocator.Options{Minimum: []sdk.ResourceQuantities{sdk.MustParseQuantities("cpus:2")}})
	if err != nil {
		return nil, err
	}
	total := sdk.MustParse("cpus:4; cpus(db):2; cpus{REV}:1; mem:8192; ports:[31000-32000]")
	for _, id := range []string{"n1", "n2"} {
		if err := a.AddAgent(&sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: total.Proto()}, sdk.AgentCapabilities{}, nil); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// addFramework adds one that is named as its role.
func addFramework(a *allocator.Allocator, role string) error {
	return a.AddFramework(&pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &role}, Role: &role})
}

func kill(a *allocator.Allocator, holdings []allocator.Holding) error {
	for _, held := range holdings {
		fmt.Printf("kill the tasks of %s on %s\n", held.Framework, held.Agent)
		if err := a.Release(held.Framework, held.Agent, held.Launched); err != nil {
			return err
		}
	}
	return nil
}

func cycle(a *allocator.Allocator) error {
	for _, offer := range a.Allocate() {
		if err := launch(a, offer); err != nil {
			return err
		}
	}
	why, err := a.Explain("batch", "batch", "n1")
	fmt.Println("batch waits:", why)
	return err
}

// launch starts as many tasks as fit an offer, and declines the rest.
func launch(a *allocator.Allocator, given allocator.Offer) error {
	offer, err := sdk.NewOffer(given.Resources)
	if err != nil {
		return err
	}
	for {
		fit, err := offer.Fit(task)
		if errors.As(err, new(*sdk.FitError)) {
			return a.Decline(given.Framework, given.Agent, offer.Resources(), 0)
		}
		if err != nil {
			return err
		}
		id := fmt.Sprint(given.Framework, "@", given.Agent, ":", fit.Picked("ports")[0])
		op := sdk.LaunchOp(sdk.NewTask(id, &sdk.AgentID{Value: &given.Agent}, fit.Taken))
		if err := (sdk.Checker{}).Check(offer, op); err != nil {
			return err
		}
		fmt.Println("launch", id)
		if err := a.Launch(given.Framework, given.Agent, fit.Taken); err != nil {
			return err
		}
		offer = fit.Remaining
	}
}
