package placement

import (
	"errors"
	"maps"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// A dispatcher puts the waiting tasks on the offers of one subscription.
type dispatcher struct {
	*records
	outbox *outbox

	region string
	// hasFeedback says that operations may ask for feedback.
	hasFeedback bool
	// fresh has the offers that have yet to be tried, and held those that were of no use.
	fresh, held []sdk.Offer
	// agents is the number of agents in the latest offers.
	agents int
	// classes has what is known of each class of waiting tasks.
	classes map[*reconcile.Class]*classNote
	room    room
}

func newDispatcher(records *records, outbox *outbox) *dispatcher {
	return &dispatcher{records: records, outbox: outbox, classes: map[*reconcile.Class]*classNote{}}
}

type poolKey struct{ agentID, role string }

func poolOf(offer sdk.Offer) poolKey { return poolKey{offer.AgentID(), offer.Role()} }

// A classNote is what is known of a class of waiting tasks.
type classNote struct {
	// demand is the least that each of its tasks, or gangs, takes.
	demand sdk.ResourceQuantities
	// reason is from when it was last tried.
	reason  *Reason
	triedAt time.Time
	// hopelessUntil is until when it is taken not to fit whatever ends, and
	// noVictimsUntil the same for whatever it may stop.
	hopelessUntil, noVictimsUntil time.Time
}

// act lets the state decide, and puts the calls for that in the outbox.
func (d *dispatcher) act(now time.Time) (err error) {
	if d.state.Framework.TornDown {
		d.fresh, d.held = nil, nil
	}
	// Whether to ask for more offers can be decided only once those in hand have been tried.
	d.state.SetPlacing(true)
	d.state.Settle(now)
	if len(d.fresh) > 0 || len(d.held) > 0 && d.state.HasNewNeed() {
		err = d.place(now)
	}
	d.state.SetPlacing(false)
	d.state.Settle(now)
	if d.preemptIfDue(now) {
		d.state.Settle(now)
	}
	if !d.state.IsHolding() {
		d.declineHeld(now)
	}
	d.outbox.sendOrders(d.state.TakeOrders(), now)
	return err
}

func (d *dispatcher) recordOffers(messages []*pb.Offer) error {
	var faults []error
	var unread []string
	for _, message := range messages {
		offer, err := sdk.OfferFromProto(message)
		if err != nil {
			faults = append(faults, err)
			unread = append(unread, message.GetId().GetValue())
			continue
		}
		d.fresh = append(d.fresh, offer)
	}
	d.outbox.decline(unread, d.config.Options.refusal())
	return errors.Join(faults...)
}

func (d *dispatcher) recordRescind(id string) {
	isIt := func(offer sdk.Offer) bool { return offer.ID() == id }
	d.fresh = slices.DeleteFunc(d.fresh, isIt)
	d.held = slices.DeleteFunc(d.held, isIt)
	d.state.OfferEnded(id)
}

// declineHeld gives back the offers that were of no use.
func (d *dispatcher) declineHeld(now time.Time) {
	var ids []string
	for _, offer := range d.held {
		ids = append(ids, offer.ID())
		d.machines.noteDeclined(offer)
	}
	d.held = nil
	d.outbox.decline(ids, d.state.Refusal(now))
	d.state.Answered(ids, now)
}

// place tries the waiting tasks on the offers in hand, and leaves the unused ones held.
func (d *dispatcher) place(now time.Time) error {
	fresh := d.fresh
	d.held = append(d.held, fresh...)
	d.fresh = nil
	pools, err := sdk.GroupOffers(d.held...)
	if err != nil {
		return err
	}
	r := &round{dispatcher: d, now: now, pools: pools, reservations: map[reconcile.ClaimKey]offeredClaim{}}
	grew := r.learn(fresh)
	d.state.Settle(now)
	if !d.state.Framework.Recovering {
		err = r.placeAll()
	}
	d.state.Placed(r.gangMissed, grew)

	// The offers are held as they came, since each may be rescinded alone.
	unused := map[poolKey]bool{}
	for _, offer := range r.pools {
		unused[poolOf(offer)] = true
	}
	d.held = slices.DeleteFunc(d.held, func(offer sdk.Offer) bool { return !unused[poolOf(offer)] })
	return err
}

// waitingClasses returns the classes in order, each with a note.
func (d *dispatcher) waitingClasses() []*reconcile.Class {
	classes := d.state.Waiting()
	notes := d.classes
	if len(notes) > 2*len(classes) {
		maps.DeleteFunc(notes, func(class *reconcile.Class, _ *classNote) bool { return class.Len() == 0 })
	}
	for _, class := range classes {
		if notes[class] == nil {
			notes[class] = &classNote{demand: demandOf(d.firstOf(class, 1))}
		}
	}
	return classes
}

func demandOf(tasks []Task) (demand sdk.ResourceQuantities) {
	for i := range tasks {
		// The task has been checked, so its requests add up.
		request, _ := tasks[i].totalRequest(false)
		demand = demand.Add(ordinaryPart(request))
	}
	return demand
}
