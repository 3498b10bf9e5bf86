package mastertest

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A Leftover is what a framework has left behind on one agent.
type Leftover struct {
	// AgentID names the agent.
	AgentID string
	// Reservations is what the framework reserved and nobody has unreserved,
	// including the disk under its volumes. If it refined a reservation of its own,
	// both are listed, since each takes an UNRESERVE.
	Reservations sdk.Resources
	// Volumes is the volumes that it created and nobody has destroyed.
	Volumes sdk.Resources
	// OfferIDs names the offers that it has neither accepted nor declined.
	OfferIDs []string
}

// String returns the likes of `agent "a1": offers [offer-3]`.
func (l Leftover) String() string {
	var parts []string
	if !l.Reservations.IsEmpty() {
		parts = append(parts, "reservations "+l.Reservations.String())
	}
	if !l.Volumes.IsEmpty() {
		parts = append(parts, "volumes "+l.Volumes.String())
	}
	if len(l.OfferIDs) > 0 {
		parts = append(parts, fmt.Sprint("offers ", l.OfferIDs))
	}
	return fmt.Sprintf("agent %q: %s", l.AgentID, strings.Join(parts, ", "))
}

// Leftovers returns what a framework has left behind, for each agent that has any
// and is not gone, in the order in which they were added. If the framework is
// disconnected or removed, its offers are those that it held at that moment. It is
// an error if the master has never known the framework.
//
// Reservations and volumes that an agent had when it was added are nobody's.
func (m *Master) Leftovers(frameworkID string) ([]Leftover, error) {
	f := m.frameworks[frameworkID]
	if f == nil {
		return nil, notFound("framework", frameworkID)
	}
	offerIDs := map[*agent][]string{}
	for _, o := range slices.Concat(f.abandoned, oldestFirst(f.offers)) {
		offerIDs[o.agent] = append(offerIDs[o.agent], o.id)
	}
	var leftovers []Leftover
	for _, a := range m.agentsByAge() {
		left := Leftover{AgentID: a.id, OfferIDs: offerIDs[a]}
		if made := a.footprintOf(f); made != nil {
			left.Reservations, left.Volumes = made.reservations, made.volumes
		}
		isClean := left.Reservations.IsEmpty() && left.Volumes.IsEmpty() && len(left.OfferIDs) == 0
		if !isClean && a.state != AgentGone {
			leftovers = append(leftovers, left)
		}
	}
	return leftovers, nil
}

// A footprint is the reservations and volumes that one framework has made on an agent.
type footprint struct {
	framework             *framework
	reservations, volumes sdk.Resources
}

func (a *agent) footprintOf(f *framework) *footprint {
	for _, made := range a.footprints {
		if made.framework == f {
			return made
		}
	}
	return nil
}

// noteConversion keeps the footprints up to date with an operation of a framework.
func (a *agent) noteConversion(f *framework, operationType pb.Offer_Operation_Type, consumed, given sdk.Resources) {
	own := a.footprintOf(f)
	if own == nil {
		own = &footprint{framework: f}
		a.footprints = append(a.footprints, own)
	}
	switch operationType {
	case pb.Offer_Operation_RESERVE:
		own.reservations = own.reservations.Add(given)
	case pb.Offer_Operation_CREATE:
		own.volumes = own.volumes.Add(given)
	case pb.Offer_Operation_UNRESERVE:
		// Equal reservations merge, so a framework is taken to undo its own first.
		for _, made := range slices.Concat([]*footprint{own}, without(a.footprints, own)) {
			rest := consumed.Sub(made.reservations)
			made.reservations = made.reservations.Sub(consumed)
			consumed = rest
		}
	default:
		// A volume is destroyed or resized. A resized one stays its creator's.
		before, after := consumed.PersistentVolumes(), given.PersistentVolumes()
		for _, made := range a.footprints {
			if rest := made.volumes.Sub(before); !rest.Equal(made.volumes) {
				made.volumes = rest.Add(after)
			}
		}
	}
}
