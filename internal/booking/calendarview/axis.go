package calendarview

import "time"

// A timeAxis maps the time from start to end onto the plot's width.
type timeAxis struct{ start, end time.Time }

// milliseconds is the axis's length, which may be more than a time.Duration holds.
func (a timeAxis) milliseconds() float64 { return float64(a.end.UnixMilli() - a.start.UnixMilli()) }

// x returns the position of a time, or the nearer edge if it lies outside.
func (a timeAxis) x(t time.Time) float64 {
	fraction := float64(t.UnixMilli()-a.start.UnixMilli()) / a.milliseconds()
	return plotLeft + min(max(fraction, 0), 1)*plotWidth
}

// A tickStep is the gap between marks. It counts on the wall clock, so that
// marks stay on round local times across a clock change.
type tickStep struct{ months, days, minutes int }

var tickSteps = []tickStep{
	{minutes: 1}, {minutes: 5}, {minutes: 15}, {minutes: 30},
	{minutes: 60}, {minutes: 2 * 60}, {minutes: 3 * 60}, {minutes: 6 * 60}, {minutes: 12 * 60},
	{days: 1}, {days: 2}, {days: 7}, {days: 14},
	{months: 1}, {months: 3}, {months: 12}, {months: 120}, {months: 1200}, {months: 12000},
}

const maxTicks = 12

func (a timeAxis) step() tickStep {
	for _, step := range tickSteps {
		minutes := (step.months*30+step.days)*24*60 + step.minutes
		if float64(minutes)*60_000*maxTicks >= a.milliseconds() {
			return step
		}
	}
	return tickSteps[len(tickSteps)-1]
}

// A tick is a mark on the axis. Its context is the day or year, where that changes.
type tick struct {
	at             time.Time
	label, context string
}

func (a timeAxis) ticks() []tick {
	step := a.step()
	year, month, day := a.start.Date()
	labelLayout, contextLayout := "15:04", "Mon 2 Jan"
	switch {
	case step.months > 0:
		month, day = time.January, 1
		labelLayout, contextLayout = "Jan", "2006"
	case step.days > 0:
		labelLayout, contextLayout = "Mon 2", "Jan 2006"
	}

	var ticks []tick
	var lastContext string
	for n := 0; ; n++ {
		at := time.Date(year, month+time.Month(n*step.months), day+n*step.days, 0, n*step.minutes, 0, 0, a.start.Location())
		if at.After(a.end) {
			return ticks
		}
		if at.Before(a.start) || len(ticks) > 0 && !at.After(ticks[len(ticks)-1].at) {
			continue
		}
		mark := tick{at: at, label: at.Format(labelLayout)}
		if context := at.Format(contextLayout); context != lastContext {
			mark.context = context
			lastContext = context
		}
		ticks = append(ticks, mark)
	}
}
