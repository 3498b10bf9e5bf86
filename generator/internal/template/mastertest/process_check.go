package mastertest

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// SetHealth decides whether a task's health check passes from now on. The framework
// hears of it when the check next runs: of each failure past the grace period, and
// of the first success after one. After consecutive_failures the task is killed. It
// is an error if the task has no health check, or has ended.
func (m *Master) SetHealth(frameworkID, taskID string, healthy bool) error {
	t, err := m.liveTask(frameworkID, taskID)
	if err != nil {
		return err
	}
	if t.info.GetHealthCheck() == nil {
		return fmt.Errorf("task %.80q has no health check", taskID)
	}
	t.behavior.Unhealthy = !healthy
	m.resume(&t.health.probe)
	return nil
}

// SetCheckResult decides what a task's check finds from now on. Until then, that is
// the exit code 0, the status 200 or an open port. The framework hears of a change
// when the check next runs, and nothing is killed. It is an error if the task has no
// check of that type, or has ended.
func (m *Master) SetCheckResult(frameworkID, taskID string, result *pb.CheckStatusInfo) error {
	t, err := m.liveTask(frameworkID, taskID)
	if err != nil {
		return err
	}
	if result == nil {
		return errors.New("the result is nil")
	}
	if t.info.GetCheck() == nil || t.info.GetCheck().GetType() != result.GetType() {
		return fmt.Errorf("task %.80q has no check of the type %v", taskID, result.GetType())
	}
	t.check.result = proto.CloneOf(result)
	m.resume(&t.check.probe)
	return nil
}

// A probe runs a check at intervals. It rests while the result cannot change, so
// that a healthy task costs nothing.
type probe struct {
	// run is nil before the task runs, and once it is being killed.
	run      func()
	due      time.Time
	interval time.Duration
	// timer is nil while the probe rests.
	timer *timer
}

func (p *probe) stop() {
	p.run = nil
	p.timer.stop()
}

func (m *Master) startProbe(p *probe, delaySeconds, intervalSeconds float64, run func()) {
	p.run = run
	p.due = m.Now().Add(durationOf(delaySeconds))
	p.interval = max(durationOf(intervalSeconds), shortestCheckInterval)
	m.resume(p)
}

// resume has a probe that rests run when it next would have.
func (m *Master) resume(p *probe) {
	if p.run == nil || p.timer != nil {
		return
	}
	wait := p.due.Sub(m.Now())
	if wait < 0 {
		wait = p.interval + wait%p.interval
	}
	p.timer = m.clock.after(wait, func() {
		p.timer = nil
		p.due = m.Now().Add(p.interval)
		p.run()
	})
}

type healthCheck struct {
	probe
	// graceEnd is when failures begin to count, unless a check has passed by then.
	graceEnd  time.Time
	hasPassed bool
	failures  uint32
}

type generalCheck struct {
	probe
	// result is what the check finds, and reported what the framework was last told.
	result, reported *pb.CheckStatusInfo
}

func (m *Master) startChecks(t *task) {
	if config := t.info.GetHealthCheck(); config != nil {
		t.health.graceEnd = m.Now().Add(durationOf(config.GetGracePeriodSeconds()))
		m.startProbe(&t.health.probe, config.GetDelaySeconds(), config.GetIntervalSeconds(), func() { m.checkHealth(t) })
	}
	if config := t.info.GetCheck(); config != nil {
		t.check.reported = emptyCheckStatus(config)
		if t.check.result == nil {
			t.check.result = passingCheckStatus(config)
		}
		m.startProbe(&t.check.probe, config.GetDelaySeconds(), config.GetIntervalSeconds(), func() { m.runCheck(t) })
	}
}

func (m *Master) checkHealth(t *task) {
	h := &t.health
	switch {
	case !t.behavior.Unhealthy:
		if !h.hasPassed || h.failures > 0 {
			m.reportHealth(t, true)
		}
		h.hasPassed = true
		h.failures = 0
	case !t.behavior.ChecksHang:
		m.failHealthCheck(t)
	default:
		timeout := durationOf(t.info.GetHealthCheck().GetTimeoutSeconds())
		if timeout <= 0 {
			// A check that hangs and has no timeout is never heard of again.
			h.stop()
			return
		}
		h.timer = m.clock.after(timeout, func() {
			h.timer = nil
			h.due = m.Now().Add(h.interval)
			m.failHealthCheck(t)
		})
	}
}

func (m *Master) failHealthCheck(t *task) {
	h := &t.health
	m.resume(&h.probe)
	if !h.hasPassed && m.Now().Before(h.graceEnd) {
		return
	}
	h.failures++
	m.reportHealth(t, false)
	if h.failures < t.info.GetHealthCheck().GetConsecutiveFailures() {
		return
	}
	t.kill.unhealthy = true
	if t.executor.isDefault() {
		t.executor.unhealthy = true
	}
	m.killOnAgent(t, t.gracePeriod(nil))
}

func (m *Master) reportHealth(t *task, healthy bool) {
	m.report(t, &pb.TaskStatus{
		State:       pb.TaskState_TASK_RUNNING.Enum(),
		Reason:      pb.TaskStatus_REASON_TASK_HEALTH_CHECK_STATUS_UPDATED.Enum(),
		Healthy:     &healthy,
		CheckStatus: t.check.reported,
	})
}

func (m *Master) runCheck(t *task) {
	if proto.Equal(t.check.result, t.check.reported) {
		return
	}
	t.check.reported = t.check.result
	status := &pb.TaskStatus{
		State:       pb.TaskState_TASK_RUNNING.Enum(),
		Reason:      pb.TaskStatus_REASON_TASK_CHECK_STATUS_UPDATED.Enum(),
		CheckStatus: t.check.result,
	}
	if t.said != nil {
		status.Healthy = t.said.Healthy
	}
	m.report(t, status)
}

// emptyCheckStatus returns the status of a check that has no result, or nil if there
// is no check.
func emptyCheckStatus(config *pb.CheckInfo) *pb.CheckStatusInfo {
	if config == nil {
		return nil
	}
	status := &pb.CheckStatusInfo{Type: config.GetType().Enum()}
	switch config.GetType() {
	case pb.CheckInfo_COMMAND:
		status.Command = &pb.CheckStatusInfo_Command{}
	case pb.CheckInfo_HTTP:
		status.Http = &pb.CheckStatusInfo_Http{}
	case pb.CheckInfo_TCP:
		status.Tcp = &pb.CheckStatusInfo_Tcp{}
	}
	return status
}

func passingCheckStatus(config *pb.CheckInfo) *pb.CheckStatusInfo {
	status := emptyCheckStatus(config)
	switch config.GetType() {
	case pb.CheckInfo_COMMAND:
		status.Command.ExitCode = proto.Int32(0)
	case pb.CheckInfo_HTTP:
		status.Http.StatusCode = proto.Uint32(200)
	case pb.CheckInfo_TCP:
		status.Tcp.Succeeded = proto.Bool(true)
	}
	return status
}
