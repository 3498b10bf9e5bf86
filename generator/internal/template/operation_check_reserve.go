package sdk

// This file has a master's rules for RESERVE and UNRESERVE.

import (
	"slices"
	"strings"
)

func (call *acceptCall) reserve(list []Resource) (OperationOutcome, error) {
	if err := checkOperands(list); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkEach(list, call.checkReservation); err != nil {
		return OperationOutcome{}, err
	}
	// All of a RESERVE is one step, so a zero beside something else does no harm.
	reserved := Of(list...)
	if reserved.IsEmpty() {
		return OperationOutcome{}, errZeroAmount
	}
	steps, err := oneStep(reserving(reserved))
	if err != nil {
		return OperationOutcome{}, err
	}
	return call.makeSteps(steps)
}

func (call *acceptCall) checkReservation(r Resource) error {
	if !r.IsDynamicallyReserved() {
		return refuse(CauseNotDynamic, "only a dynamic reservation can be made")
	}
	if err := call.checkAgentStores(r); err != nil {
		return err
	}
	principal := r.kind.topReservation().GetPrincipal()
	reservedFor, offeredTo := r.ReservationRole(), r.AllocationRole()
	switch {
	case call.Principal != "" && principal != call.Principal:
		return refuse(CausePrincipal, "the reservation's principal is %.80q, but the framework's is %.80q", principal, call.Principal)
	case call.role != "" && offeredTo == "":
		return refuse(CauseAllocationRole, "its allocation_info names no role")
	case offeredTo != "" && reservedFor != offeredTo:
		return refuse(CauseRole, "it can be reserved only for %.80q, the role that it is offered to", offeredTo)
	case len(call.Roles) > 0 && !slices.Contains(call.Roles, reservedFor):
		return refuse(CauseRole, "%.80q is not one of the framework's roles", reservedFor)
	}
	return nil
}

// checkAgentStores reports reservations that the agent is too old to store.
func (call *acceptCall) checkAgentStores(r Resource) error {
	switch {
	case strings.Contains(r.ReservationRole(), "/") && !call.Agent.HierarchicalRole:
		return lacksCapability("a role with a slash", "HIERARCHICAL_ROLE")
	case len(r.kind.msg.Reservations) > 1 && !call.Agent.ReservationRefinement:
		return lacksCapability("a stack of reservations", "RESERVATION_REFINEMENT")
	}
	return nil
}

func (call *acceptCall) unreserve(list []Resource) (OperationOutcome, error) {
	if err := checkOperands(list); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkEach(list, checkUnreservable); err != nil {
		return OperationOutcome{}, err
	}
	return call.convertEach(list, unreserving)
}

func checkUnreservable(r Resource) error {
	switch {
	case !r.IsDynamicallyReserved():
		return refuse(CauseNotDynamic, "only a dynamic reservation can be undone")
	case r.IsPersistentVolume():
		return refuse(CauseHoldsVolume, "a volume must be destroyed before its disk is unreserved")
	}
	return nil
}

// convertEach makes a step of each resource in list.
func (call *acceptCall) convertEach(list []Resource, convert func(Resource) (conversion, error)) (OperationOutcome, error) {
	if err := checkEach(list, checkNotZero); err != nil {
		return OperationOutcome{}, err
	}
	steps, err := stepForEach(list, convert)
	if err != nil {
		return OperationOutcome{}, err
	}
	return call.makeSteps(steps)
}
