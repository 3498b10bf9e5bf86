package agenda

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/allot/allot/sdk/v1/reservation"
)

// unknownID is the reason for a change to what is not booked.
const unknownID reservation.Reason = "unknown_id"

// A runner makes the calls of one scenario.
type runner struct {
	plan     *reservation.Plan
	now      time.Time
	suggests bool

	outcomes []Outcome
	ids      []reservation.ID       // It has the booking that each entry is about.
	placedBy map[reservation.ID]int // It has the entry that last submitted or updated each booking.
}

// Run makes each call in turn. With suggest, it looks for a later deadline for
// each submission that is refused.
func (s *Scenario) Run(suggest bool) (*Report, error) {
	r := &runner{suggests: suggest, placedBy: map[reservation.ID]int{}}
	config, err := s.config(func() time.Time { return r.now })
	if err != nil {
		return nil, err
	}
	r.now, err = s.start()
	if err != nil {
		return nil, err
	}
	r.plan, err = reservation.New(config)
	if err != nil {
		return nil, err
	}
	warnings := warner{ids: map[string]bool{}}
	warnings.checkInstant("now_ms", s.Now)
	for i := range s.Submissions {
		entry := &s.Submissions[i]
		warnings.checkEntry(i, entry, r.plan.Config().Capacity)
		if err := r.run(entry); err != nil {
			return nil, fmt.Errorf("submissions[%d]: %w", i, err)
		}
	}
	bookings := r.plan.List(time.Time{}, time.Time{})
	slices.SortFunc(bookings, func(a, b reservation.Booking) int { return Index(a) - Index(b) })
	return &Report{Outcomes: r.outcomes, Capacity: config.Capacity, Bookings: bookings, Warnings: warnings.list()}, nil
}

// run makes the call of the next entry, and records its outcome. A refusal is an
// outcome and no error.
func (r *runner) run(e *entry) error {
	outcome := Outcome{Op: e.Op, User: e.User, Target: e.Target}
	id := reservation.ID{Cluster: 1, Sequence: int64(len(r.outcomes))}
	if e.Target != nil {
		id = r.ids[*e.Target]
		if old, isBooked := r.plan.Get(id); isBooked && outcome.User == "" {
			outcome.User = old.User()
		}
	}
	err := r.call(id, e, &outcome)
	switch {
	case err == nil:
		r.recordFates(id, &outcome)
	case errors.Is(err, reservation.ErrUnknownID):
		outcome.Refusal = &reservation.Refusal{Reason: unknownID, Stage: -1, Detail: fmt.Sprintf("entry %d is not booked", *e.Target)}
	case !errors.As(err, &outcome.Refusal):
		return err
	}
	outcome.At = r.now
	outcome.Capacity = r.plan.Config().Capacity
	r.ids = append(r.ids, id)
	r.outcomes = append(r.outcomes, outcome)
	return nil
}

func (r *runner) call(id reservation.ID, e *entry, outcome *Outcome) (err error) {
	switch e.Op {
	case Delete:
		return r.plan.Delete(id)
	case SetEnd:
		outcome.Booking, err = r.plan.SetEnd(id, e.End.Time)
		outcome.Name = outcome.Booking.Definition().Name
		return err
	case Shrink:
		outcome.Changes, err = r.plan.SetCapacity(e.Capacity.quantities())
		return err
	case Advance:
		if e.Now.Before(r.now) {
			return errors.New("now_ms: the clock cannot go back")
		}
		r.now = e.Now.Time
		return nil
	}
	return r.book(id, e, outcome)
}

func (r *runner) book(id reservation.ID, e *entry, outcome *Outcome) error {
	outcome.Name = e.Definition.message.GetReservationName()
	definition, err := reservation.DefinitionFromProto(e.Definition.message)
	switch {
	case err != nil:
	case e.Op == Update:
		outcome.Booking, err = r.plan.Update(id, outcome.User, definition)
	default:
		outcome.Booking, err = r.plan.Submit(id, outcome.User, definition)
		if err != nil && r.suggests {
			outcome.Suggested, _ = r.plan.SuggestDeadline(outcome.User, definition) // It is zero if there is none.
		}
	}
	if refusal := new(reservation.Refusal); errors.As(err, &refusal) {
		refusal.Detail = e.Definition.reword(refusal, definition, r.plan.Config().MaxPeriod)
	}
	return err
}

// recordFates marks the earlier outcomes whose bookings the next one changes.
func (r *runner) recordFates(id reservation.ID, next *Outcome) {
	switch next.Op {
	case Submit:
		r.placedBy[id] = len(r.outcomes)
	case Update, SetEnd:
		r.mark(id, Replaced, reservation.Booking{})
		r.placedBy[id] = len(r.outcomes)
	case Delete:
		r.mark(id, Cancelled, reservation.Booking{})
	}
	next.Final = next.Booking
	for _, change := range next.Changes {
		r.mark(change.Before.ID(), FateOf(change), change.After)
	}
}

func (r *runner) mark(id reservation.ID, fate Fate, final reservation.Booking) {
	placing := &r.outcomes[r.placedBy[id]]
	placing.Fate = fate
	placing.FateBy = len(r.outcomes)
	placing.Final = final
}
