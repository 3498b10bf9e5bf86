package planner

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// A placer places a job in the quick ways. Each takes a draft and a room, and on
// success leaves a placement in the draft that the user's average allows. A
// failure proves nothing, except that of packLoosely. The placer itself is only
// working memory.
type placer struct {
	stageRooms             []gangRoom
	stageRoom              gangRoom
	best                   []Run
	rest, scratch, lowered timeline.Steps
}

// A loosePacking is the earliest placement of a job whose stages may leave gaps
// or, under All, each have the room to themselves. It is good until the draft or
// the placer that made it is used again.
type loosePacking struct {
	room       *timeline.Steps
	stageRooms []gangRoom // stageRooms is the room as each stage sees it.
	runs       []Run
}

// packLoosely returns the loose packing of the draft's job. If there is none, no
// placement exists.
func (p *placer) packLoosely(d *draft, room *timeline.Steps) (loosePacking, bool) {
	d.keep(0)
	p.stageRooms = resized(p.stageRooms, len(d.job.stages))
	from := d.job.window.Start
	for i, st := range d.job.stages {
		stageRoom := &p.stageRooms[i]
		stageRoom.measure(st, room)
		end, ok := d.pack(stageRoom.packing(forward, from))
		if !ok {
			return loosePacking{}, false
		}
		if d.job.interpreter != All {
			from = end
		}
	}
	return loosePacking{room: room, stageRooms: p.stageRooms, runs: d.runs}, true
}

// arrange turns a loose packing into a legal placement. If the job wants the
// earliest start, it is packed against the end of the room only as a last resort.
func (p *placer) arrange(d *draft, loose loosePacking, lastResort bool) bool {
	switch {
	case d.job.interpreter == All && d.job.earliest:
		return p.permute(d, loose.room, forward) || lastResort && p.permute(d, loose.room, backward)
	case d.job.interpreter == All:
		return p.permute(d, loose.room, directions...)
	case d.job.interpreter == NoGap:
		return p.chain(d, loose.stageRooms)
	}
	d.runs = loose.runs
	return d.averageAllows(d.runs)
}

// place packs the job loosely and arranges that.
func (p *placer) place(d *draft, room *timeline.Steps, lastResort bool) bool {
	loose, fits := p.packLoosely(d, room)
	return fits && p.arrange(d, loose, lastResort)
}

// maxOrders is how many orders of the stages permute tries: all, for four.
const maxOrders = 24

// permute packs the stages one after another, each into what the others left.
// It starts with the largest gangs, and tries other orders until one fits.
func (p *placer) permute(d *draft, room *timeline.Steps, dirs ...direction) bool {
	if d.job.outgrows(room) {
		return false
	}
	order := slices.Clone(d.job.stages)
	slices.SortStableFunc(order, func(a, b *stage) int {
		return cmp.Compare(b.share*float64(b.length), a.share*float64(a.length))
	})
	found, tries := false, 0
	eachOrder(order, len(order), func() bool {
		tries++
		found = slices.ContainsFunc(dirs, func(dir direction) bool { return p.packInOrder(d, room, order, dir) })
		return !found && tries < maxOrders && !d.budget.Spent()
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

func (p *placer) packInOrder(d *draft, room *timeline.Steps, order []*stage, dir direction) bool {
	d.keep(0)
	p.rest.Set(room)
	subtracted := 0 // So many runs have been taken out of p.rest.
	for _, st := range order {
		if len(d.runs) > 0 {
			d.subtract(&p.scratch, &p.rest, d.runs[subtracted:])
			p.rest, p.scratch = p.scratch, p.rest
			subtracted = len(d.runs)
		}
		p.stageRoom.measure(st, &p.rest)
		if _, ok := d.pack(p.stageRoom.packing(dir, p.stageRoom.going(dir).Start())); !ok {
			return false
		}
		st.toRealTime(d.runs[subtracted:], dir)
	}
	return d.averageAllows(d.runs)
}
