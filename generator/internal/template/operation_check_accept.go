package sdk

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A Verdict is what a master makes of one ACCEPT call. A call is not atomic: an
// operation, task or group that is refused changes nothing, and later ones run
// on what is left.
//
// All resources in a Verdict are allocated to its Role.
type Verdict struct {
	// Cause is set if the call fails as a whole. Then every operation and task is
	// refused for that cause, and Declined and Converted are empty. If the list of
	// offers is at fault, the master takes back the named offers without a filter.
	// After [CauseMissingField] they are still outstanding.
	Cause Cause
	// OffersErr says why the call fails as a whole. It is nil if Cause is empty.
	OffersErr error
	// Role is the role that the offers are made to.
	Role string
	// Operations has an outcome for each operation of the call, in order.
	Operations []OperationOutcome
	// Declined is what the call left untouched. The master declines it with the
	// call's filters.
	Declined Resources
	// Converted is what the operations gave and no task took. The master offers
	// it again with no filter.
	Converted Resources
	// Rescinded names the other offers that the master takes back, because they
	// hold a volume that the call destroys.
	Rescinded []*pb.OfferID
}

// An OperationOutcome is what becomes of one operation.
type OperationOutcome struct {
	// Operation is the caller's own message.
	Operation *pb.Offer_Operation
	// Cause is empty if all of the operation goes through. For a LAUNCH it is that
	// of the first task refused, though other tasks may start.
	Cause Cause
	// Err says what is wrong. It is nil if Cause is empty.
	Err error
	// Consumed is what the operation takes from the offers. For a launch that is
	// the resources of the tasks and executors that start.
	Consumed Resources
	// Given is what Consumed is converted to. It is empty for a launch, and for a
	// disk that is handed to its provider.
	Given Resources
	// Tasks has an outcome for each task of a launch, in order.
	Tasks []TaskOutcome
}

// A TaskOutcome is what becomes of one task.
type TaskOutcome struct {
	// Task is the caller's own message.
	Task *pb.TaskInfo
	// Cause is empty if the task is launched. The tasks of a group share one cause.
	Cause Cause
	// Err says what is wrong. It is nil if Cause is empty.
	Err error
	// State is TASK_STAGING if the task is launched. Otherwise it is the state of
	// the update that the master sends: TASK_ERROR, TASK_DROPPED or TASK_LOST.
	// With [CauseMissingField] it is TASK_ERROR, though no update is sent.
	State pb.TaskState
	// Reason is the reason in that update. It means nothing if the task is launched.
	Reason pb.TaskStatus_Reason
	// Resources is what a launched task holds.
	Resources Resources
	// Executor is a launched task's executor as the master records it, with the
	// framework's id and the allocation role filled in. It is nil for a task with a command.
	Executor *pb.ExecutorInfo
	// ExecutorResources is what Executor holds.
	ExecutorResources Resources
	// NewExecutor is true if Executor starts with this task, and is charged for here.
	NewExecutor bool
}

// Err returns nil if the master does all that the call asks. Otherwise it
// returns OffersErr, or an [*OperationError] for the first operation at fault.
func (v Verdict) Err() error {
	if v.OffersErr != nil {
		return v.OffersErr
	}
	for i, outcome := range v.Operations {
		if outcome.Err != nil {
			return operationError(i, outcome)
		}
	}
	return nil
}

// CheckAccept judges a whole ACCEPT call as a master does. outstanding is the
// offers that have been made and not yet answered or rescinded: at least those
// that the call names. Nothing that is passed in is changed.
//
// It refuses what would abort a master, such as one task id twice in a group. It
// also refuses ranges that overlap within one resource, which a master misses
// when they are in falling order.
func (c Checker) CheckAccept(accept *pb.Call_Accept, outstanding ...*pb.Offer) Verdict {
	if err := checkRequiredFields(accept); err != nil {
		return refusedCall(accept, err)
	}
	offer, others, err := c.namedOffers(accept.GetOfferIds(), outstanding)
	if err != nil {
		return c.refuseOffers(accept, err)
	}
	call := c.begin(offer)
	call.includeOtherOffers(others)
	offered := call.remaining.Resources()

	verdict := Verdict{Role: call.role}
	for _, op := range accept.GetOperations() {
		verdict.Operations = append(verdict.Operations, call.judge(op))
	}
	remaining := call.remaining.Resources()
	verdict.Converted = remaining.Add(call.resized).Sub(offered)
	verdict.Declined = remaining.Sub(verdict.Converted)
	for _, id := range call.rescinded {
		verdict.Rescinded = append(verdict.Rescinded, &pb.OfferID{Value: proto.String(id)})
	}
	return verdict
}

// namedOffers returns the sum of the offers with the given ids, and the other
// offers that are out for the same agent.
func (c Checker) namedOffers(ids []*pb.OfferID, outstanding []*pb.Offer) (Offer, []Offer, error) {
	named, err := c.findOffers(ids, outstanding)
	if err != nil {
		return Offer{}, nil, err
	}
	offers := make([]Offer, len(named))
	isNamed := make(map[string]bool, len(named))
	for i, m := range named {
		offer, err := c.readOffer(m)
		if err != nil {
			return Offer{}, nil, err
		}
		offers[i] = offer
		isNamed[offer.ID()] = true
	}
	sum, err := sumOffers(offers)
	if err != nil {
		return Offer{}, nil, err
	}

	var others []Offer
	for _, m := range outstanding {
		if m == nil || isNamed[m.GetId().GetValue()] || m.GetAgentId().GetValue() != sum.AgentID() {
			continue
		}
		other, err := c.readOffer(m)
		if err != nil {
			return Offer{}, nil, err
		}
		others = append(others, other)
	}
	return sum, others, nil
}

