package cluster_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/cluster"
)

// run adds a task of the framework F to the agent at an index, with some resources of its total.
func run(c *cluster.Cluster, agent int, id, role, resources string) {
	held := must(sdk.MustParse(resources).Allocate(role))
	c.Agents[agent].Tasks = append(c.Agents[agent].Tasks, cluster.Task{Holder: cluster.Holder{ID: id, Framework: "F", Role: role, Resources: held}})
	c.Frameworks = []cluster.Framework{{ID: "F", Name: "f", Roles: []string{role}, Active: true}}
}

func drain(t *testing.T, c *cluster.Cluster) *cluster.DrainPlan {
	t.Helper()
	return must(c.Drain(t.Context(), cluster.DrainQuery{}))
}

// TestEveryDrainPlanCanBeCarriedOut plays each plan on a model of plain numbers.
func TestEveryDrainPlanCanBeCarriedOut(t *testing.T) {
	type size struct{ cpus, mem int }
	random := rand.New(rand.NewPCG(7, 0))
	longPlans, blocked := 0, 0
	for trial := range 200 {
		c := &cluster.Cluster{}
		free, sizes, homes := map[string]size{}, map[string]size{}, map[string]string{}
		for i := range 2 + random.IntN(12) {
			id, left := fmt.Sprint("a", i), size{4 + random.IntN(8), 4 + random.IntN(8)}
			c.Agents = append(c.Agents, cluster.Agent{ID: id, Total: sdk.MustParse(fmt.Sprintf("cpus:%d; mem:%d", left.cpus, left.mem))})
			for n := range random.IntN(7) {
				if task := (size{1 + random.IntN(5), 1 + random.IntN(5)}); task.cpus <= left.cpus && task.mem <= left.mem {
					name := fmt.Sprint(id, ".", n)
					run(c, i, name, "web", fmt.Sprintf("cpus:%d; mem:%d", task.cpus, task.mem))
					left, sizes[name], homes[name] = size{left.cpus - task.cpus, left.mem - task.mem}, task, id
				}
			}
			free[id] = left
		}
		atOnce := random.IntN(4)
		plan := must(c.Drain(t.Context(), cluster.DrainQuery{AtOnce: atOnce}))
		listed := slices.Concat(plan.Batches...)
		for _, agent := range plan.Blocked {
			listed = append(listed, agent.Hostname)
		}
		is(t, slices.Sorted(slices.Values(listed)), fmt.Sprint(slices.Sorted(maps.Keys(free))))
		for i, batch := range plan.Batches {
			for _, move := range plan.Moves {
				if move.Batch != i+1 {
					continue
				}
				task, from, to := sizes[move.Task], free[move.From], free[move.To]
				if homes[move.Task] != move.From || slices.Contains(batch, move.To) || task.cpus > to.cpus || task.mem > to.mem {
					t.Fatalf("trial %d: %+v cannot be made", trial, move)
				}
				free[move.From], free[move.To] = size{from.cpus + task.cpus, from.mem + task.mem}, size{to.cpus - task.cpus, to.mem - task.mem}
				homes[move.Task] = move.To
			}
			for task, home := range homes {
				if slices.Contains(batch, home) || atOnce > 0 && len(batch) > atOnce {
					t.Fatalf("trial %d: %s is on %s when %v go down", trial, task, home, batch)
				}
			}
		}
		longPlans += min(len(plan.Batches)/3, 1)
		blocked += len(plan.Blocked)
	}
	if longPlans < 50 || blocked < 20 {
		t.Errorf("%d long plans and %d blocked agents show too little", longPlans, blocked)
	}
}

func TestDrainAndSimulateMoveTasksByOneRule(t *testing.T) {
	const usual = "cpus:8; ports:[31000-31099]"
	for _, c := range []struct{ own, task, second, want string }{
		{"ports:[443-443]", "ports:[443-443]", "", "uses the port 443, which no other agent offers"},
		{"ports:[443-443]", "ports:[443-443]", "ports:[443-443]", "a3"},
		{"ports:[8000-8099]", "ports:[8080-8080]", "ports:[8000-8099]", "a3"},
		{"ports:[31100-31100]", "ports:[31099-31100]", "", "uses the port 31100, which no other agent offers"},
		{"", "ports:[31000-31000]", "", "a2"},
		{"disk(db)[v:data]:5", "disk(db)[v:data]:5", "disk:99", "has the persistent volume v"},
	} {
		d := idle(usual+";"+c.own, usual, usual+";"+c.second)
		run(d, 0, "t", "db", "cpus:1;"+c.task)
		run(d, 1, "u", "db", "cpus:1; ports:[31000-31000]")
		for i := range d.Agents {
			d.Agents[i].Hostname = d.Agents[i].ID
		}
		plan := must(d.Drain(t.Context(), cluster.DrainQuery{Where: constraints("hostname:IS:a1")}))
		lost := must(d.Simulate(t.Context(), cluster.Scenario{Changes: cluster.Changes{Lose: func(a cluster.Agent) bool { return a.ID == "a1" }}})).LostForGood
		if len(c.want) == 2 {
			is(t, []any{plan.Batches, plan.Moves, lost}, "[[[a1]] [{1 t f a1 "+c.want+"}] []]")
		} else {
			is(t, []any{plan.Batches, plan.Blocked, lost}, "[[] [{a1 a1 [t] t "+c.want+"}] [{t f a1 it "+c.want+"}]]")
		}
	}
}

func TestDrainKeepsToWhatTheAllocatorWouldOffer(t *testing.T) {
	gpus := idle("cpus:4", "cpus:4; gpus:1")
	run(gpus, 0, "t", "web", "cpus:2")
	mentions(t, drain(t, gpus).Blocked, "a1 [t] no room was found for t")
	gpus.Frameworks[0].Capabilities.GPUResources = true
	is(t, drain(t, gpus).Batches, "[[a2] [a1]]")

	// With one agent down, 8 cpus are left, and 5 of them are held back for db.
	quota := idle("cpus:4", "cpus:4", "cpus:4")
	quota.Roles = []cluster.Role{guarantee("db", "cpus:5")}
	run(quota, 0, "t", "web", "cpus:2")
	run(quota, 1, "u", "web", "cpus:1")
	is(t, drain(t, quota).Blocked, "[]")
	for _, batch := range drain(t, quota).Batches {
		if slices.Contains(batch, "a1") && len(batch) > 1 {
			t.Errorf("with %v down, t is offered nothing", batch)
		}
	}
	run(quota, 2, "v", "web", "cpus:1")
	mentions(t, drain(t, quota).Blocked, "quota would not let t start again")

	unknown := drain(t, read(t, twoAgents(`"used_resources": {"cpus": 2}`, `"used_resources": null`)))
	mentions(t, unknown.Blocked, "h1 [] the dumps do not say for sure")
	unlisted := drain(t, read(t, `{"slaves": [{"id": "a", "resources": {"cpus": 4}, "used_resources": {"cpus": 3}}, {"id": "b", "resources": {"cpus": 4}, "used_resources": {}}]}`))
	is(t, []any{unlisted.Batches, unlisted.Moves}, "[[[b] [a]] [{2 (unlisted tasks)  a b}]]")
}
