package cluster_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/cluster"
)

func TestReservedFreesOnlyWhatIsIdle(t *testing.T) {
	const old, busy = "(reservations: [(DYNAMIC,db,p,{k: old})])", "(reservations: [(DYNAMIC,db,p,{k: busy})])"
	kept := "cpus:1; cpus(web):1; cpus" + busy + ":2; disk" + busy + "[live:d]:5"
	c := idle(kept + "; disk" + busy + "[spare:d]:3; cpus" + old + ":2; disk" + old + ":1; disk" + old + "[gone:d]:7")
	run(c, 0, "t", "db", "cpus"+busy+":1; disk"+busy+"[live:d]:5")
	list := must(c.Reserved())
	var rows []string
	for _, row := range list.Reservations {
		rows = append(rows, fmt.Sprintf("%s %s %s %v %s %s %v %d", row.Role, row.Type, row.Principal, row.Labels, row.Volume, row.Use, row.Tasks, len(row.Calls)))
	}
	is(t, strings.Join(rows, "\n"), `db dynamic p map[k:busy]  used [t] 0
db dynamic p map[k:busy] live used [t] 0
db dynamic p map[k:busy] spare idle [] 1
db dynamic p map[k:old]  idle [] 1
db dynamic p map[k:old] gone idle [] 1
web static  map[]  idle [] 0`)

	// The calls are applied as a master would, in their order.
	total := c.Agents[0].Total
	for _, call := range list.Calls() {
		var body struct {
			Destroy   struct{ Volumes sdk.Resources }   `json:"destroy_volumes"`
			Unreserve struct{ Resources sdk.Resources } `json:"unreserve_resources"`
		}
		if err := json.Unmarshal(call, &body); err != nil {
			t.Fatal(err)
		}
		operation := sdk.UnreserveOp(body.Unreserve.Resources)
		if !body.Destroy.Volumes.IsEmpty() {
			operation = sdk.DestroyOp(slices.Collect(body.Destroy.Volumes.All())...)
		}
		total = must(total.Apply(operation))
		mentions(t, string(call), `"agent_id":{"value":"a1"}`)
	}
	is(t, total, sdk.MustParse(kept+"; disk"+busy+":3; cpus:2; disk:8").String())
}

func TestReservedCallsNothingIdleThatMayBeUsed(t *testing.T) {
	uses := func(dumps ...string) (found []cluster.Use) {
		list := must(read(t, dumps...).Reserved())
		for _, row := range list.Reservations {
			found = append(found, row.Use)
		}
		is(t, len(list.Calls()), "0")
		return found
	}
	is(t, uses(twoAgents()), "[idle idle]")
	is(t, uses(twoAgents("db", "web")), "[unknown idle]")
	is(t, uses(twoAgents(`"used_resources": {"cpus": 2}`, `"used_resources": null`)), "[unknown idle]")
	const reserved = "cpus(reservations: [(DYNAMIC,web,p)]):2"
	is(t, uses(agentList(replyAgent("a", "", reserved, reserved)), agentList(replyAgent("a", "", reserved, ""))), "[unknown]")
}
