package mastertest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// An offer is outstanding for as long as it is in the master's map of offers.
type offer struct {
	id        string
	serial    uint64
	framework *framework
	agent     *agent
	role      string
	// resources are allocated to role.
	resources sdk.Resources
	// sent is the offer as the framework sees it.
	sent    sdk.Offer
	timeout *timer
}

// Allocate runs an allocation cycle now. One also runs after each interval of
// [Master.Advance], and when a framework subscribes or revives. An agent that
// joins is offered at once.
func (m *Master) Allocate() {
	if len(m.streams) > 0 {
		m.sendOffers(m.allocator.Allocate())
		m.sendInverseOffers(m.scheduled...)
	}
}

// MakeOffer offers a connected framework just the given resources now, under one of
// its roles, whatever the allocator would decide. It sets up what is otherwise hard
// to come by, such as two offers from one agent. The resources have to be free, and
// such as the role may use.
func (m *Master) MakeOffer(frameworkID, role, agentID string, resources sdk.Resources) (sdk.Offer, error) {
	f := m.frameworks[frameworkID]
	if f == nil || f.stream == nil {
		return sdk.Offer{}, notFound("connected framework", frameworkID)
	}
	if !slices.Contains(rolesOf(f.info), role) {
		return sdk.Offer{}, fmt.Errorf("framework %.80q does not subscribe to role %.80q", frameworkID, role)
	}
	if _, err := m.agentIn(agentID, AgentConnected); err != nil {
		return sdk.Offer{}, err
	}
	allocated, err := resources.Allocate(role)
	if err != nil {
		return sdk.Offer{}, err
	}
	if err := f.checkOfferable(allocated); err != nil {
		return sdk.Offer{}, fmt.Errorf("make an offer: %w", err)
	}
	grant := allocator.Offer{Framework: frameworkID, Role: role, Agent: agentID, Resources: allocated}
	if err := m.allocator.AddOffer(grant); err != nil {
		return sdk.Offer{}, err
	}
	return m.sendOffers([]allocator.Offer{grant})[0].sent, nil
}

func (f *framework) checkOfferable(resources sdk.Resources) error {
	if resources.IsEmpty() {
		return errors.New("it has no resources")
	}
	for resource := range resources.All() {
		if len(resource.Reservations()) > 1 && !f.capabilities.ReservationRefinement {
			return fmt.Errorf("%v needs the RESERVATION_REFINEMENT capability", resource)
		}
	}
	return nil
}

func (m *Master) allocateFrom(a *agent) {
	if len(m.streams) == 0 {
		return
	}
	granted, err := m.allocator.AllocateFrom(a.id)
	m.expect(err)
	m.sendOffers(granted)
	m.sendInverseOffers(a)
}

// sendOffers sends each framework its offers of one cycle, in one event.
func (m *Master) sendOffers(granted []allocator.Offer) []*offer {
	var made []*offer
	events := map[*framework]*pb.Event_Offers{}
	for _, grant := range granted {
		o := m.addOffer(grant)
		made = append(made, o)
		if events[o.framework] == nil {
			events[o.framework] = &pb.Event_Offers{}
			o.framework.send(&pb.Event{Type: pb.Event_OFFERS.Enum(), Offers: events[o.framework]})
		}
		event := events[o.framework]
		event.Offers = append(event.Offers, m.offerMessage(o))
	}
	return made
}

func (m *Master) addOffer(grant allocator.Offer) *offer {
	m.issued.offers++
	o := &offer{
		id:        numbered("offer", m.issued.offers),
		serial:    m.issued.offers,
		framework: m.frameworks[grant.Framework],
		agent:     m.agents[grant.Agent],
		role:      grant.Role,
		resources: grant.Resources,
	}
	visible := o.resources
	if !o.framework.capabilities.MultiRole {
		visible = visible.Unallocate()
	}
	var err error
	o.sent, err = o.info().Offer(visible)
	m.expect(err)

	m.offers[o.id] = o
	o.framework.offers[o.id] = o
	o.agent.offers[o.id] = o
	if m.options.OfferTimeout > 0 {
		o.timeout = m.clock.after(m.options.OfferTimeout, func() { m.rescind(o) })
	}
	return o
}

