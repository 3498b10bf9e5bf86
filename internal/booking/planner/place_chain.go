package planner

import (
	"iter"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// chain places the stages back to back, in the room that packLoosely measured.
//
// A chain that fits can slide earlier until some stage starts where its room
// changes. So each such time is tried for each stage, and the chain that ends
// soonest is kept.
func (p *placer) chain() bool {
	for _, mayStretch := range []bool{false, true} {
		p.best = p.best[:0]
		bestEnd := int64(timeline.Forever)
		for i, st := range p.job.stages {
			for start := range p.chainStarts(st) {
				if !p.chainer.build(i, start, mayStretch) || !p.average.allows(p.draft.runs) {
					continue
				}
				if end := p.job.span(p.draft.runs).End; end < bestEnd {
					p.best = append(p.best[:0], p.draft.runs...)
					bestEnd = end
				}
				break
			}
		}
		if len(p.best) > 0 {
			p.draft.runs, p.best = p.best, p.draft.runs
			return true
		}
	}
	return false
}

// extraStarts is how many more starts are spread over the horizon when the
// user's average, which the room does not show, may decide.
const extraStarts = 32

// chainStarts yields, in order, the times at which a chain might start a stage.
func (p *placer) chainStarts(st *stage) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		room := &st.gangRoom
		stride := int64(timeline.Forever)
		if p.average.applies {
			stride = roundUp((room.End()-room.Start())/extraStarts+1, p.job.step)
		}
		for i, gangs := range room.Values {
			for start := room.Times[i]; gangs > 0 && start < room.Times[i+1]; start += stride {
				if !p.draft.budget.Spend(1) || !yield(start) {
					return
				}
			}
		}
		if p.average.applies && st == p.job.stages[len(p.job.stages)-1] {
			yield(room.End() - st.length)
		}
	}
}

// A chainer builds placements in which the stages, which have been measured,
// follow each other with no idle moment.
type chainer struct {
	draft  *draft
	beside timeline.Steps // beside is working memory.
}

// build makes the draft a chain in which stage i starts at the given time. That
// stage and the later ones are packed forward, and the earlier ones backward.
// With mayStretch, a stage may last longer than it needs to, so as to carry the
// chain over a time at which the next one has no room.
func (c *chainer) build(i int, start int64, mayStretch bool) bool {
	c.draft.keep(0)
	return c.link(i, forward, start, mayStretch) && c.link(i-1, backward, -start, mayStretch)
}

// link packs stage i without a break from start, then the stages beyond it.
func (c *chainer) link(i int, dir direction, start int64, mayStretch bool) bool {
	draft, stages := c.draft, c.draft.job.stages
	if i < 0 || i == len(stages) {
		return true
	}
	st, next := stages[i], i+int(dir)
	firstRun := len(draft.runs)
	p := st.packing(dir, start)
	p.unbroken = true
	end, packed := draft.pack(p)
	if !packed {
		return false
	}
	latestEnd := start + min(times(st.gangs, st.length), p.to-start)
	for {
		st.toRealTime(draft.runs[firstRun:], dir)
		if packed && c.link(next, dir, end, mayStretch) {
			return true
		}
		draft.keep(firstRun)
		if !mayStretch || end >= latestEnd || draft.budget.Spent() {
			return false
		}
		changes := stages[next].roomGoing(dir).Times
		end = min(changes[timeline.Index(changes, end)+1], latestEnd)
		packed = c.stretch(p, end)
	}
}

// oneGang is a gang, in a room that is counted in gangs.
var oneGang = []int64{1}

// stretch appends a placement that lasts from p.from until end exactly. One gang
// after another covers that time, and the rest are packed beside them.
func (c *chainer) stretch(p packing, end int64) bool {
	draft, st := c.draft, p.stage
	cover := []Run{{Stage: st.index, Start: p.from, Gangs: 1, Waves: (end - p.from) / st.length}}
	if (end-p.from)%st.length != 0 {
		cover = append(cover, Run{Stage: st.index, Start: end - st.length, Gangs: 1, Waves: 1})
	}
	draft.pieces = draft.pieces[:0]
	for _, run := range cover {
		draft.pieces = append(draft.pieces, run.piece(oneGang, st.length))
		p.gangs -= run.Waves
	}
	draft.adder.Add(&c.beside, p.room, draft.pieces, -1)
	draft.budget.Spend(c.beside.Len())
	if slices.Min(c.beside.Values) < 0 {
		return false
	}
	if p.gangs > 0 {
		p.room, p.to, p.unbroken = &c.beside, end, false
		if _, ok := draft.pack(p); !ok {
			return false
		}
	}
	draft.runs = append(draft.runs, cover...)
	return true
}
