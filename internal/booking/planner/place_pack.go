package planner

import (
	"math"

	"github.com/allot/allot/internal/booking/timeline"
)

// A draft is a placement of a job that is being built. It is all that the ways of
// placing have in common, and each is handed it as an argument.
type draft struct {
	job     job
	runs    []Run
	budget  timeline.Budget // budget is what is left to build it.
	average averageLimit

	// These are working memory.
	waves  []wave
	pieces []timeline.Piece
	adder  timeline.Adder
	beside timeline.Steps
}

// keep drops all but the first n runs.
func (d *draft) keep(n int) { d.runs = d.runs[:n] }

// subtract makes dst what runs leave of room.
func (d *draft) subtract(dst, room *timeline.Steps, runs []Run) {
	d.pieces = d.pieces[:0]
	for _, run := range runs {
		d.pieces = append(d.pieces, d.job.piece(run))
	}
	d.adder.Add(dst, room, d.pieces, -1)
	d.budget.Spend(dst.Len())
}

// A packing asks for gangs of one stage between two times.
type packing struct {
	stage    *stage
	room     *timeline.Steps // room is counted in gangs.
	gangs    int64
	from, to int64
	width    int64 // width is the most gangs that may run side by side.
	unbroken bool  // unbroken asks that some gang runs from the very start until the last ends.
}

// A wave is gangs that start together: the last of one run, so far.
type wave struct {
	end, gangs int64
	run        int // run is its index in the draft.
}

// pack appends runs that start each gang as early as it can, and returns when the
// last ends. No placement within the room ends sooner, so if this one fails there
// is none. Then nothing is appended.
func (d *draft) pack(p packing) (end int64, ok bool) {
	var (
		length   = p.stage.length
		firstRun = len(d.runs)
		now      = p.from
		step     = timeline.Index(p.room.Times, now)
		left     = p.gangs
		done     int   // The waves from d.waves[done] on are under way,
		busy     int64 // and have so many gangs.
	)
	d.waves = d.waves[:0]
	for now+length <= p.to && d.budget.Spend(1) {
		for p.room.Times[step+1] <= now {
			step++
		}
		ended := wave{run: -1}
		for ; done < len(d.waves) && d.waves[done].end <= now; done++ {
			ended = d.waves[done]
			busy -= ended.gangs
		}
		gangs, retry := d.roomToStart(&p, step, now, d.waves[done:], busy)
		gangs = min(gangs, left)
		if gangs > 0 {
			d.startWave(p.stage, now, gangs, ended)
			busy += gangs
			left -= gangs
			// While the room is full and unchanged, each wave is followed by its like.
			if left >= busy && busy == min(p.room.Values[step], p.width) {
				repeats := min((min(p.room.Times[step+1], p.to)-now)/length-1, left/busy)
				if repeats > 0 {
					d.repeatWaves(d.waves[done:], repeats, length)
					now += repeats * length
					left -= repeats * busy
					retry = d.waves[done].end
				}
			}
			if left == 0 {
				return now + length, true
			}
			retry = min(retry, now+length)
		}
		if p.unbroken && (busy == 0 || retry > d.waves[len(d.waves)-1].end) {
			break
		}
		now = retry
	}
	d.keep(firstRun)
	return 0, false
}

// startWave starts gangs. They prolong the run of the wave that ended last, if
// they take its place exactly.
func (d *draft) startWave(st *stage, now, gangs int64, ended wave) {
	run := ended.run
	if ended.end == now && ended.gangs == gangs {
		d.runs[run].Waves++
	} else {
		run = len(d.runs)
		d.runs = append(d.runs, Run{Stage: st.index, Start: now, Gangs: gangs, Waves: 1})
	}
	d.waves = append(d.waves, wave{end: now + st.length, gangs: gangs, run: run})
}

// roomToStart returns how many gangs can start now, which lies in the given step.
// Once those have, no more can before retry, unless they have ended.
func (d *draft) roomToStart(p *packing, step int, now int64, underWay []wave, busy int64) (gangs, retry int64) {
	firstStep := step
	gangs = math.MaxInt64
	for at, end := now, now+p.stage.length; at < end; at = p.room.Times[step] {
		for len(underWay) > 0 && underWay[0].end <= at {
			busy -= underWay[0].gangs
			underWay = underWay[1:]
		}
		spare := min(p.room.Values[step], p.width) - busy
		step++
		if spare <= gangs {
			gangs, retry = spare, p.room.Times[step]
			if len(underWay) > 0 {
				retry = min(retry, underWay[0].end)
			}
		}
	}
	d.budget.Spend((step - firstStep) / 4)
	return gangs, retry
}

// repeatWaves adds so many more waves to the runs under way.
func (d *draft) repeatWaves(underWay []wave, repeats, length int64) {
	for i := range underWay {
		underWay[i].end += repeats * length
		d.runs[underWay[i].run].Waves += repeats
	}
}
