package main

import (
	"fmt"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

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

// runInMemory runs the tasks in simulated time, through a crash and a reboot.
func runInMemory() {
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
