package simtest

// This file says whether a task that waits once all has settled could run.

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// mayBeHeldBack reports whether room may be kept for a more important task, or whether the
// racks of a task's peers may have been lost with the Store.
func (w *world) mayBeHeldBack(task placement.Task, status placement.Status, running map[string]*launch) bool {
	if status.Reason.Wait == "" {
		return false
	}
	return w.ledger.storeWasLost && len(task.Constraints) > 0 || slices.ContainsFunc(w.wanted(), func(other placement.Task) bool {
		return other.Priority < task.Priority && running[other.ID] == nil
	})
}

// fits asks Place whether a task, with its gang, could start on all that is free.
func (w *world) fits(task placement.Task, running map[string]*launch) bool {
	problem := placement.Problem{Options: w.Scheduler.Options, Offers: w.freeOffers(task)}
	problem.Options.Now = w.master.Now()
	if problem.Options.Region == "" {
		problem.Options.Region = w.master.Operator().Options().Domain.Region
	}
	for _, other := range w.wanted() {
		isWaiting := other.ID == task.ID || task.Gang != "" && other.Gang == task.Gang && running[other.ID] == nil
		c := w.keptClaim(other.ID)
		var at *host
		switch {
		case isWaiting && c != nil:
			problem.Options.Owner = c.owner
			problem.Claims = append(problem.Claims, placement.Claim{TaskID: c.taskID, Token: c.token, Role: c.role, Agent: c.host.asPlaced()})
		case isWaiting:
		case running[other.ID] != nil:
			at = running[other.ID].host
		case c != nil:
			at = c.host
		}
		if isWaiting {
			problem.Waiting = append(problem.Waiting, other)
		}
		if at != nil {
			problem.Running = append(problem.Running, placement.Running{ID: other.ID, App: appOf(other), Gang: other.Gang, Agent: at.asPlaced()})
		}
	}
	result, err := placement.Place(problem)
	return err == nil && len(result.Placed) == len(problem.Waiting)
}

// keptClaim returns the latest claim of a task that is still on its machine, or nil.
func (w *world) keptClaim(taskID string) *claim {
	for _, c := range slices.Backward(w.ledger.claims) {
		if c.taskID == taskID && c.present {
			return c
		}
	}
	return nil
}

func (w *world) freeOffers(task placement.Task) []sdk.Offer {
	role := task.Role
	if role == "" {
		role = w.role()
	}
	var offers []sdk.Offer
	for _, agent := range w.master.Agents() {
		h := w.ledger.hostOf[agent.ID]
		if h.ID != agent.ID || h.gone || agent.Deactivated {
			continue
		}
		info := sdk.OfferInfo{
			ID: agent.ID, FrameworkID: w.frameworkID, AgentID: agent.ID, Hostname: h.Hostname, Role: role,
			Attributes: h.Attributes, Domain: h.Domain, Unavailability: agent.Unavailability,
		}
		// An agent on which nothing is free makes no offer.
		if offer, err := info.Offer(agent.Total.Sub(agent.Used.Unallocate()).AllocatableTo(role)); err == nil {
			offers = append(offers, offer)
		}
	}
	return offers
}
