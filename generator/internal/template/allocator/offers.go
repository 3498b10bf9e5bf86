package allocator

import (
	"errors"
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/role"
)

// Launch records that tasks now use r, which the framework was offered on the
// agent under one role. That changes no decision. If r is not on offer to it,
// the error wraps a [*sdk.MissingError].
func (a *Allocator) Launch(framework, agent string, r sdk.Resources) error {
	h, r, err := a.claim(framework, agent, r, offeredPart)
	if h != nil {
		h.offered, h.launched = without(h.offered, r), h.launched.Add(r)
	}
	return eventError("launch", framework, agent, err)
}

// Decline frees r, which the framework was offered on the agent under one role
// and has not launched. r may be part of an offer, or span several. If it is
// not on offer, the error wraps a [*sdk.MissingError]. If the framework or the
// agent is gone, so is the offer: nothing happens, and that is no error.
//
// Unless refuse is zero, a filter then keeps r, and any part of it, from being
// offered to that framework and role for so long. As in Mesos, a negative time
// means 5 seconds, and it is cut to 365 days and raised to [Options].Interval.
func (a *Allocator) Decline(framework, agent string, r sdk.Resources, refuse time.Duration) error {
	return eventError("decline", framework, agent, a.recover(framework, agent, r, offeredPart, refuse))
}

// Release frees r, which the framework's tasks used on the agent under one
// role. If they did not use it, the error wraps a [*sdk.MissingError]. If the
// framework or the agent is gone, nothing happens, and that is no error.
func (a *Allocator) Release(framework, agent string, r sdk.Resources) error {
	return eventError("release", framework, agent, a.recover(framework, agent, r, launchedPart, 0))
}

func (a *Allocator) recover(framework, agent string, r sdk.Resources, p part, refuse time.Duration) error {
	h, r, err := a.claim(framework, agent, r, p)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if h == nil {
		return err
	}
	a.unhold(h, p.of(h), r)
	a.free(h.agent, r)
	if refuse != 0 {
		a.addFilter(h, r, refuse)
	}
	a.tidy(h)
	return nil
}

// AddShared adds copies of shared volumes to what a framework is offered, so
// that several of its tasks can each launch with one. It must hold a copy of
// each already, under the same role.
func (a *Allocator) AddShared(framework, agent string, copies sdk.Resources) error {
	h, copies, err := a.claim(framework, agent, copies, anyCopy)
	if h != nil {
		a.hold(h, &h.offered, copies)
	}
	return eventError("add shared volumes", framework, agent, err)
}

// A part is what an event needs the framework to have.
type part uint8

const (
	offeredPart part = iota
	launchedPart
	anyCopy
)

func (p part) of(h *holding) *sdk.Resources {
	if p == launchedPart {
		return &h.launched
	}
	return &h.offered
}

// missing returns what h lacks of r.
func (p part) missing(h *holding, r sdk.Resources) sdk.Resources {
	if p == anyCopy {
		return apartFrom(r, h.volumes())
	} else if p.of(h).Contains(r) {
		return nothing
	}
	return r.Sub(*p.of(h))
}

var partNames = [...]string{offeredPart: "on offer to it", launchedPart: "launched by it", anyCopy: "a shared volume that it holds"}

// claim finds the holding that has r, and returns r without its role. The
// holding is nil on an error, and if r is empty.
func (a *Allocator) claim(framework, agent string, r sdk.Resources, p part) (*holding, sdk.Resources, error) {
	g, err := a.agent(agent)
	f := a.frameworks[framework]
	if err == nil && f == nil {
		err = notFound("framework", framework)
	}
	if err != nil || r.IsEmpty() {
		return nil, r, err
	}
	name, err := roleOf(r)
	if err != nil {
		return nil, r, err
	}
	bare := r.Unallocate()
	h, missing := g.holdings.find(f.seats[name]), bare
	if h != nil {
		missing = p.missing(h, bare)
	}
	if !missing.IsEmpty() {
		return nil, r, fmt.Errorf("not %s under role %.80q: %w", partNames[p], name, &sdk.MissingError{Missing: missing})
	}
	return h, bare, nil
}

// roleOf returns the one role that all of r is allocated to.
func roleOf(r sdk.Resources) (string, error) {
	name := ""
	for one := range r.Counts() {
		switch its := one.AllocationRole(); {
		case its == "":
			return "", fmt.Errorf("%v is not allocated to a role", one)
		case name != "" && its != name:
			return "", fmt.Errorf("the resources are allocated to both %.80q and %.80q", name, its)
		default:
			name = its
		}
	}
	return name, nil
}

func eventError(event, framework, agent string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s for framework %.80q on agent %.80q: %w", event, framework, agent, err)
}

// checkUsed checks what a new agent says that its tasks use.
func checkUsed(used map[string]sdk.Resources) error {
	var members sdk.Accumulator // ports and the like, which only one may hold
	for _, framework := range sortedKeys(used) {
		byRole := used[framework].ByAllocationRole()
		for _, name := range sortedKeys(byRole) {
			own := byRole[name].Sub(byRole[name].Scalars()).Unallocate()
			err := role.Validate(name)
			if framework == "" {
				err = errNoID
			} else if name == "" {
				_, err = roleOf(byRole[name])
			} else if twice := own.Sub(own.Sub(members.Resources())); !twice.IsEmpty() {
				err = fmt.Errorf("%v is used twice", twice)
			}
			if err != nil {
				return failed("used by framework", framework, err)
			}
			members.Add(own)
		}
	}
	return nil
}

// adopt records what a framework uses on a new agent.
func (a *Allocator) adopt(g *agent, framework string, used sdk.Resources) {
	byRole := used.ByAllocationRole()
	for _, name := range sortedKeys(byRole) {
		s := a.seat(a.frameworkOrStandIn(framework), name)
		if s.framework.added {
			a.join(s)
			a.tree.Count(s.node)
		}
		h := newHolding(s, g)
		a.hold(h, &h.launched, byRole[name].Unallocate())
	}
}
