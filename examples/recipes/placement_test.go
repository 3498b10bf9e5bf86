package recipes

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

func Example_place() {
	c := newCluster("cpus:4; mem:4096", "cpus:4; mem:4096", "cpus:1; mem:4096")
	offers, send := c.stream.Offers(), c.stream.Send

	web := placement.Task{
		ID:          "web",
		Command:     "./serve",
		Request:     sdk.MustParseRequest("cpus:2; mem:1Gi"),
		Constraints: placement.MustParseConstraints("rack:MAX_PER:1"),
	}
	result, err := placement.Place(placement.Problem{Offers: offers, Waiting: web.Times(3)})
	check(err)
	for _, call := range result.Calls() {
		check(send(call))
	}
	for _, task := range result.Unplaced {
		fmt.Println(task.ID, "waits:", task.Reason)
	}

	c.report()
	// Output:
	// web-2 waits: 3 agents: 2 fail rack:MAX_PER:1, 1 short of cpus; nearest: a1 (fails rack:MAX_PER:1)
	// web-0 TASK_RUNNING on a1
	// web-1 TASK_RUNNING on a2
}

func Example_prepare() {
	c := newCluster("cpus:4; mem:4096; disk:1000; ports:[31000-32000]")

	pod := placement.Task{ID: "shop", Group: []placement.Member{
		{Name: "app", Command: "./serve --port $PORT0", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1")},
		{Name: "proxy", Command: "./proxy --port $PORT0", Request: sdk.MustParseRequest("cpus:0.1; mem:64; ports:1")},
	}}
	pod.Prepare = func(info *pb.TaskInfo, resources sdk.Resources) {
		mem := resources.Quantities().Get("mem")
		*info.Command.Value += fmt.Sprintf(" --heap %.0fm", mem*3/4)
	}

	result, err := placement.Place(placement.Problem{Offers: c.stream.Offers(), Waiting: []placement.Task{pod}})
	check(err)
	for _, info := range result.Placed[0].Infos {
		fmt.Println(info.GetCommand().GetValue())
	}
	check(c.stream.Send(result.Accepts[0]))
	c.report()
	// Output:
	// ./serve --port $PORT0 --heap 384m
	// ./proxy --port $PORT0 --heap 48m
	// shop.app TASK_RUNNING on a1
	// shop.proxy TASK_RUNNING on a1
}
