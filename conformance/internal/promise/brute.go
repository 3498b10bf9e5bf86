package promise

// Place tries every placement of p whose gangs start a multiple of stride after
// the earliest time, and returns one that is legal beside the others.
func (r Rules) Place(p Promise, others []Promise, now, stride int64) (placed Promise, ok bool) {
	first := max(p.Arrival, now)
	// try places the gangs of the given stages, the next one no sooner than from.
	var try func(gangs []int, from int64) bool
	try = func(gangs []int, from int64) bool {
		if len(gangs) == 0 {
			return r.Placed(p, now) == nil
		}
		stage, n := gangs[0], len(p.Batches)
		for t, length := from, r.Length(p.Stages[stage]); t+length <= p.Deadline; t += stride {
			p.Batches = append(p.Batches[:n], Batch{stage, t, t + length, 1})
			next := t // the gangs of a stage are alike, so their order does not matter
			if len(gangs) > 1 && gangs[1] != stage {
				next = first
			}
			if (p.Interpreter < Ordered || inOrder(p) == nil) && r.Kept(now, others, p) == nil && try(gangs[1:], next) {
				return true
			}
		}
		return false
	}
	var gangs []int
	for i, s := range p.Stages {
		for range s.Gangs {
			gangs = append(gangs, i)
		}
		if p.Interpreter == Any || i == len(p.Stages)-1 {
			p.Batches = nil
			if try(gangs, first) {
				return p, true
			}
			gangs = nil
		}
	}
	return p, false
}
