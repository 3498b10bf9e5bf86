package agenda

import (
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A Report is the outcome of a scenario.
type Report struct {
	Outcomes []Outcome
	Capacity sdk.ResourceQuantities // It is the capacity at the start.
	Bookings []reservation.Booking  // They are those that stand at the end.
	Warnings []string
}

// An Outcome is the answer to one entry.
type Outcome struct {
	Op         Op
	User, Name string
	Target     *int

	// Booking is the placement as it was made. If a later entry changed it, Fate
	// says how, and Final is what became of it.
	Booking reservation.Booking
	Fate    Fate
	FateBy  int // It is the index of that entry.
	Final   reservation.Booking

	Refusal *reservation.Refusal
	// Suggested is a later deadline that would do, if one was asked for and found.
	Suggested time.Time

	// At and Capacity are those in force after the entry.
	At       time.Time
	Capacity sdk.ResourceQuantities
	Changes  []reservation.Change
}

// A Fate is the last thing that happened to a booking. It is empty if nothing did.
type Fate string

// The fates.
const (
	Cancelled Fate = "cancelled"
	Replaced  Fate = "replaced"
	Moved     Fate = "moved"
	CutShort  Fate = "cut short"
	Evicted   Fate = "evicted"
)

// Index returns the index of the entry that first submitted booking.
func Index(booking reservation.Booking) int { return int(booking.ID().Sequence) }

// A Tally counts what a scenario did.
type Tally struct {
	// Accepted and Refused count the entries that asked for room. A new end counts
	// only if it is refused.
	Accepted int `json:"accepted"`
	Refused  int `json:"refused"`

	// The rest count bookings.
	Evicted   int `json:"evicted"`
	Moved     int `json:"moved"`
	CutShort  int `json:"cut_short,omitempty"`
	Cancelled int `json:"cancelled"`
	Standing  int `json:"standing"`
}

// IsClean reports whether everybody got and kept what they asked for.
func (t Tally) IsClean() bool { return t.Refused == 0 && t.Evicted == 0 && t.CutShort == 0 }

// Tally counts the outcomes.
func (r *Report) Tally() Tally {
	tally := Tally{Standing: len(r.Bookings)}
	moved, cutShort := map[int]bool{}, map[int]bool{}
	for _, outcome := range r.Outcomes {
		asksForRoom := outcome.Op == Submit || outcome.Op == Update
		switch {
		case outcome.Refusal != nil && (asksForRoom || outcome.Op == SetEnd):
			tally.Refused++
		case asksForRoom:
			tally.Accepted++
		}
		if outcome.Fate == Cancelled {
			tally.Cancelled++
		}
		for _, change := range outcome.Changes {
			switch FateOf(change) {
			case Evicted:
				tally.Evicted++
			case Moved:
				moved[Index(change.Before)] = true
			case CutShort:
				cutShort[Index(change.Before)] = true
			}
		}
	}
	tally.Moved = len(moved)
	tally.CutShort = len(cutShort)
	return tally
}

// FateOf says what a change did to its booking.
func FateOf(change reservation.Change) Fate {
	switch {
	case change.Evicted:
		return Evicted
	case change.Moved():
		return Moved
	}
	return CutShort
}
