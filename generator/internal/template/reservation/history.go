package reservation

import (
	"time"

	"github.com/allot/allot/internal/booking/planner"
)

// An EventKind says what happened to a booking. Its text never changes.
type EventKind string

// The kinds of event, with the time that an [Event] of each gives.
const (
	// Moved means that the booking was given another place. The time is the one that it left.
	Moved EventKind = "moved"
	// Evicted means that it lost all that was yet to come. The time is the first that it lost.
	Evicted EventKind = "evicted"
	// CutShort means that it was under way, and now ends sooner. The time is the first that it lost.
	CutShort EventKind = "cut_short"
	// Skipped means that it lost some occurrences. The time is that of the first.
	Skipped EventKind = "skipped"
	// Restored means that it regained some occurrences, or the rest of one. The time
	// is the first that it regained.
	Restored EventKind = "restored"
)

var eventKinds = map[planner.EventKind]EventKind{
	planner.Moved: Moved, planner.Evicted: Evicted, planner.CutShort: CutShort, planner.Skipped: Skipped, planner.Restored: Restored,
}

// An Event is something that happened to a booking without its owner's asking.
type Event struct {
	Kind EventKind
	// At is when it happened.
	At time.Time
	// Outage is the ID of the outage that was the cause or, if the kind is
	// [Restored], that was cancelled. It is 0 if the capacity or a limit changed.
	Outage int64
	// OutageName is that outage's name, cut to 200 bytes.
	OutageName string
	// Start and End are the time that was left, lost or regained.
	Start, End time.Time
	// Occurrences is how many whole ones were skipped or restored.
	Occurrences int64
}

func eventsOf(list []planner.Event) []Event {
	var events []Event
	for _, e := range list {
		events = append(events, Event{
			Kind: eventKinds[e.Kind], At: instant(e.At), Outage: e.Outage, OutageName: e.OutageName,
			Start: instant(e.Start), End: instant(e.End), Occurrences: e.Occurrences,
		})
	}
	return events
}

// History returns what outages and new settings have done to the booking, oldest
// first. It keeps the latest 100 events. An update that places it anew clears them.
func (b Booking) History() []Event { return eventsOf(b.get().History) }

// Evicted reports whether b is one of the records of [Plan.Evicted].
func (b Booking) Evicted() bool { return b.get().Evicted }

// Evicted returns the records of the bookings that were evicted, oldest first. Each
// holds only the time that it had before then, which still counts in its user's
// average, and the last of its [Booking.History] says when and why. No other call
// finds them. [Plan.Expire] forgets one once the first time that it lost has passed.
func (p *Plan) Evicted() []Booking {
	p.lock()
	defer p.mu.Unlock()
	return bookings(p.planner.Evicted())
}
