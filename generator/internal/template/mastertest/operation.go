package mastertest

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// An operation is one that has an id and that the master has passed on. The master
// keeps it until its update is acknowledged.
type operation struct {
	id        string
	serial    uint64
	uuid      string
	framework *framework
	agent     *agent
	converted sdk.Resources
	// applied says that the agent has carried it out.
	applied bool
	updates updateQueue
}

// addOperation has an agent report on an operation, once it has carried it out.
func (m *Master) addOperation(f *framework, a *agent, id string, converted sdk.Resources) {
	uuid := m.newUUID()
	op := &operation{
		id:        id,
		serial:    m.nextSerial(),
		uuid:      string(uuid),
		framework: f,
		agent:     a,
		converted: converted,
		updates:   updateQueue{framework: f, agent: a},
	}
	f.operations[op.uuid] = op
	a.operations = append(a.operations, op)

	a.send(func() {
		op.applied = true
		status := op.status()
		status.Uuid = &pb.UUID{Value: uuid}
		m.enqueue(&op.updates, uuid, operationEvent(status))
	})
}

// reportPendingOperations tells frameworks what has become of the operations that
// the agent has not carried out.
func (a *agent) reportPendingOperations(state pb.OperationState) {
	for _, op := range a.operations {
		if !op.applied && !a.unreported {
			op.framework.send(operationEvent(op.statusIn(state)))
		}
	}
}

func (op *operation) status() *pb.OperationStatus {
	if !op.applied {
		return op.statusIn(pb.OperationState_OPERATION_PENDING)
	}
	status := op.statusIn(pb.OperationState_OPERATION_FINISHED)
	status.ConvertedResources = op.converted.Proto()
	return status
}

func (op *operation) statusIn(state pb.OperationState) *pb.OperationStatus {
	return &pb.OperationStatus{OperationId: &pb.OperationID{Value: proto.String(op.id)}, State: &state, AgentId: op.agent.idMessage()}
}

// sendOperationError reports a refused operation, if it has an id to report it by.
func (f *framework) sendOperationError(outcome sdk.OperationOutcome) {
	id := outcome.Operation.GetId()
	if id == nil || isLaunch(outcome.Operation) {
		return
	}
	f.send(operationEvent(&pb.OperationStatus{
		OperationId: proto.CloneOf(id),
		State:       pb.OperationState_OPERATION_ERROR.Enum(),
		Message:     proto.String(outcome.Err.Error()),
	}))
}

func operationEvent(status *pb.OperationStatus) *pb.Event {
	return &pb.Event{
		Type:                  pb.Event_UPDATE_OPERATION_STATUS.Enum(),
		UpdateOperationStatus: &pb.Event_UpdateOperationStatus{Status: status},
	}
}

func (m *Master) acknowledgeOperation(f *framework, call *pb.Call) {
	ack := call.AcknowledgeOperationStatus
	op := f.operations[string(ack.Uuid)]
	switch {
	case op == nil:
		m.noteStrayAcknowledgement(call, ack.Uuid)
	case op.id != ack.OperationId.GetValue():
		m.refuse(call, refusalf(statusAccepted, CauseUnknownUpdate, "the uuid is that of operation %.80q", op.id))
	case m.reaches(call, ack.AgentId, op.agent):
		op.agent.send(func() {
			m.forgetOperation(op)
			m.finishDrain(op.agent)
		})
	}
}

func (m *Master) forgetOperation(op *operation) {
	op.updates.close()
	delete(op.framework.operations, op.uuid)
	op.agent.operations = without(op.agent.operations, op)
}
