package planner

import (
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// An averageLimit judges runs against the limit on a user's average. That limit
// is no part of the room, because what it allows at one time depends on what is
// taken at others. Runs are instead added to the user's timeline on trial, and
// checked there.
type averageLimit struct {
	applies bool // If it does not apply, every run is allowed.
	user    *timeline.Timeline
	window  timeline.Window

	onTrial []*timeline.Load
	// passedIn is the dimension in which the limit was last passed, or -1.
	passedIn int
}

// trialCost is the budget that the trial of one run takes, besides its reading.
const trialCost = 24

// averageAllows reports whether runs, with those on trial, keep the user within the limit.
func (d *draft) averageAllows(runs []Run) bool {
	a := &d.average
	if !a.applies {
		return true
	}
	defer a.release(len(a.onTrial))
	return d.holdOnTrial(nil, runs...)
}

// holdOnTrial keeps runs on trial until they are released, unless they pass the
// limit. Then it tells report, if there is one, of each excess.
func (d *draft) holdOnTrial(report func(timeline.Excess), runs ...Run) bool {
	a := &d.average
	pieces := make([]timeline.Piece, len(runs))
	for i, run := range runs {
		pieces[i] = d.job.piece(run)
	}
	load := timeline.NewLoad(pieces, d.job.repeat)
	a.user.Add(load)
	a.onTrial = append(a.onTrial, load)

	note := func(excess timeline.Excess) bool {
		a.passedIn = excess.Dim
		if report != nil {
			report(excess)
		}
		return report != nil
	}
	ok := d.budget.Spend(trialCost * len(runs))
	for _, piece := range joinNeighbours(pieces, a.window.Length, timeline.Forever) {
		ok = ok && a.user.Excesses(a.window, piece, d.job.repeat, d.job.window.Start, &d.budget, note)
	}
	if !ok {
		a.release(len(a.onTrial) - 1)
	}
	return ok
}

// release ends every trial but the first n.
func (a *averageLimit) release(n int) {
	for _, load := range a.onTrial[n:] {
		a.user.Remove(load)
	}
	a.onTrial = slices.Delete(a.onTrial, n, len(a.onTrial))
}

// waitForAverage returns how long after start, at the least, the limit lets a gang start.
func (d *draft) waitForAverage(st *stage, start int64) (wait int64) {
	a := &d.average
	defer a.release(len(a.onTrial))
	d.holdOnTrial(func(excess timeline.Excess) {
		// So much less of the gang's time must lie in the interval.
		size := st.gang[excess.Dim]
		less := min(excess.By.Add(timeline.AreaOf(size-1, 1)).Over(size), st.length)
		if d.job.repeat.Period > 0 {
			wait = max(wait, less)
			return
		}
		inside := min(start+st.length, excess.End) - max(start, excess.End-a.window.Length)
		wait = max(wait, excess.End-max(inside-less, 0)-start)
	}, Run{Stage: st.index, Start: start, Gangs: 1, Waves: 1})
	return wait
}

// joinNeighbours returns fewer pieces that meet the same intervals of a window's
// length, by joining neighbours of one size. It joins nothing to a piece that is
// longer than longest.
func joinNeighbours(pieces []timeline.Piece, window, longest int64) []timeline.Piece {
	joined := []timeline.Piece{pieces[0]}
	for _, piece := range pieces[1:] {
		last := &joined[len(joined)-1]
		gap := max(piece.Start-last.End, last.Start-piece.End)
		if gap >= window || last.Span().Length() > longest || !slices.Equal(piece.Unit, last.Unit) {
			joined = append(joined, piece)
			continue
		}
		last.Start, last.End = min(last.Start, piece.Start), max(last.End, piece.End)
	}
	return joined
}
