package placement_test

import (
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

func ExamplePlace() {
	var offers []sdk.Offer
	for _, agent := range []string{"a1", "a2"} {
		info := sdk.OfferInfo{ID: "offer-" + agent, AgentID: agent, Hostname: agent, Role: "web"}
		offers = append(offers, info.MustOffer(sdk.MustParse("cpus:4; mem:4096")))
	}
	web := placement.Task{
		ID:          "web",
		Command:     "./serve",
		Request:     sdk.MustParseRequest("cpus:1; mem:512"),
		Constraints: placement.MustParseConstraints("hostname:UNIQUE"),
	}

	result, err := placement.Place(placement.Problem{Offers: offers, Waiting: web.Times(3)})
	check(err)
	for _, task := range result.Placed {
		fmt.Println(task.ID, "goes on", task.Agent.ID)
	}
	for _, task := range result.Unplaced {
		fmt.Println(task.ID, "waits:", task.Reason)
	}
	// Output:
	// web-0 goes on a1
	// web-1 goes on a2
	// web-2 waits: 2 agents: 2 fail hostname:UNIQUE; nearest: a1 (fails hostname:UNIQUE)
}

func ExampleParseConstraints() {
	constraints, err := placement.ParseConstraints(`[["rack", "MAX_PER", "2"], ["hostname", "UNIQUE"]]`)
	check(err)
	fmt.Println(constraints)
	// Output: rack:MAX_PER:2, hostname:UNIQUE
}
