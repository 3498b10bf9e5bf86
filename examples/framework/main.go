// Framework keeps a shop running: web servers across zones, a gang of trainers in
// one rack, and a database that keeps its data. It runs against a master in memory,
// and docs/frameworks.md walks through it.
package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

func tasks() []placement.Task {
	web := placement.Task{
		ID: "web", Command: "./serve", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1"),
		Constraints: placement.MustParseConstraints("zone:GROUP_BY:3"),
	}
	train := placement.Task{
		ID: "train", Command: "./train", Request: sdk.MustParseRequest("cpus:5; mem:8Gi"),
		Gang: "train", Constraints: placement.MustParseConstraints("rack:CLUSTER"), Priority: 1,
	}
	db := placement.Task{
		ID: "db", Command: "./db --dir data", Request: sdk.MustParseRequest("cpus:2; mem:4Gi"),
		Volumes: []placement.Volume{{Path: "data", Size: 10240}},
	}
	return slices.Concat(web.Times(3), train.Times(2), []placement.Task{db})
}

// start subscribes a scheduler, which goes on from whatever is in the store.
func start(master *mastertest.Master, store placement.Store) (*placement.Scheduler, *mastertest.Stream) {
	config := placement.Config{Framework: sdk.NewFrameworkInfo("shop", "shop"), Store: store, Now: master.Now}
	scheduler, err := placement.NewScheduler(config, tasks()...)
	check(err)
	stream, err := master.Connect(scheduler.Subscribe())
	check(err)
	stream.OnEvent(func(event *pb.Event) {
		calls, err := scheduler.Handle(event)
		check(err)
		for _, call := range calls {
			check(stream.Send(call))
		}
	})
	return scheduler, stream
}

// newMaster returns a master with two agents in each of three zones.
func newMaster() *mastertest.Master {
	master := mastertest.MustNew(mastertest.Options{})
	for _, name := range []string{"a1", "a2", "b1", "b2", "c1", "c2"} {
		zone := name[:1]
		master.MustAddAgent(name, "cpus:8; mem:32768; disk:50000; ports:[31000-32000]", "zone:"+zone, "rack:"+zone)
	}
	return master
}

func main() {
	master, store := newMaster(), &placement.MemoryStore{}
	scheduler, stream := start(master, store)
	master.Advance(time.Minute)
	for _, status := range scheduler.Status() {
		fmt.Println(status)
	}

	// The scheduler crashes, and the database's machine reboots while it is away.
	db := scheduler.Status()[5]
	stream.Close()
	check(master.RebootAgent(db.Agent.ID))
	scheduler, _ = start(master, store)
	master.Advance(time.Minute)
	again := scheduler.Status()[5]
	fmt.Println("after both restarts:", again, "with the same volume:", again.Resources.Equal(db.Resources))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
