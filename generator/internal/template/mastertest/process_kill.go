package mastertest

import (
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A killing is what an executor knows of a task that it has sent SIGTERM.
type killing struct {
	since time.Time
	// timer ends the task, when it obeys or when its grace period is over.
	timer *timer
	// outOfTime and unhealthy say why, if the framework did not ask for it.
	outOfTime, unhealthy bool
}

// gracePeriod returns the time between SIGTERM and SIGKILL. The one that a KILL or a
// drain asks for may be nil, and never reaches the usual executor of a command.
func (t *task) gracePeriod(asked *pb.DurationInfo) time.Duration {
	own := t.info.GetKillPolicy().GetGracePeriod()
	switch {
	case asked != nil && (t.executor != nil || t.agent.flags.HTTPCommandExecutor):
		return time.Duration(asked.GetNanoseconds())
	case own != nil:
		return time.Duration(own.GetNanoseconds())
	}
	return defaultGracePeriod
}

// killOnAgent has a task's executor kill it.
func (m *Master) killOnAgent(t *task, grace time.Duration) {
	switch {
	case !t.isAlive():
	case m.options.PassiveAgents:
		m.end(t, &pb.TaskStatus{State: pb.TaskState_TASK_KILLED.Enum()})
	case !t.running && !m.options.ManualStart:
		m.end(t, agentStatus(pb.TaskState_TASK_KILLED, pb.TaskStatus_REASON_TASK_KILLED_DURING_LAUNCH, "It was killed before it started"))
	case !t.killing:
		t.killing = true
		t.kill.since = m.Now()
		t.stopWatching()
		if t.framework.capabilities.TaskKillingState && !t.kill.outOfTime {
			m.report(t, &pb.TaskStatus{State: pb.TaskState_TASK_KILLING.Enum()})
		}
		m.awaitDeath(t, grace)
	case !t.executor.isDefault() && t.kill.since.Add(grace).Before(t.kill.timer.due):
		// A later KILL can shorten the grace period, but the default executor ignores it.
		m.awaitDeath(t, grace)
	}
}

func (m *Master) awaitDeath(t *task, grace time.Duration) {
	message := "The command ended on SIGTERM"
	if t.behavior.StopsAfter > grace {
		message = "The command got SIGKILL at the end of its grace period"
	}
	end := t.kill.since.Add(max(0, min(t.behavior.StopsAfter, grace))).Add(m.lag(killLag))
	m.schedule(&t.kill.timer, end.Sub(m.Now()), func() {
		m.end(t, &pb.TaskStatus{State: pb.TaskState_TASK_KILLED.Enum(), Message: &message})
	})
}

// limitRunTime fails a task that outlasts its max_completion_time. Zero is no limit.
func (m *Master) limitRunTime(t *task) {
	limit := time.Duration(t.info.GetMaxCompletionTime().GetNanoseconds())
	if limit <= 0 {
		return
	}
	t.timeLimit = m.clock.after(limit, func() {
		t.kill.outOfTime = true
		m.killOnAgent(t, 0)
	})
}

// explainEnd makes an executor's last update say why it was killing the task. How
// the command then exits makes no difference.
func (t *task) explainEnd(status *pb.TaskStatus) {
	if status.Source != nil {
		return
	}
	switch {
	case t.kill.outOfTime:
		status.State = pb.TaskState_TASK_FAILED.Enum()
		status.Reason = pb.TaskStatus_REASON_MAX_COMPLETION_TIME_REACHED.Enum()
	case t.killing:
		status.State = pb.TaskState_TASK_KILLED.Enum()
	}
	if t.kill.unhealthy || t.executor != nil && t.executor.unhealthy {
		status.Healthy = proto.Bool(false)
	}
}
