package placement_test

// These clusters are large enough for Place to take its shortcuts, and each result is held
// to a plain look at every agent.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A ledger follows a result task by task.
type ledger struct {
	agents []placement.Agent
	free   map[string]sdk.ResourceQuantities
	peers  map[string][]placement.Agent
	tasks  map[string]placement.Task
}

// placeAndFollow fails unless each task had room and met its constraints when it was placed.
func placeAndFollow(t *testing.T, problem placement.Problem) (placement.Result, *ledger) {
	t.Helper()
	l := &ledger{free: map[string]sdk.ResourceQuantities{}, peers: map[string][]placement.Agent{}, tasks: map[string]placement.Task{}}
	for _, offer := range problem.Offers {
		l.agents = append(l.agents, placement.AgentOf(offer))
		l.free[offer.AgentID()] = offer.Available()
	}
	for _, task := range problem.Waiting {
		l.tasks[task.ID] = task
	}
	result := must(placement.Place(problem))
	for _, placed := range result.Placed {
		task := l.tasks[placed.ID]
		if cause := l.causeOn(task, placed.Agent); cause != "" {
			t.Fatalf("%s is on %s, though: %s", task.ID, placed.Agent.ID, cause)
		}
		l.free[placed.Agent.ID] = l.free[placed.Agent.ID].Sub(task.Request.Quantities())
		l.peers[task.App] = append(l.peers[task.App], placed.Agent)
	}
	return result, l
}

// causeOn returns the subject that a reason should blame on an agent, or "" if it takes the task.
func (l *ledger) causeOn(task placement.Task, agent placement.Agent) string {
	for _, rule := range task.Constraints {
		if !rule.Counts() && !rule.Allows(agent) {
			return rule.String()
		}
	}
	for _, name := range []string{"cpus", "mem"} {
		if l.free[agent.ID].Get(name) < task.Request.Quantities().Get(name) {
			return name
		}
	}
	for _, rule := range task.Constraints {
		if !rule.Allows(agent, l.peers[task.App]...) {
			return rule.String()
		}
	}
	return ""
}

// variedRacks returns agents of a few sizes, in racks of 10 and in three zones.
func variedRacks(random *rand.Rand, agents int) offers {
	var all offers
	for i := range agents {
		resources := fmt.Sprintf("cpus:%d; mem:%d", 4<<random.IntN(2), 400<<random.IntN(2))
		all = append(all, offerOf(fmt.Sprint("h", i), resources, fmt.Sprint("rack:r", i/10), fmt.Sprint("zone:z", 3*i/agents)))
	}
	return all
}

func variedRequest(random *rand.Rand) string {
	return fmt.Sprintf("cpus:%d; mem:%d", 1+random.IntN(5), 100*(1+random.IntN(4)))
}

func TestReasonsOnALargeCluster(t *testing.T) {
	constraints := []string{
		"", "zone:MAX_PER:2", "zone:GROUP_BY, hostname:UNIQUE", "rack:CLUSTER, hostname:UNIQUE", "hostname:UNIQUE, rack:CLUSTER",
		"rack:UNIQUE, zone:MAX_PER:1", "hostname:LIKE:h7|h290, zone:IS:z0", "rack:LIKE:r1.*, rack:MAX_PER:1", "zone:CLUSTER, rack:UNIQUE",
	}
	for seed, apps := range []int{30, 120} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		problem := placement.Problem{Offers: variedRacks(random, 300)}
		for i := range apps {
			task := taskOf(fmt.Sprint("app", i), variedRequest(random), constraints[i%len(constraints)])
			problem.Waiting = append(problem.Waiting, task.Times(4+random.IntN(10))...)
		}
		result, l := placeAndFollow(t, problem)
		checked := map[string]bool{}
		for _, unplaced := range result.Unplaced {
			if checked[unplaced.App] {
				continue
			}
			checked[unplaced.App] = true
			got, want := map[string]int{}, map[string]int{}
			for _, count := range unplaced.Reason.Counts {
				got[count.Subject] = count.Agents
			}
			for _, agent := range l.agents {
				want[l.causeOn(l.tasks[unplaced.ID], agent)]++
			}
			if !maps.Equal(got, want) {
				t.Errorf("%s: got the reason %v, want %v", unplaced.ID, unplaced.Reason, want)
			}
		}
		if len(checked) < 10 {
			t.Errorf("only %d apps are left over", len(checked))
		}
	}
}

