package client_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// testMaster serves a master with one agent, in place of a real cluster.
func testMaster() (address string, stop func()) {
	handler := &masterhttp.Handler{}
	handler.Do(func(master *mastertest.Master) { master.MustAddAgent("a1", "cpus:4; mem:4096") })
	server := httptest.NewServer(handler)
	return server.URL, func() {
		handler.Close()
		server.Close()
	}
}

func ExampleClient_Call() {
	address, stop := testMaster()
	defer stop()
	ctx := context.Background()

	c, err := client.New(address, client.Options{})
	if err != nil {
		panic(err)
	}
	defer c.Close()
	response, err := c.Call(ctx, &master.Call{Type: master.Call_GET_AGENTS.Enum()})
	if err != nil {
		panic(err)
	}
	for _, agent := range response.GetGetAgents().GetAgents() {
		fmt.Println(agent.GetAgentInfo().GetHostname())
	}
	// Output: a1
}

func ExampleClient_Read() {
	address, stop := testMaster()
	defer stop()
	ctx := context.Background()
	c, err := client.New(address, client.Options{})
	if err != nil {
		panic(err)
	}
	defer c.Close()

	var quota []byte
	err = c.Read(ctx, func(leader *client.Leader) (err error) {
		quota, err = leader.Get(ctx, "/quota")
		return err
	})
	fmt.Println(string(quota), err)
	// Output: {} <nil>
}

func ExampleClient_Subscribe() {
	address, stop := testMaster()
	defer stop()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c, err := client.New(address, client.Options{})
	if err != nil {
		panic(err)
	}
	defer c.Close()

	// This scheduler looks at its first offer, and has then seen enough.
	decide := func(event *pb.Event) []*pb.Call {
		offers, _ := sdk.OffersOf(event)
		if len(offers) == 0 {
			return nil
		}
		fmt.Println(offers[0].Resources().Quantities())
		cancel()
		return []*pb.Call{sdk.DeclineCall(time.Hour, offers...)}
	}
	info := sdk.NewFrameworkInfo("shop", "web")

	session := func() error {
		subscription, err := c.Subscribe(ctx, sdk.SubscribeCall(info))
		if err != nil {
			return err
		}
		defer subscription.Close()
		id := subscription.FrameworkID()
		info.Id = &pb.FrameworkID{Value: &id}
		for event := range subscription.Events() {
			if err := subscription.Send(ctx, decide(event)...); err != nil {
				return err
			}
		}
		return subscription.Err()
	}
	for err := session(); ctx.Err() == nil; err = session() {
		if client.IsPermanent(err) {
			panic(err)
		}
		time.Sleep(time.Second)
	}
	// Output: cpus:4; mem:4096
}
