package simtest

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
)

func (w *world) noteEvent(s *instance, event *pb.Event) {
	if !w.traces || event.GetType() == pb.Event_HEARTBEAT {
		return
	}
	words := []string{s.name, "<-", event.GetType().String()}
	for _, offer := range event.Offers.GetOffers() {
		words = append(words, offer.Id.GetValue()+"@"+offer.GetAgentId().GetValue())
	}
	if status := event.Update.GetStatus(); status != nil {
		words = append(words, status.TaskId.GetValue(), status.GetState().String())
		if status.Reason != nil {
			words = append(words, status.GetReason().String())
		}
		if status.Healthy != nil {
			words = append(words, fmt.Sprint("healthy=", status.GetHealthy()))
		}
	}
	if status := event.UpdateOperationStatus.GetStatus(); status != nil {
		words = append(words, status.OperationId.GetValue(), status.GetState().String())
	}
	words = append(words, event.Failure.GetAgentId().GetValue(), event.Failure.GetExecutorId().GetValue(),
		event.Rescind.GetOfferId().GetValue(), event.Error.GetMessage())
	w.noteWords(words)
}

func (w *world) noteCall(s *instance, call *pb.Call, isLost bool) {
	isAcknowledgement := call.Acknowledge != nil || call.AcknowledgeOperationStatus != nil
	if !w.traces || isAcknowledgement && !isLost {
		return
	}
	words := []string{s.name, "->", call.GetType().String(), call.Kill.GetTaskId().GetValue()}
	for _, id := range slices.Concat(call.Accept.GetOfferIds(), call.Decline.GetOfferIds()) {
		words = append(words, id.GetValue())
	}
	for _, operation := range call.Accept.GetOperations() {
		words = append(words, operation.GetType().String())
		for _, info := range tasksOf(operation) {
			words = append(words, info.TaskId.GetValue())
		}
	}
	for _, named := range call.Reconcile.GetTasks() {
		words = append(words, named.TaskId.GetValue())
	}
	if isLost {
		words = append(words, "(lost)")
	}
	w.noteWords(words)
}

func (w *world) noteWords(words []string) {
	w.note("%s", strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
}