func TestAGangIsLeftOverOnlyIfNoRackHoldsIt(t *testing.T) {
	for seed, field := range []string{"rack", "rack", "zone", "hostname"} {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		problem := placement.Problem{Offers: variedRacks(random, 300)}
		problem.Options.Strategy = []placement.Strategy{placement.Pack, placement.Spread}[seed%2]
		perHost, sizes := 1, map[string]int{}
		if field == "hostname" {
			perHost = 3
		}
		for i := range 250 {
			name := fmt.Sprint("g", i)
			sizes[name] = []int{2, 3, 7, 11}[random.IntN(4)]
			task := taskOf(name, variedRequest(random), field+":CLUSTER", fmt.Sprint("hostname:MAX_PER:", perHost))
			problem.Waiting = append(problem.Waiting, inGang(name, task.Times(sizes[name])...)...)
		}
		result, l := placeAndFollow(t, problem)
		for _, unplaced := range result.Unplaced {
			if !strings.HasSuffix(unplaced.ID, "-0") {
				continue
			}
			room, demand := map[string]int{}, l.tasks[unplaced.ID].Request.Quantities()
			for _, agent := range l.agents {
				value, _ := agent.Field(field)
				free := l.free[agent.ID]
				room[value] += min(perHost, int(free.Get("cpus")/demand.Get("cpus")), int(free.Get("mem")/demand.Get("mem")))
			}
			counted := 0
			for _, count := range unplaced.Reason.Counts {
				counted += count.Agents
			}
			most, name := slices.Max(slices.Collect(maps.Values(room))), unplaced.App
			want := placement.GangMiss{Name: name, Size: sizes[name], Fitted: most, TaskID: fmt.Sprint(name, "-", most)}
			if *unplaced.Reason.Gang != want || most >= sizes[name] || len(l.peers[name]) > 0 || counted != len(l.agents) {
				t.Fatalf("one %s holds %d of the gang, which has the reason %v", field, most, unplaced.Reason)
			}
		}
	}
}

// The small tasks fit only the two agents in use, which the quick way gives to large ones.
func TestAGangIsRearrangedAmongManyAgents(t *testing.T) {
	problem := placement.Problem{Offers: offers{offerOf("a", "cpus:9; mem:9"), offerOf("b", "cpus:9; mem:9")}}
	for i := range 3000 {
		problem.Offers = append(problem.Offers, offerOf(fmt.Sprint("h", i), "cpus:9"))
	}
	problem.Running = []placement.Running{{ID: "on-a", Agent: placement.Agent{ID: "a"}}, {ID: "on-b", Agent: placement.Agent{ID: "b"}}}
	large, small := taskOf("large", "cpus:9", "hostname:UNIQUE"), taskOf("small", "cpus:1; mem:0.001")
	problem.Offers = append(problem.Offers, offerOf("memory", "mem:1000000"))
	problem.Waiting = inGang("g", slices.Concat(large.Times(5), small.Times(10))...)
	if result, _ := placeAndFollow(t, problem); len(result.Unplaced) > 0 {
		t.Errorf("the gang is left over: %v", result.Unplaced[0].Reason)
	}
}

func TestOnlyTheRackThatDiffersHoldsAGang(t *testing.T) {
	// The racks have the same amounts, but only the last has three shelves.
	var problem placement.Problem
	for i := range 300 {
		shelf := i % 3 / 2
		if i >= 297 {
			shelf = i % 3
		}
		problem.Offers = append(problem.Offers, offerOf(fmt.Sprint("h", i), "cpus:1", fmt.Sprint("rack:r", i/3), fmt.Sprint("shelf:s", shelf)))
	}
	problem.Waiting = inGang("g", taskOf("t", "cpus:1", "rack:CLUSTER", "shelf:UNIQUE").Times(3)...)
	// These would take the gang's place before any later try, and are too many for a search of the whole.
	problem.Waiting = append(problem.Waiting, taskOf("rival", "cpus:1", "hostname:IS:h299").Times(20)...)
	if result, _ := placeAndFollow(t, problem); where(result) != "t-0@h297 t-1@h298 t-2@h299" {
		t.Errorf("got %q", where(result))
	}
}

func TestGangsAreChosenToPlaceTheMost(t *testing.T) {
	for _, scarce := range []int{10, 120} {
		var problem placement.Problem
		for i := range scarce {
			problem.Offers = append(problem.Offers, offerOf(fmt.Sprint("a", i), "cpus:2", "model:rare"), offerOf(fmt.Sprint("b", i), "cpus:16"))
		}
		// The gangs that come first would use up the rare agents, and leave the others empty.
		for i := range 4 * scarce {
			name := fmt.Sprint("g", i)
			second := taskOf(name+"-second", "cpus:1", "model:IS:rare")
			if i >= scarce {
				second = taskOf(name+"-second", "cpus:8")
			}
			problem.Waiting = append(problem.Waiting, inGang(name, taskOf(name+"-first", "cpus:1", "model:IS:rare"), second)...)
		}
		result, _ := placeAndFollow(t, problem)
		if len(result.Placed) != 4*scarce || result.Unplaced[2*scarce].ID != fmt.Sprint("g", 3*scarce, "-first") {
			t.Errorf("%d tasks are placed, want %d, from the first gangs of the second kind", len(result.Placed), 4*scarce)
		}
	}
}

