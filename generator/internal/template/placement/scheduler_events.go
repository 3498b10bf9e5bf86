package placement

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
	"github.com/allot/allot/internal/show/printable"
)

// record puts what an event says in the records. It decides nothing.
func (s *Scheduler) record(event *pb.Event, now time.Time) error {
	switch {
	case event == nil:
		return errors.New("the event is nil")
	case s.records.identity.isRemoved:
		return nil
	case event.GetType() == pb.Event_ERROR:
		return s.recordError(event.GetError().GetMessage(), now)
	case event.GetType() == pb.Event_SUBSCRIBED:
		return s.recordSubscribed(event.GetSubscribed(), now)
	case s.records.state.Framework.TornDown:
		return nil
	case !s.records.state.IsSubscribed():
		return errors.New("it came before SUBSCRIBED")
	}

	if acknowledgement := sdk.AcknowledgeCall(s.FrameworkID(), event); acknowledgement != nil {
		s.outbox.send(acknowledgement)
	}
	switch event.GetType() {
	case pb.Event_OFFERS:
		return s.offers.recordOffers(event.GetOffers().GetOffers())
	case pb.Event_RESCIND:
		s.offers.recordRescind(event.GetRescind().GetOfferId().GetValue())
	case pb.Event_UPDATE:
		s.records.recordUpdate(event.GetUpdate().GetStatus(), now)
	case pb.Event_UPDATE_OPERATION_STATUS:
		s.records.recordOperation(event.GetUpdateOperationStatus().GetStatus())
	case pb.Event_INVERSE_OFFERS:
		for _, inverse := range event.GetInverseOffers().GetInverseOffers() {
			window := sdk.UnavailabilityFromProto(inverse.GetUnavailability())
			s.records.state.InverseOffered(inverse.GetAgentId().GetValue(), inverse.GetId().GetValue(), reconcile.Window(window))
		}
	case pb.Event_RESCIND_INVERSE_OFFER:
		s.records.state.InverseOfferRescinded(event.GetRescindInverseOffer().GetInverseOfferId().GetValue())
	case pb.Event_FAILURE:
		// The end of an executor also shows in the updates of its tasks.
		if failure := event.GetFailure(); failure.GetExecutorId() == nil {
			s.records.state.AgentLost(failure.GetAgentId().GetValue(), now)
			s.records.machines.forgetFree(failure.GetAgentId().GetValue())
		}
	default:
		// A heartbeat only shows that time has passed.
	}
	return nil
}

var outcomes = map[pb.TaskState]reconcile.Outcome{
	pb.TaskState_TASK_STAGING:          reconcile.IsStaging,
	pb.TaskState_TASK_STARTING:         reconcile.IsStarting,
	pb.TaskState_TASK_RUNNING:          reconcile.IsRunning,
	pb.TaskState_TASK_KILLING:          reconcile.IsDying,
	pb.TaskState_TASK_UNREACHABLE:      reconcile.IsUnreachable,
	pb.TaskState_TASK_LOST:             reconcile.IsUnknown,
	pb.TaskState_TASK_UNKNOWN:          reconcile.IsUnknown,
	pb.TaskState_TASK_GONE_BY_OPERATOR: reconcile.IsUnknown,
	pb.TaskState_TASK_GONE:             reconcile.IsGone,
	pb.TaskState_TASK_DROPPED:          reconcile.WasDropped,
	pb.TaskState_TASK_ERROR:            reconcile.WasRefused,
	pb.TaskState_TASK_FAILED:           reconcile.HasFailed,
	pb.TaskState_TASK_KILLED:           reconcile.HasFailed,
	pb.TaskState_TASK_FINISHED:         reconcile.HasFinished,
}

// updateOf returns what a status says, unless its state is one of a later release.
func updateOf(status *pb.TaskStatus) (reconcile.Update, bool) {
	outcome, isKnown := outcomes[status.GetState()]
	hasReason := func(reason pb.TaskStatus_Reason) bool { return status.Reason != nil && *status.Reason == reason }
	update := reconcile.Update{
		Launch:        reconcile.Launch{ID: status.GetTaskId().GetValue(), AgentID: status.GetAgentId().GetValue()},
		Outcome:       outcome,
		Healthy:       status.Healthy,
		FromAgent:     status.GetSource() != pb.TaskStatus_SOURCE_MASTER,
		Answers:       hasReason(pb.TaskStatus_REASON_RECONCILIATION),
		OffersInvalid: hasReason(pb.TaskStatus_REASON_INVALID_OFFERS),
	}
	switch {
	case outcome.IsAlive():
		return update, isKnown
	case update.OffersInvalid:
		update.Outcome = reconcile.WasDropped
	case hasReason(pb.TaskStatus_REASON_AGENT_DRAINING), outcome == reconcile.IsUnknown && update.FromAgent:
		update.Outcome = reconcile.IsGone
	}
	update.Text = status.GetState().String()
	if message := status.GetMessage(); message != "" {
		update.Text += ": " + printable.Name(fmt.Sprintf("%.1000s", message))
	}
	if update.Outcome == reconcile.HasFailed && status.Healthy != nil && !*status.Healthy {
		update.Text += " (it failed its health check)"
	}
	return update, isKnown
}

func (r *records) recordUpdate(status *pb.TaskStatus, now time.Time) {
	if status == nil {
		return
	}
	update, isKnown := updateOf(status)
	if !isKnown {
		return
	}
	if _, run := r.state.Launch(update.ID); run == nil && update.Outcome.IsAlive() && r.state.Framework.AdoptsBelow > 0 {
		r.adopt(update.Launch, now)
	}
	if t, run := r.state.Launch(update.ID); run != nil {
		e := r.roster.entries[t.ID]
		update.Text += r.explainEnd(e, status)
		e.noteStatus(run, status, update)
	}
	r.state.Updated(update, now)
}

