// These tests run the code of the manual against a master in memory.
package recipes

import (
	"fmt"
	"log"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// A cluster is a master with one framework, in the role "shop".
type cluster struct {
	*mastertest.Master
	stream *mastertest.Stream
	info   *pb.FrameworkInfo
}

// newCluster returns agents a1, a2 and so on, which lie in the racks r1 and r2 by turns.
func newCluster(agents ...string) cluster {
	master := mastertest.MustNew(mastertest.Options{})
	for i, resources := range agents {
		master.MustAddAgent(fmt.Sprint("a", i+1), resources, fmt.Sprint("rack:r", i%2+1))
	}
	info := sdk.NewFrameworkInfo("shop", "shop")
	return cluster{master, master.MustSubscribe(info), info}
}

func (c cluster) accept(offer sdk.Offer, operations ...*pb.Offer_Operation) {
	check(c.stream.Send(sdk.AcceptCall(offer, 0, operations...)))
}

// report prints what the master has refused, and the tasks that it has.
func (c cluster) report() {
	c.stream.AcknowledgeAll()
	c.Advance(time.Second)
	for _, refusal := range c.Refusals() {
		fmt.Println("refused:", refusal)
	}
	for _, task := range c.Tasks(c.stream.FrameworkID()) {
		fmt.Println(task.ID, task.State, "on", task.AgentID)
	}
}
