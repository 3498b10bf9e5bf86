package sdk

import (
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// NewFrameworkInfo describes a framework that runs as the user "nobody" and
// subscribes to the given roles, or to "*" if there are none. It has the
// capabilities MULTI_ROLE, RESERVATION_REFINEMENT and PARTITION_AWARE. Set any
// other field on the result.
func NewFrameworkInfo(name string, roles ...string) *pb.FrameworkInfo {
	if len(roles) == 0 {
		roles = []string{"*"}
	}
	capabilities := FrameworkCapabilities{MultiRole: true, ReservationRefinement: true, PartitionAware: true}
	return &pb.FrameworkInfo{
		User:         proto.String("nobody"),
		Name:         &name,
		Roles:        slices.Clone(roles),
		Capabilities: capabilities.Proto(),
	}
}

// SubscribeCall returns a SUBSCRIBE call for a copy of info. If info has an id,
// the call takes that framework over. No offers come for the suppressed roles
// until a [ReviveCall].
func SubscribeCall(info *pb.FrameworkInfo, suppressed ...string) *pb.Call {
	call := newCall(pb.Call_SUBSCRIBE, info.GetId().GetValue())
	call.Subscribe = &pb.Call_Subscribe{FrameworkInfo: proto.CloneOf(info), SuppressedRoles: slices.Clone(suppressed)}
	return call
}

// UpdateFrameworkCall returns an UPDATE_FRAMEWORK call, which replaces the
// description and the suppressed roles of the framework whose id is in info.
func UpdateFrameworkCall(info *pb.FrameworkInfo, suppressed ...string) *pb.Call {
	call := newCall(pb.Call_UPDATE_FRAMEWORK, info.GetId().GetValue())
	call.UpdateFramework = &pb.Call_UpdateFramework{FrameworkInfo: proto.CloneOf(info), SuppressedRoles: slices.Clone(suppressed)}
	return call
}

// AcceptCall returns an ACCEPT call that runs copies of the operations on an
// offer, or on all that it was merged from. What they leave untouched is not
// offered to the framework again for the time refuse.
func AcceptCall(offer Offer, refuse time.Duration, operations ...*pb.Offer_Operation) *pb.Call {
	call := newCall(pb.Call_ACCEPT, offer.FrameworkID())
	call.Accept = &pb.Call_Accept{OfferIds: offerIDsOf(offer), Filters: refusalFilter(refuse)}
	for _, operation := range operations {
		call.Accept.Operations = append(call.Accept.Operations, proto.CloneOf(operation))
	}
	return call
}

// DeclineCall returns a DECLINE call for offers to one framework. Their resources
// are not offered to it again for the time refuse.
func DeclineCall(refuse time.Duration, offers ...Offer) *pb.Call {
	var frameworkID string
	if len(offers) > 0 {
		frameworkID = offers[0].FrameworkID()
	}
	call := newCall(pb.Call_DECLINE, frameworkID)
	call.Decline = &pb.Call_Decline{OfferIds: offerIDsOf(offers...), Filters: refusalFilter(refuse)}
	return call
}

// SuppressCall returns a SUPPRESS call, which stops offers for the given roles, or
// for all if there are none.
func SuppressCall(frameworkID string, roles ...string) *pb.Call {
	call := newCall(pb.Call_SUPPRESS, frameworkID)
	call.Suppress = &pb.Call_Suppress{Roles: slices.Clone(roles)}
	return call
}

// ReviveCall returns a REVIVE call, which resumes offers and drops filters for the
// given roles, or for all if there are none.
func ReviveCall(frameworkID string, roles ...string) *pb.Call {
	call := newCall(pb.Call_REVIVE, frameworkID)
	call.Revive = &pb.Call_Revive{Roles: slices.Clone(roles)}
	return call
}

// KillCall returns a KILL call for a task.
func KillCall(frameworkID, taskID string) *pb.Call {
	call := newCall(pb.Call_KILL, frameworkID)
	call.Kill = &pb.Call_Kill{TaskId: &pb.TaskID{Value: &taskID}}
	return call
}

// ShutdownCall returns a SHUTDOWN call, which ends an executor and its tasks.
func ShutdownCall(frameworkID, agentID, executorID string) *pb.Call {
	call := newCall(pb.Call_SHUTDOWN, frameworkID)
	call.Shutdown = &pb.Call_Shutdown{AgentId: &AgentID{Value: &agentID}, ExecutorId: &pb.ExecutorID{Value: &executorID}}
	return call
}

// ReconcileCall returns a RECONCILE call, which asks for the state of the given
// tasks, or of all that the master knows if there are none.
func ReconcileCall(frameworkID string, taskIDs ...string) *pb.Call {
	call := newCall(pb.Call_RECONCILE, frameworkID)
	call.Reconcile = &pb.Call_Reconcile{}
	for _, id := range taskIDs {
		call.Reconcile.Tasks = append(call.Reconcile.Tasks, &pb.Call_Reconcile_Task{TaskId: &pb.TaskID{Value: &id}})
	}
	return call
}

// ReconcileOperationsCall is [ReconcileCall] for operations that have ids.
func ReconcileOperationsCall(frameworkID string, operationIDs ...string) *pb.Call {
	call := newCall(pb.Call_RECONCILE_OPERATIONS, frameworkID)
	call.ReconcileOperations = &pb.Call_ReconcileOperations{}
	for _, id := range operationIDs {
		operation := &pb.Call_ReconcileOperations_Operation{OperationId: &pb.OperationID{Value: &id}}
		call.ReconcileOperations.Operations = append(call.ReconcileOperations.Operations, operation)
	}
	return call
}

// TeardownCall returns a TEARDOWN call, which removes a framework for good and
// kills its tasks. Its reservations and volumes stay.
func TeardownCall(frameworkID string) *pb.Call { return newCall(pb.Call_TEARDOWN, frameworkID) }

// AcknowledgeCall returns the call that acknowledges an UPDATE or an
// UPDATE_OPERATION_STATUS event. It returns nil for any other event, and for an
// update that has no uuid, since those need no acknowledgement.
func AcknowledgeCall(frameworkID string, event *pb.Event) *pb.Call {
	if status := event.GetUpdate().GetStatus(); len(status.GetUuid()) > 0 {
		call := newCall(pb.Call_ACKNOWLEDGE, frameworkID)
		call.Acknowledge = &pb.Call_Acknowledge{
			AgentId: proto.CloneOf(status.AgentId),
			TaskId:  proto.CloneOf(status.TaskId),
			Uuid:    slices.Clone(status.Uuid),
		}
		return call
	}
	if status := event.GetUpdateOperationStatus().GetStatus(); status.GetUuid() != nil {
		call := newCall(pb.Call_ACKNOWLEDGE_OPERATION_STATUS, frameworkID)
		call.AcknowledgeOperationStatus = &pb.Call_AcknowledgeOperationStatus{
			AgentId:            proto.CloneOf(status.AgentId),
			ResourceProviderId: proto.CloneOf(status.ResourceProviderId),
			OperationId:        proto.CloneOf(status.OperationId),
			Uuid:               slices.Clone(status.Uuid.Value),
		}
		return call
	}
	return nil
}

// OffersOf reads the offers of an OFFERS event, as [OfferFromProto] does. Any
// other event has none.
func OffersOf(event *pb.Event) ([]Offer, error) {
	if event == nil {
		return nil, errors.New("read offers: the event is nil")
	}
	var offers []Offer
	for _, message := range event.GetOffers().GetOffers() {
		offer, err := OfferFromProto(message)
		if err != nil {
			return nil, err
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

// newCall leaves an empty framework id unset, for the sender to fill in.
func newCall(callType pb.Call_Type, frameworkID string) *pb.Call {
	call := &pb.Call{Type: &callType}
	if frameworkID != "" {
		call.FrameworkId = &pb.FrameworkID{Value: &frameworkID}
	}
	return call
}

func offerIDsOf(offers ...Offer) []*pb.OfferID {
	var ids []*pb.OfferID
	for _, offer := range offers {
		for _, id := range offer.IDs() {
			ids = append(ids, &pb.OfferID{Value: &id})
		}
	}
	return ids
}

func refusalFilter(refuse time.Duration) *pb.Filters {
	return &pb.Filters{RefuseSeconds: proto.Float64(refuse.Seconds())}
}
