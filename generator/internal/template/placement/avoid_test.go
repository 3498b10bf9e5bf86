package placement

import (
	"iter"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/constraint"
)

// hostOffers returns an offer of the same resources from each of some hosts.
func hostOffers(resources string, hosts ...string) []sdk.Offer {
	var offers []sdk.Offer
	for _, host := range hosts {
		info := sdk.OfferInfo{ID: host, FrameworkID: "shop", AgentID: host, Hostname: host, Role: "shop"}
		offers = append(offers, info.MustOffer(sdk.MustParse(resources)))
	}
	return offers
}

// placeOne returns the placement of a problem's only task.
func placeOne(t *testing.T, problem Problem) Placement {
	t.Helper()
	result, err := Place(problem)
	if err != nil || len(result.Placed) != 1 {
		t.Fatalf("got %v and the error %v, want the task placed", result.Unplaced, err)
	}
	return result.Placed[0]
}

func TestAnAvoidedAgentIsTheLastResort(t *testing.T) {
	prefersA := func(c Candidate) float64 { return map[string]float64{"a": 1}[c.Agent.ID] }
	for want, avoided := range map[string][]string{"a": nil, "c": {"a", "b"}, "b": {"b", "c", "a"}} {
		task := Task{ID: "t", Request: sdk.MustParseRequest("cpus:1"), Prefer: prefersA, avoid: avoidance{agents: avoided}}
		if got := placeOne(t, Problem{Offers: hostOffers("cpus:1", "a", "b", "c"), Waiting: []Task{task}}).Agent.ID; got != want {
			t.Errorf("avoiding %v: got %s, want %s", avoided, got, want)
		}
	}
}

func TestAnAvoidedPortIsTheLastResort(t *testing.T) {
	for request, want := range map[string]uint64{"ports:1": 3, "ports:2": 1, "ports:[2-2]": 2} {
		task := Task{ID: "t", Request: sdk.MustParseRequest(request), avoid: avoidance{ports: []sdk.Span{{Begin: 2, End: 2}, {Begin: 1, End: 2}}}}
		placed := placeOne(t, Problem{Offers: hostOffers("ports:[1-3]", "a"), Waiting: []Task{task}})
		if got := placed.Resources.Spans("ports")[0].Begin; got != want {
			t.Errorf("%s: the first port is %d, want %d", request, got, want)
		}
	}
}

func TestGivenCountsReplaceTheRunningTasks(t *testing.T) {
	task := Task{ID: "t", App: "web", Request: sdk.MustParseRequest("cpus:1"), Constraints: MustParseConstraints("hostname:UNIQUE")}
	problem := Problem{Offers: hostOffers("cpus:1", "a", "b"), Waiting: []Task{task}, Running: []Running{{ID: "r", App: "web", Agent: Agent{ID: "b"}}}}
	problem.counted = func(scope countScope, field string) iter.Seq2[constraint.Value, int] {
		return func(yield func(constraint.Value, int) bool) {
			if scope.app == "web" && field == "hostname" {
				yield(constraint.Value{Text: "a", Present: true}, 1)
			}
		}
	}
	if got := placeOne(t, problem).Agent.ID; got != "b" {
		t.Errorf("got %s, want b", got)
	}
}

func TestOnlyAnOpenWindowKeepsATaskFromItsReservation(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	task := Task{ID: "db", Request: sdk.MustParseRequest("cpus:1"), Keep: true}
	first := placeOne(t, Problem{Offers: hostOffers("cpus:1", "a"), Waiting: []Task{task}})

	info := hostOffers("cpus:1", "a")[0].Info()
	info.Domain = sdk.Domain{Region: "west", Zone: "w1"}
	info.Unavailability.Start = noon
	task.Constraints = MustParseConstraints("hostname:is:b, rack:unique")
	problem := Problem{Offers: []sdk.Offer{info.MustOffer(first.Resources)}, Waiting: []Task{task}}
	problem.Options = Options{Region: "east", Now: noon.Add(-time.Minute)}
	placeOne(t, problem)

	problem.Options.Now = noon
	if result, err := Place(problem); err != nil || len(result.Placed) > 0 {
		t.Errorf("the task starts in an open window, with the error %v", err)
	}
}
