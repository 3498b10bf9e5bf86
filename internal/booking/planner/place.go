package planner

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// A placer places a job in the quick ways. Each takes the room as its input, and
// on success leaves a placement in the draft that the user's average allows. A
// failure proves nothing, except that of packLoosely.
type placer struct {
	job     *job
	draft   *draft
	average *averageLimit
	chainer *chainer

	// These are working memory.
	best                   []Run
	rest, scratch, lowered timeline.Steps
}

// packLoosely reports whether the stages fit the room if they may leave gaps or,
// under All, if each has it to itself. If not, no placement exists. It measures
// the stages, and leaves their earliest such placement in the draft.
func (p *placer) packLoosely(room *timeline.Steps) bool {
	p.draft.keep(0)
	from := p.job.window.Start
	for _, st := range p.job.stages {
		st.measure(room)
		end, ok := p.draft.pack(st.packing(forward, from))
		if !ok {
			return false
		}
		if p.job.interpreter != All {
			from = end
		}
	}
	return true
}

// arrange turns what packLoosely found into a legal placement. If the job wants
// the earliest start, it is packed against the end of the room only as a last resort.
func (p *placer) arrange(room *timeline.Steps, lastResort bool) bool {
	switch {
	case p.job.interpreter == All && p.job.earliest:
		return p.permute(room, forward) || lastResort && p.permute(room, backward)
	case p.job.interpreter == All:
		return p.permute(room, directions...)
	case p.job.interpreter == NoGap:
		return p.chain()
	}
	return p.average.allows(p.draft.runs)
}

// maxOrders is how many orders of the stages permute tries: all, for four.
const maxOrders = 24

// permute packs the stages one after another, each into what the others left.
// It starts with the largest gangs, and tries other orders until one fits.
func (p *placer) permute(room *timeline.Steps, dirs ...direction) bool {
	if p.job.outgrows(room) {
		return false
	}
	order := slices.Clone(p.job.stages)
	slices.SortStableFunc(order, func(a, b *stage) int {
		return cmp.Compare(b.share*float64(b.length), a.share*float64(a.length))
	})
	found, tries := false, 0
	eachOrder(order, len(order), func() bool {
		tries++
		found = slices.ContainsFunc(dirs, func(dir direction) bool { return p.packInOrder(room, order, dir) })
		return !found && tries < maxOrders && !p.draft.budget.Spent()
	})
	return found
}

// eachOrder calls visit with the first n stages in each of their orders, until it
// returns false. The front changes first, because it matters most.
func eachOrder(order []*stage, n int, visit func() bool) bool {
	if n == 1 {
		return visit()
	}
	last := n - 1
	for i := last; i >= 0; i-- {
		order[i], order[last] = order[last], order[i]
		goOn := eachOrder(order, last, visit)
		order[i], order[last] = order[last], order[i]
		if !goOn {
			return false
		}
	}
	return true
}

func (p *placer) packInOrder(room *timeline.Steps, order []*stage, dir direction) bool {
	draft := p.draft
	draft.keep(0)
	p.rest.Set(room)
	subtracted := 0 // So many runs have been taken out of p.rest.
	for _, st := range order {
		if len(draft.runs) > 0 {
			draft.subtract(&p.scratch, &p.rest, draft.runs[subtracted:])
			p.rest, p.scratch = p.scratch, p.rest
			subtracted = len(draft.runs)
		}
		st.measure(&p.rest)
		if _, ok := draft.pack(st.packing(dir, st.roomGoing(dir).Start())); !ok {
			return false
		}
		st.toRealTime(draft.runs[subtracted:], dir)
	}
	return p.average.allows(draft.runs)
}
