package mastertest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

const uuidSize = 16

// An updateQueue is what an agent has to tell a framework about one task or
// operation. The agent repeats the first update until it is acknowledged, and
// holds back the rest.
type updateQueue struct {
	framework *framework
	agent     *agent
	// task is nil for an operation.
	task    *task
	pending []update
	// last is the update that was sent most recently.
	last  *pb.Event
	retry *timer
}

type update struct {
	uuid  []byte
	event *pb.Event
	sent  bool
}

// newUUID returns a well-formed version 4 UUID that ends in a serial number.
func (m *Master) newUUID() []byte {
	m.issued.uuids++
	return numberedUUID(m.issued.uuids)
}

const uuidVariant = 1 << 63

func numberedUUID(number uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{0, 0, 0, 0, 0, 0, 0x40, 0}, uuidVariant|number)
}

// wasIssued reports whether uuid, which has the right size, came from newUUID.
func (m *Master) wasIssued(uuid []byte) bool {
	number := binary.BigEndian.Uint64(uuid[8:]) &^ uuidVariant
	return number >= 1 && number <= m.issued.uuids && bytes.Equal(uuid, numberedUUID(number))
}

func (m *Master) enqueue(queue *updateQueue, uuid []byte, event *pb.Event) {
	queue.pending = append(queue.pending, update{uuid: uuid, event: event})
	if len(queue.pending) == 1 || m.options.PassiveAgents {
		m.sendPending(queue, firstRetry)
	}
}

// sendPending sends the update that is due, and sends it again after the time retry.
func (m *Master) sendPending(queue *updateQueue, retry time.Duration) {
	queue.retry.stop()
	if len(queue.pending) == 0 || !queue.agent.isHeard() {
		return
	}
	if m.options.PassiveAgents {
		for index := range queue.pending {
			if !queue.pending[index].sent {
				m.forward(queue, index)
			}
		}
		return
	}
	m.forward(queue, 0)
	queue.retry = m.clock.after(retry, func() { m.sendPending(queue, min(2*retry, longestRetry)) })
}

// close drops all that is pending.
func (queue *updateQueue) close() {
	queue.pending = nil
	queue.retry.stop()
}

// forward has the master pass an update on. With it comes the task's latest state.
func (m *Master) forward(queue *updateQueue, index int) {
	queue.pending[index].sent = true
	queue.last = queue.pending[index].event
	if t := queue.task; t != nil {
		m.learnState(t)
		t.noteStatus(queue.last.Update.Status)
	}
	queue.framework.send(proto.CloneOf(queue.last))
}

// resumeUpdates sends pending updates at once, as agents do when they or the
// framework have reconnected.
func (m *Master) resumeUpdates(tasks []*task, operations []*operation) {
	for _, t := range tasks {
		m.sendPending(&t.updates, firstRetry)
	}
	for _, op := range operations {
		m.sendPending(&op.updates, firstRetry)
	}
}

// find returns the index of the update that was sent with a uuid, or -1.
func (queue *updateQueue) find(uuid []byte) int {
	return slices.IndexFunc(queue.pending, func(u update) bool { return u.sent && bytes.Equal(u.uuid, uuid) })
}

func (m *Master) acknowledge(f *framework, call *pb.Call) {
	ack := call.Acknowledge
	t := f.tasks[ack.TaskId.GetValue()]
	if t == nil || t.updates.find(ack.Uuid) < 0 {
		m.noteStrayAcknowledgement(call, ack.Uuid)
		return
	}
	if m.reaches(call, ack.AgentId, t.agent) {
		uuid := bytes.Clone(ack.Uuid)
		t.agent.send(func() { m.acknowledgeTaskUpdate(t, t.updates.find(uuid)) })
	}
}

// noteStrayAcknowledgement lets a second acknowledgement of one update pass, since
// a framework that is sent an update twice answers twice.
func (m *Master) noteStrayAcknowledgement(call *pb.Call, uuid []byte) {
	if !m.wasIssued(uuid) {
		m.refuse(call, refusalf(statusAccepted, CauseUnknownUpdate, "no update has the uuid %x", uuid))
	}
}

// reaches reports whether an acknowledgement that names an agent gets to a, which
// sent the update.
func (m *Master) reaches(call *pb.Call, named *sdk.AgentID, a *agent) bool {
	if named.GetValue() != a.id {
		m.refuse(call, refusalf(statusAccepted, sdk.CauseWrongAgent, "the update is from agent %.80q, not %.80q", a.id, named.GetValue()))
		return false
	}
	return a.state == AgentConnected
}

// acknowledgeTaskUpdate does nothing if index is -1.
func (m *Master) acknowledgeTaskUpdate(t *task, index int) {
	if index < 0 {
		return
	}
	state := t.updates.pending[index].event.GetUpdate().GetStatus().GetState()
	if isTerminal(state) {
		m.forgetTask(t, state)
		m.finishDrain(t.agent)
		return
	}
	t.updates.pending = slices.Delete(t.updates.pending, index, index+1)
	m.sendPending(&t.updates, firstRetry)
}

// masterStatus returns an update of the master's own, which has no uuid.
func (m *Master) masterStatus(taskID string, state pb.TaskState, reason pb.TaskStatus_Reason, message string) *pb.TaskStatus {
	return &pb.TaskStatus{
		TaskId:    &pb.TaskID{Value: &taskID},
		State:     &state,
		Source:    pb.TaskStatus_SOURCE_MASTER.Enum(),
		Reason:    &reason,
		Message:   &message,
		Timestamp: m.timestamp(),
	}
}

// masterStatusOf is masterStatus for a task that the master knows.
func (m *Master) masterStatusOf(t *task, state pb.TaskState, reason pb.TaskStatus_Reason, message string) *pb.TaskStatus {
	status := m.masterStatus(t.id, state, reason, message)
	status.AgentId = t.agent.idMessage()
	if t.executorID != "" {
		status.ExecutorId = &pb.ExecutorID{Value: proto.String(t.executorID)}
	}
	return status
}

// withFindings gives status what an executor's update, which may be nil, says of the
// task's health, check and container.
func withFindings(status, from *pb.TaskStatus) *pb.TaskStatus {
	if from != nil {
		proto.Merge(status, &pb.TaskStatus{Healthy: from.Healthy, CheckStatus: from.CheckStatus, ContainerStatus: from.ContainerStatus})
	}
	return status
}

func (m *Master) timestamp() *float64 {
	return proto.Float64(float64(m.Now().UnixMicro()) / 1e6)
}

func (f *framework) sendStatus(status *pb.TaskStatus) { f.send(updateEvent(status)) }

func updateEvent(status *pb.TaskStatus) *pb.Event {
	return &pb.Event{Type: pb.Event_UPDATE.Enum(), Update: &pb.Event_Update{Status: status}}
}

// orLost returns state if the framework is aware of partitions, and otherwise
// TASK_LOST, which is all that such a framework knows.
func (f *framework) orLost(state pb.TaskState) pb.TaskState {
	if f.capabilities.PartitionAware {
		return state
	}
	return pb.TaskState_TASK_LOST
}

func isTerminal(state pb.TaskState) bool {
	switch state {
	case pb.TaskState_TASK_FINISHED, pb.TaskState_TASK_FAILED, pb.TaskState_TASK_KILLED, pb.TaskState_TASK_LOST,
		pb.TaskState_TASK_ERROR, pb.TaskState_TASK_DROPPED, pb.TaskState_TASK_GONE, pb.TaskState_TASK_GONE_BY_OPERATOR:
		return true
	}
	return false
}