// explainEnd returns the likely cause of an end, if the scheduler knows more of that
// than the status says.
func (r *records) explainEnd(e *entry, status *pb.TaskStatus) string {
	hasExitStatus := strings.HasSuffix(status.GetMessage(), " "+strconv.Itoa(unattachedStatus))
	switch {
	case e.task == nil:
	case status.GetState() == pb.TaskState_TASK_FAILED && hasExitStatus && e.task.isGroup() && len(e.task.Volumes) > 0:
		return " (" + unattachedCause + ")"
	case status.GetState() == pb.TaskState_TASK_ERROR && e.record.Unconfirmed && r.config.Options.Principal == "":
		return " (a master that authenticates refuses each reservation unless the Framework has its principal)"
	}
	return ""
}

// adopt offers the state a Mesos task that an earlier scheduler may have launched. Of
// its agent only the id is known, until that agent makes an offer.
func (r *records) adopt(found reconcile.Launch, now time.Time) {
	dot := strings.LastIndexByte(found.ID, '.')
	attempt, err := strconv.ParseInt(found.ID[dot+1:], 10, 62)
	if dot < 0 || err != nil {
		return
	}
	e := r.roster.launchedAs(found.ID[:dot])
	if e == nil {
		return
	}
	run := &reconcile.Run{
		Attempt:    attempt,
		Definition: e.record.Spec.Definition,
		App:        e.task.app(),
		Gang:       e.task.Gang,
		AgentID:    found.AgentID,
		ExecutorID: e.task.executor().ID,
		LaunchIDs:  []string{found.ID},
	}
	r.state.Adopt(e.record, run, now)
	if e.record.Run == run {
		e.launches = append(e.launches, &launch{run: run})
	}
}

// An operationName is the id of an operation that asks for feedback. It says all that
// is needed to make sense of the feedback, even after a restart.
type operationName struct {
	taskID   string
	attempt  int64
	position int
	kind     string
}

func (n operationName) String() string {
	return fmt.Sprintf("%s.%d.%d.%s", n.kind, n.attempt, n.position, n.taskID)
}

func parseOperationName(id string) (name operationName, ok bool) {
	parts := strings.SplitN(id, ".", 4)
	if len(parts) < 4 {
		return name, false
	}
	attempt, err := strconv.ParseInt(parts[1], 10, 64)
	return operationName{kind: parts[0], attempt: attempt, taskID: parts[3]}, err == nil
}

func (r *records) recordOperation(status *pb.OperationStatus) {
	id := status.GetOperationId().GetValue()
	name, isOurs := parseOperationName(id)
	state := status.GetState()
	isUnsettled := slices.Contains([]pb.OperationState{
		pb.OperationState_OPERATION_UNSUPPORTED, pb.OperationState_OPERATION_PENDING,
		pb.OperationState_OPERATION_UNREACHABLE, pb.OperationState_OPERATION_RECOVERING,
	}, state)
	if !isOurs || isUnsettled {
		return
	}
	succeeded := state == pb.OperationState_OPERATION_FINISHED
	r.state.Unreserved(id, succeeded)

	e := r.roster.entries[name.taskID]
	agentID := status.GetAgentId().GetValue()
	if agentID == "" && e != nil && e.record.Claim != nil {
		agentID = e.record.Claim.AgentID
	}
	if message := status.GetMessage(); strings.Contains(message, "AGENT_OPERATION_FEEDBACK") || strings.Contains(message, "RESOURCE_PROVIDER") {
		// The master has dropped the operation since the agent lacks a capability that feedback needs.
		r.machines.refuseFeedback(agentID)
	}
	if e == nil {
		return
	}
	if name.kind == pb.Offer_Operation_RESERVE.String() && state != pb.OperationState_OPERATION_GONE_BY_OPERATOR {
		r.state.Reserved(e.record, name.attempt, succeeded)
	}
	isRefused := state == pb.OperationState_OPERATION_ERROR || state == pb.OperationState_OPERATION_FAILED
	if isRefused && name.attempt != e.refusedAttempt {
		// Only the first refusal in a call is a cause. The others follow from it.
		e.refusedAttempt = name.attempt
		e.refusal = fmt.Sprintf("its last %s was refused: %s", printable.Name(name.kind), printable.Name(fmt.Sprintf("%.1000s", status.GetMessage())))
	}
}

// rememberedPorts limits the ranges of ports that a failing task avoids.
const rememberedPorts = 32

// noteStatus keeps what the state has no use for.
func (e *entry) noteStatus(run *reconcile.Run, status *pb.TaskStatus, update reconcile.Update) {
	if e.last == nil || !update.Answers || e.last.GetState() != status.GetState() || !proto.Equal(e.last.TaskId, status.TaskId) {
		e.last = proto.CloneOf(status)
	}
	l := e.launchOf(run)
	for _, network := range status.GetContainerStatus().GetNetworkInfos() {
		if addresses := network.GetIpAddresses(); len(addresses) > 0 {
			l.address = addresses[0].GetIpAddress()
		}
	}
	switch {
	case update.Outcome == reconcile.IsRunning:
		e.refusal = ""
	case update.Outcome == reconcile.HasFailed && run.IsLive():
		e.failedPorts = append(e.failedPorts, l.resources.Spans("ports")...)
		e.failedPorts = e.failedPorts[max(len(e.failedPorts)-rememberedPorts, 0):]
	}
}
