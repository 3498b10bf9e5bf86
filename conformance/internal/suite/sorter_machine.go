package suite

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
	"github.com/allot/allot/sdk/v1/sorter"
)

// A sorterLiteral keeps only what calls say, and works out each share afresh.
type sorterLiteral struct {
	exclude  []string
	active   map[string]bool                     // of every client
	held     map[string]map[string]sdk.Resources // by client and agent
	agents   map[string]sdk.ResourceQuantities
	weights  map[string]float64
	counters map[string]int // of nodes and hidden children
}

var sorterPaths = []string{"a", "b", "c", "d", "e", "f", "a-b", "a/x", "a/y", "a/z", "a/x/p", "a/x/q", "b/x", "g/h/i"}

// CheckSorterStateMachine holds the sorter to a literal one through random
// histories, in which some calls are invalid.
func CheckSorterStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := &sorterLiteral{
			exclude: allocSome(t, "exclude", 1, "gpus", "mem"), active: map[string]bool{}, held: map[string]map[string]sdk.Resources{},
			agents: map[string]sdk.ResourceQuantities{}, weights: map[string]float64{}, counters: map[string]int{},
		}
		s := sorter.New(l.exclude...)
		do := func(t *rapid.T, step sorterStep) {
			if err := step.run(s); l.run(step) != (err == nil) {
				t.Fatalf("%+v: the error is %v", step, err)
			}
		}
		do(t, sorterStep{Op: "add_agent", Agent: "n1", Quantities: sdk.MustParseQuantities("cpus:8;mem:4096;disk:500")})
		for _, client := range allocSome(t, "clients", len(sorterPaths), sorterPaths...) {
			do(t, sorterStep{Op: "add", Client: client})
			do(t, sorterStep{Op: "activate", Client: client})
		}
		t.Repeat(map[string]func(*rapid.T){
			"call": func(t *rapid.T) {
				for range rapid.IntRange(1, 4).Draw(t, "calls") {
					do(t, l.draw(t))
				}
			},
			"": func(t *rapid.T) { l.agree(t, s) },
		})
	})
}

func (l *sorterLiteral) draw(t *rapid.T) sorterStep {
	step := sorterStep{
		Op: allocPick(t, "op", "allocate", "allocate", "release", "add", "activate", "remove",
			"update", "deactivate", "set_weight", "add_agent", "remove_agent"),
		Client: allocPick(t, "client", sorterPaths...), Agent: allocPick(t, "agent", "n1", "n1", "n2"),
	}
	switch step.Op {
	case "set_weight":
		step.Path, step.Weight = step.Client, allocPick(t, "weight", 2, 0.5, 1, 0, -1)
	case "add_agent":
		step.Quantities = allocDrawTotal(t).ScalarQuantities()
	case "allocate", "update":
		step.New.Resources = sdk.MustParse(allocPick(t, "resources", "cpus:1", "disk(a)[v1:data]<SHARED>:64", "", "mem:512", "gpus:1;slots:1",
			"cpus:0.1;disk(a)[v1:data]<SHARED>:64<2>", "disk(a)[v2:data]<SHARED>:100;ports:[1-2]", "disk[MOUNT:/m]:200"))
		step.Resources = step.New
	}
	if step.Op == "release" || step.Op == "update" {
		step.Old.Resources = sdktest.PartOf(l.held[step.Client][step.Agent]).Draw(t, "part")
		if allocOneIn(t, "too much", 8) {
			step.Old.Resources = step.Old.Add(sdk.MustParse("cpus:1"))
		}
		step.Resources = step.Old
	}
	return step
}

func (l *sorterLiteral) run(step sorterStep) (valid bool) {
	held, isClient := l.held[step.Client]
	_, isAgent := l.agents[step.Agent]
	switch {
	case step.Op == "set_weight" && step.Weight > 0:
		l.weights[step.Path] = step.Weight
	case step.Op == "add_agent" && !isAgent:
		l.agents[step.Agent] = step.Quantities
	case step.Op == "remove_agent" && isAgent:
		delete(l.agents, step.Agent)
	case step.Op == "add" && !isClient:
		l.held[step.Client], l.active[step.Client] = map[string]sdk.Resources{}, false
		l.syncCounters(step.Client)
	case step.Op == "remove" && isClient:
		delete(l.held, step.Client)
		l.syncCounters("")
	case strings.HasSuffix(step.Op, "activate") && isClient:
		l.active[step.Client] = step.Op == "activate"
	case step.Op == "allocate" && isClient && isAgent:
		held[step.Agent] = held[step.Agent].Add(step.New.Resources)
		for _, name := range append(allocLineage(step.Client), step.Client+"/.") {
			if _, exists := l.counters[name]; exists {
				l.counters[name]++
			}
		}
	case (step.Op == "release" || step.Op == "update") && isClient && (isAgent || !held[step.Agent].IsEmpty()) && held[step.Agent].Contains(step.Old.Resources):
		held[step.Agent] = held[step.Agent].Sub(step.Old.Resources).Add(step.New.Resources)
	default:
		return false
	}
	return true
}

func (l *sorterLiteral) syncCounters(added string) {
	counters := map[string]int{}
	for client := range l.held {
		for _, node := range allocLineage(client) {
			counters[node] = l.counters[node]
			if parent := path.Dir(node); l.held[parent] != nil {
				count, had := l.counters[parent+"/."]
				if !had && parent != added {
					count = l.counters[parent]
				}
				counters[parent+"/."] = count
			}
		}
	}
	l.counters = counters
}

func (l *sorterLiteral) allocated(name string) (sum sdk.ResourceQuantities) {
	byAgent := map[string]sdk.Resources{}
	for client, held := range l.held {
		for agent, r := range held {
			if name == "" || allocWithin(client, name) || name == client+"/." {
				byAgent[agent] = byAgent[agent].Add(r)
			}
		}
	}
	for _, r := range byAgent {
		sum = sum.Add(r.ScalarQuantities())
	}
	return sum
}

func (l *sorterLiteral) agree(t *rapid.T, s *sorter.Sorter) {
	var total sdk.ResourceQuantities
	for _, q := range l.agents {
		total = total.Add(q)
	}
	share := func(name string) float64 { return allocShare(l.allocated(name), total, l.exclude, l.weights[name]) }
	sorterWantOrder(t, "order", slices.DeleteFunc(allocWalk(".", share, l.counters), func(client string) bool { return !l.active[client] }), s)
	if !s.Total().Equal(total) || !s.TotalAllocated().Equal(l.allocated("")) {
		t.Fatalf("%v of %v is allocated, want %v of %v", s.TotalAllocated(), s.Total(), l.allocated(""), total)
	}
	for name := range l.counters {
		if got, amounts := ok(s.Share(name))(t), ok(s.Allocated(name))(t); got != share(name) || !amounts.Equal(l.allocated(name)) {
			t.Fatalf("%s has the share %v of %v, want %v of %v", name, got, amounts, share(name), l.allocated(name))
		}
	}
	for client, want := range l.held {
		maps.DeleteFunc(want, func(_ string, r sdk.Resources) bool { return r.IsEmpty() })
		if got := ok(s.Held(client))(t); !maps.EqualFunc(got, want, sdk.Resources.Equal) {
			t.Fatalf("%s holds %v, want %v", client, got, want)
		}
	}
}
