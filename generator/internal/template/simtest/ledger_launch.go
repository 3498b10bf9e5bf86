package simtest

import (
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A launch is one run of a task, with all its members.
type launch struct {
	// task is as the author wanted it at the time, and version is what the launch has.
	task    placement.Task
	version string
	host    *host
	agentID string
	// batch counts the answers of schedulers, and is the same for launches of one answer.
	batch   int
	members []*member
	// claim is nil for a task that is not stateful. volumeIDs are those that it will find.
	claim     *claim
	volumeIDs []string
	// mounts says that it has an image, in which its container mounts something.
	mounts bool
	// failures is how many launches of this version have failed in a row before it.
	failures int

	// received says that it reached its agent, and doomed that it can never go on serving.
	received, doomed bool
	// killed says that a scheduler has returned a KILL. With mayBeKilled, one may have
	// decided on that, and died before it returned the call.
	killed, mayBeKilled bool
	// asked says that the author wants it stopped. With mayMove, a rollout or a drain may.
	asked, mayMove bool
	// wasDown says that a scheduler has at some time been told that a member had ended or
	// was out of reach.
	wasDown bool
	// outlivedStore says that the Store was lost after the launch, and forgotten that no
	// scheduler has been told of it since. With hidden, a fault may have kept it so.
	outlivedStore, forgotten, hidden bool
	// retired says that the task has since been removed, so that this is none of its runs.
	retired bool
}

// A member is what schedulers have been told of one Mesos task.
type member struct {
	id             string
	hasHealthCheck bool
	// running and finished stay true. down is undone by news that the member lives.
	running, finished, down, killing bool
	// unreachable says that it is down for no other reason.
	unreachable bool
	healthy     *bool
	failedAt    time.Time
}

// hear notes an event that a scheduler has taken in.
func (l *ledger) hear(event *pb.Event, now time.Time) {
	if failure := event.Failure; failure != nil && failure.ExecutorId == nil {
		l.hearOfLostAgent(failure.GetAgentId().GetValue())
	}
	status := event.Update.GetStatus()
	told := l.byID[status.GetTaskId().GetValue()]
	if told == nil {
		return
	}
	told.forgotten = false
	m := told.members[slices.IndexFunc(told.members, func(m *member) bool { return m.id == status.TaskId.GetValue() })]
	if status.Healthy != nil {
		m.healthy = status.Healthy
	}
	switch state := status.GetState(); state {
	case pb.TaskState_TASK_STAGING, pb.TaskState_TASK_STARTING, pb.TaskState_TASK_RUNNING, pb.TaskState_TASK_KILLING:
		// News of one member shows that the agent of all is back.
		for _, other := range told.members {
			other.down = other.down && !other.unreachable
			other.unreachable = false
		}
		m.down = m.finished || !m.failedAt.IsZero()
		m.running = m.running || state == pb.TaskState_TASK_RUNNING
		m.killing = m.killing || state == pb.TaskState_TASK_KILLING
	default:
		m.unreachable = state == pb.TaskState_TASK_UNREACHABLE && (m.unreachable || !m.down)
		m.down = true
		m.finished = m.finished || state == pb.TaskState_TASK_FINISHED
		told.wasDown = true
		if state == pb.TaskState_TASK_FAILED && m.failedAt.IsZero() {
			m.failedAt = now
		}
	}
}

// hearOfLostAgent lets a scheduler give up on an agent's launches. A new master sends
// no updates for those.
func (l *ledger) hearOfLostAgent(agentID string) {
	for _, told := range l.launches {
		if told.agentID == agentID {
			told.wasDown = true
			told.mayBeKilled = true
		}
	}
}

func (l *launch) every(is func(*member) bool) bool {
	return !slices.ContainsFunc(l.members, func(m *member) bool { return !is(m) })
}

func (l *launch) name() string { return l.members[0].id }

// isGivenUp reports whether the launch is being killed, or may be taken for dead.
func (l *launch) isGivenUp() bool {
	isEnding := func(m *member) bool { return m.down && !m.finished || m.killing }
	return l.killed || l.mayBeKilled || l.forgotten && l.hidden || slices.ContainsFunc(l.members, isEnding) || l.isFinished()
}

// serves reports whether, by all that schedulers have been told, the launch serves.
func (l *launch) serves() bool {
	return !l.killed && !l.isFinished() && l.every(func(m *member) bool {
		isHealthy := m.healthy == nil && !m.hasHealthCheck || m.healthy != nil && *m.healthy
		return m.finished || m.running && !m.down && !m.killing && isHealthy
	})
}

func (l *launch) hasRun() bool     { return l.every(func(m *member) bool { return m.running }) }
func (l *launch) isFinished() bool { return l.every(func(m *member) bool { return m.finished }) }

// failedByItself reports whether the launch was doomed, and failed with nothing else to
// account for an early restart.
func (l *launch) failedByItself() bool {
	isDisturbed := l.asked || l.mayMove || l.outlivedStore || l.mayBeKilled || l.killed
	return l.doomed && !isDisturbed && !l.members[0].failedAt.IsZero()
}
