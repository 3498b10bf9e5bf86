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

// An outbox has the calls that the scheduler is about to return, in one subscription.
type outbox struct {
	*records
	calls []*pb.Call
	// capabilities is how many the master has been told of, and updates how often since they rose.
	capabilities, updates int
}

func (o *outbox) send(calls ...*pb.Call) { o.calls = append(o.calls, calls...) }

// sendOrders turns what the state has decided into calls.
func (o *outbox) sendOrders(orders reconcile.Orders, now time.Time) {
	id := o.state.Framework.ID
	for _, target := range orders.Kill {
		call := sdk.KillCall(id, target.ID)
		call.Kill.AgentId = agentIDOrNil(target.AgentID)
		o.send(call)
	}
	for _, executor := range orders.ShutDown {
		o.send(sdk.ShutdownCall(id, executor.AgentID, executor.ID))
	}
	o.decline(orders.Decline, o.config.Options.refusal())
	if len(orders.AcceptInverse) > 0 {
		filters := &pb.Filters{RefuseSeconds: proto.Float64(inverseOfferRefusal.Seconds())}
		o.send(&pb.Call{
			Type:                pb.Call_ACCEPT_INVERSE_OFFERS.Enum(),
			FrameworkId:         &pb.FrameworkID{Value: &id},
			AcceptInverseOffers: &pb.Call_AcceptInverseOffers{InverseOfferIds: offerIDs(orders.AcceptInverse), Filters: filters},
		})
	}
	o.sendQuestions(orders)
	o.announceCapabilities(orders)
	switch {
	case orders.Teardown:
		o.send(sdk.TeardownCall(id))
	case orders.Revive:
		o.send(sdk.ReviveCall(id))
	case orders.Suppress:
		o.send(sdk.SuppressCall(id))
	}
	if orders.Survey {
		o.machines.prune(o.state, now)
	}
}

// sendQuestions names each agent, without which a new leader does not answer until all have returned.
func (o *outbox) sendQuestions(orders reconcile.Orders) {
	id := o.state.Framework.ID
	if len(orders.Reconcile) > 0 {
		call := sdk.ReconcileCall(id)
		for _, target := range orders.Reconcile {
			task := &pb.Call_Reconcile_Task{TaskId: &pb.TaskID{Value: &target.ID}, AgentId: agentIDOrNil(target.AgentID)}
			call.Reconcile.Tasks = append(call.Reconcile.Tasks, task)
		}
		o.send(call)
	}
	if orders.Survey {
		o.send(sdk.ReconcileCall(id))
	}
	if len(orders.ReconcileOperations) > 0 {
		call := sdk.ReconcileOperationsCall(id)
		for _, target := range orders.ReconcileOperations {
			asked := &pb.Call_ReconcileOperations_Operation{OperationId: &pb.OperationID{Value: &target.ID}, AgentId: agentIDOrNil(target.AgentID)}
			call.ReconcileOperations.Operations = append(call.ReconcileOperations.Operations, asked)
		}
		o.send(call)
	}
}

// announceCapabilities tells the master of those that were added since the SUBSCRIBE.
// No event confirms that, so it is repeated with the next few REVIVEs and every survey.
func (o *outbox) announceCapabilities(orders reconcile.Orders) {
	const quickRepeats = 5
	count := len(o.identity.info.Capabilities)
	if !o.state.IsSubscribed() || o.state.Framework.TornDown || count <= o.identity.announced {
		return
	}
	if count > o.capabilities {
		o.capabilities = count
		o.updates = 0
	}
	if o.updates == 0 || orders.Survey || orders.Revive && o.updates < quickRepeats {
		var suppressed []string
		if o.state.IsSuppressed() {
			suppressed = o.identity.roles()
		}
		o.updates++
		o.send(sdk.UpdateFrameworkCall(o.frameworkInfo(), suppressed...))
	}
}

func (o *outbox) decline(ids []string, refuse time.Duration) {
	if len(ids) == 0 {
		return
	}
	call := sdk.DeclineCall(refuse)
	call.FrameworkId = &pb.FrameworkID{Value: proto.String(o.state.Framework.ID)}
	call.Decline.OfferIds = offerIDs(ids)
	o.send(call)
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
