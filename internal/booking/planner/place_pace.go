package planner

import (
	"sort"

	"github.com/allot/allot/internal/booking/timeline"
)

// pace starts each gang as early as the room and the user's average allow. It
// leaves the runs on trial.
func (p *placer) pace(room *timeline.Steps) bool {
	if p.job.interpreter == NoGap {
		return false
	}
	p.draft.keep(0)
	from := p.job.window.Start
	for _, st := range p.job.stages {
		if !p.paceStage(room, st, from) {
			return false
		}
		if p.job.interpreter == Ordered {
			from = p.job.span(p.draft.runs).End
		}
	}
	return true
}

// exactWaits is how many times in a row pace waits no longer than it must. After
// that each wait is at least twice the one before.
const exactWaits = 16

func (p *placer) paceStage(room *timeline.Steps, st *stage, from int64) bool {
	draft := p.draft
	for left, waits := st.gangs, 0; left > 0; {
		if waits == 0 {
			draft.subtract(&p.rest, room, draft.runs)
			st.measure(&p.rest)
		}
		// Of the earliest packing of what is left, only the first run is used.
		placed := len(draft.runs)
		rest := st.packing(forward, from)
		rest.gangs = left
		if _, ok := draft.pack(rest); !ok {
			return false
		}
		run := draft.runs[placed]
		draft.keep(placed)
		from = run.Start
		if wait := p.average.wait(st, from); wait > 0 {
			waits++
			// The last start is worth a try before leaping past it.
			leap := min(int64(1)<<min(max(waits-exactWaits, 0), 50), rest.to-st.length-from)
			from += max(wait, leap)
			continue
		}
		run = p.trim(run)
		if run.Gangs == 0 || !p.average.hold(nil, run) {
			return false
		}
		draft.runs = append(draft.runs, run)
		left -= run.Gangs * run.Waves
		waits = 0
	}
	return true
}

// trim cuts a run to the most waves that the average allows, or else to the most
// gangs of its first wave.
func (p *placer) trim(run Run) Run {
	isTooMuch := func(gangs, waves int64) bool {
		return !p.average.allows([]Run{{Stage: run.Stage, Start: run.Start, Gangs: gangs, Waves: waves}})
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
func (p *placer) keepSteady(room *room, steady []int64, lastResort bool) bool {
	room.limitUser(&p.lowered, steady)
	if p.packLoosely(&p.lowered) && p.arrange(&p.lowered, lastResort) {
		return true
	}
	for halvings := 1; ; halvings++ {
		p.lowered.Set(&room.allowed)
		for i, free := range p.lowered.Values {
			p.lowered.Values[i] = min(free, steady[i%len(steady)]>>halvings)
		}
		if !p.packLoosely(&p.lowered) {
			return false
		}
		if p.arrange(&p.lowered, lastResort) {
			return true
		}
	}
}
