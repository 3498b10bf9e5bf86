package planner

import (
	"math"

	"github.com/allot/allot/internal/booking/timeline"
)

// Budgets for reading the timelines over one horizon, in steps visited.
const (
	// detailBudget is for reading every step, and recurringDetailBudget for doing
	// so in every occurrence. Past them, only what matters to the job is read.
	detailBudget          = 1 << 9
	recurringDetailBudget = 1 << 10
	readBudget            = 1 << 21
	outlineBudget         = 1 << 17
)

// outlineSteps is how many steps stand for a horizon that has too many to read.
const outlineSteps = 48

// A room is what the limits leave for a job over one horizon. Of a recurrence, it
// is the least that any occurrence finds.
type room struct {
	booked, used timeline.Steps // These are the loads of everyone and of the user.
	free         timeline.Steps // free is what capacity leaves.
	allowed      timeline.Steps // allowed is what the user may have of that.
	// detailed says that every step was read. If not, the room is cut to what the
	// job can use: no more than all its gangs need, and none where no gang fits.
	// Either way the same placements fit.
	detailed bool

	// These are working memory.
	scratch timeline.Steps
	focus   timeline.Focus
}

// limitUser makes dst what is free, and keeps the user within most.
func (r *room) limitUser(dst *timeline.Steps, most []int64) {
	r.scratch.Left(most, &r.used)
	dst.Min(&r.free, &r.scratch)
}

// A roomReader works out the room for a job from the timelines.
type roomReader struct {
	job         *job
	config      *Config
	space       *space
	total, user *timeline.Timeline // user is nil if no limit needs it.
}

// everyDimension stands for all dimensions, where one could be named.
const everyDimension = -1

// read sets the room from the start of the job's window until to. It fails if the
// budget runs out.
func (r *roomReader) read(dst *room, to int64) bool {
	budget := timeline.Budget(detailBudget)
	if r.job.repeat.Period > 0 {
		budget = recurringDetailBudget
	}
	dst.detailed = r.readLoad(&dst.booked, r.total, to, nil, &budget) &&
		(r.user == nil || r.readLoad(&dst.used, r.user, to, nil, &budget))
	if !dst.detailed {
		return r.readFocused(dst, to, everyDimension)
	}
	r.subtract(dst)
	return true
}

// readFocused is read without the detail. It heeds only the given dimension.
func (r *roomReader) readFocused(dst *room, to int64, only int) bool {
	budget := timeline.Budget(readBudget)
	r.setFocus(&dst.focus, r.space.capacity, r.space.capacity, only)
	if !r.readLoad(&dst.booked, r.total, to, &dst.focus, &budget) {
		return false
	}
	if r.user != nil {
		lowest := r.space.peak
		if r.config.limitsAverage() {
			lowest = r.space.steady
		}
		r.setFocus(&dst.focus, r.space.peak, lowest, only)
		if !r.readLoad(&dst.used, r.user, to, &dst.focus, &budget) {
			return false
		}
	}
	r.subtract(dst)
	return true
}

// subtract works out the rest of a room from its loads.
func (r *roomReader) subtract(dst *room) {
	dst.free.Left(r.space.capacity, &dst.booked)
	if r.user == nil {
		dst.allowed.Set(&dst.free)
		return
	}
	dst.limitUser(&dst.allowed, r.space.peak)
}

// setFocus says what matters about a load that is going to be subtracted from
// limits between lowest and highest.
func (r *roomReader) setFocus(focus *timeline.Focus, highest, lowest []int64, only int) {
	*focus = timeline.Focus{Ample: focus.Ample[:0], Limit: focus.Limit[:0], Length: timeline.Forever}
	for _, st := range r.job.stages {
		focus.Length = min(focus.Length, st.length)
	}
	for dim := range highest {
		ample, limit := int64(math.MaxInt64), int64(math.MaxInt64)
		if r.job.needs(dim) && (only == dim || only == everyDimension) {
			smallest := int64(math.MaxInt64)
			for _, st := range r.job.stages {
				smallest = min(smallest, st.gang[dim])
			}
			if smallest > 0 {
				limit = highest[dim] - smallest
			}
			ample = min(max(lowest[dim]-r.job.allAtOnce(dim), 0), limit)
		}
		focus.Ample = append(focus.Ample, ample)
		focus.Limit = append(focus.Limit, limit)
	}
}

