package suite

import (
	"fmt"
	"strings"
	"time"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

var placeNow = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

var placeConstraints = []string{
	"hostname:UNIQUE", "rack:UNIQUE", "rack:CLUSTER", "rack:CLUSTER:r1", "rack:GROUP_BY", "rack:GROUP_BY:3", "@zone:GROUP_BY:2",
	"rack:MAX_PER:2", "hostname:MAX_PER:2", "rack:MAX_SKEW:1", "rack:MAX_SKEW:2", "rack:LIKE:r[01]", "rack:UNLIKE:r0", "rack:IS:r2",
}

// placeOneIn draws true about one time in n, and shrinks to false.
func placeOneIn(t *rapid.T, n int, label string) bool {
	return rapid.SampledFrom(append(make([]bool, n-1), true)).Draw(t, label)
}

// placeDrawAgents draws a few small agents, of which some lack a rack or a domain,
// are in another region, or have a maintenance window.
func placeDrawAgents(t *rapid.T, most int) []sdk.OfferInfo {
	agents := make([]sdk.OfferInfo, rapid.IntRange(1, most).Draw(t, "agents"))
	for i := range agents {
		id := fmt.Sprint("a", i)
		agent := sdk.OfferInfo{FrameworkID: "f", AgentID: id, Hostname: id, Role: "web"}
		if !placeOneIn(t, 8, "no rack") {
			agent.Attributes = sdk.MustParseAttributes(fmt.Sprint("rack:r", rapid.IntRange(0, 2).Draw(t, "rack")))
		}
		agent.Domain = rapid.SampledFrom([]sdk.Domain{{Region: "eu", Zone: "x"}, {Region: "eu", Zone: "y"}, {}, {Region: "us", Zone: "z"}}).Draw(t, "domain")
		if placeOneIn(t, 6, "window") {
			start := placeNow.Add(time.Duration(rapid.IntRange(-3, 3).Draw(t, "start")) * 50 * time.Minute)
			agent.Unavailability = sdk.Unavailability{Start: start, End: start.Add(time.Hour)}
		}
		agents[i] = agent
	}
	return agents
}

// placeDrawProblem draws a problem with every kind of task, on offers that may be
// split, made to two roles, or hold reservations.
func placeDrawProblem(t *rapid.T) placement.Problem {
	problem := placement.Problem{Options: placement.Options{Now: placeNow, Region: "eu", Principal: "ops"}}
	problem.Options.Strategy = rapid.SampledFrom([]placement.Strategy{placement.Pack, placement.Spread}).Draw(t, "strategy")
	agents := placeDrawAgents(t, 6)
	for _, agent := range agents {
		for part := range rapid.IntRange(1, 2).Draw(t, "offers") {
			agent.ID = fmt.Sprint(agent.AgentID, "-", part)
			text := fmt.Sprintf("cpus:%d; mem:%d; disk:100; gpus:%d; ports:[%d-%d]", rapid.IntRange(1, 6).Draw(t, "cpus"),
				100*rapid.IntRange(1, 8).Draw(t, "mem"), rapid.IntRange(0, 1).Draw(t, "gpus"), 80+10*part, 82+10*part)
			if part > 0 && placeOneIn(t, 3, "other role") {
				agent.Role = "batch"
			}
			resources := sdk.MustParse(text)
			if placeOneIn(t, 3, "reserved") {
				resources = resources.Add(sdk.Of(sdk.Scalar("cpus", 1).Reserve(agent.Role, "ops").MustBuild(),
					sdk.Scalar("cpus", 4).Reserve(agent.Role, "ops", sdk.Label("task", "another")).MustBuild()))
			}
			problem.Offers = append(problem.Offers, agent.MustOffer(resources))
		}
	}
	for i := range rapid.IntRange(1, 5).Draw(t, "kinds of task") {
		task := placeDrawTask(t, fmt.Sprint("t", i))
		placeDrawKind(t, &task)
		task.Priority = rapid.IntRange(0, 2).Draw(t, "priority")
		if placeOneIn(t, 3, "gang") {
			task.Gang = fmt.Sprint("gang", task.Priority, rapid.Bool().Draw(t, "which gang"))
		}
		if placeOneIn(t, 6, "role") {
			task.Role = "web"
		}
		problem.Waiting = append(problem.Waiting, task.Times(rapid.IntRange(1, 5).Draw(t, "count"))...)
	}
	problem.Running = placeDrawRunning(t, agents)
	return problem
}

func placeDrawTask(t *rapid.T, id string) placement.Task {
	needs := fmt.Sprintf("cpus:%d; mem:%d", rapid.IntRange(1, 3).Draw(t, "cpus"), 100*rapid.IntRange(1, 4).Draw(t, "mem"))
	needs += rapid.SampledFrom([]string{"", "", "", "; gpus:1", "; ports:2", "; ports:[80-80]"}).Draw(t, "more")
	constraints := rapid.SliceOfNDistinct(rapid.SampledFrom(placeConstraints), 0, 2, rapid.ID).Draw(t, "constraints")
	return placement.Task{
		ID:               id,
		App:              rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "app"),
		Request:          sdk.MustParseRequest(needs),
		Command:          "run",
		Constraints:      placement.MustParseConstraints(strings.Join(constraints, ",")),
		AllowMaintenance: placeOneIn(t, 4, "allow maintenance"),
		AllowRemote:      placeOneIn(t, 4, "allow remote"),
	}
}

// placeDrawKind may give a task an executor, a group, a reservation or callbacks.
func placeDrawKind(t *rapid.T, task *placement.Task) {
	switch rapid.IntRange(0, 7).Draw(t, "kind") {
	case 5:
		task.Command = ""
		task.Executor = placement.Executor{ID: "pool", Request: sdk.MustParseRequest("cpus:0.5; mem:50"), Command: "pool"}
	case 6:
		task.Group = []placement.Member{{Name: "main", Request: task.Request, Command: "run"}, {Name: "side", Request: sdk.MustParseRequest("cpus:0.5"), Command: "run"}}
		task.Request, task.Command = sdk.Request{}, ""
	case 7:
		task.Allow = func(c placement.Candidate) bool { return len(c.Here)%2 == len(c.Peers)%2 }
		task.Prefer = func(c placement.Candidate) float64 { return float64(len(c.Agent.Domain.Zone)) }
	}
	if placeOneIn(t, 5, "stateful") {
		task.Volumes = []placement.Volume{{Path: "data", Size: 40}}
	}
}

func placeDrawRunning(t *rapid.T, agents []sdk.OfferInfo) []placement.Running {
	away := sdk.OfferInfo{AgentID: "away", Hostname: "away", Attributes: sdk.MustParseAttributes("rack:r3")}
	running := make([]placement.Running, rapid.IntRange(0, 3).Draw(t, "running"))
	for i := range running {
		agent := rapid.SampledFrom(append([]sdk.OfferInfo{away}, agents...)).Draw(t, "on")
		running[i] = placement.Running{
			ID:    fmt.Sprint("old", i),
			App:   rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "app"),
			Agent: placement.AgentOf(agent.MustOffer(sdk.Resources{})),
		}
	}
	return running
}
