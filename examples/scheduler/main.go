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
	"github.com/allot/allot/sdk/v1/reservation"
)

var task = sdk.MustParseRequest("cpus:2; mem:1024; ports:1")

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	a, err := allocator.New(allocator.Options{Minimum: []sdk.ResourceQuantities{sdk.MustParseQuantities("cpus:2")}})
	if err != nil {
		return err
	}
	for _, id := range []string{"n1", "n2"} {
		total := sdk.MustParse("cpus:4; mem:8192; ports:[31000-32000]")
		if err := a.AddAgent(&sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: total.Proto()}, sdk.AgentCapabilities{}, nil); err != nil {
			return err
		}
	}
	booked, err := book(a)
	if err != nil {
		return err
	}
	for _, f := range []struct{ id, role string }{{"batch", "*"}, {"report", booked}} {
		if err := a.AddFramework(&pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &f.id}, Role: &f.role}); err != nil {
			return err
		}
		// The batch comes first, and would take everything but for the booking.
		for _, offer := range a.Allocate() {
			if err := launch(a, offer); err != nil {
				return err
			}
		}
		why, err := a.Explain("batch", "*", "n2")
		if err != nil {
			return err
		}
		fmt.Println("batch waits:", why)
	}
	return nil
}

// book reserves two cpus for the next hour, and returns the role that holds them.
func book(a *allocator.Allocator) (string, error) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	plan, err := reservation.New(reservation.Config{Capacity: a.Total(), Now: func() time.Time { return now }})
	if err != nil {
		return "", err
	}
	stage := reservation.Stage{Size: sdk.MustParseQuantities("cpus:2; mem:1024"), Containers: 1, Gang: 1, Duration: time.Hour}
	booking, err := plan.Submit(plan.NewID(), "ana", reservation.Definition{Stages: reservation.AllOf(stage), Deadline: now.Add(time.Hour)})
	if err != nil {
		return "", err
	}
	role := booking.ID().String()
	return role, a.SetQuota(&pb.QuotaConfig{Role: &role, Guarantees: plan.Guarantees()[role].Proto()})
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