// readLoad makes dst the greatest load that any occurrence would meet, in every
// detail if there is no focus.
//
// A long stretch in which only recurrences happen looks the same in every
// cycle. What fits in its middle fits near its start too, so the middle is not
// read, and counts as full.
func (r *roomReader) readLoad(dst *timeline.Steps, load *timeline.Timeline, to int64, focus *timeline.Focus, budget *timeline.Budget) bool {
	readUntil := func(end int64) bool {
		if focus == nil {
			return load.ReadPeak(dst, end, r.job.repeat, budget)
		}
		return load.ReadFocused(dst, end, r.job.repeat, *focus, budget)
	}
	from := r.job.window.Start
	dst.Reset(len(r.space.names), from)
	if r.job.repeat.Period > 0 || !r.total.Repeats() || to-from <= r.config.MaxPeriod {
		return readUntil(to)
	}
	for start := from; start < to; {
		if !budget.Spend(1) {
			return false
		}
		end := min(r.total.NextChange(start), to)
		if r.user != nil {
			end = min(end, r.user.NextChange(start))
		}
		if margin, repeats := r.margin(timeline.Span{Start: start, End: end}); repeats {
			for _, part := range r.worthReading(timeline.Span{Start: start, End: end}, margin) {
				if part.Start > start {
					dst.Extend(part.Start, r.space.capacity)
				}
				if part.End < end && !readUntil(part.End) {
					return false
				}
			}
		}
		start = end
	}
	return readUntil(to)
}

// worthReading returns the parts of a stretch that stand for all of it, in order:
// a margin at each end, and the time around each clock change of a new kind.
func (r *roomReader) worthReading(stretch timeline.Span, margin int64) []timeline.Span {
	parts := []timeline.Span{{Start: stretch.Start, End: stretch.Start + margin}}
	last := timeline.Span{Start: stretch.End - margin, End: stretch.End}
	if r.total.FollowsClocks() {
		for starts := range r.total.Unlike(timeline.Span{Start: stretch.Start, End: last.Start}, margin) {
			parts = timeline.AppendSpan(parts, timeline.Span{Start: starts.Start, End: starts.End + margin})
		}
	}
	return timeline.AppendSpan(parts, last)
}

// margin returns how much must be read at each end of a stretch in which only
// recurrences happen, and whether that leaves a middle worth skipping.
func (r *roomReader) margin(stretch timeline.Span) (margin int64, repeats bool) {
	if r.oneAtATime(1) >= stretch.Length()/4 {
		return 0, false
	}
	cycle := r.total.Cycle(stretch.Start)
	margin = r.oneAtATime(cycle)
	return margin, cycle > 1 && margin < stretch.Length()/4
}

// oneAtATime returns how long the gangs take one at a time, if each waits a
// cycle, and for the user's average to recover.
func (r *roomReader) oneAtATime(cycle int64) int64 {
	if r.config.limitsAverage() {
		cycle += r.config.UserWindow
	}
	total := cycle
	for _, st := range r.job.stages {
		total += min(times(st.gangs, st.length+cycle), MaxTime)
	}
	return total
}

// load returns everyone's load over the horizon of a room, for a settler. It is
// an outline, made in scratch, unless the room is detailed. It is nil if no
// placement could make a resource scarce, or the load is too intricate to outline.
func (r *roomReader) load(room *room, scratch *timeline.Steps) *timeline.Steps {
	if room.detailed {
		return &room.booked
	}
	horizon := timeline.Span{Start: room.booked.Start(), End: room.booked.End()}
	scarce := false
	for dim, ceiling := range r.total.Ceiling(r.job.repeat.Cover(horizon)) {
		most := float64(ceiling) + float64(r.job.allAtOnce(dim))
		scarce = scarce || r.job.needs(dim) && most > scarceLevel*float64(r.space.capacity[dim])
	}
	budget := timeline.Budget(outlineBudget)
	width := roundUp(horizon.Length()/outlineSteps+1, r.job.step)
	if !scarce || !r.total.Outline(scratch, horizon, width, r.job.repeat, &budget) {
		return nil
	}
	return scratch
}
