package placement

import (
	"cmp"
	"fmt"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A Problem is the input of [Place].
type Problem struct {
	// Offers are all made to one framework, and each names its agent. Those of one
	// agent and role are used together.
	Offers []sdk.Offer
	// Waiting is the tasks to place. Among tasks that are alike, the first go first.
	Waiting []Task
	// Running is the tasks that have been launched and have not ended, oldest first.
	Running []Running
	// Executors describes the executors that were started earlier. A master demands
	// the very same description from each of their tasks, so a task stays off an agent
	// where its executor runs and is not described here.
	Executors []RunningExecutor
	// Claims says where stateful tasks have their reservations. It is what earlier
	// calls gave in [Result].Claims.
	Claims []Claim
	// Release lists the reservations to tear down, with their volumes and data, if
	// they are offered.
	Release []Claim
	// Options says how to place.
	Options Options

	// counted, if set, is what constraints count, in place of Running and the claims.
	counted countSource
}

// A Running is a task that has an agent.
type Running struct {
	// ID, App and Gang are those of its [Task].
	ID, App, Gang string
	// Agent is where it runs. The ID is enough if that agent is among the offers.
	Agent Agent
	// Resources is what it holds, apart from its executor's. Only [Spread] needs it.
	Resources sdk.Resources
	// ExecutorID names its executor, if it has one.
	ExecutorID string
}

// A RunningExecutor is an executor that was started on an agent. It is taken to
// run for as long as that agent's offers list it, or a running task names it.
type RunningExecutor struct {
	// AgentID names the agent.
	AgentID string
	// Info is the description that started it, as in [Placement].Executor.
	Info *pb.ExecutorInfo
}

// A Strategy chooses among the agents that a task may use.
type Strategy string

const (
	// Pack places as much as it can, and then uses as few agents as it can. It
	// keeps tasks without gpus from using up the agents that have some.
	Pack Strategy = "pack"
	// Spread gives each task the agent with the lowest load, which is the largest
	// part of any resource that the framework's tasks use there.
	Spread Strategy = "spread"
)

// Options says how to place. The zero value is ready to use.
type Options struct {
	// Strategy is [Pack] if it is empty.
	Strategy Strategy
	// Now is the time by which maintenance windows are judged. [Place] reads no
	// clock: if Now is zero, every agent that has a window is avoided.
	Now time.Time
	// Drain is how long before its maintenance window an agent gets no more tasks.
	// Zero means an hour, and a negative time means none.
	Drain time.Duration
	// Region is the master's. An agent in another is remote. If it is empty, none is.
	Region string
	// Refuse is how long the master keeps back what is declined or left unused.
	// Zero means five seconds, and a negative time means none.
	Refuse time.Duration
	// Principal is the framework's. It goes into reservations and volumes.
	Principal string
	// Owner marks the reservations of this framework's stateful tasks. If it is
	// empty, it is the framework's id. Those of any other owner are left alone.
	Owner string
}

const (
	defaultDrain  = time.Hour
	defaultRefuse = 5 * time.Second
)

func (o Options) check() error {
	if o.Strategy != "" && o.Strategy != Pack && o.Strategy != Spread {
		return fmt.Errorf("the strategy %.80q is neither %q nor %q", string(o.Strategy), string(Pack), string(Spread))
	}
	return nil
}

func (o Options) refusal() time.Duration { return max(cmp.Or(o.Refuse, defaultRefuse), 0) }

// avoids reports whether a maintenance window is open or, unless ignoreDrain is set, about to be.
func (o Options) avoids(window sdk.Unavailability, ignoreDrain bool) bool {
	if window.IsZero() || o.Now.IsZero() {
		return !window.IsZero()
	}
	if ignoreDrain {
		return window.Overlaps(o.Now, o.Now)
	}
	return window.Overlaps(o.Now, o.Now.Add(max(cmp.Or(o.Drain, defaultDrain), 0)))
}

// A Result is the answer of [Place].
type Result struct {
	// Accepts has an ACCEPT call for each agent and role that is used.
	Accepts []*pb.Call
	// Declined is the offers that no call uses, merged by agent and role.
	Declined []sdk.Offer
	// Placed is in the order of placing: each task meets its constraints, given
	// the running tasks and those before it.
	Placed []Placement
	// Unplaced is the other waiting tasks, in the order in which they were given.
	Unplaced []Unplaced

	// Claims has the claims that are new or have changed. Store them before the
	// calls are sent, and pass them to later calls.
	Claims []Claim
	// Released is those of [Problem].Release that the calls tear down.
	Released []Claim
	// Orphans is the framework's reservations in the offers that belong to no
	// waiting or running task. They stay until they are put in [Problem].Release.
	Orphans []Orphan

	refuse time.Duration
}

// Calls returns all that is to be sent: the ACCEPT calls, and one DECLINE if any
// offer is unused. To hold the unused offers for a gang, send only Accepts.
func (r Result) Calls() []*pb.Call {
	calls := append([]*pb.Call(nil), r.Accepts...)
	if len(r.Declined) > 0 {
		calls = append(calls, sdk.DeclineCall(r.refuse, r.Declined...))
	}
	return calls
}

// A Placement is a task that the calls launch.
type Placement struct {
	// Running is what to pass to later calls for as long as the task runs.
	Running
	// Infos has the task's message, or one for each member of a group. They are
	// part of the ACCEPT call, so a change to them changes what is sent.
	Infos []*pb.TaskInfo
	// Executor describes the task's executor, if it has one.
	Executor *pb.ExecutorInfo
}

// An Unplaced is a task that is left over.
type Unplaced struct {
	// ID and App are those of its [Task].
	ID, App string
	// Reason says why. Tasks that are alike share what it points to.
	Reason Reason
}

// Place decides where the waiting tasks go. The same problem always gives the same
// result, and nothing in the problem is changed.
//
// A task is left over only if it fits nothing that remains of the offers. Each
// ACCEPT call passes [sdk.Checker], for an agent with the usual capabilities. No task
// gets a reservation that has labels, unless it is its own or its request names
// those labels or that volume.
//
// It is an error if a task could not be launched anywhere, as when it asks for
// nothing or shares its ID, or if the offers do not go together.
func Place(problem Problem) (Result, error) {
	placer, err := newPlacer(problem)
	if err != nil {
		return Result{}, fmt.Errorf("place: %w", err)
	}
	placer.placeAll()
	result, err := placer.result()
	if err != nil {
		return Result{}, fmt.Errorf("place: %w", err)
	}
	return result, nil
}
