package simtest

// These rules judge each decision, as a scheduler returns its calls.

import (
	"cmp"
	"slices"
	"strings"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/generator/internal/template/placement"
)

// judgeCalls enters the calls in the ledger. Those of a twin reach nobody, so only a
// leader's are judged.
func (w *world) judgeCalls(calls []*pb.Call, isLeader bool) {
	if !hasEffect(calls) {
		return
	}
	w.ledger.batches++
	alive := w.aliveLaunches()
	var killed []*launch
	for _, call := range calls {
		if l := w.ledger.byID[call.Kill.GetTaskId().GetValue()]; l != nil && !l.killed {
			if l.serves() {
				killed = append(killed, l)
			}
			l.killed = true
		}
	}
	knownClaims := len(w.ledger.claims)
	launches := w.readLaunches(calls)
	if isLeader {
		for _, l := range killed {
			w.judgeKill(l)
		}
		for _, l := range launches {
			w.judgeLaunch(l, alive)
			w.judgeGang(l, launches, alive)
		}
		w.judgeConstraints(launches, w.ledger.claims[:knownClaims], alive)
	}
	for _, l := range launches {
		w.ledger.add(l)
	}
}

// aliveLaunches returns those that are on a machine, or on their way to one that hangs.
func (w *world) aliveLaunches() map[*launch]bool {
	alive := map[*launch]bool{}
	for _, machine := range w.master.Machines() {
		for _, process := range machine.Processes {
			alive[w.ledger.byID[process.TaskID]] = true
		}
	}
	for _, task := range w.master.Tasks(w.frameworkID) {
		if l := w.ledger.byID[task.ID]; l != nil && !l.received && task.State == pb.TaskState_TASK_STAGING {
			alive[l] = true
		}
	}
	return alive
}

func (w *world) readLaunches(calls []*pb.Call) []*launch {
	var groups [][]*pb.TaskInfo
	for _, call := range calls {
		for _, operation := range call.Accept.GetOperations() {
			groups = slices.AppendSeq(groups, slices.Chunk(operation.GetLaunch().GetTaskInfos(), 1))
			if members := operation.GetLaunchGroup().GetTaskGroup().GetTasks(); len(members) > 0 {
				groups = append(groups, members)
			}
		}
	}
	var launches []*launch
	for _, infos := range groups {
		id := infos[0].TaskId.GetValue()
		task, _ := w.find(w.ledger.taskOf(id))
		switch {
		case task.ID == "":
			w.broke(GoodConduct, "%s is launched, and is no task's", id)
		case w.ledger.byID[id] != nil:
			w.broke(OneLaunch, "the launch id %s is used twice", id)
		}
		l, err := w.ledger.newLaunch(task, infos)
		w.must(err)
		launches = append(launches, l)
	}
	return launches
}

// mostLaunches returns how many launches a task may have that are not given up.
func mostLaunches(task placement.Task) int {
	if task.Rollout.Surge > 0 && !isStateful(task) && task.Gang == "" && len(task.Group) == 0 && !task.Once {
		return 2
	}
	return 1
}

func (w *world) judgeLaunch(l *launch, alive map[*launch]bool) {
	others := slices.DeleteFunc(slices.Clone(w.ledger.launchesOf[l.task.ID]), func(other *launch) bool {
		return !alive[other] || other.isGivenUp()
	})
	if len(others) >= mostLaunches(l.task) {
		w.broke(OneLaunch, "%s is launched while %s lives", l.name(), others[0].name())
	}
	if _, isWanted := w.find(l.task.ID); !isWanted || w.uninstallIsStored {
		w.broke(GoodConduct, "%s is launched, though the author has removed it", l.name())
	}
	if len(l.volumeIDs) < len(l.task.Volumes) {
		w.broke(OneClaim, "%s is launched with %d of its %d volumes where it can find them", l.name(), len(l.volumeIDs), len(l.task.Volumes))
	}
	for _, v := range l.task.Volumes {
		if strings.Contains(v.Path, "/") && !l.mounts {
			w.broke(OneClaim, "%s is launched with nothing at %s, so it writes to its sandbox", l.name(), v.Path)
		}
	}

	last := w.ledger.latestLaunch(l.task.ID)
	if last == nil || l.task.Gang != "" {
		return
	}
	if l.task.Once && last.isFinished() && !last.asked && !last.outlivedStore {
		w.broke(GoodConduct, "%s is launched, though %s has finished", l.name(), last.name())
	}
	if l.failures > 0 {
		// The scheduler may count a failure or two less, and without ticks start a heartbeat early.
		policy := l.task.Restart
		least := min(cmp.Or(policy.Backoff, time.Second)<<min(l.failures-1, 20), cmp.Or(policy.MaxBackoff, 5*time.Minute))/4 - 15*time.Second
		if waited := w.master.Now().Sub(last.members[0].failedAt); waited < least {
			w.broke(GoodConduct, "%s is launched %v after failure %d in a row", l.name(), waited, l.failures)
		}
	}
}

