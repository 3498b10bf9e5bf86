package simtest

// These rules judge the end of a history, once the faults have stopped.

import (
	"fmt"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/placement"
)

// All has settled when two looks in a row find nothing amiss. The wait between them
// outlasts the time for which a waiting gang holds offers.
const (
	settleLook     = 47 * time.Second
	settleDeadline = 3 * time.Hour
)

// A lapse is what keeps a history from having settled.
type lapse struct {
	rule   Rule
	detail string
}

func lapsef(rule Rule, format string, args ...any) *lapse {
	return &lapse{rule, fmt.Sprintf(format, args...)}
}

func (w *world) settle() {
	w.did("the faults stop")
	w.stopFaults()
	deadline := w.master.Now().Add(settleDeadline)
	replaced := map[string]bool{}
	for good := 0; good < 2; {
		w.master.Advance(settleLook)
		w.checkState()
		w.replaceStranded(replaced)
		l := w.findLapse()
		switch {
		case l == nil:
			good++
		case w.master.Now().After(deadline):
			w.broke(l.rule, "%s", l.detail)
		default:
			good = 0
		}
	}
	w.checkClaims(true)
}

func (w *world) stopFaults() {
	w.loses = nil
	w.crashesAfter = 0
	w.stalls = 0
	w.ambush = nil
	w.store.next = nil
	for len(w.outages) > 0 {
		w.endOutage(w.outages[0])
	}
	// A scheduler that has lost its Store finds old reservations in the offers that follow
	// a subscription, and agents may have been away then.
	if w.ledger.storeWasLost && w.leader != nil && w.leader.stream != nil {
		w.leader.stream.Close()
		w.supervise()
	}
}

// replaceStranded does what the manual tells an author to do about a stateful task whose
// machine is gone, or that has no reservation after the Store was lost or its agent has
// changed its id. No scheduler can tell that such a task has no data.
func (w *world) replaceStranded(replaced map[string]bool) {
	if !w.mayChange() {
		return
	}
	for _, task := range w.wanted() {
		isStranded, hasHome := w.ledger.storeWasLost, false
		for _, c := range w.ledger.claims {
			isStranded = isStranded || c.taskID == task.ID && (c.host.gone || c.host.returns > 0)
			hasHome = hasHome || c.taskID == task.ID && c.present && !c.released
		}
		status, _ := w.leader.StatusOf(task.ID)
		isStuck := status.State == placement.StateWaiting || status.State == placement.StateUnreachable
		if isStateful(task) && isStranded && !hasHome && isStuck && !replaced[task.ID] {
			replaced[task.ID] = true
			w.replaceTask(step{task: task.ID})
		}
	}
}

func (w *world) findLapse() *lapse {
	switch {
	case w.isUninstalled():
		return w.findLeftover()
	case w.uninstalling:
		return lapsef(AllSettles, "the uninstall has not ended")
	case !w.isAvailable() || w.leader.stream == nil || w.leader.stream.Closed():
		return lapsef(AllSettles, "no scheduler is subscribed")
	}
	running, l := w.findRunning()
	if l != nil {
		return l
	}
	isIdle := true
	for _, task := range w.wanted() {
		status, _ := w.leader.StatusOf(task.ID)
		if l := w.findTaskLapse(task, status, running); l != nil {
			return l
		}
		isAtRest := status.State == placement.StateRunning && !status.OutOfDate || status.State == placement.StateFinished
		isIdle = isIdle && isAtRest && !w.isTroubled(task)
	}
	return w.findMasterLapse(isIdle)
}

// findRunning returns the launch that each task has on a machine.
func (w *world) findRunning() (map[string]*launch, *lapse) {
	running := map[string]*launch{}
	for _, machine := range w.master.Machines() {
		for _, process := range machine.Processes {
			l := w.ledger.byID[process.TaskID]
			if l == nil || l.doomed || running[l.task.ID] == l {
				continue
			}
			switch {
			case w.removed[l.task.ID]:
				return nil, lapsef(AllSettles, "%s runs, though the author has removed it", l.name())
			case running[l.task.ID] != nil:
				return nil, lapsef(OneLaunch, "%s and %s both run", running[l.task.ID].name(), l.name())
			case process.State != pb.TaskState_TASK_RUNNING:
				return nil, lapsef(AllSettles, "%s is in %v", l.name(), process.State)
			}
			running[l.task.ID] = l
		}
	}
	return running, nil
}