// findOffers returns the outstanding offer for each id.
func (c Checker) findOffers(ids []*pb.OfferID, outstanding []*pb.Offer) ([]*pb.Offer, error) {
	if len(ids) == 0 {
		return nil, refuse(CauseNoOffers, "the call names no offer")
	}
	positions := make(map[string]int, len(ids))
	for i, id := range ids {
		if _, seen := positions[id.GetValue()]; seen {
			return nil, refuse(CauseOfferTwice, "the call names the offer %.80q twice", id.GetValue())
		}
		positions[id.GetValue()] = i
	}
	named := make([]*pb.Offer, len(ids))
	for _, m := range outstanding {
		if i, found := positions[m.GetId().GetValue()]; found && m != nil {
			named[i] = m
		}
	}
	if i := slices.Index(named, nil); i >= 0 {
		return nil, refuse(CauseOfferGone, "the offer %.80q is not outstanding", ids[i].GetValue())
	}
	framework := cmp.Or(c.FrameworkID, named[0].GetFrameworkId().GetValue())
	for _, m := range named {
		if owner := m.GetFrameworkId().GetValue(); owner != "" && owner != framework {
			return nil, refuse(CauseOfferGone, "the offer %.80q is made to the framework %.80q", m.GetId().GetValue(), owner)
		}
	}
	return named, nil
}

// readOffer reads an offer as the master holds it. The master takes the role
// out of what it sends to a framework without MULTI_ROLE, so that is put back.
func (c Checker) readOffer(m *pb.Offer) (Offer, error) {
	offer, err := OfferFromProto(m)
	isOwn := c.FrameworkID == "" || offer.FrameworkID() == "" || offer.FrameworkID() == c.FrameworkID
	if err != nil || offer.Role() != "" || len(c.Roles) != 1 || !isOwn {
		return offer, err
	}
	info := offer.Info()
	info.Role = c.Roles[0]
	return info.Offer(offer.Resources())
}

// sumOffers merges offers, and gives the master's cause if they do not go together.
func sumOffers(offers []Offer) (Offer, error) {
	first := offers[0]
	for _, offer := range offers {
		if offer.Role() != first.Role() {
			return Offer{}, refuse(CauseTwoRoles, "the offers are made to both %.80q and %.80q", first.Role(), offer.Role())
		}
	}
	for _, offer := range offers {
		if offer.AgentID() != first.AgentID() {
			return Offer{}, refuse(CauseTwoAgents, "the offers are from both %.80q and %.80q", first.AgentID(), offer.AgentID())
		}
	}
	sum, err := MergeOffers(offers...)
	return sum, because(CauseOfferGone, err)
}

// refuseOffers returns the verdict on a call whose list of offers is at fault.
func (c Checker) refuseOffers(accept *pb.Call_Accept, err error) Verdict {
	state := pb.TaskState_TASK_LOST
	if c.Framework.PartitionAware {
		state = pb.TaskState_TASK_DROPPED
	}
	verdict := refusedCall(accept, err)
	for _, outcome := range verdict.Operations {
		for i := range outcome.Tasks {
			outcome.Tasks[i].State = state
			outcome.Tasks[i].Reason = pb.TaskStatus_REASON_INVALID_OFFERS
		}
	}
	return verdict
}

// refusedCall returns the verdict on a call that fails as a whole.
func refusedCall(accept *pb.Call_Accept, err error) Verdict {
	verdict := Verdict{Cause: causeOf(err), OffersErr: err}
	for _, op := range accept.GetOperations() {
		verdict.Operations = append(verdict.Operations, refusedOperation(op, err))
	}
	return verdict
}

// refusedOperation returns the outcome of an operation that is refused as a
// whole, with every task that it launches.
func refusedOperation(op *pb.Offer_Operation, err error) OperationOutcome {
	outcome := OperationOutcome{Operation: op, Cause: causeOf(err), Err: err}
	switch op.GetType() {
	case pb.Offer_Operation_LAUNCH:
		for _, task := range op.GetLaunch().GetTaskInfos() {
			outcome.Tasks = append(outcome.Tasks, refusedTask(task, pb.TaskStatus_REASON_TASK_INVALID, err))
		}
	case pb.Offer_Operation_LAUNCH_GROUP:
		for _, task := range op.GetLaunchGroup().GetTaskGroup().GetTasks() {
			outcome.Tasks = append(outcome.Tasks, refusedTask(task, pb.TaskStatus_REASON_TASK_GROUP_INVALID, err))
		}
	default:
	}
	return outcome
}

func refusedTask(task *pb.TaskInfo, reason pb.TaskStatus_Reason, err error) TaskOutcome {
	return TaskOutcome{Task: task, Cause: causeOf(err), Err: err, State: pb.TaskState_TASK_ERROR, Reason: reason}
}
