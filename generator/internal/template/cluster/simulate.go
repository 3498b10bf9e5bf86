package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
)

// The limits of a simulation. A run that reaches one stops there, and is not settled.
const (
	MaxRounds = 100_000
	MaxTasks  = 10_000_000
)

// A Scenario is what happens to a cluster in a simulation.
type Scenario struct {
	// Changes take effect before the first round.
	Changes
	// Workloads are the tasks that frameworks want to launch.
	Workloads []Workload
	// NoRelaunch leaves the tasks of lost agents lost. Otherwise their frameworks
	// ask for the same amounts again, from any reservations. Which tasks can move,
	// and which keep their ports, is as for [Cluster.Drain].
	NoRelaunch bool

	// Rounds stops the run after so many. If zero, it goes on until nothing changes.
	Rounds int
	// AllAtOnce offers all agents before any framework answers, as a master's
	// cycle does. Otherwise each offer is answered before the next is made.
	AllAtOnce bool
	// Seed, if not nil, shuffles the agents in each round.
	Seed *uint64
	// KeepHistory fills in [FrameworkReport.History].
	KeepHistory bool
	// Progress, if not nil, is called very often with the round and the tasks launched so far.
	Progress func(round, launched int)
}

// A Workload is tasks of one kind that a framework wants to launch.
type Workload struct {
	// Framework is the ID or name of one of the cluster's frameworks, or else the
	// name of a new one. Several workloads may name the same.
	Framework string
	// Role may be empty for the only role of a framework that the cluster has, or for "*".
	Role string
	// Capabilities are added to the framework's. So are GPU_RESOURCES and
	// REVOCABLE_RESOURCES if the task needs them, and RESERVATION_REFINEMENT for a new framework.
	Capabilities sdk.FrameworkCapabilities

	// Task is what each task needs. It cannot ask for a volume.
	Task sdk.Request
	// Tasks is how many there are, unless Endless says that they never run out.
	Tasks   int
	Endless bool
	// TasksPerOffer is the most that are launched on one offer. Zero stands for 1.
	TasksPerOffer int
	// Start is the round in which the tasks begin to wait. Zero stands for 1.
	Start int
	// Duration is how many rounds a task lasts. Zero stands for no end.
	Duration int
}

// Simulate plays a scenario against Mesos's allocation rules, with c.Options, and
// reports who ends up with what, how long tasks waited, and why the rest still do.
//
// In each round every agent is offered once, and its framework launches what it
// has waiting. The tasks that run in c go on for ever, and its outstanding offers
// count as declined. A dump does not say what its frameworks want next, so they
// ask only for their workloads and for the tasks that they lose. What the dumps
// leave open counts against the workloads, as it does in [Cluster.Capacity].
//
// The same cluster and scenario always give the same report. If ctx ends first, that is the error.
func (c *Cluster) Simulate(ctx context.Context, scenario Scenario) (*Report, error) {
	if ctx == nil {
		return nil, errors.New("simulate: the context is nil")
	}
	if err := scenario.check(); err != nil {
		return nil, err
	}
	s, err := newSimulation(c, &scenario)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

func (s *Scenario) check() error {
	for _, workload := range s.Workloads {
		if err := workload.check(s.Rounds > 0); err != nil {
			return fmt.Errorf("framework %.80q: %w", workload.Framework, err)
		}
	}
	return checkRange("rounds", s.Rounds, MaxRounds)
}

func (w *Workload) check(hasLastRound bool) error {
	for _, need := range w.Task.Needs() {
		if need.Volume != "" {
			return errors.New("a simulated task cannot ask for a volume")
		}
	}
	switch {
	case w.Framework == "":
		return errors.New("the name is empty")
	case w.Task.IsEmpty():
		return errors.New("the task asks for nothing")
	case w.Endless && w.Duration > 0 && !hasLastRound:
		return errors.New("its tasks end but never run out, so nor would the run; set its tasks, or rounds")
	}
	return cmp.Or(
		checkRange("tasks", w.Tasks, MaxTasks), checkRange("tasks per offer", w.TasksPerOffer, MaxTasks),
		checkRange("start", w.Start, MaxRounds), checkRange("duration", w.Duration, MaxRounds),
	)
}

func checkRange(name string, value, most int) error {
	if value < 0 || value > most {
		return fmt.Errorf("%s is %d, but must be from 0 to %d", name, value, most)
	}
	return nil
}
