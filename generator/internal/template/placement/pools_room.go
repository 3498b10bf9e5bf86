package placement

// This file has bounds on what some pools can hold. They may be too high, and never too low.

import "slices"

// roomFor returns a number of a shape's tasks that some pools cannot exceed.
func (p *poolSet) roomFor(s *shape, within []int) int {
	var pools, room []int
	total := 0
	for _, pool := range within {
		if !p.hasRoom(s, pool) {
			continue
		}
		times := p.free[pool].Times(s.demand, s.left())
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
