package suite

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// A placeOutcome is a problem and its result, with what a master would make of the calls.
type placeOutcome struct {
	placement.Problem
	placement.Result
	tasks map[string]placement.Task
	// pools has the merged offers, and left what the calls leave of each.
	pools []sdk.Offer
	left  []sdk.Resources
}

// placeAndJudge fails unless every offer is answered once, and the checker passes every call.
func placeAndJudge(t tb, problem placement.Problem) placeOutcome {
	t.Helper()
	o := placeOutcome{Problem: problem, Result: ok(placement.Place(problem))(t), tasks: map[string]placement.Task{}}
	for _, task := range problem.Waiting {
		o.tasks[task.ID] = task
	}
	var messages []*pb.Offer
	for _, offer := range problem.Offers {
		messages = append(messages, offer.Proto())
	}
	answers := map[string][]*pb.Call{}
	for _, call := range o.Calls() {
		for _, id := range slices.Concat(call.GetAccept().GetOfferIds(), call.GetDecline().GetOfferIds()) {
			answers[id.GetValue()] = append(answers[id.GetValue()], call)
		}
	}

	checker := sdk.Checker{Principal: "ops", Roles: []string{"web", "batch"}, Executors: []*pb.ExecutorInfo{}}
	o.pools = ok(sdk.GroupOffers(problem.Offers...))(t)
	for _, pool := range o.pools {
		for _, id := range pool.IDs() {
			if len(answers[id]) != 1 || answers[id][0] != answers[pool.ID()][0] {
				t.Fatalf("the offer %s is answered by %v", id, answers[id])
			}
		}
		left := pool.Resources()
		if accept := answers[pool.ID()][0].GetAccept(); accept != nil {
			verdict := checker.CheckAccept(accept, messages...)
			if verdict.Err() != nil || !verdict.Converted.IsEmpty() {
				t.Fatalf("the call %v leaves %v converted, with the error %v", accept, verdict.Converted, verdict.Err())
			}
			left = verdict.Declined
		}
		o.left = append(o.left, left)
	}
	return o
}

func (o placeOutcome) poolOf(placed placement.Placement) int {
	role := slices.Collect(placed.Resources.All())[0].AllocationRole()
	return slices.IndexFunc(o.pools, func(pool sdk.Offer) bool { return pool.AgentID() == placed.Agent.ID && pool.Role() == role })
}

// wantLegal fails unless each placed task has what it asked for, and kept to its rules when its turn came.
func (o placeOutcome) wantLegal(t tb) {
	t.Helper()
	others := slices.Clone(o.Running)
	gangs := map[string]bool{}
	for _, placed := range o.Placed {
		task := o.tasks[placed.ID]
		if !placeRulesAllow(o.Problem, task, o.pools[o.poolOf(placed)], others) {
			t.Fatalf("%s breaks its rules %v on %s", task.ID, task.Constraints, placed.Agent.ID)
		}
		var sent sdk.Resources
		for _, info := range placed.Infos {
			sent = sent.Add(ok(sdk.FromProto(info.GetResources()...))(t))
		}
		if want := placeWholeRequest(t, task, false).Quantities(); !sent.Equal(placed.Resources) || !sent.Quantities().Equal(want) {
			t.Fatalf("%s is said to have %v, is sent with %v, and asked for %v", task.ID, placed.Resources, sent, want)
		}
		own := sent.Labelled(placement.TaskLabel, task.ID)
		if !sent.Filter(sdk.Resource.IsLabelled).Equal(own) || len(task.Volumes) > 0 && !own.Equal(sent) {
			t.Fatalf("%s has the wrong reservations: %v", task.ID, sent)
		}
		others = append(others, placed.Running)
		gangs[task.Gang] = true
	}
	for _, unplaced := range o.Unplaced {
		if gang := o.tasks[unplaced.ID].Gang; gang != "" && gangs[gang] {
			t.Fatalf("the gang %s is placed without %s", gang, unplaced.ID)
		}
	}
	if len(o.Placed)+len(o.Unplaced) != len(o.Waiting) {
		t.Fatalf("of %d tasks, %d are placed and %d are not", len(o.Waiting), len(o.Placed), len(o.Unplaced))
	}
}

// agentThatTakes returns an agent that could take a task beside some placed ones, or "".
// left has what each pool has left.
func (o placeOutcome) agentThatTakes(t tb, task placement.Task, placed []placement.Placement, left []sdk.Resources) string {
	others := slices.Clone(o.Running)
	executorPools := map[string]int{}
	for _, other := range placed {
		others = append(others, other.Running)
		if other.ExecutorID == task.Executor.ID && other.ExecutorID != "" {
			executorPools[other.Agent.ID] = o.poolOf(other)
		}
	}
	for i, pool := range o.pools {
		usable := left[i].Filter(func(r sdk.Resource) bool { return !r.IsLabelled() && (len(task.Volumes) == 0 || !r.IsReserved()) })
		executorPool, started := executorPools[pool.AgentID()]
		_, err := pool.WithResources(usable).Fit(placeWholeRequest(t, task, !started))
		if err == nil && (!started || executorPool == i) && placeRulesAllow(o.Problem, task, pool, others) {
			return pool.AgentID()
		}
	}
	return ""
}

