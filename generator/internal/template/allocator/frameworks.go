package allocator

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

type framework struct {
	id string
	// added is false while the framework is known only from what agents say
	// that it uses.
	added    bool
	inactive bool
	seats    map[string]*seat // by role
}

// sortedSeats returns a new list, which stays whole while seats come and go.
func (f *framework) sortedSeats() []*seat {
	seats := make([]*seat, 0, len(f.seats))
	for _, role := range sortedKeys(f.seats) {
		seats = append(seats, f.seats[role])
	}
	return seats
}

// AddFramework adds an active framework. It reads info's ID, role or roles,
// capabilities and offer_filters. The framework gets no offers for the
// suppressed roles, which must be among its own, until [Allocator.Revive].
func (a *Allocator) AddFramework(info *pb.FrameworkInfo, suppressed ...string) error {
	id := info.GetId().GetValue()
	if id == "" {
		return failed("add framework", info.GetName(), errNoID)
	} else if f := a.frameworks[id]; f != nil && f.added {
		return failed("add framework", id, ErrExists)
	}
	sub, err := a.subscriptionOf(info, suppressed)
	if err != nil {
		return failed("add framework", id, err)
	}
	f := a.frameworkOrStandIn(id)
	f.added = true
	a.subscribe(f, sub)
	for _, s := range f.sortedSeats() {
		for _, h := range s.holdings {
			a.charge(h, h.held(), nothing)
			a.tree.Count(s.node)
		}
	}
	return nil
}

// UpdateFramework replaces a framework's roles, capabilities, offer_filters and
// suppressed roles. It drops the filters for roles that it leaves, and for
// those that are no longer suppressed. What it holds stays.
func (a *Allocator) UpdateFramework(info *pb.FrameworkInfo, suppressed ...string) error {
	f, err := a.framework(info.GetId().GetValue())
	if err != nil {
		return err
	}
	sub, err := a.subscriptionOf(info, suppressed)
	if err != nil {
		return failed("update framework", f.id, err)
	}
	a.subscribe(f, sub)
	return nil
}

func (a *Allocator) subscribe(f *framework, sub subscription) {
	// Join first, so that no ancestor of both an old and a new role forgets its count.
	for role := range sub.roles {
		a.join(a.seat(f, role))
	}
	for _, s := range f.sortedSeats() {
		terms, subscribed := sub.roles[s.role]
		if s.subscribed && !subscribed || s.suppressed && !terms.suppressed {
			a.dropFilters(s.holdings)
		}
		s.terms, s.subscribed = terms, subscribed
		s.barriers, s.hidden = barriersFor(sub.capabilities, s.role), hiddenFrom(sub.capabilities)
		a.review(s)
	}
	a.era++
}

// RemoveFramework frees all that a framework holds, and forgets it and its
// filters. It also takes one that agents have reported but nobody has added.
func (a *Allocator) RemoveFramework(framework string) error {
	f := a.frameworks[framework]
	if f == nil {
		return notFound("framework", framework)
	}
	for _, s := range f.sortedSeats() {
		for _, h := range slices.Clone(s.holdings) {
			g, held := h.agent, h.held()
			a.discard(h)
			a.free(g, held)
		}
		s.subscribed = false
		a.review(s)
	}
	delete(a.frameworks, framework)
	return nil
}

// DeactivateFramework stops a framework's offers and drops all its filters.
// What it holds stays, and so do its suppressed roles.
func (a *Allocator) DeactivateFramework(framework string) error {
	return a.setFrameworkInactive(framework, true)
}

// ActivateFramework resumes a framework's offers.
func (a *Allocator) ActivateFramework(framework string) error {
	return a.setFrameworkInactive(framework, false)
}

func (a *Allocator) setFrameworkInactive(id string, inactive bool) error {
	f, err := a.framework(id)
	if err != nil {
		return err
	}
	f.inactive = inactive
	for _, s := range f.sortedSeats() {
		if inactive {
			a.dropFilters(s.holdings)
		}
		a.review(s)
	}
	return nil
}

// Suppress stops a framework's offers for some of its roles, or for all if none is given.
func (a *Allocator) Suppress(framework string, roles ...string) error {
	seats, err := a.subscribedSeats("suppress", framework, roles)
	for _, s := range seats {
		s.suppressed = true
		a.review(s)
	}
	return err
}

// Revive undoes [Allocator.Suppress] for some of a framework's roles, or for
// all if none is given, and drops its filters for them. An inactive framework
// stays inactive.
func (a *Allocator) Revive(framework string, roles ...string) error {
	seats, err := a.subscribedSeats("revive", framework, roles)
	for _, s := range seats {
		s.suppressed = false
		a.dropFilters(s.holdings)
		a.review(s)
	}
	return err
}

func (a *Allocator) subscribedSeats(event, id string, roles []string) ([]*seat, error) {
	f, err := a.framework(id)
	if err != nil {
		return nil, err
	}
	if len(roles) == 0 {
		return slices.DeleteFunc(f.sortedSeats(), func(s *seat) bool { return !s.subscribed }), nil
	}
	seats := make([]*seat, len(roles))
	for i, role := range roles {
		if seats[i] = f.seats[role]; seats[i] == nil || !seats[i].subscribed {
			return nil, failed(event+" framework", id, notSubscribed(role))
		}
	}
	return seats, nil
}

// framework returns one that has been added.
func (a *Allocator) framework(id string) (*framework, error) {
	if f := a.frameworks[id]; f != nil && f.added {
		return f, nil
	}
	return nil, notFound("framework", id)
}

func (a *Allocator) frameworkOrStandIn(id string) *framework {
	f := a.frameworks[id]
	if f == nil {
		f = &framework{id: id, seats: map[string]*seat{}}
		put(&a.frameworks, id, f)
	}
	return f
}
