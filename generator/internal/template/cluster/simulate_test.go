package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/cluster"
)

func endless(name, role, task string) cluster.Workload {
	return cluster.Workload{Framework: name, Role: role, Task: sdk.MustParseRequest(task), Endless: true}
}

func several(tasks int, name, task string) cluster.Workload {
	return cluster.Workload{Framework: name, Task: sdk.MustParseRequest(task), Tasks: tasks}
}

func simulate(t *testing.T, c *cluster.Cluster, workloads ...cluster.Workload) *cluster.Report {
	t.Helper()
	return must(c.Simulate(t.Context(), cluster.Scenario{Workloads: workloads}))
}

func TestSimulateSharesFairly(t *testing.T) {
	scenario := cluster.Scenario{Workloads: []cluster.Workload{endless("A", "", "cpus:1; mem:4"), endless("B", "", "cpus:3; mem:1")}, KeepHistory: true}
	r := must(idle("cpus:9; mem:18").Simulate(t.Context(), scenario))
	is(t, []any{r.Rounds, r.Settled, r.Frameworks[0].Running, r.Frameworks[1].Running, r.Free}, "[5 true 3 2 mem:4]")
	is(t, r.Frameworks[1].History, "[{0 0 {}} {2 1 cpus:3; mem:1} {4 2 cpus:6; mem:2}]")
}

func TestSimulateCountsWaits(t *testing.T) {
	batch := several(6, "batch", "cpus:1")
	batch.Duration, batch.Start, batch.TasksPerOffer = 10, 3, 2
	r := simulate(t, idle("cpus:2"), batch)
	is(t, []any{r.Rounds, r.Frameworks[0].Finished, *r.Frameworks[0].Waited}, "[33 6 {6 10 10 20}]")
	for rounds, want := range map[int]string{2: "1 not-started", 5: "1 nothing-free"} {
		r := must(idle("cpus:2").Simulate(t.Context(), cluster.Scenario{Workloads: []cluster.Workload{batch}, Rounds: rounds}))
		is(t, []any{r.Settled, rules(r.Frameworks[0].Reasons)}, "[false "+want+"]")
	}
}

func TestSimulateRelaunchesLostTasks(t *testing.T) {
	c := read(t, stateDump, agentsReply())
	scenario := cluster.Scenario{Changes: cluster.Changes{Lose: func(a cluster.Agent) bool { return a.Domain.Zone == "b" }}}
	r := must(c.Simulate(t.Context(), scenario))
	web := r.Frameworks[1]
	is(t, []any{web.Before.Running, web.Lost, web.Running, web.Holds}, "[1 1 1 cpus:2.5; mem:200]")
	is(t, []any{r.Before.Agents, r.Agents, r.Before.Used.Equal(r.Used)}, "[3 2 true]")

	scenario.NoRelaunch = true
	web = must(c.Simulate(t.Context(), scenario)).Frameworks[1]
	is(t, []any{web.Lost, web.Running, *web.Waiting, len(c.Agents)}, "[1 0 0 3]")
}

func TestSimulateLeavesATaskWithAVolumeLost(t *testing.T) {
	held := sdk.Of(sdk.Scalar("disk", 10).Reserve("db", "").Volume("v", "data").MustBuild()).Add(sdk.MustParse("cpus:1"))
	task := cluster.Task{Holder: cluster.Holder{ID: "t", Framework: "F", Role: "db", Resources: must(held.Allocate("db"))}}
	c := &cluster.Cluster{
		Agents:     []cluster.Agent{{ID: "lost", Total: held, Tasks: []cluster.Task{task}}, {ID: "spare", Total: sdk.MustParse("cpus:8; disk:100")}},
		Frameworks: []cluster.Framework{{ID: "F", Name: "postgres", Roles: []string{"db"}, Active: true}},
	}
	r := must(c.Simulate(t.Context(), cluster.Scenario{Changes: cluster.Changes{Lose: func(a cluster.Agent) bool { return a.ID == "lost" }}}))
	is(t, []any{r.Frameworks[0].Lost, r.Frameworks[0].Running}, "[1 0]")
	is(t, r.LostForGood, "[{t postgres lost it has the persistent volume v}]")
}

func TestSimulateGivesAFrameworkOfTheDumpMoreTasks(t *testing.T) {
	r := simulate(t, read(t, stateDump, agentsReply(), quotaDump), several(9, "postgres", "cpus:1"))
	postgres := r.Frameworks[0]
	is(t, []any{len(r.Frameworks), postgres.Running, *postgres.Waiting, rules(postgres.Reasons)}, "[2 4 6 3 limit]")
}