// judgeGang wants no member to start again beside one that goes on.
func (w *world) judgeGang(l *launch, batch []*launch, alive map[*launch]bool) {
	if l.task.Gang == "" {
		return
	}
	for _, peer := range w.wanted() {
		if peer.Gang != l.task.Gang || slices.ContainsFunc(batch, func(other *launch) bool { return other.task.ID == peer.ID }) {
			continue
		}
		theirs := w.ledger.latestLaunch(peer.ID)
		if alive[theirs] && theirs != nil && !theirs.isGivenUp() && w.runsSince(l.task.ID, theirs) > 0 {
			w.broke(GangsAreWhole, "%s starts again, while %s goes on", l.name(), theirs.name())
		}
	}
}

// runsSince counts the launches of a task that are known to have run, and are no older than another.
func (w *world) runsSince(taskID string, other *launch) int {
	count := 0
	for _, l := range w.ledger.launchesOf[taskID] {
		if l.batch >= other.batch && l.hasRun() && !l.retired && !l.outlivedStore {
			count++
		}
	}
	return count
}

// judgeKill wants a cause for the kill of a launch that serves, and the floor kept if
// that is a rollout or a drain.
func (w *world) judgeKill(l *launch) {
	switch {
	case l.asked || l.wasDown || l.mayBeKilled || l.task.Gang != "" || w.uninstalling || w.mayBePreempted(l):
	case l.outlivedStore && len(w.ledger.launchesOf[l.task.ID]) > 1:
		// A scheduler that adopts two launches of one task has to stop one.
	case l.mayMove:
		w.judgeFloor(l)
	case l == w.ledger.latestLaunch(l.task.ID) && !w.isSurplus(l):
		w.broke(GoodConduct, "%s is killed, though it serves and nothing has changed", l.name())
	}
}

// isSurplus reports whether another launch of the same task serves.
func (w *world) isSurplus(l *launch) bool {
	return slices.ContainsFunc(w.ledger.launchesOf[l.task.ID], (*launch).serves)
}

func (w *world) mayBePreempted(l *launch) bool {
	return !isStateful(l.task) && slices.ContainsFunc(w.all, func(task placement.Task) bool {
		return task.Preempt && task.Priority < l.task.Priority
	})
}

func (w *world) judgeFloor(killed *launch) {
	if w.isSurplus(killed) {
		return
	}
	// A task that has never run, has finished or has failed for good is no loss to the app.
	serving, expected := 0, 0
	for _, task := range w.wanted() {
		launches := w.ledger.launchesOf[task.ID]
		hasRun := slices.ContainsFunc(launches, func(l *launch) bool { return l.hasRun() && !l.retired && !l.forgotten && !l.outlivedStore })
		switch {
		case appOf(task) != appOf(killed.task):
		case slices.ContainsFunc(launches, (*launch).serves):
			serving++
			expected++
		case task.ID == killed.task.ID || hasRun && !task.Once && task.Restart.Attempts == 0:
			expected++
		}
	}
	floor := killed.task.Rollout.Floor
	if floor == 0 {
		floor = expected - 1
	}
	if serving < floor {
		w.broke(FloorsHold, "%s is killed, which leaves %d of %s serving, and its floor is %d", killed.name(), serving, appOf(killed.task), floor)
	}
}
