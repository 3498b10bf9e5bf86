package mastertest

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// Call does what a master does with any call but SUBSCRIBE, sent with the given
// stream id. Most tests use [Stream.Send] instead.
//
// The error is a [Refusal], and comes just where Mesos answers with an HTTP error.
// A call that Mesos accepts and then refuses in part or whole returns nil: its
// faults are in [Master.Refusals], and in the events that Mesos would send.
func (m *Master) Call(streamID string, call *pb.Call) error {
	if m.loses != nil && m.loses(call) {
		return nil
	}
	if refusal := m.call(streamID, call); refusal != nil {
		m.refuse(call, refusal)
		return *refusal
	}
	return nil
}

// LoseCalls shows each call but SUBSCRIBE to lose, before the master gets it. If lose
// returns true, the call never arrives, and its sender gets no error. Mesos delivers a
// call at most once, and says nothing of a loss. A nil function ends this.
func (m *Master) LoseCalls(lose func(*pb.Call) bool) { m.loses = lose }

func (m *Master) call(streamID string, call *pb.Call) *Refusal {
	if err := validateCall(call); err != nil {
		return &Refusal{Status: statusBadRequest, Cause: CauseMalformedCall, Err: err}
	}
	if call.GetType() == pb.Call_SUBSCRIBE {
		return refusalf(statusBadRequest, CauseStreamID, "a SUBSCRIBE opens a new stream, so it takes no stream id")
	}
	f, refusal := m.sender(streamID, call)
	if refusal != nil {
		return refusal
	}

	switch call.GetType() {
	case pb.Call_ACCEPT:
		m.accept(f, call)
	case pb.Call_DECLINE:
		m.decline(call)
	case pb.Call_ACCEPT_INVERSE_OFFERS:
		answer := call.AcceptInverseOffers
		m.answerInverseOffers(f, call, pb.InverseOfferStatus_ACCEPT, answer.InverseOfferIds, answer.Filters)
	case pb.Call_DECLINE_INVERSE_OFFERS:
		answer := call.DeclineInverseOffers
		m.answerInverseOffers(f, call, pb.InverseOfferStatus_DECLINE, answer.InverseOfferIds, answer.Filters)
	case pb.Call_SUPPRESS:
		m.suppress(f, call)
	case pb.Call_REVIVE:
		m.revive(f, call)
	case pb.Call_KILL:
		m.kill(f, call)
	case pb.Call_SHUTDOWN:
		m.shutdown(f, call)
	case pb.Call_ACKNOWLEDGE:
		m.acknowledge(f, call)
	case pb.Call_ACKNOWLEDGE_OPERATION_STATUS:
		m.acknowledgeOperation(f, call)
	case pb.Call_RECONCILE:
		m.reconcile(f, call.Reconcile)
	case pb.Call_RECONCILE_OPERATIONS:
		m.reconcileOperations(f, call.ReconcileOperations)
	case pb.Call_UPDATE_FRAMEWORK:
		return m.updateFramework(f, call.UpdateFramework)
	case pb.Call_TEARDOWN:
		m.removeFramework(f)
	case pb.Call_UNKNOWN:
		return refusalf(statusNotImplemented, CauseUnsupported, "the type is UNKNOWN")
	default:
		m.refuse(call, refusalf(statusAccepted, CauseUnsupported, "this master does nothing with such a call"))
	}
	return nil
}

// sender returns the framework that may send a call on the given stream.
func (m *Master) sender(streamID string, call *pb.Call) (*framework, *Refusal) {
	f := m.frameworks[call.FrameworkId.GetValue()]
	switch {
	case f == nil || f.removed:
		return nil, refusalf(statusBadRequest, CauseUnknownFramework, "the master has no such framework")
	case f.stream == nil:
		return nil, refusalf(statusForbidden, CauseNotSubscribed, "the framework is disconnected, and has to subscribe again")
	case streamID == "":
		return nil, refusalf(statusBadRequest, CauseStreamID, "the call has no stream id")
	case streamID != f.stream.id:
		return nil, refusalf(statusBadRequest, CauseStreamID, "%.80q is not the id of the framework's stream", streamID)
	}
	return f, nil
}

// validateCall checks what can be seen in a call without knowing its sender.
func validateCall(call *pb.Call) error {
	if call == nil {
		return errors.New("the call is nil")
	}
	if err := proto.CheckInitialized(call); err != nil {
		return err
	}
	if _, known := pb.Call_Type_name[int32(call.GetType())]; call.Type == nil || !known {
		return errors.New("the call has no known type")
	}
	if call.FrameworkId == nil && call.GetType() != pb.Call_SUBSCRIBE {
		return errors.New("the call has no framework_id")
	}
	if lacksBody(call) {
		return fmt.Errorf("the call has no %s", strings.ToLower(call.GetType().String()))
	}

	switch call.GetType() {
	case pb.Call_SUBSCRIBE:
		return checkSameID(call, call.Subscribe.FrameworkInfo)
	case pb.Call_UPDATE_FRAMEWORK:
		return checkSameID(call, call.UpdateFramework.FrameworkInfo)
	case pb.Call_ACKNOWLEDGE:
		return checkUUID(call.Acknowledge.Uuid)
	case pb.Call_ACKNOWLEDGE_OPERATION_STATUS:
		if call.AcknowledgeOperationStatus.AgentId == nil {
			return errors.New("the acknowledgement names no agent")
		}
		return checkUUID(call.AcknowledgeOperationStatus.Uuid)
	}
	return nil
}

// lacksBody reports whether a call lacks the field that its type names. SUPPRESS
// and REVIVE may go without theirs.
func lacksBody(call *pb.Call) bool {
	switch call.GetType() {
	case pb.Call_SUBSCRIBE:
		return call.Subscribe == nil
	case pb.Call_ACCEPT:
		return call.Accept == nil
	case pb.Call_DECLINE:
		return call.Decline == nil
	case pb.Call_KILL:
		return call.Kill == nil
	case pb.Call_SHUTDOWN:
		return call.Shutdown == nil
	case pb.Call_ACKNOWLEDGE:
		return call.Acknowledge == nil
	case pb.Call_ACKNOWLEDGE_OPERATION_STATUS:
		return call.AcknowledgeOperationStatus == nil
	case pb.Call_RECONCILE:
		return call.Reconcile == nil
	case pb.Call_RECONCILE_OPERATIONS:
		return call.ReconcileOperations == nil
	case pb.Call_UPDATE_FRAMEWORK:
		return call.UpdateFramework == nil
	case pb.Call_ACCEPT_INVERSE_OFFERS:
		return call.AcceptInverseOffers == nil
	case pb.Call_DECLINE_INVERSE_OFFERS:
		return call.DeclineInverseOffers == nil
	case pb.Call_MESSAGE:
		return call.Message == nil
	case pb.Call_REQUEST:
		return call.Request == nil
	}
	return false
}

func checkSameID(call *pb.Call, info *pb.FrameworkInfo) error {
	outer, inner := call.FrameworkId.GetValue(), info.GetId().GetValue()
	if outer != inner {
		return fmt.Errorf("framework_id is %.80q, but framework_info.id is %.80q", outer, inner)
	}
	return nil
}

func checkUUID(uuid []byte) error {
	if len(uuid) != uuidSize {
		return fmt.Errorf("the uuid has %d bytes, not %d", len(uuid), uuidSize)
	}
	return nil
}
