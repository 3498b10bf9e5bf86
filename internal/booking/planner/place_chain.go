package planner

import (
	"iter"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// chain places the stages back to back, given the room of each.
//
// A chain that fits can slide earlier until some stage starts where its room
// changes. So each such time is tried for each stage, and the chain that ends
// soonest is kept.
func (p *placer) chain(d *draft, stageRooms []gangRoom) bool {
	for _, mayStretch := range []bool{false, true} {
		p.best = p.best[:0]
		bestEnd := int64(timeline.Forever)
		for i := range stageRooms {
			for start := range chainStarts(d, &stageRooms[i]) {
				if !d.buildChain(stageRooms, i, start, mayStretch) || !d.averageAllows(d.runs) {
					continue
				}
				if end := d.job.span(d.runs).End; end < bestEnd {
					p.best = append(p.best[:0], d.runs...)
					bestEnd = end
				}
				break
			}
		}
		if len(p.best) > 0 {
			d.runs, p.best = p.best, d.runs
			return true
		}
	}
	return false
}

// extraStarts is how many more starts are spread over the horizon when the
// user's average, which the room does not show, may decide.
const extraStarts = 32

// chainStarts yields, in order, the times at which a chain might start a stage.
func chainStarts(d *draft, stageRoom *gangRoom) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		st, room := stageRoom.stage, &stageRoom.counts
		stride := int64(timeline.Forever)
		if d.average.applies {
			stride = roundUp((room.End()-room.Start())/extraStarts+1, d.job.step)
		}
		for i, gangs := range room.Values {
			for start := room.Times[i]; gangs > 0 && start < room.Times[i+1]; start += stride {
				if !d.budget.Spend(1) || !yield(start) {
					return
				}
			}
		}
		if d.average.applies && st == d.job.stages[len(d.job.stages)-1] {
			yield(room.End() - st.length)
		}
	}
}

// buildChain makes the draft a placement in which the stages follow each other
// with no idle moment, and stage i starts at the given time. That stage and the
// later ones are packed forward, and the earlier ones backward.
// With mayStretch, a stage may last longer than it needs to, so as to carry the
// chain over a time at which the next one has no room.
func (d *draft) buildChain(stageRooms []gangRoom, i int, start int64, mayStretch bool) bool {
	d.keep(0)
	return d.link(stageRooms, i, forward, start, mayStretch) && d.link(stageRooms, i-1, backward, -start, mayStretch)
}

// link packs stage i without a break from start, then the stages beyond it.
func (d *draft) link(stageRooms []gangRoom, i int, dir direction, start int64, mayStretch bool) bool {
	if i < 0 || i == len(stageRooms) {
		return true
	}
	st, next := stageRooms[i].stage, i+int(dir)
	firstRun := len(d.runs)
	p := stageRooms[i].packing(dir, start)
	p.unbroken = true
	end, packed := d.pack(p)
	if !packed {
		return false
	}
	latestEnd := start + min(times(st.gangs, st.length), p.to-start)
	for {
		st.toRealTime(d.runs[firstRun:], dir)
		if packed && d.link(stageRooms, next, dir, end, mayStretch) {
			return true
		}
		d.keep(firstRun)
		if !mayStretch || end >= latestEnd || d.budget.Spent() {
			return false
		}
		changes := stageRooms[next].going(dir).Times
		end = min(changes[timeline.Index(changes, end)+1], latestEnd)
		packed = d.stretch(p, end)
	}
}

// oneGang is a gang, in a room that is counted in gangs.
var oneGang = []int64{1}

// stretch appends a placement that lasts from p.from until end exactly. One gang
// after another covers that time, and the rest are packed beside them.
func (d *draft) stretch(p packing, end int64) bool {
	st := p.stage
	cover := []Run{{Stage: st.index, Start: p.from, Gangs: 1, Waves: (end - p.from) / st.length}}
	if (end-p.from)%st.length != 0 {
		cover = append(cover, Run{Stage: st.index, Start: end - st.length, Gangs: 1, Waves: 1})
	}
	d.pieces = d.pieces[:0]
	for _, run := range cover {
		d.pieces = append(d.pieces, run.piece(oneGang, st.length))
		p.gangs -= run.Waves
	}
	d.adder.Add(&d.beside, p.room, d.pieces, -1)
	d.budget.Spend(d.beside.Len())
	if slices.Min(d.beside.Values) < 0 {
		return false
	}
	if p.gangs > 0 {
		p.room, p.to, p.unbroken = &d.beside, end, false
		if _, ok := d.pack(p); !ok {
			return false
		}
	}
	d.runs = append(d.runs, cover...)
	return true
}
