package planner

import (
	"sort"

	"github.com/allot/allot/internal/booking/timeline"
)

// pace starts each gang as early as the room and the user's average allow. It
// leaves the runs on trial.
func (p *placer) pace(d *draft, room *timeline.Steps) bool {
	if d.job.interpreter == NoGap {
		return false
	}
	d.keep(0)
	from := d.job.window.Start
	for _, st := range d.job.stages {
		if !p.paceStage(d, room, st, from) {
			return false
		}
		if d.job.interpreter == Ordered {
			from = d.job.span(d.runs).End
		}
	}
	return true
}

// exactWaits is how many times in a row pace waits no longer than it must. After
// that each wait is at least twice the one before.
const exactWaits = 16

func (p *placer) paceStage(d *draft, room *timeline.Steps, st *stage, from int64) bool {
	for left, waits := st.gangs, 0; left > 0; {
		if waits == 0 {
			d.subtract(&p.rest, room, d.runs)
			p.stageRoom.measure(st, &p.rest)
		}
		// Of the earliest packing of what is left, only the first run is used.
		placed := len(d.runs)
		rest := p.stageRoom.packing(forward, from)
		rest.gangs = left
		if _, ok := d.pack(rest); !ok {
			return false
		}
		run := d.runs[placed]
		d.keep(placed)
		from = run.Start
		if wait := d.waitForAverage(st, from); wait > 0 {
			waits++
			// The last start is worth a try before leaping past it.
			leap := min(int64(1)<<min(max(waits-exactWaits, 0), 50), rest.to-st.length-from)
			from += max(wait, leap)
			continue
		}
		run = trim(d, run)
		if run.Gangs == 0 || !d.holdOnTrial(nil, run) {
			return false
		}
		d.runs = append(d.runs, run)
		left -= run.Gangs * run.Waves
		waits = 0
	}
	return true
}

// trim cuts a run to the most waves that the average allows, or else to the most
// gangs of its first wave.
func trim(d *draft, run Run) Run {
	isTooMuch := func(gangs, waves int64) bool {
		return !d.averageAllows([]Run{{Stage: run.Stage, Start: run.Start, Gangs: gangs, Waves: waves}})
	}
	run.Waves = int64(sort.Search(int(run.Waves), func(n int) bool { return isTooMuch(run.Gangs, int64(n)+1) }))
	if run.Waves == 0 {
		run.Waves = 1
		run.Gangs = int64(sort.Search(int(run.Gangs), func(n int) bool { return isTooMuch(int64(n)+1, 1) }))
	}
	return run
}

// keepSteady searches a room in which the user never holds more than the
// average allows, and then ever lower ones. That suits work that must not
// pause, or is too long to pace.
func (p *placer) keepSteady(d *draft, room *room, steady []int64, lastResort bool) bool {
	room.limitUser(&p.lowered, steady)
	if p.place(d, &p.lowered, lastResort) {
		return true
	}
	for halvings := 1; ; halvings++ {
		p.lowered.Set(&room.allowed)
		for i, free := range p.lowered.Values {
			p.lowered.Values[i] = min(free, steady[i%len(steady)]>>halvings)
		}
		loose, fits := p.packLoosely(d, &p.lowered)
		if !fits {
			return false
		}
		if p.arrange(d, loose, lastResort) {
			return true
		}
	}
}
