package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
)

// A filterSet is the filters of one call of Place.
type filterSet struct {
	pools   *poolSet
	options Options
	// roots has the filters that look only at the terms of an offer.
	roots map[offerTerms]*filter
}

// A filter is the rules of a task that do not depend on any other task, and the
// pools that pass them. It is another filter and one more rule, so tasks share a
// filter as far as their rules agree, and a rule that allows few pools costs only those.
type filter struct {
	terms   offerTerms
	allowed *packing.Set
	// parent is nil in a filter that has only its terms. In any other, refused is
	// why a pool that the parent allows is not allowed.
	parent   *filter
	refused  refusal
	children map[childKey]*filter

	// lastWithRoom is a pool that had room for the last shape that asked, or -1.
	lastWithRoom int
	// eligible has, for some fields, the codes of the allowed pools' values.
	eligible map[string][]int
	survey   *survey
}

// A childKey names the last rule of a filter. One of its fields is set.
type childKey struct {
	constraint string
	rarity     rarity
}

// offerTerms is what a task asks of an offer, apart from resources and constraints.
type offerTerms struct {
	role                                    string
	stateful, allowMaintenance, allowRemote bool
	// ignoresDrain says that only a maintenance window that is open keeps the task away.
	ignoresDrain bool
}

// A refusal is why one pool does not take a task. The zero refusal is none.
type refusal struct {
	cause   Cause
	subject string
}

func (r refusal) Error() string { return r.cause.phrase(r.subject, true) }

// rules returns the constraints that bind a task. One that has a reservation cannot
// move its data, so it is not kept from it for the sake of a better place.
func (t *waitingTask) rules() []*constraint.Rule {
	if t.reservation != nil {
		return nil
	}
	return t.Constraints.rules()
}

// filterFor returns the filter of a task.
func (s *filterSet) filterFor(task *waitingTask) *filter {
	namesDomain := func(c Constraint) bool { return c.Field() == "@region" || c.Field() == "@zone" }
	f := s.root(offerTerms{
		role:             task.Role,
		stateful:         task.isStateful(),
		allowMaintenance: task.AllowMaintenance,
		allowRemote:      task.AllowRemote || task.reservation != nil || slices.ContainsFunc(task.Constraints, namesDomain),
		ignoresDrain:     task.reservation != nil,
	})
	for _, rule := range task.rules() {
		parent := f
		f = s.child(parent, childKey{constraint: rule.String()}, func() []int { return s.matching(parent.allowed, rule) })
	}
	return f
}

func (s *filterSet) root(terms offerTerms) *filter {
	if s.roots[terms] == nil {
		allowed := packing.NewSet(len(s.pools.list), func(pool int) bool { return s.termsRefusal(terms, pool).cause == "" })
		s.roots[terms] = &filter{terms: terms, allowed: allowed, lastWithRoom: -1}
	}
	return s.roots[terms]
}

// child returns a filter with one more rule. passing is called only if that is a new
// filter, and returns those of the parent's pools that pass the rule.
func (s *filterSet) child(parent *filter, key childKey, passing func() []int) *filter {
	if known := parent.children[key]; known != nil {
		return known
	}
	f := &filter{terms: parent.terms, allowed: parent.allowed, parent: parent, lastWithRoom: -1}
	f.refused = refusal{CauseConstraint, key.constraint}
	if key.constraint == "" {
		f.refused = refusal{CauseShort, key.rarity.name}
	}
	if pools := passing(); len(pools) < parent.allowed.Len() {
		f.allowed = packing.SetOf(len(s.pools.list), pools)
	}
	if parent.children == nil {
		parent.children = map[childKey]*filter{}
	}
	parent.children[key] = f
	return f
}

// matching returns those of some pools that match a rule.
func (s *filterSet) matching(among *packing.Set, rule *constraint.Rule) []int {
	column := s.pools.column(rule.Field)
	if named, found := column.Named(rule, among.Len()); found {
		return slices.DeleteFunc(named, func(pool int) bool { return !among.Has(pool) })
	}
	if among.Len() < len(column.Values) {
		return slices.DeleteFunc(among.Members(), func(pool int) bool { return !rule.Matches(column.Values[column.Codes[pool]]) })
	}
	matches := column.Matching(rule)
	return slices.DeleteFunc(among.Members(), func(pool int) bool { return !matches[column.Codes[pool]] })
}

// withRare returns a filter that also demands some of a rare resource, without which no fit can succeed.
func (s *filterSet) withRare(parent *filter, wanted rarity) *filter {
	return s.child(parent, childKey{rarity: wanted}, func() []int {
		among, offering := parent.allowed, s.pools.offering(wanted)
		if among.Len() < len(offering) {
			return slices.DeleteFunc(among.Members(), func(pool int) bool { return !isAmong(offering, pool) })
		}
		return slices.DeleteFunc(slices.Clone(offering), func(pool int) bool { return !among.Has(pool) })
	})
}

func isAmong(sorted []int, pool int) bool {
	_, found := slices.BinarySearch(sorted, pool)
	return found
}

// refusal returns the first rule of a filter that a pool breaks.
func (s *filterSet) refusal(f *filter, pool int) refusal {
	if f.allowed.Has(pool) {
		return refusal{}
	}
	for ; f.parent != nil; f = f.parent {
		if f.parent.allowed.Has(pool) {
			return f.refused
		}
	}
	return s.termsRefusal(f.terms, pool)
}

func (s *filterSet) termsRefusal(terms offerTerms, pool int) refusal {
	offer := &s.pools.list[pool].given
	region := s.pools.list[pool].agent.Domain.Region
	switch {
	case terms.role != "" && offer.Role() != "" && offer.Role() != terms.role:
		return refusal{cause: CauseRole}
	case terms.stateful && reservationRole(*offer, terms.role) == "":
		return refusal{cause: CauseNoRole}
	case !terms.allowMaintenance && s.options.avoids(offer.Unavailability(), terms.ignoresDrain):
		return refusal{cause: CauseMaintenance}
	case !terms.allowRemote && s.options.Region != "" && region != "" && region != s.options.Region:
		return refusal{cause: CauseRegion}
	}
	return refusal{}
}

// eligibleCodes returns the values that the allowed pools have for a field.
func (f *filter) eligibleCodes(field string, column *constraint.Column) []int {
	codes, known := f.eligible[field]
	if known {
		return codes
	}
	if f.eligible == nil {
		f.eligible = map[string][]int{}
	}
	f.eligible[field] = column.CodesOf(f.allowed.Members())
	return f.eligible[field]
}
