package sdk

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A Checker holds what a master knows when it judges operations, beyond the
// offer. A master drops an operation that it refuses, and often tells only its
// own log, so check first.
type Checker struct {
	// Principal is who the framework authenticated as. If it is empty, any
	// principal may stand in a reservation or a volume.
	Principal string
	// Roles are the framework's. If there are none, the offer's role counts as one.
	Roles []string
	// Framework is what the framework subscribed with.
	Framework FrameworkCapabilities
	// Agent is what the offer's agent can do. Offers do not say; the master's
	// GET_AGENTS call does.
	Agent AgentCapabilities
	// Volumes are the volumes known to be on the agent. Their ids are in use, as
	// are those in the offer.
	Volumes Resources
}

// An OperationError says why a master would refuse an operation.
type OperationError struct {
	// Index is the operation's place among those that were checked, from 0.
	Index int
	// Type is the operation's type.
	Type pb.Offer_Operation_Type
	// Err is the cause. It wraps a [*MissingError] if the offer lacks what the
	// operation consumes, and [ErrInvalid] if a resource is malformed.
	Err error
}

// Error names the operation and gives the cause.
func (e *OperationError) Error() string {
	return fmt.Sprintf("operations[%d], %v: %v", e.Index, e.Type, e.Err)
}

// Unwrap returns the cause.
func (e *OperationError) Unwrap() error { return e.Err }

// Check returns an [*OperationError] for the first operation that a master would
// refuse, if they were all sent in one ACCEPT call. Pass the offer as it came,
// not what remains after fitting. Each operation sees what the earlier ones
// leave, and a resource without an allocation role gets the offer's.
//
// Of a launch it checks only the resources, with each new executor charged
// once. It knows nothing of the master's access control lists.
func (c Checker) Check(offer Offer, operations ...*pb.Offer_Operation) error {
	a := acceptance{Checker: c, terms: offer.given(), named: map[string]Resources{}, volumeIDs: map[volumeID]bool{}}
	for name, part := range offer.Resources().ByAllocationRole() {
		if name == "" && a.role != "" {
			part = part.allocated(a.allocation())
		}
		a.held.Add(part)
	}
	for _, e := range slices.Concat(offer.Resources().base, c.Volumes.base) {
		if e.kind.isVolume() {
			a.volumeIDs[e.kind.volumeID()] = true
		}
	}
	for i, op := range operations {
		if err := a.accept(op); err != nil {
			return &OperationError{Index: i, Type: op.GetType(), Err: err}
		}
	}
	return nil
}

// An acceptance is the state of one check.
type acceptance struct {
	Checker
	*terms    // the offer's
	held      Accumulator
	named     map[string]Resources // the executors in the operations so far, by id
	volumeIDs map[volumeID]bool
}

// A volumeID is unique on an agent.
type volumeID struct{ role, id string }

func (m *metadata) volumeID() volumeID {
	return volumeID{m.role, m.msg.GetDisk().GetPersistence().GetId()}
}

func (a *acceptance) allocation() *pb.Resource_AllocationInfo {
	return &pb.Resource_AllocationInfo{Role: &a.role}
}

func (a *acceptance) accept(op *pb.Offer_Operation) error {
	if op == nil {
		return errNilMessage
	}
	op = proto.CloneOf(op) // read writes to it
	switch t := op.GetType(); {
	case t == pb.Offer_Operation_LAUNCH && op.Launch != nil:
		return a.launchEach(op.Launch.TaskInfos)
	case t == pb.Offer_Operation_LAUNCH_GROUP && op.LaunchGroup != nil:
		return a.launchGroup(op.LaunchGroup)
	case t == pb.Offer_Operation_CREATE_DISK && op.CreateDisk != nil:
		return a.handOver(op.CreateDisk.Source)
	case t == pb.Offer_Operation_DESTROY_DISK && op.DestroyDisk != nil:
		return a.handOver(op.DestroyDisk.Source)
	}
	if err := a.checkConversion(op); err != nil {
		return err
	}
	return a.held.apply(op)
}

// read returns messages as resources, if they pass the rules for every
// operation. It gives the offer's role to the messages that have none.
func (a *acceptance) read(messages ...*pb.Resource) ([]Resource, error) {
	list := make([]Resource, len(messages))
	for i, m := range messages {
		if m != nil && m.AllocationInfo == nil && a.role != "" {
			m.AllocationInfo = a.allocation()
		}
		var err error
		if list[i], err = ResourceFromProto(m); err != nil {
			return nil, err
		}
		if held := list[i].AllocationRole(); a.role != "" && held != a.role {
			return nil, fmt.Errorf("%v: the offer is to the role %.80q", list[i], a.role)
		}
	}
	if err := each(list, checkResource); err != nil {
		return nil, err
	}
	gpus := Of(list...).Named("gpus").ScalarQuantities()
	return list, checkGPUs(gpus.Thousandths("gpus"))
}

// each returns the first error of rule, with the resource that broke it.
func each(list []Resource, rule func(Resource) error) error {
	for _, r := range list {
		if err := rule(r); err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
	}
	return nil
}

// handOver takes out a disk that goes to its provider. What comes of it is in a later offer.
func (a *acceptance) handOver(source *pb.Resource) error {
	list, err := a.read(source)
	if err != nil {
		return err
	}
	if list[0].kind.msg.ProviderId == nil {
		return errors.New("the disk is not from a resource provider")
	}
	return a.consume(Of(list...))
}

// consume takes r out of what is held. A shared volume stays, and gains a copy
// that keeps it from being destroyed.
func (a *acceptance) consume(r Resources) error {
	needed := Resources{base: r.appendTo(nil, 0, r.Len())}
	for i, e := range needed.base {
		if e.kind.isShared() {
			needed.base[i].n = 1
		}
	}
	if !a.held.Contains(needed) {
		return &MissingError{Missing: needed.Sub(a.held.Resources())}
	}
	a.held.Sub(needed.NonShared())
	a.held.Add(needed.Shared())
	return nil
}
