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
	byKey   map[filterKey]*filter
}

// A filter is the rules of a task that do not depend on any other task, and the
// pools that pass them. Tasks with the same rules share one.
type filter struct {
	filterKey
	rules   []matchedRule
	allowed *packing.Set
	// lastWithRoom is a pool that had room for the last shape that asked, or -1.
	lastWithRoom int
	// eligible has, for some fields, the codes of the allowed pools' values.
	eligible map[string][]int
	survey   *survey
}

type filterKey struct {
	constraints, role                       string
	stateful, allowMaintenance, allowRemote bool
	// ignoresDrain says that only a maintenance window that is open keeps the task away.
	ignoresDrain bool
}

// A matchedRule is a constraint with its answer for each value of its field.
type matchedRule struct {
	rule    *constraint.Rule
	column  *constraint.Column
	matches []bool
}

// A refusal is why one pool does not take a task. The zero refusal is none.
type refusal struct {
	cause   Cause
	subject string
}

func (r refusal) Error() string { return r.cause.phrase(r.subject, true) }

// filterFor returns the filter of a task, and makes it if no earlier task had the same.
func (s *filterSet) filterFor(task *waitingTask) *filter {
	namesDomain := func(c Constraint) bool { return c.Field() == "@region" || c.Field() == "@zone" }
	key := filterKey{
		constraints:      task.Constraints.String(),
		role:             task.Role,
		stateful:         task.isStateful(),
		allowMaintenance: task.AllowMaintenance,
		allowRemote:      task.AllowRemote || slices.ContainsFunc(task.Constraints, namesDomain),
	}
	rules := task.Constraints.rules()
	if task.reservation != nil {
		// The task cannot move its data, so it is not kept from it for the sake of a better place.
		rules = nil
		key.constraints, key.allowRemote, key.ignoresDrain = "", true, true
	}
	if known := s.byKey[key]; known != nil {
		return known
	}
	f := &filter{filterKey: key, lastWithRoom: -1, eligible: map[string][]int{}}
	for _, rule := range rules {
		column := s.pools.column(rule.Field)
		f.rules = append(f.rules, matchedRule{rule, column, column.Matching(rule)})
	}
	f.allowed = packing.NewSet(len(s.pools.list), func(pool int) bool { return s.refusal(f, pool).cause == "" })
	s.byKey[key] = f
	return f
}

// refusal returns the first rule of a filter that a pool breaks.
func (s *filterSet) refusal(f *filter, pool int) refusal {
	offer := &s.pools.list[pool].given
	region := s.pools.list[pool].agent.Domain.Region
	switch {
	case f.role != "" && offer.Role() != "" && offer.Role() != f.role:
		return refusal{cause: CauseRole}
	case f.stateful && reservationRole(*offer, f.role) == "":
		return refusal{cause: CauseNoRole}
	case !f.allowMaintenance && s.options.avoids(offer.Unavailability(), f.ignoresDrain):
		return refusal{cause: CauseMaintenance}
	case !f.allowRemote && s.options.Region != "" && region != "" && region != s.options.Region:
		return refusal{cause: CauseRegion}
	}
	for i := range f.rules {
		if rule := &f.rules[i]; !rule.matches[rule.column.Codes[pool]] {
			return refusal{CauseConstraint, rule.rule.String()}
		}
	}
	return refusal{}
}

// eligibleCodes returns the values that the allowed pools have for a field.
func (f *filter) eligibleCodes(field string, column *constraint.Column) []int {
	codes, known := f.eligible[field]
	if !known {
		codes = column.CodesOf(f.allowed.Members())
		f.eligible[field] = codes
	}
	return codes
}
