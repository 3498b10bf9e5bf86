package recipes

import (
	"errors"
	"fmt"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

const role, principal = "shop", ""

var (
	worker   = sdk.MustParseRequest("cpus:1; mem:512; ports:2")
	executor = sdk.Executor{ID: "pool", Request: sdk.MustParseRequest("cpus:0.1; mem:32")}
)

// fitWorkers returns as many tasks as an offer holds.
func fitWorkers(offer sdk.Offer) ([]*pb.TaskInfo, error) {
	var tasks []*pb.TaskInfo
	for {
		fit, err := offer.FitWithExecutor(worker, executor)
		if short := new(sdk.FitError); errors.As(err, &short) {
			fmt.Println("no more workers:", short.Shortfalls)
			return tasks, nil
		} else if err != nil {
			return nil, err
		}
		id := fmt.Sprint("worker-", len(tasks))
		fmt.Println(id, "listens on", fit.Picked("ports"))
		pool := sdk.NewCustomExecutor(executor.ID, offer.FrameworkID(), fit.Executor, "./pool")
		tasks = append(tasks, sdk.NewExecutorTask(id, offer.AgentID(), fit.Taken, pool))
		offer = fit.Remaining
	}
}

func Example_fitWorkers() {
	c := newCluster("cpus:3; mem:8192; ports:[31000-31002, 31500-32000]")
	offer := c.stream.Offers()[0]
	tasks, err := fitWorkers(offer)
	check(err)
	c.accept(offer, sdk.LaunchOp(tasks...))
	c.report()
	// Output:
	// worker-0 listens on [31000 31001]
	// worker-1 listens on [31002 31500]
	// no more workers: [cpus: wanted 1, available 0.9]
	// worker-0 TASK_RUNNING on a1
	// worker-1 TASK_RUNNING on a1
}

var (
	freshDatabase = sdk.MustParseRequest("cpus(*):2; mem(*):2048; disk(*)[MOUNT]:40000")
	database      = sdk.MustParseRequest("cpus(shop):2; mem(shop):2048; disk(volume: db-0)")
)

// reserveDatabase returns the operations that set resources and a volume aside.
func reserveDatabase(offer sdk.Offer) ([]*pb.Offer_Operation, error) {
	fit, err := offer.Fit(freshDatabase)
	if err != nil {
		return nil, err
	}
	reserved, err := fit.Taken.PushReservation(sdk.DynamicReservation(role, principal))
	if err != nil {
		return nil, err
	}
	volume, err := fit.Disks[0].Edit().Reserve(role, principal).Volume("db-0", "data").Build()
	if err != nil {
		return nil, err
	}
	return []*pb.Offer_Operation{sdk.ReserveOp(reserved), sdk.CreateOp(volume)}, nil
}

// launchDatabase adds a launch to some operations, of which there may be none.
func launchDatabase(offer sdk.Offer, operations ...*pb.Offer_Operation) ([]*pb.Offer_Operation, error) {
	offer, err := offer.Apply(operations...)
	if err != nil {
		return nil, err
	}
	fit, err := offer.Fit(database)
	if err != nil {
		return nil, err
	}
	return append(operations, sdk.LaunchOp(sdk.NewCommandTask("db", offer.AgentID(), fit.Taken, "./db"))), nil
}

func Example_launchDatabase() {
	c := newCluster("cpus:4; mem:8192; disk[MOUNT:/mnt/a]:50000")
	offer := c.stream.Offers()[0]
	operations, err := reserveDatabase(offer)
	check(err)
	operations, err = launchDatabase(offer, operations...)
	check(err)
	c.accept(offer, operations...)
	c.report()

	check(c.FailTask(c.stream.FrameworkID(), "db"))
	c.stream.AcknowledgeAll()
	c.Advance(time.Second)
	offer, err = sdk.MergeOffers(c.stream.Offers()...)
	check(err)
	operations, err = launchDatabase(offer)
	check(err)
	c.accept(offer, operations...)
	c.report()
	// Output:
	// db TASK_RUNNING on a1
	// db TASK_RUNNING on a1
}
