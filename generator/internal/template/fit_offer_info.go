package sdk

import (
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

// An OfferInfo is all that an offer says apart from its resources. Every field
// may be left empty. It builds an offer in a line:
//
//	offer, err := sdk.OfferInfo{ID: "o1", AgentID: "a1", Role: "web"}.Offer(resources)
type OfferInfo struct {
	// ID is the value of the offer's OfferID.
	ID string
	// FrameworkID names the framework that the offer is made to.
	FrameworkID string
	// AgentID names the agent that has the resources.
	AgentID string
	// Hostname is the agent's host name.
	Hostname string
	// Role is the role that the offer is made to. If it is empty, that is the
	// role that the resources are allocated to, if any.
	Role string
	// Attributes is the agent's attributes.
	Attributes Attributes
	// Domain is the agent's region and zone.
	Domain Domain
	// Unavailability is the agent's maintenance window.
	Unavailability Unavailability
	// ExecutorIDs names the framework's executors that already run on the agent.
	ExecutorIDs []string
}

// An origin says where an offer is from. It is never written, so all that
// remains of an offer shares it.
type origin struct {
	ids            []string // There are several after [MergeOffers].
	framework      string
	agent          string
	hostname       string
	attributes     Attributes
	domain         Domain
	unavailability Unavailability
}

var noOrigin origin

func (o Offer) origin() *origin {
	if o.terms == nil || o.terms.origin == nil {
		return &noOrigin
	}
	return o.terms.origin
}

// Offer returns an offer of resources. If info has a Role, they are allocated to
// it, as in an offer from a master. It is an error if that role is invalid, or if
// any of them is allocated to another.
func (info OfferInfo) Offer(resources Resources) (Offer, error) {
	held, err := resources.allocationRole()
	switch {
	case err != nil:
	case info.Role == "":
		info.Role = held
	case held != "" && held != info.Role:
		err = fmt.Errorf("it is made to %.80q, but its resources are allocated to %.80q", info.Role, held)
	default:
		resources, err = resources.Allocate(info.Role)
	}
	if err != nil {
		return Offer{}, fmt.Errorf("offer %.80q: %w", info.ID, err)
	}
	return newOffer(resources, info.terms()), nil
}

// MustOffer is [OfferInfo.Offer] for input known to be good. It panics on an error.
func (info OfferInfo) MustOffer(resources Resources) Offer { return must(info.Offer(resources)) }

func (info *OfferInfo) terms() terms {
	from := &origin{
		framework:      info.FrameworkID,
		agent:          info.AgentID,
		hostname:       info.Hostname,
		attributes:     info.Attributes,
		domain:         info.Domain,
		unavailability: info.Unavailability,
	}
	if info.ID != "" {
		from.ids = []string{info.ID}
	}
	var executors []runningExecutor
	for _, id := range info.ExecutorIDs {
		executors = append(executors, runningExecutor{id: id})
	}
	return terms{role: info.Role, origin: from, executors: distinctExecutors(executors)}
}

// OfferFromProto reads all of an offer but its URL. It fails if a resource is
// invalid, or as [NewOffer] does. Attributes are kept as they come, without the
// checks of [AttributesFromProto].
func OfferFromProto(m *pb.Offer) (Offer, error) {
	if m == nil {
		return Offer{}, fmt.Errorf("offer: %w", errNilMessage)
	}
	info := OfferInfo{
		ID:             m.GetId().GetValue(),
		FrameworkID:    m.GetFrameworkId().GetValue(),
		AgentID:        m.GetAgentId().GetValue(),
		Hostname:       m.GetHostname(),
		Role:           m.GetAllocationInfo().GetRole(),
		Attributes:     copyAttributes(m.Attributes),
		Domain:         DomainFromProto(m.Domain),
		Unavailability: UnavailabilityFromProto(m.Unavailability),
	}
	for _, id := range m.ExecutorIds {
		info.ExecutorIDs = append(info.ExecutorIDs, id.GetValue())
	}
	resources, err := FromProto(m.Resources...)
	if err == nil && info.Role == "" {
		info.Role, err = resources.allocationRole()
	}
	if err != nil {
		return Offer{}, fmt.Errorf("offer %.80q: %w", info.ID, err)
	}
	return newOffer(resources, info.terms()), nil
}

// Proto returns what is left of o as a new message. A message has one id, so for
// merged offers that is the first.
func (o Offer) Proto() *pb.Offer {
	info := o.Info()
	msg := &pb.Offer{
		Id:             &pb.OfferID{Value: &info.ID},
		FrameworkId:    &pb.FrameworkID{Value: &info.FrameworkID},
		AgentId:        &AgentID{Value: &info.AgentID},
		Hostname:       &info.Hostname,
		Resources:      o.Resources().Proto(),
		Attributes:     info.Attributes.Proto(),
		Domain:         info.Domain.Proto(),
		Unavailability: info.Unavailability.Proto(),
	}
	if info.Role != "" {
		msg.AllocationInfo = &pb.Resource_AllocationInfo{Role: &info.Role}
	}
	for _, id := range info.ExecutorIDs {
		msg.ExecutorIds = append(msg.ExecutorIds, &pb.ExecutorID{Value: &id})
	}
	return msg
}

// Info returns a copy of all that o says apart from its resources.
func (o Offer) Info() OfferInfo {
	return OfferInfo{
		ID:             o.ID(),
		FrameworkID:    o.FrameworkID(),
		AgentID:        o.AgentID(),
		Hostname:       o.Hostname(),
		Role:           o.Role(),
		Attributes:     o.Attributes(),
		Domain:         o.Domain(),
		Unavailability: o.Unavailability(),
		ExecutorIDs:    o.ExecutorIDs(),
	}
}

// ID returns the first of [Offer.IDs], or "" if there is none.
func (o Offer) ID() string {
	if ids := o.origin().ids; len(ids) > 0 {
		return ids[0]
	}
	return ""
}

// IDs returns the ids to name when o is accepted or declined: one for each offer
// that [MergeOffers] made it from, in the order in which they were given.
func (o Offer) IDs() []string { return slices.Clone(o.origin().ids) }

// FrameworkID returns the id of the framework that o is made to.
func (o Offer) FrameworkID() string { return o.origin().framework }

// AgentID returns the id of the agent that o is from.
func (o Offer) AgentID() string { return o.origin().agent }

// Hostname returns the agent's host name.
func (o Offer) Hostname() string { return o.origin().hostname }

// Attributes returns the agent's attributes.
func (o Offer) Attributes() Attributes { return o.origin().attributes }

// Domain returns the agent's region and zone. It is zero if the agent has none.
func (o Offer) Domain() Domain { return o.origin().domain }

// Unavailability returns the agent's maintenance window. It is zero if none is planned.
func (o Offer) Unavailability() Unavailability { return o.origin().unavailability }

// ExecutorIDs returns, sorted, the executors that the offer lists as running and
// those that [Offer.FitWithExecutor] has been charged for since.
func (o Offer) ExecutorIDs() []string {
	var ids []string
	for _, executor := range o.given().executors {
		ids = append(ids, executor.id)
	}
	return ids
}

// HasExecutor reports whether id is among [Offer.ExecutorIDs].
func (o Offer) HasExecutor(id string) bool {
	_, found := o.given().findExecutor(id)
	return found
}
