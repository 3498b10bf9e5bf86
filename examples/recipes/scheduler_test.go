package recipes

import (
	"fmt"
	"strings"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

// runScheduler has some tasks running on four agents, where an image with the tag 2 crashes.
func runScheduler(tasks []placement.Task) (*mastertest.Master, *placement.Scheduler, func([]*pb.Call, error)) {
	master := mastertest.MustNew(mastertest.Options{OnLaunch: func(launch mastertest.Launch) mastertest.Behavior {
		image := launch.Task.GetContainer().GetMesos().GetImage().GetDocker().GetName()
		return mastertest.Behavior{Exits: strings.HasSuffix(image, ":2"), RunsFor: time.Second, ExitCode: 1}
	}})
	for _, name := range []string{"a", "b", "c", "d"} {
		master.MustAddAgent(name, "cpus:4; mem:4096; disk:9000; ports:[31000-31009]")
	}
	scheduler, err := placement.NewScheduler(placement.Config{Framework: sdk.NewFrameworkInfo("shop", "shop"), Now: master.Now}, tasks...)
	check(err)
	stream, err := master.Connect(scheduler.Subscribe())
	check(err)
	send := func(calls []*pb.Call, err error) {
		check(err)
		for _, call := range calls {
			check(stream.Send(call))
		}
	}
	stream.OnEvent(func(event *pb.Event) { send(scheduler.Handle(event)) })
	master.Advance(time.Minute)
	return master, scheduler, send
}

func Example_goingBack() {
	web := placement.Task{
		ID: "web", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1"),
		Image:   placement.Image{Name: "shop/web:1"},
		Env:     map[string]string{"MODE": "live"},
		Ports:   []placement.Port{{Name: "http"}},
		Health:  placement.HealthCheck{HTTP: "/health"},
		Rollout: placement.RolloutPolicy{Revert: true},
	}
	master, scheduler, send := runScheduler(web.Times(3))

	web.Image.Name = "shop/web:2"
	send(scheduler.SetTasks(web.Times(3)...))
	master.Advance(2 * time.Minute)
	fmt.Println(scheduler.Rollouts()[0].State, scheduler.Status()[0].Health)
	// Output: reverted healthy
}

func Example_rollingRestartAndDrain() {
	node := placement.Task{
		ID: "node", Command: "./store --dir data --port $PORT0", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1"),
		Volumes:     []placement.Volume{{Path: "data", Size: 1024}},
		Health:      placement.HealthCheck{TCP: true},
		Constraints: placement.MustParseConstraints("hostname:UNIQUE"),
	}
	master, scheduler, send := runScheduler(node.Times(3))

	node.Version = "2"
	send(scheduler.SetTasks(node.Times(3)...))
	master.Advance(5 * time.Minute)

	check(master.ScheduleMaintenance(sdk.Unavailability{Start: master.Now().Add(30 * time.Minute)}, "b"))
	master.Advance(time.Minute)
	for _, status := range scheduler.Status() {
		if !status.Window.IsZero() {
			send(scheduler.Replace(status.ID))
		}
	}
	master.Advance(time.Minute)
	fmt.Println(scheduler.Status())
	// Output: [node-0 running on a, healthy node-1 running on d, healthy node-2 running on c, healthy]
}
