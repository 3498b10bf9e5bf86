package simtest

import (
	"fmt"
	"slices"
)

// An action is what a step does. It does nothing if the world does not allow it just now.
type action struct {
	kind Kind
	// weight is how likely it is, among those that a history uses.
	weight int
	do     func(*world, step)
}

var actions = []*action{
	{TaskFaults, 6, (*world).failTask},
	{TaskFaults, 3, (*world).finishTask},
	{TaskFaults, 2, (*world).sickenTask},
	{TaskFaults, 2, (*world).killExecutor},
	{TaskFaults, 1, (*world).stallLaunch},

	{AgentFaults, 3, (*world).restartAgent},
	{AgentFaults, 3, (*world).rebootAgent},
	{AgentFaults, 3, (*world).hangAgent},
	{AgentFaults, 4, (*world).layAmbush},
	{AgentFaults, 3, (*world).partitionAgent},
	{AgentFaults, 2, (*world).renameAgent},
	{AgentFaults, 1, (*world).shutDownAgent},
	{AgentFaults, 1, (*world).loseMachine},
	{AgentFaults, 2, (*world).drainAgent},
	{AgentFaults, 3, (*world).maintainAgent},
	{AgentFaults, 1, (*world).breakAgent},

	{MasterFaults, 3, (*world).failOver},
	{MasterFaults, 1, (*world).rescindOffers},
	{MasterFaults, 1, (*world).admitRival},
	{MasterFaults, 1, (*world).removeFramework},

	{NetworkFaults, 4, (*world).loseCalls},
	{NetworkFaults, 6, (*world).loseOneCall},
	{NetworkFaults, 2, (*world).closeStream},
	{NetworkFaults, 2, (*world).breakStream},

	{StoreFaults, 4, (*world).failSave},
	{StoreFaults, 1, (*world).loseStore},

	{SchedulerFaults, 3, (*world).crashScheduler},
	{SchedulerFaults, 3, (*world).crashWhileSending},
	{SchedulerFaults, 2, (*world).pauseScheduler},
	{SchedulerFaults, 3, (*world).depose},
	{SchedulerFaults, 1, (*world).buildStandby},

	{Changes, 5, (*world).changeVersion},
	{Changes, 2, (*world).changeToBadVersion},
	{Changes, 2, (*world).changeRequest},
	{Changes, 3, (*world).changeVolume},
	{Changes, 4, (*world).removeOrRestore},
	{Changes, 2, (*world).restartTask},
	{Changes, 5, (*world).replaceTask},
	{Changes, 2, (*world).releaseOrphans},
	{Changes, 1, (*world).uninstall},
}

// A scheduler that is stuck is often freed by the next fault, so calm has all settle in
// the midst of a history. wait lets the last fault have its effect.
var (
	calm = &action{do: func(w *world, _ step) { w.settle() }}
	wait = &action{do: func(*world, step) {}}
)

func actionsWithout(kinds []Kind) ([]*action, error) {
	for _, kind := range kinds {
		if !slices.ContainsFunc(actions, func(a *action) bool { return a.kind == kind }) {
			return nil, fmt.Errorf("there is no kind of step %.80q", kind)
		}
	}
	return slices.DeleteFunc(slices.Clone(actions), func(a *action) bool { return slices.Contains(kinds, a.kind) }), nil
}

// choose returns one of some choices, by the step's own draw.
func choose[T any](s step, choices ...T) T { return choices[s.choice%uint64(len(choices))] }
