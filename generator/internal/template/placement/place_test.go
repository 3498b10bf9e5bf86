package placement_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

type (
	offers = []sdk.Offer
	tasks  = []placement.Task
)

func with(task placement.Task, change func(*placement.Task)) placement.Task {
	change(&task)
	return task
}

func withPriority(task placement.Task, priority int) placement.Task {
	task.Priority = priority
	return task
}

func TestPlace(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	downAt := func(agent string, start time.Time) sdk.Offer {
		info := describe(agent)
		info.Unavailability.Start = start
		return info.MustOffer(sdk.MustParse("cpus:1"))
	}
	remote := describe("far")
	remote.Domain = sdk.Domain{Region: "west", Zone: "w1"}
	second := describe("a")
	second.ID = "second"
	pooled := placement.Task{ID: "t", Request: sdk.MustParseRequest("cpus:1"), Executor: placement.Executor{
		ID: "pool", Request: sdk.MustParseRequest("cpus:1; mem:32"), Command: "run",
	}}

	for name, test := range map[string]struct {
		problem placement.Problem
		want    string
	}{
		"offers of one agent are used together": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:1"), second.MustOffer(sdk.MustParse("cpus:1"))},
			Waiting: tasks{taskOf("t", "cpus:2")},
		}, "t@a"},
		"pack uses the fewest agents": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:2"), offerOf("b", "cpus:2"), offerOf("c", "cpus:4")},
			Waiting: taskOf("t", "cpus:2").Times(2),
		}, "t-0@c t-1@c"},
		"pack keeps gpus usable": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:2; gpus:1"), offerOf("b", "cpus:2")},
			Waiting: tasks{taskOf("t", "cpus:2")},
		}, "t@b"},
		"spread counts what runs": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:4"), offerOf("b", "cpus:4")},
			Waiting: tasks{taskOf("t", "cpus:1")},
			Running: []placement.Running{{ID: "old", Agent: placement.Agent{ID: "a"}, Resources: sdk.MustParse("cpus:4")}},
			Options: placement.Options{Strategy: placement.Spread},
		}, "t@b"},
		"one important task beats two others": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:4")},
			Waiting: append(withPriority(taskOf("small", "cpus:2"), 1).Times(2), taskOf("large", "cpus:3")),
		}, "large@a"},
		"constraints count the running tasks": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:8"), offerOf("b", "cpus:8")},
			Waiting: taskOf("t", "cpus:1", "hostname:UNIQUE").Times(2),
			Running: []placement.Running{{ID: "old", App: "t", Agent: placement.Agent{ID: "a"}}},
		}, "t-0@b"},
		"a skew limit counts an empty zone": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:8", "zone:1"), offerOf("b", "cpus:1", "zone:2")},
			Waiting: taskOf("t", "cpus:2", "zone:MAX_SKEW:1").Times(2),
		}, "t-0@a"},
		"a less important task opens a zone for a more important one": {placement.Problem{
			Offers: offers{offerOf("a", "cpus:8", "zone:1"), offerOf("b", "cpus:1", "zone:2")},
			Waiting: append(taskOf("t", "cpus:2", "zone:MAX_SKEW:1").Times(2),
				with(taskOf("u", "cpus:1", "zone:IS:2"), func(u *placement.Task) { u.App, u.Priority = "t", 1 })),
		}, "t-0@a t-1@a u@b"},
		"an app keeps to the rack that holds all of it": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:3", "rack:1"), offerOf("b", "cpus:2", "rack:2"), offerOf("c", "cpus:2", "rack:2")},
			Waiting: taskOf("t", "cpus:2", "rack:CLUSTER").Times(2),
		}, "t-0@b t-1@c"},
		"a gang keeps to one rack": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:3", "rack:1"), offerOf("b", "cpus:1", "rack:2"), offerOf("c", "cpus:3", "rack:2")},
			Waiting: inGang("g", taskOf("x", "cpus:3", "rack:CLUSTER"), taskOf("y", "cpus:1", "rack:CLUSTER")),
		}, "x@c y@b"},
		"a gang that does not fit leaves its room to others": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:3")},
			Waiting: append(inGang("g", taskOf("x", "cpus:2").Times(2)...), withPriority(taskOf("y", "cpus:3"), 1)),
		}, "y@a"},
		"a gang that fits one way only is searched for": {placement.Problem{
			Offers: offers{offerOf("a", "cpus:7; ports:[1-9]"), offerOf("b", "cpus:5; ports:[1-9]")},
			Waiting: inGang("g", taskOf("x", "cpus:5; ports:1", "hostname:MAX_PER:2"),
				taskOf("y", "cpus:4; ports:1", "hostname:MAX_PER:2"), taskOf("z", "cpus:3; ports:1", "hostname:MAX_PER:2")),
		}, "x@b y@a z@a"},
		"an earlier gang moves for a later one": {placement.Problem{
			Offers:  offers{offerOf("a", "cpus:4"), offerOf("b", "cpus:2")},
			Waiting: slices.Concat(inGang("g", taskOf("x", "cpus:2")), inGang("h", taskOf("y", "cpus:4"))),
		}, "x@b y@a"},
		"an executor is charged once": {placement.Problem{
			Offers: offers{offerOf("a", "cpus:3; mem:32")}, Waiting: pooled.Times(3),
		}, "t-0@a t-1@a"},
		"a named port is given once": {placement.Problem{
			Offers: offers{offerOf("a", "cpus:8; ports:[80-90]")}, Waiting: taskOf("t", "cpus:1; ports:[80-80]").Times(2),
		}, "t-0@a"},
		"maintenance is avoided from an hour before": {placement.Problem{
			Offers:  offers{downAt("soon", noon.Add(time.Minute)), downAt("later", noon.Add(2*time.Hour))},
			Waiting: taskOf("t", "cpus:1").Times(2),
			Options: placement.Options{Now: noon},
		}, "t-0@later"},
		"a task may allow maintenance": {placement.Problem{
			Offers:  offers{downAt("soon", noon)},
			Waiting: tasks{with(taskOf("t", "cpus:1"), func(t *placement.Task) { t.AllowMaintenance = true })},
		}, "t@soon"},
		"only a constraint on the domain admits another region": {placement.Problem{
			Offers:  offers{remote.MustOffer(sdk.MustParse("cpus:8"))},
			Waiting: tasks{taskOf("local", "cpus:1"), taskOf("zoned", "cpus:1", "@zone:UNLIKE:e1")},
			Options: placement.Options{Region: "east"},
		}, "zoned@far"},
		"a predicate sees the tasks that are placed so far": {placement.Problem{
			Offers: offers{offerOf("a", "cpus:8"), offerOf("b", "cpus:4")},
			Waiting: with(taskOf("t", "cpus:1"), func(t *placement.Task) {
				t.Allow = func(candidate placement.Candidate) bool { return len(candidate.Here) == 0 }
			}).Times(3),
		}, "t-0@a t-1@b"},
		"a preference beats the strategy": {placement.Problem{
			Offers: offers{offerOf("large", "cpus:8"), offerOf("small", "cpus:1")},
			Waiting: with(taskOf("t", "cpus:1"), func(t *placement.Task) {
				t.Prefer = func(candidate placement.Candidate) float64 {
					return -candidate.Offer.Resources().Quantities().Get("cpus")
				}
			}).Times(2),
		}, "t-0@small t-1@large"},
		"a labelled reservation is not for any task": {placement.Problem{
			Offers:  offers{describe("a").MustOffer(labelled("cpus:1", sdk.Label("for", "db")))},
			Waiting: tasks{taskOf("t", "cpus:1")},
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result := must(placement.Place(test.problem))
			if got := where(result); got != test.want {
				t.Errorf("got %q, want %q; left over: %v", got, test.want, result.Unplaced)
			}
			if len(result.Placed)+len(result.Unplaced) != len(test.problem.Waiting) {
				t.Errorf("of %d tasks, %d are placed and %d left over", len(test.problem.Waiting), len(result.Placed), len(result.Unplaced))
			}
		})
	}
}

