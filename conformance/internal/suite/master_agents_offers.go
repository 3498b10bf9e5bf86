package suite

// When an allocation cycle runs is chance. So is how an agent's free resources are
// cut into offers, and which of two equal frameworks gets them. After each step the
// replay therefore compares the sum of the offers from each agent, and then has the
// master cut them as the recording did, so that the next call can name them.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// An offerFollower knows which offers the recorded frameworks hold.
type offerFollower struct {
	held []heldOffer
	// followed has the recorded offers that the master has had a like one for, and
	// rescinded those of them that it has rescinded.
	followed, rescinded map[string]bool
}

type heldOffer struct {
	sdk.Offer
	by string
}

func (f *offerFollower) nameIfFollowed(id string) string {
	if !f.followed[id] {
		return ""
	}
	return id
}

func (f *offerFollower) drop(isGone func(heldOffer) bool) { f.held = slices.DeleteFunc(f.held, isGone) }

// noteAnswer drops the offers that a call names.
func (f *offerFollower) noteAnswer(call json.RawMessage) {
	f.drop(func(o heldOffer) bool { return bytes.Contains(call, []byte(strconv.Quote(o.ID()))) })
}

func (r *agentsReplay) noteRescind(event *pb.Event) {
	if event.Rescind != nil {
		r.offers.rescinded[r.ids.recorded[event.Rescind.OfferId.GetValue()]] = true
	}
}

// followOffers runs at the end of a step.
func (r *agentsReplay) followOffers(index int) {
	step := r.Steps[index]
	if step.Do == "disconnect" {
		r.offers.drop(func(o heldOffer) bool { return o.by == step.From })
	}
	settle := r.master.Operator().Options().Allocator.Interval + time.Second/2
	isSettled := secondsOf(step.Seconds) >= settle
	for _, heard := range r.want {
		if heard.step != index {
			continue
		}
		r.noteRecordedOffers(heard)
		isRoutine := heard.event.GetOffers() != nil || heard.event.GetType() == pb.Event_HEARTBEAT
		isSettled = isSettled && (isRoutine || heard.at+settle <= r.now())
	}
	r.master.Allocate()
	r.master.Advance(0)
	if isSettled {
		r.compareOffered(index, settle)
	}
	r.recutOffers(index)
	r.pairInverseOffers(index)
	r.master.Advance(0)
}

func (r *agentsReplay) noteRecordedOffers(heard heardEvent) {
	r.offers.drop(func(o heldOffer) bool {
		isVoid := o.by == heard.to && (heard.event == nil || heard.event.Subscribed != nil)
		return isVoid || o.ID() == heard.event.GetRescind().GetOfferId().GetValue()
	})
	for _, offer := range r.offersOf(heard.event) {
		r.offers.held = append(r.offers.held, heldOffer{offer, heard.to})
		r.ids.ours[offer.ID()] = "recorded-" + offer.ID()
	}
}

// offersOf takes nil, which stands for the end of a stream.
func (r *agentsReplay) offersOf(event *pb.Event) []sdk.Offer {
	return ok(sdk.OffersOf(cmp.Or(event, &pb.Event{})))(r.t)
}

// comingEvents returns the recorded events that come within a time of a step's end.
func (r *agentsReplay) comingEvents(index int, within time.Duration) []*pb.Event {
	var events []*pb.Event
	for _, heard := range r.want {
		if heard.step > index && heard.at <= r.now()+within {
			events = append(events, heard.event)
		}
	}
	return events
}

