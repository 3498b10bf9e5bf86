package sdk

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// An Offer is what is left of an offer to fit tasks to: its resources, its
// ids and role, and what it says about its agent. Get one from [OfferFromProto],
// [NewOffer] or [OfferInfo.Offer], and join several with [MergeOffers].
// [Offer.Fit] returns another Offer for the next task, and [Checker.Check] says
// whether a master would take the operations that result.
//
// The zero Offer is empty. Values are immutable, and safe to share between
// goroutines if their [Policy] is. To compare offers, compare their
// [Offer.Resources] and [Offer.Info]; [reflect.DeepEqual] looks at storage.
type Offer struct {
	// entries is as in Resources, except that what is used up stays, empty. Its
	// amounts are true only once the offer is settled.
	entries []entry
	terms   *terms // It is nil in the zero Offer.
}

// terms is what an offer hands on to what remains of it. It is never written.
type terms struct {
	role      string
	origin    *origin // It is nil if the offer says nothing about itself.
	groups    []group // They are sorted by name.
	policy    Policy
	executors []runningExecutor // They are sorted by id.
	history   *volumeHistory    // It is nil until a volume is fitted or an operation applied.
	// taken is what has been taken from a large offer, and is still in its entries.
	taken []takenPrefix
}

type runningExecutor struct {
	id        string
	resources Resources // They are empty if it ran before the offer was made.
}

var noTerms terms

// given returns the terms of o, which are empty for the zero Offer.
func (o Offer) given() *terms {
	if o.terms == nil {
		return &noTerms
	}
	return o.terms
}

// A Policy changes what [Offer.Fit] chooses. The zero Policy is the default.
type Policy struct {
	// Allow, if set, keeps a fit away from every resource for which it is false.
	// It cannot admit what is otherwise out of reach.
	Allow func(Resource) bool
	// Prefer, if set, orders resources of one name as in [slices.SortFunc]: it is
	// negative if a is to be used before b. Where it is zero the default holds,
	// which is the most specific reservation first, and unreserved last.
	Prefer func(a, b Resource) int
	// Rand, if set, picks ports and members of sets at random among the resources
	// that are preferred most. The default is the lowest first.
	Rand rand.Source
}

// NewOffer returns an offer of r from an agent where no executor runs. Its role
// is the one that r is allocated to. It is an error if there are several, since
// a task may hold resources of only one; see [Resources.ByAllocationRole].
func NewOffer(r Resources) (Offer, error) {
	name, err := r.allocationRole()
	if err != nil {
		return Offer{}, fmt.Errorf("offer: %w", err)
	}
	return newOffer(r, terms{role: name}), nil
}

// allocationRole returns the one role that r is allocated to, or "" if none.
func (r Resources) allocationRole() (string, error) {
	var found string
	for _, e := range r.entries() {
		if name := e.kind.allocation.GetRole(); found == "" {
			found = name
		} else if name != "" && name != found {
			return "", fmt.Errorf("resources are allocated to both %.80q and %.80q", found, name)
		}
	}
	return found, nil
}

// Resources returns all that o holds, within reach or not.
func (o Offer) Resources() Resources {
	o = o.settled()
	if !slices.ContainsFunc(o.entries, entry.isEmpty) {
		return Resources{base: o.entries}
	}
	return Resources{base: slices.DeleteFunc(slices.Clone(o.entries), entry.isEmpty)}
}

// Role returns the role that o is made to. It is empty for an offer from a
// master older than 1.2, and then every reservation in o is within reach.
func (o Offer) Role() string { return o.given().role }

// String returns the text of o's resources.
func (o Offer) String() string { return o.Resources().String() }

// WithPolicy returns o with p in place of its policy. What remains after a fit
// keeps that policy.
func (o Offer) WithPolicy(p Policy) Offer {
	changed := *o.given()
	changed.policy = p
	return Offer{o.entries, &changed}
}

// WithResources returns an offer of r that is otherwise like o, with its ids,
// role, agent, executors and policy. It does not allocate r to o's role, and
// what is allocated to another role is out of reach.
func (o Offer) WithResources(r Resources) Offer { return newOffer(r, *o.given()) }

// findExecutor returns where id is in t.executors, or where it would go.
func (t *terms) findExecutor(id string) (int, bool) {
	return slices.BinarySearchFunc(t.executors, id, func(e runningExecutor, id string) int { return strings.Compare(e.id, id) })
}
