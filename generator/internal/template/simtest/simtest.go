package simtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A Config says what to simulate. With the zero Config, each seed draws the tasks and
// the agents too.
type Config struct {
	// Tasks are what should run. The simulated author edits, removes, restores,
	// restarts and replaces them, and rolls out versions that never come up.
	Tasks []placement.Task
	// Agents are the cluster, and need different host names. For given Tasks the default
	// is six agents of 64 cpus, 256 GB of memory, 4 TB of disk and 1,000 ports. Each
	// two share a rack (r1, r2 or r3) and a zone (z1, z2 or z3), which are attributes.
	Agents []mastertest.Agent
	// Scheduler configures each scheduler. Its Store and Now, and the id of its Framework,
	// are the simulation's. If it has no Framework, it gets one in the role "simulated",
	// and NewIDIfRemoved.
	Scheduler placement.Config
	// OnLaunch says what a task's command does, as in [mastertest.Options]. By default it
	// runs until it is stopped, or for a minute or two if the task has Once.
	OnLaunch func(mastertest.Launch) mastertest.Behavior

	// Steps is the most steps that a history has. Zero means 40.
	Steps int
	// Without lists the kinds of step to leave out.
	Without []Kind
	// Seeds is how many histories [Check] runs, from FirstSeed on. Zero means 100.
	Seeds     int
	FirstSeed uint64
}

// A Kind is a family of steps.
type Kind string

// These are the kinds of step.
const (
	// TaskFaults fail, finish and sicken tasks, kill their executors and stall their starts.
	TaskFaults Kind = "task"
	// AgentFaults restart, reboot, hang, partition, drain, maintain, rename and remove agents.
	AgentFaults Kind = "agent"
	// MasterFaults fail the master over, rescind offers, let a rival hold them, and remove
	// the framework if it has NewIDIfRemoved.
	MasterFaults Kind = "master"
	// NetworkFaults lose calls, and close and break streams.
	NetworkFaults Kind = "network"
	// StoreFaults fail a save before or after it is written, and lose the Store.
	StoreFaults Kind = "store"
	// SchedulerFaults crash and pause the scheduler, and depose it while it lives on.
	SchedulerFaults Kind = "scheduler"
	// Changes are what the author does, up to uninstalling.
	Changes Kind = "change"
)

// A Rule is something that has to hold in every history.
type Rule string

// These are the rules.
const (
	// VolumesAreKept is that no volume with data is destroyed, shrunk or abandoned unless
	// the author has asked for that.
	VolumesAreKept Rule = "volumes-are-kept"
	// OneClaim is that a stateful task has at most one claim, and never starts without
	// its data while that may exist.
	OneClaim Rule = "one-claim"
	// NothingLeaks is that every reservation is a task's claim, an orphan, or being released.
	NothingLeaks Rule = "nothing-leaks"
	// OneLaunch is that a task has at most one launch that is not being killed or given up
	// as unreachable, apart from a surge, and that no launch id is used twice.
	OneLaunch Rule = "one-launch"
	// ConstraintsHold is that a task meets its constraints when it is placed, counting
	// claims and adopted tasks.
	ConstraintsHold Rule = "constraints-hold"
	// GangsAreWhole is that a gang runs whole or is on its way to that, and that all its
	// members start again when one does.
	GangsAreWhole Rule = "gangs-are-whole"
	// FloorsHold is that no rollout or drain takes an app below its floor.
	FloorsHold Rule = "floors-hold"
	// AllSettles is that once the faults stop, all that fits runs, no offer is held, an idle
	// scheduler is suppressed, and each waiting task has a reason.
	AllSettles Rule = "all-settles"
	// GoodConduct is that the scheduler kills nothing without cause, leaves a finished task
	// finished, backs off from one that keeps failing, makes no call that the master has
	// to refuse, and neither panics nor returns an error that no fault explains.
	GoodConduct Rule = "good-conduct"
)

// A Failure is a history that breaks a rule.
type Failure struct {
	// Seed gives the same failure again.
	Seed uint64
	// Rule is the one that was broken, and Detail says how.
	Rule   Rule
	Detail string
	// Setup describes the agents and the tasks, and History the steps that are left after
	// shrinking, with their times.
	Setup, History []string
	// Trace has those steps among all events and calls, but for heartbeats and
	// acknowledgements.
	Trace []string
}

// Error returns all of f but its Trace, on several lines.
func (f *Failure) Error() string {
	lines := slices.Concat([]string{fmt.Sprintf("seed %d breaks %s: %s", f.Seed, f.Rule, f.Detail)}, f.Setup, f.History)
	return strings.Join(lines, "\n\t")
}

// TB is the part of [testing.TB] that [Check] uses.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check calls [Run] for each seed, and fails the test at the first error, with the end
// of its trace.
func Check(t TB, config Config) {
	t.Helper()
	if config.Seeds < 0 {
		t.Fatalf("simulate: Seeds is negative: %d", config.Seeds)
		return
	}
	const traceLines = 40
	for index := range uint64(cmp.Or(config.Seeds, 100)) {
		err := Run(config, config.FirstSeed+index)
		var failure *Failure
		switch {
		case errors.As(err, &failure):
			end := failure.Trace[max(0, len(failure.Trace)-traceLines):]
			t.Fatalf("%v\nthe trace ends with:\n\t%s", failure, strings.Join(end, "\n\t"))
			return
		case err != nil:
			t.Fatalf("%v", err)
			return
		}
	}
}

// Run plays the history of one seed. Now and then, and at the end, it stops the faults
// and waits up to three hours for all to settle.
// If a rule is broken, the error is a [*Failure].
//
// It is another error if the Config is bad, or if one of its Tasks does not start even
// without faults, since the history would then say nothing about that task.
func Run(config Config, seed uint64) error {
	p, err := drawPlan(config, seed)
	if err == nil {
		err = p.checkSetup()
	}
	if err != nil {
		return fmt.Errorf("simulate: %w", err)
	}
	failure := play(p, false)
	if failure == nil {
		return nil
	}
	// A history that does not fail again shows callbacks that depend on more than the seed.
	return cmp.Or(play(shrink(p, failure.Rule), true), failure)
}