func TestResourcesThatFewAgentsHave(t *testing.T) {
	var problem placement.Problem
	for i := range 40 {
		problem.Offers = append(problem.Offers, offerOf(fmt.Sprint("a", i), fmt.Sprintf("cpus:2; x%d:1", i)))
		problem.Waiting = append(problem.Waiting, taskOf(fmt.Sprint("t", i), fmt.Sprintf("cpus:1; x%d:1", i)).Times(2)...)
	}
	result, _ := placeAndFollow(t, problem)
	for i, unplaced := range result.Unplaced {
		if got, want := unplaced.Reason.String(), fmt.Sprintf("40 agents: 40 short of x%d; nearest: ", i); !strings.HasPrefix(got, want) {
			t.Errorf("got the reason %q, want %q", got, want)
		}
	}
	if len(result.Placed) != 40 {
		t.Errorf("%d tasks are placed, want 40", len(result.Placed))
	}
}

func TestATaskFindsTheReservationThatItNames(t *testing.T) {
	shared := labelled("cpus:1", sdk.Label("for", "a"), sdk.Label("for", "b"))
	result := must(placement.Place(placement.Problem{
		Offers: offers{offerOf("a", "cpus:1"), describe("b").MustOffer(shared), offerOf("c", "disk(shop)[v1:data]:64")},
		Waiting: tasks{
			taskOf("first", "cpus(labels: {for: a}):0.5"), taskOf("second", "cpus(labels: {for: b}):0.5"),
			taskOf("volume", "disk(volume: v1)"), taskOf("lost", "disk(volume: v2)"),
		},
	}))
	if got := where(result); got != "first@b second@b volume@c" || !strings.HasPrefix(result.Unplaced[0].Reason.String(), "3 agents: 3 short of disk; ") {
		t.Errorf("got %q, and left over %v", got, result.Unplaced)
	}
}

// The gang takes each port and has to give it back, after it has found it taken.
func TestAPortThatIsGivenBackIsFoundAgain(t *testing.T) {
	var problem placement.Problem
	for i := range 100 {
		problem.Offers = append(problem.Offers, offerOf(fmt.Sprint("h", i), "cpus:4; ports:[80-81]"))
	}
	task := taskOf("g", "cpus:1; ports:[80-80]", "hostname:MAX_PER:2")
	problem.Waiting = inGang("g", task.Times(101)...)
	for i := range 60 {
		task.ID = fmt.Sprint("app", i)
		problem.Waiting = append(problem.Waiting, task.Times(2)...)
	}
	result := must(placement.Place(problem))
	if miss := result.Unplaced[0].Reason.Gang; miss.SearchLimit {
		t.Errorf("got the reason %v", miss)
	}
	last := result.Unplaced[len(result.Unplaced)-1].Reason.String()
	if len(result.Placed) != 100 || !strings.HasPrefix(last, "100 agents: 100 short of ports; ") {
		t.Errorf("%d tasks are placed, and the last has the reason %s", len(result.Placed), last)
	}
}

// No rack can divide its cpus among these tasks, but the amounts differ too much for a search to show it.
func TestASearchThatStopsSaysSo(t *testing.T) {
	var problem placement.Problem
	for i := range 300 {
		problem.Offers = append(problem.Offers, offerOf(fmt.Sprint("h", i), fmt.Sprint("cpus:32; mem:", 1000+i), fmt.Sprint("rack:r", i/20)))
	}
	for _, name := range []string{"first", "second"} {
		for _, part := range []struct{ cpus, count int }{{17, 12}, {16, 10}, {9, 14}, {7, 20}} {
			task := taskOf(fmt.Sprint(name, part.cpus), fmt.Sprintf("cpus:%d; mem:1", part.cpus), "rack:CLUSTER")
			problem.Waiting = append(problem.Waiting, inGang(name, task.Times(part.count)...)...)
		}
	}
	result := must(placement.Place(problem))
	isSure := func(task placement.Unplaced) bool { return !task.Reason.Gang.SearchLimit }
	if len(result.Placed) > 0 || slices.ContainsFunc(result.Unplaced, isSure) {
		t.Errorf("%d tasks are placed, and the last has the reason %v", len(result.Placed), result.Unplaced[len(result.Unplaced)-1].Reason)
	}
}