// CheckPlaceIsLegalAndLeavesNothingThatFits holds each result against an independent checker.
func CheckPlaceIsLegalAndLeavesNothingThatFits(t *testing.T) {
	fitOften(t, func(t *rapid.T) {
		o := placeAndJudge(t, placeDrawProblem(t))
		o.wantLegal(t)
		for _, unplaced := range o.Unplaced {
			task := o.tasks[unplaced.ID]
			if agent := o.agentThatTakes(t, task, o.Placed, o.left); agent != "" && task.Gang == "" {
				t.Fatalf("%s would fit %s, but is left over: %v", task.ID, agent, unplaced.Reason)
			}
			counted := 0
			for _, count := range unplaced.Reason.Counts {
				counted += count.Agents
				if count.Cause == placement.CauseResizing || count.Cause == placement.CauseRefused {
					t.Fatalf("%s has the false reason %v", task.ID, unplaced.Reason)
				}
			}
			if counted != unplaced.Reason.Agents || unplaced.Reason.Nearest == nil {
				t.Fatalf("the reason of %s does not add up: %v", task.ID, unplaced.Reason)
			}
		}
	})
}

// CheckPlacePrioritiesAreStrict shows that a task that is left over would not fit even
// if no less important task were placed.
func CheckPlacePrioritiesAreStrict(t *testing.T) {
	fitOften(t, func(t *rapid.T) {
		o := placeAndJudge(t, placeDrawProblem(t))
		for _, unplaced := range o.Unplaced {
			task := o.tasks[unplaced.ID]
			// The more important tasks that a later one has made way for are set aside too.
			first := slices.IndexFunc(o.Placed, func(p placement.Placement) bool { return o.tasks[p.ID].Priority > task.Priority })
			if first < 0 || task.Gang != "" {
				continue
			}
			left := slices.Clone(o.left)
			for _, later := range o.Placed[first:] {
				if len(o.tasks[later.ID].Volumes) == 0 {
					left[o.poolOf(later)] = left[o.poolOf(later)].Add(later.Resources)
				}
			}
			if agent := o.agentThatTakes(t, task, o.Placed[:first], left); agent != "" {
				t.Fatalf("%s would fit %s but for less important tasks", task.ID, agent)
			}
		}
	})
}

// CheckPlaceIsRepeatable shows that one problem always gives one result.
func CheckPlaceIsRepeatable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		problem := placeDrawProblem(t)
		first, second := ok(placement.Place(problem))(t), ok(placement.Place(problem))(t)
		if !slices.EqualFunc(first.Calls(), second.Calls(), func(a, b *pb.Call) bool { return proto.Equal(a, b) }) {
			t.Fatalf("the calls were %v, and then %v", first.Calls(), second.Calls())
		}
		if fmt.Sprint(first.Unplaced) != fmt.Sprint(second.Unplaced) {
			t.Fatalf("the reasons were %v, and then %v", first.Unplaced, second.Unplaced)
		}
	})
}

// CheckPlaceFindsSmallGangs shows that a small gang is placed whenever brute force can place it.
func CheckPlaceFindsSmallGangs(t *testing.T) {
	fitOften(t, func(t *rapid.T) {
		problem := placement.Problem{Options: placement.Options{Now: placeNow, Region: "eu"}}
		problem.Options.Strategy = rapid.SampledFrom([]placement.Strategy{placement.Pack, placement.Spread}).Draw(t, "strategy")
		agents := placeDrawAgents(t, 4)
		for _, agent := range agents {
			agent.ID = agent.AgentID
			text := fmt.Sprintf("cpus:%d; mem:%d; gpus:2; ports:[80-84]", rapid.IntRange(2, 7).Draw(t, "cpus"), 100*rapid.IntRange(3, 9).Draw(t, "mem"))
			problem.Offers = append(problem.Offers, agent.MustOffer(sdk.MustParse(text)))
		}
		problem.Running = placeDrawRunning(t, agents)
		sharesRack := rapid.Bool().Draw(t, "shares a rack")
		for i := range rapid.IntRange(1, 3).Draw(t, "kinds of task") {
			task := placeDrawTask(t, fmt.Sprint("t", i))
			task.Gang, task.Command = "gang", task.ID
			if sharesRack {
				task.Constraints = append(task.Constraints[:min(len(task.Constraints), 1)], placement.MustParseConstraints("rack:CLUSTER")...)
			}
			problem.Waiting = append(problem.Waiting, task.Times(rapid.IntRange(1, 2).Draw(t, "count"))...)
		}

		o := placeAndJudge(t, problem)
		o.wantLegal(t)
		if len(o.Unplaced) > 0 && placeCanPlaceAll(problem, problem.Waiting, problem.Offers, problem.Running) {
			t.Fatalf("brute force places the gang, but Place says %v", o.Unplaced[0].Reason)
		}
	})
}