func TestSimulateGivesTheRealReason(t *testing.T) {
	full := simulate(t, idle("cpus:8"), endless("big", "a", "cpus:9"), endless("small", "b", "cpus:1"))
	is(t, full.Frameworks[0].Reasons[0].Text, "the task is larger than the whole agent in cpus")

	gpus := idle("cpus:8; gpus:1")
	gpus.Roles = []cluster.Role{guarantee("a", "cpus:8")}
	r := simulate(t, gpus, endless("plain", "a", "cpus:1"), endless("training", "b", "cpus:1; gpus:1"))
	mentions(t, r.Frameworks[1].Reasons, "the guarantee of a, which lacks cpus:8, though none of its frameworks can be offered this agent, which has gpus")

	above := idle("cpus:8; mem:8")
	above.Roles = []cluster.Role{guarantee("a", "cpus:100")}
	r = simulate(t, above, endless("A", "a", "cpus:1; mem:4"), endless("B", "b", "cpus:1"))
	mentions(t, r.Frameworks[1].Reasons, "the guarantees exceed the whole cluster by cpus:92")
	mentions(t, r.Warnings, "can never be met")
}

func TestSimulateHoldsATeamToItsParentsLimitOnlyWithNestedQuota(t *testing.T) {
	c := idle("cpus:10")
	c.Roles = []cluster.Role{{Name: "eng", Limits: sdk.MustParseLimits("cpus:6")}}
	flat := simulate(t, c, endless("ci", "eng/ci", "cpus:1"))
	is(t, flat.Frameworks[0].Running, "10")
	mentions(t, flat.Warnings, "neither serves nor limits ci")
	c.Options.NestedQuota = true
	nested := simulate(t, c, endless("ci", "eng/ci", "cpus:1")).Frameworks[0]
	is(t, []any{nested.Running, nested.Reasons[0].Text}, "[6 another task would pass the limits of eng (cpus:6)]")
}

func TestSimulateLeavesOutAgentsWhosePortIsTaken(t *testing.T) {
	var workloads []cluster.Workload
	for i := range 50 {
		workloads = append(workloads, endless(fmt.Sprint("f", i), "", "cpus:1; ports:[80-80]"))
	}
	late := several(1, "late", "cpus:1; ports:[81-81]")
	late.Start = 9
	offers := 0
	scenario := cluster.Scenario{Workloads: workloads, Progress: func(int, int) { offers++ }}
	r := must(idle("cpus:9; ports:[80-81]", "cpus:9; ports:[80-81]").Simulate(t.Context(), scenario))
	if offers > 6 || r.Frameworks[49].Reasons[0].Text != "ports:[80-80] is in use" {
		t.Errorf("%d offers, and then %v", offers, r.Frameworks[49].Reasons)
	}
	r = simulate(t, idle("cpus:9; ports:[80-81]"), append(workloads, late)...)
	is(t, r.Frameworks[50].Running, "1")
}

func TestSimulateRefuses(t *testing.T) {
	c := read(t, stateDump)
	for want, scenario := range map[string]cluster.Scenario{
		"asks for nothing": {Workloads: []cluster.Workload{{Framework: "f"}}},
		"tasks is -1":      {Workloads: []cluster.Workload{several(-1, "f", "cpus:1")}},
		"white space":      {Workloads: []cluster.Workload{endless("f", "a b", "cpus:1")}},
		`the ID "S1"`:      {Changes: cluster.Changes{Add: []cluster.Agent{{ID: "S1"}}}},
		"the weight 0":     {Changes: cluster.Changes{Roles: []cluster.RoleChange{{Name: "a", Weight: new(float64)}}}},
	} {
		_, err := c.Simulate(t.Context(), scenario)
		mentions(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Simulate(ctx, cluster.Scenario{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMergingAgentsChangesNoReason(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 20 {
		c := idle(slices.Repeat([]string{"cpus:9; mem:9; ports:[1-3]", "cpus:7; mem:9", "cpus:9; mem:9; cpus(r0):2"}, 4)...)
		c.Roles = []cluster.Role{{Name: "r1", Limits: sdk.MustParseLimits("cpus:9")}, guarantee("idle", fmt.Sprint("mem:", random.IntN(40)))}
		var workloads []cluster.Workload
		for i := range 4 {
			name := fmt.Sprint("r", i)
			c.Frameworks = append(c.Frameworks, cluster.Framework{ID: name, Roles: []string{name}, Active: true})
			workloads = append(workloads, endless(name, name, fmt.Sprintf("cpus:%d; mem:%d; ports:%d", 1+random.IntN(8), 1+random.IntN(4), random.IntN(2))))
		}
		merged := simulate(t, c, workloads...)
		// Offer constraints, though they leave out nothing, have each agent asked by itself.
		c.Frameworks[0].OfferConstraints = &pb.OfferConstraints{}
		for i, apart := range simulate(t, c, workloads...).Frameworks {
			is(t, merged.Frameworks[i].Reasons, fmt.Sprint(apart.Reasons))
		}
	}
}
