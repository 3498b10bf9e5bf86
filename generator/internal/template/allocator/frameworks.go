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
	// subscriptions has the role as its key.
	subscriptions map[string]*subscription
}

// sortedSubscriptions returns a new list, which stays whole while subscriptions come and go.
func (f *framework) sortedSubscriptions() []*subscription {
	list := make([]*subscription, 0, len(f.subscriptions))
	for _, role := range sortedKeys(f.subscriptions) {
		list = append(list, f.subscriptions[role])
	}
	return list
}

func (f *framework) subscribesTo(role string) bool {
	sub := f.subscriptions[role]
	return sub != nil && sub.subscribed
}

// AddFramework adds an active framework. It reads info's ID, role or roles,
// capabilities and offer_filters. The framework gets no offers for the
// suppressed roles, which must be among its own, until [Allocator.Revive].
func (a *Allocator) AddFramework(info *pb.FrameworkInfo, suppressed ...string) error {
	id := info.GetId().GetValue()
	if id == "" {
		return failed("add framework", info.GetName(), errNoID)
	}
	if known := a.frameworks[id]; known != nil && known.added {
		return failed("add framework", id, ErrExists)
	}
	asked, err := a.readRegistration(info, suppressed)
	if err != nil {
		return failed("add framework", id, err)
	}
	framework := a.frameworkOrStandIn(id)
	framework.added = true
	a.register(framework, asked)

	// What agents have reported for it counts from now on.
	for _, sub := range framework.sortedSubscriptions() {
		for _, held := range sub.holdings.list() {
			a.chargeOutsideCycle(held, held.all())
			a.tree.Count(sub.node)
		}
	}
	return nil
}

// UpdateFramework replaces a framework's roles, capabilities, offer_filters and
// suppressed roles. It drops the filters for roles that it leaves, and for
// those that are no longer suppressed. What it holds stays, and so do the offer
// constraints for the roles that it keeps.
func (a *Allocator) UpdateFramework(info *pb.FrameworkInfo, suppressed ...string) error {
	framework, err := a.framework(info.GetId().GetValue())
	if err != nil {
		return err
	}
	asked, err := a.readRegistration(info, suppressed)
	if err != nil {
		return failed("update framework", framework.id, err)
	}
	a.register(framework, asked)
	return nil
}

func (a *Allocator) register(framework *framework, asked registration) {
	// It joins first, so that no ancestor of both an old and a new role forgets its count.
	for role := range asked {
		a.join(a.subscriptionOf(framework, role))
	}
	for _, sub := range framework.sortedSubscriptions() {
		if wanted := asked[sub.role]; wanted != nil {
			sub.subscribe(*wanted)
		} else if sub.subscribed {
			sub.unsubscribe()
		}
		a.review(sub)
	}
}

func (s *subscription) subscribe(wanted terms) {
	if s.suppressed && !wanted.suppressed {
		s.dropFilters()
	}
	s.subscribed = true
	s.terms = wanted
}

func (s *subscription) unsubscribe() {
	s.dropFilters()
	s.subscribed = false
	s.terms = terms{}
	s.constraints = nil
}

// RemoveFramework frees all that a framework holds, and forgets it and its
// filters. It also takes one that agents have reported but nobody has added.
func (a *Allocator) RemoveFramework(frameworkID string) error {
	framework := a.frameworks[frameworkID]
	if framework == nil {
		return notFound("framework", frameworkID)
	}
	for _, sub := range framework.sortedSubscriptions() {
		for _, held := range sub.holdings.list() {
			agent, resources := held.agent, held.all()
			a.discard(held)
			a.makeFree(agent, resources, false)
		}
		sub.unsubscribe()
		a.review(sub)
	}
	delete(a.frameworks, frameworkID)
	return nil
}

// DeactivateFramework stops a framework's offers and drops all its filters.
// What it holds stays, and so do its suppressed roles.
func (a *Allocator) DeactivateFramework(frameworkID string) error {
	framework, err := a.framework(frameworkID)
	if err != nil {
		return err
	}
	framework.inactive = true
	for _, sub := range framework.sortedSubscriptions() {
		sub.dropFilters()
		a.review(sub)
	}
	return nil
}

// ActivateFramework resumes a framework's offers.
func (a *Allocator) ActivateFramework(frameworkID string) error {
	framework, err := a.framework(frameworkID)
	if err != nil || !framework.inactive {
		return err
	}
	framework.inactive = false
	for _, sub := range framework.sortedSubscriptions() {
		a.review(sub)
	}
	return nil
}

// Suppress stops a framework's offers for some of its roles, or for all if none is given.
func (a *Allocator) Suppress(frameworkID string, roles ...string) error {
	list, err := a.subscriptionsFor("suppress framework", frameworkID, roles)
	if err != nil {
		return err
	}
	for _, sub := range list {
		sub.suppressed = true
		a.review(sub)
	}
	return nil
}

// Revive undoes [Allocator.Suppress] for some of a framework's roles, or for
// all if none is given, and drops its filters for them. An inactive framework
// stays inactive.
func (a *Allocator) Revive(frameworkID string, roles ...string) error {
	list, err := a.subscriptionsFor("revive framework", frameworkID, roles)
	if err != nil {
		return err
	}
	for _, sub := range list {
		if sub.suppressed || sub.hasFilters {
			sub.suppressed = false
			sub.dropFilters()
			a.review(sub)
		}
	}
	return nil
}

// subscriptionsFor returns those of a framework for some of its roles, or for all if none is given.
func (a *Allocator) subscriptionsFor(event, frameworkID string, roles []string) ([]*subscription, error) {
	framework, err := a.framework(frameworkID)
	if err != nil {
		return nil, err
	}
	if len(roles) == 0 {
		return slices.DeleteFunc(framework.sortedSubscriptions(), func(sub *subscription) bool { return !sub.subscribed }), nil
	}
	list := make([]*subscription, len(roles))
	for i, role := range roles {
		if !framework.subscribesTo(role) {
			return nil, failed(event, frameworkID, notSubscribed(role))
		}
		list[i] = framework.subscriptions[role]
	}
	return list, nil
}

// framework returns one that has been added.
func (a *Allocator) framework(id string) (*framework, error) {
	if found := a.frameworks[id]; found != nil && found.added {
		return found, nil
	}
	return nil, notFound("framework", id)
}

func (a *Allocator) frameworkOrStandIn(id string) *framework {
	found := a.frameworks[id]
	if found == nil {
		found = &framework{id: id, subscriptions: map[string]*subscription{}}
		put(&a.frameworks, id, found)
	}
	return found
}