func labelled(resources string, labels ...*pb.Label) sdk.Resources {
	return must(sdk.MustParse(resources).PushReservation(sdk.DynamicReservation("shop", "", labels...)))
}

func TestEveryOfferIsAnswered(t *testing.T) {
	result := must(placement.Place(placement.Problem{
		Offers:  offers{offerOf("a", "cpus:2"), offerOf("b", "cpus:1")},
		Waiting: tasks{taskOf("t", "cpus:2")},
	}))
	calls := result.Calls()
	if len(calls) != 2 || calls[0].GetAccept().GetOfferIds()[0].GetValue() != "offer-a" || calls[1].GetDecline().GetOfferIds()[0].GetValue() != "offer-b" {
		t.Errorf("got the calls %v", calls)
	}
}

func TestReasons(t *testing.T) {
	drained := describe("d", "rack:2")
	drained.Unavailability.Start = time.Unix(1, 0)
	cluster := offers{
		offerOf("a", "cpus:8; gpus:4; ports:[1-2]", "rack:1"),
		offerOf("b", "cpus:8; gpus:1", "rack:2"),
		offerOf("c", "cpus:8", "rack:2"),
		drained.MustOffer(sdk.MustParse("cpus:8; gpus:8")),
	}
	for name, test := range map[string]struct {
		waiting tasks
		want    string
	}{
		"a constraint and a shortage": {taskOf("t", "gpus:2", "rack:MAX_PER:1").Times(2),
			"4 agents: 2 short of gpus, 1 fails rack:MAX_PER:1, 1 in maintenance; nearest: b (gpus: wanted 2, available 1)"},
		"a gang": {inGang("g", taskOf("t", "gpus:2").Times(3)...),
			"gang g has room for 2 of 3 tasks; 4 agents: 3 short of gpus, 1 in maintenance; nearest: b (gpus: wanted 2, available 1)"},
		"a named port": {tasks{taskOf("t", "ports:[3-3]")},
			"4 agents: 3 short of ports, 1 in maintenance; nearest: a (ports: wanted 1, available 0, missing [3-3])"},
		"another role": {tasks{with(taskOf("t", "cpus:1"), func(t *placement.Task) { t.Role = "web" })},
			"4 agents: 4 offered to another role; nearest: c (offered to another role)"},
		"a predicate": {tasks{with(taskOf("t", "cpus:1"), func(t *placement.Task) {
			t.Allow = func(placement.Candidate) bool { return false }
		})},
			"4 agents: 3 refused by Allow, 1 in maintenance; nearest: a (refused by Allow)"},
	} {
		result := must(placement.Place(placement.Problem{Offers: cluster, Waiting: test.waiting}))
		if got := result.Unplaced[0].Reason.String(); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestPlaceRefuses(t *testing.T) {
	good := taskOf("t", "cpus:1")
	changed := func(change func(*placement.Task)) placement.Problem {
		return placement.Problem{Waiting: tasks{with(good, change)}}
	}
	claim := placement.Claim{TaskID: "t", Token: "1"}
	for want, problem := range map[string]placement.Problem{
		"task 1 has no ID":                changed(func(t *placement.Task) { t.ID = "" }),
		"asks for no resources":           changed(func(t *placement.Task) { t.Request = sdk.Request{} }),
		"both a Command and an Executor":  changed(func(t *placement.Task) { t.Executor = placement.Executor{ID: "e", Command: "run"} }),
		"requests and commands in its":    changed(func(t *placement.Task) { t.Group = []placement.Member{{Name: "m"}} }),
		`volume "data": it has no Size`:   changed(func(t *placement.Task) { t.Volumes = []placement.Volume{{Path: "data"}} }),
		"nothing can be reserved for the": changed(func(t *placement.Task) { t.Keep, t.Role = true, "*" }),
		"has the same ID":                 {Waiting: tasks{good, good}},
		"others of the gang":              {Waiting: inGang("g", good, withPriority(taskOf("u", "cpus:1"), 1))},
		`"offer-a" is given twice`:        {Offers: offers{offerOf("a", "cpus:1"), offerOf("a", "cpus:1")}},
		`the strategy "tight"`:            {Options: placement.Options{Strategy: "tight"}},
		"both kept and released":          {Claims: []placement.Claim{claim}, Release: []placement.Claim{claim}},
	} {
		_, err := placement.Place(problem)
		wantError(t, err, want)
	}
}

func TestDistribute(t *testing.T) {
	var agents []placement.Agent
	for i, rack := range []string{"1", "1", "2"} {
		agents = append(agents, placement.AgentOf(offerOf(fmt.Sprint("a", i), "cpus:1", "rack:"+rack)))
	}
	shares := must(placement.MustParseConstraints("rack:MAX_PER:3").Distribute(agents, []int{2, 2, 1}))
	if shares[0].Count+shares[1].Count != 3 || shares[2].Count != 1 || !shares[2].StoppedBy.IsZero() {
		t.Errorf("got %v, want 3 in the first rack, and the last agent full with 1", shares)
	}
}
