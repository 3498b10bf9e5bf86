package planner

import (
	"slices"
	"strings"
)

// An EventKind says what a repair did to a booking. The values are stored.
type EventKind int

// The kinds of event. The SDKs document them.
const (
	Moved EventKind = iota + 1
	Evicted
	CutShort
	Skipped
	Restored
)

// Limits on the history of one booking.
const (
	// MaxEvents is how many events are kept. The oldest go first.
	MaxEvents = 100
	// maxCauseBytes is how much of an outage's name an event keeps.
	maxCauseBytes = 200
)

// An Event is something that happened to a booking without its owner's asking.
type Event struct {
	Kind EventKind
	At   int64
	// Outage is the id of the one that was added or cancelled, or zero if the settings changed.
	Outage     int64
	OutageName string
	// Span is the time that the booking left, lost or regained: of several
	// occurrences, that of the first.
	Span
	// Occurrences is how many whole ones were skipped or restored.
	Occurrences int64
}

// cause returns an event that lacks all but its time and its cause.
func (o Outage) cause(now int64) Event {
	name := o.Name
	if len(name) > maxCauseBytes {
		name = strings.ToValidUTF8(name[:maxCauseBytes], "")
	}
	return Event{At: now, Outage: o.ID, OutageName: name}
}

// repaired makes a change, and adds what it did to the history of each booking. It
// returns those that changed, or undoes the change if it fails.
func (p *Planner) repaired(cause Event, change func() error) ([]Change, error) {
	checkpoint := p.Checkpoint()
	if err := change(); err != nil {
		checkpoint.Undo()
		return nil, err
	}
	checkpoint.Keep()
	changes := checkpoint.Changes(p)
	for i, changed := range changes {
		told := *changed.After
		told.History = slices.Concat(told.History, changed.events(cause))
		told.History = told.History[max(len(told.History)-MaxEvents, 0):]
		p.bookings[told.ID] = &told
		changes[i].After = &told
	}
	return changes, nil
}

// Events returns what the repair added to the booking's history.
func (c Change) Events() []Event {
	history := c.After.History
	return history[max(len(history)-len(c.events(Event{})), 0):]
}

// events says what became of a booking, each with the given time and cause.
func (c Change) events(cause Event) (events []Event) {
	before, after := c.Before, c.After
	note := func(kind EventKind, span Span, occurrences int64) {
		cause.Kind, cause.Span, cause.Occurrences = kind, span, occurrences
		events = append(events, cause)
	}
	switch {
	case after.Evicted:
		lost, _ := before.Next(after.EvictedAt)
		note(Evicted, Span{Start: max(lost.Start, after.EvictedAt), End: max(lost.End, after.EvictedAt)}, 0)
		return events
	case !before.SamePlace(after):
		note(Moved, before.Span(), 0)
		return events
	}

	for _, number := range changedEnds(before, after) {
		was, is := before.occurrence(number).End, after.occurrence(number).End
		if is < was {
			note(CutShort, Span{Start: is, End: was}, 0)
		} else if is > was {
			note(Restored, Span{Start: was, End: is}, 0)
		}
	}
	if after.placed.Times < before.placed.Times {
		note(CutShort, before.occurrence(after.placed.Times).Span, 0)
		return events
	}
	if lost := subtractSpans(after.Skipped, before.Skipped); len(lost) > 0 {
		note(Skipped, after.occurrence(lost[0].Start).Span, totalLength(lost))
	}
	if regained := subtractSpans(before.Skipped, after.Skipped); len(regained) > 0 {
		note(Restored, after.occurrence(regained[0].Start).Span, totalLength(regained))
	}
	return events
}

// changedEnds returns the numbers of the occurrences that gave way, in one state of a booking or the other.
func changedEnds(before, after *Booking) (numbers []int64) {
	for _, end := range slices.Concat(before.Ends, after.Ends) {
		if end.Wanted != 0 && end.Occurrence < after.placed.Times && !slices.Contains(numbers, end.Occurrence) {
			numbers = append(numbers, end.Occurrence)
		}
	}
	return numbers
}
