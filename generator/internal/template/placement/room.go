package placement

// This file has bounds on what some pools can hold. They may be too high, and never too low.

import (
	"slices"

	"github.com/allot/allot/internal/place/constraint"
)

// roomFor returns a number of a shape's tasks that some pools cannot exceed.
func (p *poolSet) roomFor(s *shape, within []int) int {
	var pools, room []int
	total, most := 0, s.left()
	if s.oneAPool {
		most = min(most, 1)
	}
	for _, pool := range within {
		if !p.hasRoom(s, pool) {
			continue
		}
		times := p.free[pool].Times(s.demand, most)
		total += times
		if len(s.counters) > 0 {
			pools = append(pools, pool)
			room = append(room, times)
		}
	}
	for _, counter := range s.counters {
		total = min(total, counter.Bound(pools, room))
	}
	return total
}

// mayHold reports false if some pools surely cannot take what is left of some shapes.
func (p *poolSet) mayHold(shapes []*shape, pools []int) bool {
	demand := make([]float64, len(p.dimensions.names))
	for _, s := range shapes {
		own := s.model().reservation
		switch {
		case s.left() == 0:
		case own != nil && own.pool < 0:
			return false
		case own == nil && p.roomFor(s, pools) < s.left():
			return false
		}
		addAmounts(demand, s.demand, s.left())
	}
	supply := make([]float64, len(p.dimensions.names))
	for _, pool := range pools {
		if slices.ContainsFunc(shapes, func(s *shape) bool { return s.left() > 0 && p.hasRoom(s, pool) }) {
			addAmounts(supply, p.free[pool], 1)
		}
	}
	return !exceeds(demand, supply)
}

// supply returns what all the pools have free.
func (p *poolSet) supply() []float64 {
	supply := make([]float64, len(p.dimensions.names))
	for _, free := range p.free {
		addAmounts(supply, free, 1)
	}
	return supply
}

// lackSupplyFor reports whether some gangs ask for more than all the pools have.
func (p *poolSet) lackSupplyFor(gangs []*gang) bool {
	demand := make([]float64, len(p.dimensions.names))
	for _, g := range gangs {
		for _, s := range g.shapes {
			addAmounts(demand, s.demand, s.left())
		}
	}
	return exceeds(demand, p.supply())
}

// roomFor is poolSet.roomFor for a subset of any size. In a large one it stops as soon as
// it has found room for what is left of the shape.
func (r *ranker) roomFor(s *shape, within *subset) int {
	if r.pools.isSmall(within) {
		return r.pools.roomFor(s, r.pools.membersOf(within))
	}
	wanted := s.left()
	for _, counter := range s.counters {
		wanted = counter.Capacity(wanted)
	}
	var pools []int
	next := r.withRoom(s, within)
	for checkAt := 1; ; {
		entry, found := next()
		if !found {
			return r.pools.roomFor(s, pools)
		}
		pools = append(pools, entry.ID)
		if len(pools) == checkAt {
			if r.pools.roomFor(s, pools) >= wanted {
				return wanted
			}
			checkAt *= 2
		}
	}
}

// mayHoldEach reports false if a subset surely cannot take what is left of one of some shapes.
func (r *ranker) mayHoldEach(shapes []*shape, within *subset) bool {
	return !slices.ContainsFunc(shapes, func(s *shape) bool {
		if own := s.model().reservation; own != nil {
			return s.left() > 0 && own.pool < 0
		}
		return s.left() > 0 && r.roomFor(s, within) < s.left()
	})
}

// enoughPools returns some pools of a subset that can take what is left of some shapes,
// if the whole subset can. Unless the subset is nil, its pools must share all the values
// that the tasks have to. It reports false if it would have to look at more than limit.
//
// A task that is moved to a pool that no other task of these has touched, and whose
// values none has used, breaks no limit and takes no one's room. So once a shape has more
// such pools than the other tasks could spoil, it needs no others.
func (r *ranker) enoughPools(shapes []*shape, within *subset, limit int) (pools []int, found bool) {
	members := r.pools.membersOf(within)
	tasks := tasksLeft(shapes)
	if r.pools.isSmall(within) || len(members)/len(shapes) <= tasks {
		return members, true
	}
	cannotMove := func(s *shape) bool { return !s.isAmounts() || s.canOpenUp() || within == nil && s.colocatedBy != "" }
	if slices.ContainsFunc(shapes, cannotMove) {
		return members, len(members) <= limit/len(shapes)
	}
	for _, s := range shapes {
		limits := slices.DeleteFunc(slices.Clone(s.counters), func(c *constraint.Counter) bool { return c.Rule.Colocates() })
		used := map[columnValue]bool{}
		next := r.withRoom(s, within)
		// Each other task spoils at most one of the pools for each limit.
		for wanted := tasks * max(len(limits), 1); wanted > 0; {
			entry, found := next()
			if !found {
				break
			}
			pools = append(pools, entry.ID)
			if s.countRefusal(entry.ID).cause == "" && useValues(used, limits, entry.ID) {
				wanted--
			} else {
				limit--
			}
			if limit < 0 {
				return nil, false
			}
		}
	}
	slices.Sort(pools)
	return slices.Compact(pools), true
}

// useValues marks a pool's values in the columns of some counters as used, unless one
// of them is used already. It reports whether it did.
func useValues(used map[columnValue]bool, counters []*constraint.Counter, pool int) bool {
	valueFor := func(c *constraint.Counter) columnValue { return columnValue{c.Column, c.Column.Codes[pool]} }
	if slices.ContainsFunc(counters, func(c *constraint.Counter) bool { return used[valueFor(c)] }) {
		return false
	}
	for _, counter := range counters {
		used[valueFor(counter)] = true
	}
	return true
}