// isTroubled reports whether a task shares an app or a gang with one that cannot come up.
// It may then be anywhere in its round of starts and back-offs.
func (w *world) isTroubled(task placement.Task) bool {
	return slices.ContainsFunc(w.wanted(), func(other placement.Task) bool {
		if appOf(other) != appOf(task) && (task.Gang == "" || other.Gang != task.Gang) {
			return false
		}
		last := w.ledger.latestLaunch(other.ID)
		status, _ := w.leader.StatusOf(other.ID)
		return last != nil && last.doomed || status.State == placement.StateFailed && other.Restart.Attempts > 0 && task.Gang != ""
	})
}

func (w *world) findTaskLapse(task placement.Task, status placement.Status, running map[string]*launch) *lapse {
	l := running[task.ID]
	switch {
	case status.State == placement.StateWaiting && status.Reason == nil:
		return lapsef(AllSettles, "%s waits with no reason", task.ID)
	case w.isTroubled(task):
		return nil
	case (l != nil) != (status.State == placement.StateRunning):
		return lapsef(AllSettles, "the status is %q, and whether it runs is %v", status, l != nil)
	case l != nil:
		return w.findRunningLapse(task, l, running)
	case status.State == placement.StateFinished && task.Once:
		return w.findGangLapse(task, running)
	case status.State == placement.StateFailed && task.Restart.Attempts > 0:
		return nil
	case status.State != placement.StateWaiting:
		return lapsef(AllSettles, "the status stays %q", status)
	case w.mayBeHeldBack(task, status, running) || !w.fits(task, running):
		return nil
	}
	return lapsef(AllSettles, "%s would fit, but the status is %q", task.ID, status)
}

func (w *world) findRunningLapse(task placement.Task, l *launch, running map[string]*launch) *lapse {
	if gangLapse := w.findGangLapse(task, running); gangLapse != nil {
		return gangLapse
	}
	// A rollout may rightly stop for want of room or of tasks that serve, or go back.
	policy := task.Rollout
	isFree := policy.Surge == 0 && policy.Floor <= 0 && !policy.Revert && !task.Once && !l.outlivedStore
	isWhole := !slices.ContainsFunc(w.wanted(), func(other placement.Task) bool { return appOf(other) == appOf(task) && running[other.ID] == nil })
	if isFree && isWhole && l.version != task.Labels[versionLabel] && !isStateful(task) {
		return lapsef(AllSettles, "%s has not been given the version %s", l.name(), task.Labels[versionLabel])
	}
	return nil
}

// findGangLapse looks at the gang of a task that runs or has finished.
func (w *world) findGangLapse(task placement.Task, running map[string]*launch) *lapse {
	own := w.ledger.latestLaunch(task.ID)
	if task.Gang == "" || own == nil {
		return nil
	}
	for _, peer := range w.wanted() {
		status, _ := w.leader.StatusOf(peer.ID)
		switch {
		case peer.Gang != task.Gang:
		case running[task.ID] != nil && running[peer.ID] == nil && status.State != placement.StateFinished:
			return lapsef(GangsAreWhole, "%s runs, and %s", own.name(), status)
		case w.runsSince(peer.ID, own) > 1:
			return lapsef(GangsAreWhole, "%s has started again, and %s has not", peer.ID, task.ID)
		}
	}
	return nil
}

// findMasterLapse looks at what the framework holds.
func (w *world) findMasterLapse(isIdle bool) *lapse {
	if offers := w.leader.stream.Offers(); len(offers) > 0 {
		return lapsef(AllSettles, "%s of %s is held", offers[0].ID(), offers[0].AgentID())
	}
	for _, released := range w.leader.Releasing() {
		if slices.ContainsFunc(w.ledger.claims, func(c *claim) bool { return c.claimKey == keyOf(released) && c.present }) {
			return lapsef(NothingLeaks, "the released claim of %s is still on %s", released.TaskID, released.Agent.Hostname)
		}
	}
	for _, agent := range w.master.Agents() {
		if h := w.ledger.hostOf[agent.ID]; isIdle && h.ID == agent.ID && !h.gone {
			why, err := w.master.Explain(w.frameworkID, w.role(), agent.ID)
			if err == nil && why.Rule != allocator.Suppressed {
				return lapsef(AllSettles, "the scheduler is idle, and has not suppressed offers")
			}
			break
		}
	}
	return nil
}

// findLeftover looks for what an uninstall has left on an agent that it could reach.
func (w *world) findLeftover() *lapse {
	for _, c := range w.ledger.claims {
		if c.present && !c.wasAway && !c.outlivedStore {
			return lapsef(NothingLeaks, "the uninstall has left the reservation for %s on %s", c.taskID, c.host.Hostname)
		}
	}
	return nil
}
