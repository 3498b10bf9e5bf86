package sdk

import (
	"errors"

	pb "github.com/allot/allot/gen/v1"
)

// A volumeHistory is what an offer remembers of earlier fits and operations, so
// that later ones get the answer that a master gives when all are sent in one
// call. It is never written.
type volumeHistory struct {
	// inUse is the volumes that tasks have been fitted to.
	inUse Resources
	// sharedTaken is the copies of shared volumes that those tasks took since the
	// last CREATE or DESTROY. The offer still holds them until the next.
	sharedTaken Resources
	// resized is what operations gave that the offer does not hold.
	resized Resources
}

func (o Offer) history() volumeHistory {
	if history := o.given().history; history != nil {
		return *history
	}
	return volumeHistory{}
}

// plus returns the history of two offers that are merged.
func (h *volumeHistory) plus(other *volumeHistory) *volumeHistory {
	switch {
	case h == nil:
		return other
	case other == nil:
		return h
	}
	return &volumeHistory{
		inUse:       h.inUse.Add(other.inUse),
		sharedTaken: h.sharedTaken.Add(other.sharedTaken),
		resized:     h.resized.Add(other.resized),
	}
}

// remembering returns o with a note of the volumes that a fit has taken.
func (o Offer) remembering(taken Resources) Offer {
	volumes := taken.PersistentVolumes()
	if volumes.IsEmpty() {
		return o
	}
	t := *o.given()
	t.history = t.history.plus(&volumeHistory{inUse: volumes, sharedTaken: volumes.Shared()})
	return Offer{entries: o.entries, terms: &t}
}

// anyoneCapable is a checker for which no rule about the framework or the agent fails.
var anyoneCapable = Checker{
	Framework: FrameworkCapabilities{SharedResources: true},
	Agent: AgentCapabilities{
		HierarchicalRole:       true,
		ReservationRefinement:  true,
		ResourceProvider:       true,
		ResizeVolume:           true,
		AgentOperationFeedback: true,
	},
}

// Apply returns what is left of o after operations that reserve, unreserve,
// create, destroy or resize, so that a task can be fitted to reservations and
// volumes that are yet to be made. Send the operations and the launches in the
// order in which they were applied and fitted.
//
// It has the rules of [Checker.Check], but for those that need a [Checker]'s
// knowledge. So a resource without an allocation role gets the offer's, and a
// volume that a task was fitted to cannot be destroyed. A resized volume and the
// disk that it frees are no longer in the offer: see [Offer.Resized].
//
// On an error, which is an [*OperationError], it returns o.
func (o Offer) Apply(operations ...*pb.Offer_Operation) (Offer, error) {
	history := o.history()
	call := anyoneCapable.begin(o)
	call.remaining.Sub(call.allocate(history.sharedTaken))
	call.volumes.use(history.inUse)
	call.volumes.learn(history.resized)
	call.resized = history.resized

	for i, op := range operations {
		if isLaunchOrProviders(op) {
			return o, operationError(i, refusedOperation(op, errNoConversion))
		}
		if outcome := call.judge(op); outcome.Err != nil {
			return o, operationError(i, outcome)
		}
	}

	remaining, shared := call.remaining.Resources(), call.sharedForLaunch.Resources()
	t := *o.given()
	t.history = &volumeHistory{
		inUse:       history.inUse,
		sharedTaken: shared.Sub(remaining),
		resized:     call.resized.Add(remaining.Shared().Sub(shared)),
	}
	return newOffer(remaining.NonShared().Add(shared), t), nil
}

var errNoConversion = because(CauseUnknownType, errors.New("it is not one of the six conversions"))

func isLaunchOrProviders(op *pb.Offer_Operation) bool {
	switch op.GetType() {
	case pb.Offer_Operation_LAUNCH, pb.Offer_Operation_LAUNCH_GROUP, pb.Offer_Operation_CREATE_DISK, pb.Offer_Operation_DESTROY_DISK:
		return true
	default:
		return false
	}
}

// Resized returns what [Offer.Apply] has made of volumes that it grew or shrank:
// each at its new size, and any disk that was freed. A master lets no task or
// operation of the same call use them, and offers them again later. A shared
// volume whose reservation was refined is here too, as no LAUNCH may use it yet.
func (o Offer) Resized() Resources { return o.history().resized }
