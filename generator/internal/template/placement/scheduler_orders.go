package placement

import (
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// inverseOfferRefusal is how soon the master may ask again about an agent that is
// clear. Until then, a task that is placed there learns of the window from its offer.
const inverseOfferRefusal = time.Minute

func (s *Scheduler) send(calls ...*pb.Call) { s.outbox = append(s.outbox, calls...) }

// sendOrders turns what the state has decided into calls.
func (s *Scheduler) sendOrders(orders reconcile.Orders, now time.Time) {
	id := s.FrameworkID()
	for _, target := range orders.Kill {
		call := sdk.KillCall(id, target.ID)
		call.Kill.AgentId = agentIDOrNil(target.AgentID)
		s.send(call)
	}
	for _, executor := range orders.ShutDown {
		s.send(sdk.ShutdownCall(id, executor.AgentID, executor.ID))
	}
	s.decline(orders.Decline, s.config.Options.refusal())
	if len(orders.AcceptInverse) > 0 {
		filters := &pb.Filters{RefuseSeconds: proto.Float64(inverseOfferRefusal.Seconds())}
		s.send(&pb.Call{
			Type:                pb.Call_ACCEPT_INVERSE_OFFERS.Enum(),
			FrameworkId:         &pb.FrameworkID{Value: &id},
			AcceptInverseOffers: &pb.Call_AcceptInverseOffers{InverseOfferIds: offerIDs(orders.AcceptInverse), Filters: filters},
		})
	}
	s.sendQuestions(orders)
	s.announceCapabilities(orders)
	switch {
	case orders.Teardown:
		s.send(sdk.TeardownCall(id))
	case orders.Revive:
		s.send(sdk.ReviveCall(id))
	case orders.Suppress:
		s.send(sdk.SuppressCall(id))
	}
	if orders.Survey {
		s.machines.prune(s.state, now)
	}
}

// sendQuestions names each agent, without which a new leader does not answer until all have returned.
func (s *Scheduler) sendQuestions(orders reconcile.Orders) {
	id := s.FrameworkID()
	if len(orders.Reconcile) > 0 {
		call := sdk.ReconcileCall(id)
		for _, target := range orders.Reconcile {
			task := &pb.Call_Reconcile_Task{TaskId: &pb.TaskID{Value: &target.ID}, AgentId: agentIDOrNil(target.AgentID)}
			call.Reconcile.Tasks = append(call.Reconcile.Tasks, task)
		}
		s.send(call)
	}
	if orders.Survey {
		s.send(sdk.ReconcileCall(id))
	}
	if len(orders.ReconcileOperations) > 0 {
		call := sdk.ReconcileOperationsCall(id)
		for _, target := range orders.ReconcileOperations {
			asked := &pb.Call_ReconcileOperations_Operation{OperationId: &pb.OperationID{Value: &target.ID}, AgentId: agentIDOrNil(target.AgentID)}
			call.ReconcileOperations.Operations = append(call.ReconcileOperations.Operations, asked)
		}
		s.send(call)
	}
}

// announceCapabilities tells the master of those that were added since the SUBSCRIBE.
// No event confirms that, so it is repeated with the next few REVIVEs and every survey.
func (s *Scheduler) announceCapabilities(orders reconcile.Orders) {
	const quickRepeats = 5
	count := len(s.identity.info.Capabilities)
	if !s.state.IsSubscribed() || s.state.Framework.TornDown || count <= s.identity.announced {
		return
	}
	if count > s.session.capabilities {
		s.session.capabilities = count
		s.session.updates = 0
	}
	if s.session.updates == 0 || orders.Survey || orders.Revive && s.session.updates < quickRepeats {
		var suppressed []string
		if s.state.IsSuppressed() {
			suppressed = s.identity.roles()
		}
		s.session.updates++
		s.send(sdk.UpdateFrameworkCall(s.frameworkInfo(), suppressed...))
	}
}

func (s *Scheduler) decline(ids []string, refuse time.Duration) {
	if len(ids) == 0 {
		return
	}
	call := sdk.DeclineCall(refuse)
	call.FrameworkId = &pb.FrameworkID{Value: proto.String(s.FrameworkID())}
	call.Decline.OfferIds = offerIDs(ids)
	s.send(call)
}

// declineHeld gives back the offers that were of no use.
func (s *Scheduler) declineHeld(now time.Time) {
	var ids []string
	for _, offer := range s.session.held {
		ids = append(ids, offer.ID())
		s.machines.noteDeclined(offer)
	}
	s.session.held = nil
	s.decline(ids, s.state.Refusal(now))
	s.state.Answered(ids, now)
}

func offerIDs(ids []string) []*pb.OfferID {
	messages := make([]*pb.OfferID, len(ids))
	for i := range ids {
		messages[i] = &pb.OfferID{Value: proto.String(ids[i])}
	}
	return messages
}

func agentIDOrNil(id string) *sdk.AgentID {
	if id == "" {
		return nil
	}
	return &sdk.AgentID{Value: &id}
}
