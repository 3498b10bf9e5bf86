package mastertest

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

const (
	reconciliation = pb.TaskStatus_REASON_RECONCILIATION
	latestState    = "Reconciliation: this is the latest state"
	notKnown       = "Reconciliation: the master does not know it"
)

func (m *Master) reconcile(f *framework, request *pb.Call_Reconcile) {
	for _, named := range request.Tasks {
		m.reconcileTask(f, named.GetTaskId().GetValue(), named.GetAgentId())
	}
	if len(request.Tasks) > 0 {
		return
	}
	// Mesos promises no order, and tends to start with the newest.
	for _, t := range slices.Backward(f.tasksByAge()) {
		if t.agent.hasReported() {
			f.sendStatus(m.latestStatus(t))
		}
	}
}

// latestStatus answers a question about a known task. It gives the state of the last
// update that the master has passed on, so that no answer overtakes an update.
func (m *Master) latestStatus(t *task) *pb.TaskStatus {
	if len(t.statuses) == 0 {
		return m.masterStatusOf(t, t.state, reconciliation, latestState)
	}
	last := t.statuses[len(t.statuses)-1]
	return withFindings(m.masterStatusOf(t, last.GetState(), reconciliation, latestState), last)
}

// reconcileTask answers a question about one task. The agent that the framework
// believes it to be on may be nil.
func (m *Master) reconcileTask(f *framework, taskID string, named *sdk.AgentID) {
	if t := f.tasks[taskID]; t != nil && t.agent.hasReported() {
		f.sendStatus(m.latestStatus(t))
		return
	}
	if m.mayYetReturn(named) {
		return
	}
	a := m.agents[named.GetValue()]
	status := m.masterStatus(taskID, f.orLost(unknownTaskState(a)), reconciliation, notKnown)
	status.AgentId = proto.CloneOf(named)
	if a != nil && a.state == AgentUnreachable {
		status.UnreachableTime = timeInfo(a.since)
	}
	f.sendStatus(status)
}

// mayYetReturn reports whether a new leader still waits for the named agent or, if
// that is nil, for any.
func (m *Master) mayYetReturn(named *sdk.AgentID) bool {
	if named == nil {
		return m.awaitedAgents > 0
	}
	a := m.agents[named.GetValue()]
	return a != nil && a.state == AgentAwaited
}

// unknownTaskState is the state of a task that is not known on a, which may be nil.
func unknownTaskState(a *agent) pb.TaskState {
	switch {
	case a == nil:
		return pb.TaskState_TASK_UNKNOWN
	case a.hasReported():
		return pb.TaskState_TASK_GONE
	case a.state == AgentUnreachable:
		return pb.TaskState_TASK_UNREACHABLE
	case a.state == AgentGone:
		return pb.TaskState_TASK_GONE_BY_OPERATOR
	}
	return pb.TaskState_TASK_UNKNOWN
}

func (m *Master) reconcileOperations(f *framework, request *pb.Call_ReconcileOperations) {
	known := map[string]*operation{}
	for _, op := range slices.Backward(f.operationsByAge()) {
		if !op.agent.hasReported() {
			continue
		}
		if known[op.id] == nil {
			known[op.id] = op
		}
		if len(request.Operations) == 0 {
			f.send(operationEvent(op.status()))
		}
	}
	for _, named := range request.Operations {
		if op := known[named.GetOperationId().GetValue()]; op != nil {
			f.send(operationEvent(op.status()))
			continue
		}
		f.send(operationEvent(&pb.OperationStatus{
			OperationId:        proto.CloneOf(named.GetOperationId()),
			State:              m.unknownOperationState(named.GetAgentId()).Enum(),
			Message:            proto.String(notKnown),
			AgentId:            proto.CloneOf(named.GetAgentId()),
			ResourceProviderId: proto.CloneOf(named.GetResourceProviderId()),
		}))
	}
}

func (m *Master) unknownOperationState(named *sdk.AgentID) pb.OperationState {
	a := m.agents[named.GetValue()]
	switch {
	case a == nil:
		return pb.OperationState_OPERATION_UNKNOWN
	case a.state == AgentAwaited:
		return pb.OperationState_OPERATION_RECOVERING
	case a.state == AgentUnreachable:
		return pb.OperationState_OPERATION_UNREACHABLE
	case a.state == AgentGone:
		return pb.OperationState_OPERATION_GONE_BY_OPERATOR
	}
	return pb.OperationState_OPERATION_UNKNOWN
}
