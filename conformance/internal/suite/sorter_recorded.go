package suite

import (
	"fmt"
	"slices"
	"testing"

	"github.com/allot/allot/conformance/internal/recorded"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sorter"
)

// A sorterStep is one call, in the format of the recordings.
type sorterStep struct {
	Op, Client, Agent, Path string
	Weight                  float64
	Quantities              sdk.ResourceQuantities
	Resources, Old, New     allocResources
	Want                    struct {
		Order     []string
		Allocated sdk.ResourceQuantities
	}
}

func (step *sorterStep) run(s *sorter.Sorter) error {
	switch step.Op {
	case "add":
		return s.AddClient(step.Client)
	case "remove":
		return s.RemoveClient(step.Client)
	case "activate":
		return s.Activate(step.Client)
	case "deactivate":
		return s.Deactivate(step.Client)
	case "set_weight":
		return s.SetWeight(step.Path, step.Weight)
	case "add_agent":
		return s.AddAgent(step.Agent, step.Quantities)
	case "remove_agent":
		return s.RemoveAgent(step.Agent)
	case "allocate":
		return s.Allocate(step.Client, step.Agent, step.Resources.Resources)
	case "release":
		return s.Release(step.Client, step.Agent, step.Resources.Resources)
	case "update":
		return s.Update(step.Client, step.Agent, step.Old.Resources, step.New.Resources)
	}
	return fmt.Errorf("unknown op %q", step.Op)
}

// CheckSorterRecorded replays the recorded runs of Mesos's sorter.
func CheckSorterRecorded(t *testing.T) {
	recorded.Each(t, "allocation/sorter", func(t *testing.T, c struct {
		Exclude []string
		Steps   []sorterStep
	}) {
		s := sorter.New(c.Exclude...)
		for i, step := range c.Steps {
			if what := fmt.Sprintf("step %d (%s)", i, step.Op); step.Op == "sort" {
				sorterWantOrder(t, what, step.Want.Order, s)
				wantSame(t, what, step.Want.Allocated.String(), s.TotalAllocated().String())
			} else if err := step.run(s); err != nil {
				t.Fatalf("%s: %v", what, err)
			}
		}
	})
}

func sorterWantOrder(t tb, what string, want []string, s *sorter.Sorter) {
	t.Helper()
	if first, found := s.First(); found != (len(want) > 0) || found && first != want[0] {
		t.Fatalf("%s: First gives %q, %v; want the first of %q", what, first, found, want)
	}
	if got := s.Order(); !slices.Equal(got, want) {
		t.Fatalf("%s: the order is %q, want %q", what, got, want)
	}
}