// compareOffered wants the master to have offered what the recorded one had, and no more
// than that one was about to.
func (r *agentsReplay) compareOffered(index int, settle time.Duration) {
	least := map[string]sdk.Resources{}
	for _, o := range r.offers.held {
		if !r.offers.rescinded[o.ID()] {
			least[o.AgentID()] = least[o.AgentID()].Add(o.Resources().Unallocate())
		}
	}
	most := maps.Clone(least)
	for _, event := range r.comingEvents(index, settle) {
		for _, o := range r.offersOf(event) {
			most[o.AgentID()] = most[o.AgentID()].Add(o.Resources().Unallocate())
		}
	}
	for _, agent := range r.master.Agents() {
		// How many copies of a shared volume are on offer depends on the number of cycles.
		got := agent.Offered.Unallocate().NonShared()
		if !got.Contains(least[agent.ID].NonShared()) || !most[agent.ID].Contains(got) {
			r.t.Errorf("%s: %s offers %v, want %v", r.place, agent.ID, got, least[agent.ID])
		}
	}
}

// recutOffers leaves each framework with just the offers that it held in the recording.
func (r *agentsReplay) recutOffers(index int) {
	missing := slices.DeleteFunc(slices.Clone(r.offers.held), func(o heldOffer) bool { return r.offers.rescinded[o.ID()] })
	for _, name := range slices.Sorted(maps.Keys(r.streams)) {
		for _, ours := range r.streams[name].Offers() {
			like := slices.IndexFunc(missing, func(o heldOffer) bool {
				return o.by == name && o.AgentID() == ours.AgentID() && o.Resources().Equal(ours.Resources())
			})
			if like < 0 {
				r.must(r.streams[name].Send(sdk.DeclineCall(0, ours)))
				continue
			}
			r.follow(missing[like], ours)
			missing = slices.Delete(missing, like, like+1)
		}
	}
	for _, o := range missing {
		ours, err := r.master.MakeOffer(r.streams[o.by].FrameworkID(), cmp.Or(o.Role(), r.onlyRoleOf(o.by)), o.AgentID(), o.Resources().Unallocate())
		isRescinded := func(event *pb.Event) bool { return event.GetRescind().GetOfferId().GetValue() == o.ID() }
		switch {
		case err == nil:
			r.follow(o, ours)
		case !slices.ContainsFunc(r.comingEvents(index, timeSlack), isRescinded):
			r.t.Fatalf("%s: the master cannot make %s: %v", r.place, o.ID(), err)
		}
	}
}

// onlyRoleOf returns the role of a framework that lacks MULTI_ROLE, whose offers name none.
func (r *agentsReplay) onlyRoleOf(name string) string {
	for _, view := range r.master.Operator().Frameworks() {
		if view.Info.GetId().GetValue() == r.streams[name].FrameworkID() {
			return view.Info.GetRole()
		}
	}
	return ""
}

func (r *agentsReplay) follow(theirs heldOffer, ours sdk.Offer) {
	r.ids.ours[theirs.ID()] = ours.ID()
	r.ids.recorded[ours.ID()] = theirs.ID()
	// When an offer times out depends on when it was made.
	r.offers.followed[theirs.ID()] = r.Flags["offer_timeout"] == nil
	wantSame(r.t, r.place+": the window in "+theirs.ID(), theirs.Unavailability(), ours.Unavailability())
}

// pairInverseOffers pairs the latest recorded inverse offer for each framework and agent
// with the master's.
func (r *agentsReplay) pairInverseOffers(index int) {
	latest := map[[2]string]string{}
	for _, heard := range r.want {
		for _, inverse := range heard.event.GetInverseOffers().GetInverseOffers() {
			if heard.step == index {
				id := inverse.Id.GetValue()
				latest[[2]string{r.ids.ours[inverse.FrameworkId.GetValue()], inverse.GetAgentId().GetValue()}] = id
				r.ids.ours[id] = "recorded-" + id
			}
		}
	}
	if len(latest) == 0 {
		return
	}
	for _, view := range r.master.Operator().Frameworks() {
		for _, inverse := range view.InverseOffers {
			if id := latest[[2]string{inverse.FrameworkId.GetValue(), inverse.GetAgentId().GetValue()}]; id != "" {
				r.ids.ours[id] = inverse.Id.GetValue()
			}
		}
	}
}
