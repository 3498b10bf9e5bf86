package mastertest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A notice is what has passed between the master and one framework about one
// agent's maintenance window.
type notice struct {
	framework *framework
	agent     *agent
	// offerID is that of the inverse offer that is outstanding, or empty.
	offerID string
	timeout *timer
	// swallowed says that one fell due while the agent was not active. Mesos then drops it,
	// and yet waits for its answer until the schedule changes.
	swallowed bool
	// answer is the latest, or nil. No new inverse offer comes before quietUntil.
	answer     *pb.InverseOfferStatus
	quietUntil time.Time
}

// sendInverseOffers asks each framework that holds anything on the given agents
// whether it can do without them, unless it has been asked or has just answered.
func (m *Master) sendInverseOffers(agents ...*agent) {
	events := map[*framework]*pb.Event_InverseOffers{}
	for _, a := range agents {
		if a.unavailability.IsZero() || !a.hasReported() {
			continue
		}
		for _, stream := range m.streams {
			f := stream.framework
			n := a.noticeTo(f)
			if n.offerID != "" || n.swallowed || m.Now().Before(n.quietUntil) || !a.isHeldBy(f) {
				continue
			}
			if a.state != AgentConnected || a.deactivated {
				n.swallowed = true
				continue
			}
			m.addInverseOffer(n)
			if events[f] == nil {
				events[f] = &pb.Event_InverseOffers{}
				f.send(&pb.Event{Type: pb.Event_INVERSE_OFFERS.Enum(), InverseOffers: events[f]})
			}
			events[f].InverseOffers = append(events[f].InverseOffers, n.message())
		}
	}
}

func (m *Master) addInverseOffer(n *notice) {
	m.issued.offers++
	n.offerID = numbered("offer", m.issued.offers)
	n.framework.inverseOffers[n.offerID] = n
	if m.options.OfferTimeout > 0 {
		n.timeout = m.clock.after(m.options.OfferTimeout, n.rescind)
	}
}

func (a *agent) noticeTo(f *framework) *notice {
	for _, n := range a.notices {
		if n.framework == f {
			return n
		}
	}
	n := &notice{framework: f, agent: a}
	a.notices = append(a.notices, n)
	return n
}

// isHeldBy reports whether a framework has an offer, a task or an executor on the agent.
func (a *agent) isHeldBy(f *framework) bool {
	for _, o := range a.offers {
		if o.framework == f {
			return true
		}
	}
	return slices.ContainsFunc(a.tasks, func(t *task) bool { return t.framework == f && !isTerminal(t.state) }) ||
		slices.ContainsFunc(a.executors, func(e *executor) bool { return e.framework == f })
}

func (n *notice) message() *pb.InverseOffer {
	return &pb.InverseOffer{
		Id:             &pb.OfferID{Value: proto.String(n.offerID)},
		Url:            n.agent.url(),
		FrameworkId:    n.framework.idMessage(),
		AgentId:        n.agent.idMessage(),
		Unavailability: n.agent.unavailability.Proto(),
	}
}

// withdraw ends the inverse offer, if one is outstanding.
func (n *notice) withdraw() {
	n.timeout.stop()
	delete(n.framework.inverseOffers, n.offerID)
	n.offerID = ""
}

func (n *notice) rescind() {
	if n.offerID == "" {
		return
	}
	rescind := &pb.Event_RescindInverseOffer{InverseOfferId: &pb.OfferID{Value: proto.String(n.offerID)}}
	n.withdraw()
	n.framework.send(&pb.Event{Type: pb.Event_RESCIND_INVERSE_OFFER.Enum(), RescindInverseOffer: rescind})
}

func (m *Master) rescindInverseOffers(a *agent) {
	for _, n := range a.notices {
		n.rescind()
	}
}

// forgetAnswers drops an agent's notices, none of which may be outstanding.
func (a *agent) forgetAnswers() { a.notices = nil }

// dropInverseFilters lets a framework be asked again at once.
func (m *Master) dropInverseFilters(f *framework) {
	for _, a := range m.scheduled {
		a.noticeTo(f).quietUntil = time.Time{}
	}
}

func (f *framework) inverseOffersByAgent() []*notice {
	return slices.SortedFunc(maps.Values(f.inverseOffers), func(a, b *notice) int { return cmp.Compare(a.agent.serial, b.agent.serial) })
}

// answerInverseOffers notes an answer for the operator. Either one holds back the next
// inverse offer for the time in the filters, and neither changes anything else.
func (m *Master) answerInverseOffers(f *framework, call *pb.Call, answer pb.InverseOfferStatus_Status, ids []*pb.OfferID, filters *pb.Filters) {
	refuse := durationOf(filters.GetRefuseSeconds())
	if refuse < 0 {
		refuse = durationOf(pb.Default_Filters_RefuseSeconds)
	}
	for _, id := range ids {
		n := f.inverseOffers[id.GetValue()]
		if n == nil {
			m.noteStrayAnswer(call, id.GetValue())
			continue
		}
		n.withdraw()
		n.answer = &pb.InverseOfferStatus{Status: &answer, FrameworkId: f.idMessage(), Timestamp: timeInfo(m.Now())}
		n.quietUntil = m.Now().Add(refuse)
	}
}