func (o *offer) info() sdk.OfferInfo {
	info := sdk.OfferInfo{
		ID:             o.id,
		FrameworkID:    o.framework.id,
		AgentID:        o.agent.id,
		Hostname:       o.agent.hostname,
		Attributes:     o.agent.flags.Attributes,
		Domain:         o.agent.flags.Domain,
		Unavailability: o.agent.unavailability,
	}
	for _, e := range o.agent.executors {
		if e.framework == o.framework {
			info.ExecutorIDs = append(info.ExecutorIDs, e.id)
		}
	}
	return info
}

// offerMessage returns an offer in the form that its framework can read.
func (m *Master) offerMessage(o *offer) *pb.Offer {
	message := o.sent.Proto()
	message.Url = o.agent.url()
	if o.framework.capabilities.ReservationRefinement {
		return message
	}
	// The allocator offers such a framework nothing that the legacy format cannot hold.
	legacy, err := sdk.ConvertFormat(message, sdk.LegacyFormat)
	m.expect(err)
	return legacy
}

func (m *Master) decline(call *pb.Call) {
	refuse := durationOf(call.Decline.Filters.GetRefuseSeconds())
	for _, id := range call.Decline.OfferIds {
		o := m.offers[id.GetValue()]
		if o == nil {
			m.noteStrayAnswer(call, id.GetValue())
			continue
		}
		m.takeBack(o, refuse)
	}
}

// noteStrayAnswer lets a late or second answer to an offer pass, since a framework
// cannot tell whether its first one was lost.
func (m *Master) noteStrayAnswer(call *pb.Call, offerID string) {
	number, err := strconv.ParseUint(strings.TrimPrefix(offerID, "offer-"), 10, 64)
	if err != nil || number < 1 || number > m.issued.offers || offerID != numbered("offer", number) {
		m.refuse(call, refusalf(statusAccepted, sdk.CauseOfferGone, "offer %.80q was never made", offerID))
	}
}

// spend ends an offer. The allocator still holds its resources as offered.
func (m *Master) spend(o *offer) {
	o.timeout.stop()
	delete(m.offers, o.id)
	delete(o.framework.offers, o.id)
	delete(o.agent.offers, o.id)
}

// takeBack ends an offer and frees its resources, with a filter unless refuse is zero.
func (m *Master) takeBack(o *offer, refuse time.Duration) {
	m.spend(o)
	m.expect(m.allocator.Decline(o.framework.id, o.agent.id, o.resources, refuse))
}

func (m *Master) rescind(o *offer) {
	m.takeBack(o, 0)
	rescind := &pb.Event_Rescind{OfferId: &pb.OfferID{Value: proto.String(o.id)}}
	o.framework.send(&pb.Event{Type: pb.Event_RESCIND.Enum(), Rescind: rescind})
}

func (m *Master) rescindAll(offers map[string]*offer) {
	for _, o := range oldestFirst(offers) {
		m.rescind(o)
	}
}

// rescindFrom rescinds an agent's offers and inverse offers.
func (m *Master) rescindFrom(a *agent) {
	m.rescindAll(a.offers)
	m.rescindInverseOffers(a)
}

// voidOffers takes back a framework's offers and inverse offers without telling it.
func (m *Master) voidOffers(f *framework) {
	for _, o := range oldestFirst(f.offers) {
		m.takeBack(o, 0)
	}
	for _, n := range f.inverseOffers {
		n.withdraw()
	}
}

func oldestFirst(offers map[string]*offer) []*offer {
	return slices.SortedFunc(maps.Values(offers), func(a, b *offer) int { return cmp.Compare(a.serial, b.serial) })
}
