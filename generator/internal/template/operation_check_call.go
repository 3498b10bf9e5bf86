package sdk

import (
	"cmp"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// An acceptCall is one ACCEPT call as it is being judged: what the master knew
// beforehand, and what the operations so far have changed. An operation that is
// refused leaves it as it was.
type acceptCall struct {
	Checker
	// drafts is true if tasks and executors may lack fields that the caller adds later.
	drafts bool

	agentID string
	// role is that of the offers, and allocation is the same as a message. They
	// are empty and nil for an offer that has no role.
	role       string
	allocation *pb.Resource_AllocationInfo

	// remaining is what is left of the offers.
	remaining Accumulator
	// sharedForLaunch is the shared volumes that a task of a LAUNCH may use. They
	// stay here when tasks use them, though they leave remaining.
	sharedForLaunch Accumulator
	// resized is what resizing gave, which this call cannot use.
	resized Resources

	volumes   agentVolumes
	taskIDs   map[string]bool
	executors map[string]*agentExecutor

	otherOffers []Offer
	rescinded   []string
}

// begin returns the state of a call on offer before its first operation.
func (c Checker) begin(offer Offer) *acceptCall {
	c.FrameworkID = cmp.Or(c.FrameworkID, offer.FrameworkID())
	call := &acceptCall{
		Checker:   c,
		agentID:   offer.AgentID(),
		role:      offer.Role(),
		taskIDs:   map[string]bool{},
		executors: map[string]*agentExecutor{},
	}
	if call.role != "" {
		call.allocation = &pb.Resource_AllocationInfo{Role: proto.String(call.role)}
	}
	offered := call.allocate(offer.Resources())
	call.remaining.Add(offered)
	call.sharedForLaunch.Add(offered.Shared())

	call.volumes.add(c.Volumes)
	call.volumes.learn(offered)
	call.includeExecutors(offer)
	call.includeTasks()
	return call
}

// allocate gives the offers' role to whatever in r has none.
func (call *acceptCall) allocate(r Resources) Resources {
	unallocated := r.Filter(func(r Resource) bool { return r.kind.allocation == nil })
	if call.allocation == nil || unallocated.IsEmpty() {
		return r
	}
	return r.Sub(unallocated).Add(unallocated.allocated(call.allocation))
}

func (call *acceptCall) includeOtherOffers(offers []Offer) {
	call.otherOffers = offers
	for _, offer := range offers {
		call.volumes.learn(offer.Resources())
	}
}

// isOwn reports whether a task or an executor with that framework id belongs to
// the framework that makes the call.
func (call *acceptCall) isOwn(frameworkID string) bool {
	return frameworkID == "" || call.FrameworkID == "" || frameworkID == call.FrameworkID
}

// needAgent returns an error unless the agent has a capability. A caller with
// drafts who says nothing of the agent gets the benefit of the doubt.
func (call *acceptCall) needAgent(has bool, what, capability string) error {
	if has || call.drafts && call.Agent == (AgentCapabilities{}) {
		return nil
	}
	return lacksCapability(what, capability)
}

func lacksCapability(what, capability string) error {
	return refuse(CauseAgentCapability, "%s needs the agent's capability %s", what, capability)
}

// judge runs one operation, and returns what became of it.
func (call *acceptCall) judge(op *pb.Offer_Operation) OperationOutcome {
	var outcome OperationOutcome
	var err error
	switch t := op.GetType(); {
	case op == nil:
		err = because(CauseUnknownType, errNilMessage)
	case t == pb.Offer_Operation_LAUNCH && op.Launch != nil:
		outcome, err = call.launch(op)
	case t == pb.Offer_Operation_LAUNCH_GROUP && op.LaunchGroup != nil:
		outcome, err = call.launchGroup(op)
	default:
		outcome, err = call.convert(op)
	}
	if err != nil {
		return refusedOperation(op, err)
	}
	outcome.Operation = op
	return outcome
}

// convert runs an operation that is not a launch.
func (call *acceptCall) convert(op *pb.Offer_Operation) (OperationOutcome, error) {
	messages, err := operandsOf(op)
	if err != nil {
		return OperationOutcome{}, err
	}
	operands, err := call.read(messages)
	if err != nil {
		return OperationOutcome{}, err
	}
	if len(op.GetReserve().GetSource()) > 0 && op.GetType() == pb.Offer_Operation_RESERVE {
		return OperationOutcome{}, refuse(CauseReserveSource, "only an operator may reserve from a source")
	}
	if op.Id != nil {
		if err := call.checkFeedback(operands); err != nil {
			return OperationOutcome{}, err
		}
	}

	switch op.GetType() {
	case pb.Offer_Operation_RESERVE:
		return call.reserve(operands)
	case pb.Offer_Operation_UNRESERVE:
		return call.unreserve(operands)
	case pb.Offer_Operation_CREATE:
		return call.create(operands)
	case pb.Offer_Operation_DESTROY:
		return call.destroy(operands)
	case pb.Offer_Operation_GROW_VOLUME:
		return call.grow(operands[0], operands[1])
	case pb.Offer_Operation_SHRINK_VOLUME:
		return call.shrink(operands[0], op.ShrinkVolume.Subtract)
	case pb.Offer_Operation_CREATE_DISK:
		return call.createDisk(operands[0], op.CreateDisk)
	default:
		return call.destroyDisk(operands[0])
	}
}

// operandsOf returns the resources that an operation other than a launch names.
func operandsOf(op *pb.Offer_Operation) ([]*pb.Resource, error) {
	t := op.GetType()
	_, isKnown := pb.Offer_Operation_Type_name[int32(t)]
	switch {
	case t == pb.Offer_Operation_UNKNOWN || !isKnown:
		return nil, refuse(CauseUnknownType, "its type is unknown")
	case t == pb.Offer_Operation_RESERVE && op.Reserve != nil:
		return op.Reserve.Resources, nil
	case t == pb.Offer_Operation_UNRESERVE && op.Unreserve != nil:
		return op.Unreserve.Resources, nil
	case t == pb.Offer_Operation_CREATE && op.Create != nil:
		return op.Create.Volumes, nil
	case t == pb.Offer_Operation_DESTROY && op.Destroy != nil:
		return op.Destroy.Volumes, nil
	case t == pb.Offer_Operation_GROW_VOLUME && op.GrowVolume != nil:
		return []*pb.Resource{op.GrowVolume.Volume, op.GrowVolume.Addition}, nil
	case t == pb.Offer_Operation_SHRINK_VOLUME && op.ShrinkVolume != nil:
		return []*pb.Resource{op.ShrinkVolume.Volume}, nil
	case t == pb.Offer_Operation_CREATE_DISK && op.CreateDisk != nil:
		return []*pb.Resource{op.CreateDisk.Source}, nil
	case t == pb.Offer_Operation_DESTROY_DISK && op.DestroyDisk != nil:
		return []*pb.Resource{op.DestroyDisk.Source}, nil
	}
	return nil, refuse(CauseMissingBody, "it lacks the field that its type names")
}

// checkFeedback has the rules for an operation with an id, whose end the agent reports.
func (call *acceptCall) checkFeedback(operands []Resource) error {
	const what = "an operation with an id"
	if err := call.needAgent(call.Agent.ResourceProvider, what, "RESOURCE_PROVIDER"); err != nil {
		return err
	}
	if slices.ContainsFunc(operands, hasProvider) {
		return nil
	}
	return call.needAgent(call.Agent.AgentOperationFeedback, what, "AGENT_OPERATION_FEEDBACK")
}

// read returns messages as resources, and gives the offers' role to those that have none.
func (call *acceptCall) read(messages []*pb.Resource) ([]Resource, error) {
	list := make([]Resource, len(messages))
	for i, m := range messages {
		r, err := ResourceFromProto(m)
		if err != nil {
			return nil, because(malformation(m), err)
		}
		if r.kind.allocation == nil {
			r.kind = r.kind.allocated(call.allocation)
		}
		list[i] = r
	}
	return list, nil
}

// malformation tells whether an invalid resource's fault lies in its reservations.
func malformation(m *pb.Resource) Cause {
	if m == nil {
		return CauseMalformedResource
	}
	unreserved := proto.CloneOf(m)
	unreserved.Role, unreserved.Reservation, unreserved.Reservations = nil, nil, nil
	if _, err := ResourceFromProto(unreserved); errors.Is(err, ErrInvalid) {
		return CauseMalformedResource
	}
	return CauseMalformedReservation
}

// makeSteps converts what remains of the offers, and the agent's volumes with it.
func (call *acceptCall) makeSteps(steps []conversion) (OperationOutcome, error) {
	if err := call.remaining.convertAll(steps); err != nil {
		return OperationOutcome{}, err
	}
	// A later step may consume what an earlier one gave. That is in neither sum.
	var consumed, given Accumulator
	for _, step := range steps {
		consumed.Add(step.consumed.Sub(given.ofKindsIn(step.consumed)))
		given.Sub(step.consumed)
		given.Add(step.given)

		call.sharedForLaunch.Sub(step.consumed.Shared())
		call.volumes.remove(step.consumed)
		call.volumes.add(step.given)
	}
	return OperationOutcome{Consumed: consumed.Resources(), Given: given.Resources()}, nil
}
