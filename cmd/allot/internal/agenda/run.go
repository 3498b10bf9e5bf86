package agenda

import (
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// unknownID is the reason for an update or deletion of what is not booked.
const unknownID reservation.Reason = "unknown_id"

// An Outcome is the answer to one entry.
type Outcome struct {
	Op, User, Name string
	Target         *int
	// Booking is the placement as it was made. A later entry may change it.
	Booking reservation.Booking
	Refusal *reservation.Refusal
	// Suggested is a later deadline that would do, if one was asked for and found.
	Suggested time.Time
	// At and Capacity are those in force after the entry.
	At       time.Time
	Capacity sdk.ResourceQuantities
	Changes  []reservation.Change
}

// A Report is the outcome of a scenario.
type Report struct {
	Outcomes []Outcome
	Capacity sdk.ResourceQuantities // at the start
	Bookings []reservation.Booking  // at the end
}

// Index returns the index of the entry that first submitted b.
func Index(b reservation.Booking) int { return int(b.ID().Sequence) }

type runner struct {
	plan    *reservation.Plan
	now     time.Time
	ids     []reservation.ID // for each entry
	suggest bool
}

// Run makes each call in turn. With suggest, it looks for a later deadline for
// each submission that is refused.
func (s *Scenario) Run(suggest bool) (*Report, error) {
	r := &runner{suggest: suggest}
	config, err := s.config(func() time.Time { return r.now })
	if err != nil {
		return nil, err
	}
	if r.now, err = s.start(); err != nil {
		return nil, err
	}
	if r.plan, err = reservation.New(config); err != nil {
		return nil, err
	}
	report := &Report{Capacity: config.Capacity, Outcomes: make([]Outcome, len(s.Submissions))}
	for i := range s.Submissions {
		if err = s.check(i); err == nil {
			err = r.call(&s.Submissions[i], &report.Outcomes[i])
		}
		if err != nil {
			return nil, fmt.Errorf("submissions[%d]: %w", i, err)
		}
	}
	report.Bookings = r.plan.List(time.Time{}, time.Time{})
	slices.SortFunc(report.Bookings, func(a, b reservation.Booking) int { return Index(a) - Index(b) })
	return report, nil
}

func (r *runner) call(e *entry, o *Outcome) (err error) {
	id := reservation.ID{Cluster: 1, Sequence: int64(len(r.ids))}
	*o = Outcome{Op: e.Op, User: e.User, Target: e.Target}
	if e.Target != nil {
		id = r.ids[*e.Target]
		if old, ok := r.plan.Get(id); ok && o.User == "" {
			o.User = old.User()
		}
	}
	r.ids = append(r.ids, id)
	switch e.Op {
	case "delete":
		err = r.plan.Delete(id)
	case "shrink":
		o.Changes, err = r.plan.SetCapacity(e.Capacity.quantities())
	case "advance":
		if time.Time(*e.Now).Before(r.now) {
			return errors.New("now_ms: the clock cannot go back")
		}
		r.now = time.Time(*e.Now)
	default:
		err = r.book(id, e, o)
	}
	o.At, o.Capacity = r.now, r.plan.Config().Capacity
	if errors.Is(err, reservation.ErrUnknownID) {
		o.Refusal = &reservation.Refusal{Reason: unknownID, Stage: -1, Detail: fmt.Sprintf("entry %d is not booked", *e.Target)}
	} else if !errors.As(err, &o.Refusal) {
		return err
	}
	return nil
}

func (r *runner) book(id reservation.ID, e *entry, o *Outcome) error {
	o.Name = e.Definition.message.GetReservationName()
	d, err := reservation.DefinitionFromProto(e.Definition.message)
	if err != nil {
		return err
	}
	if e.Op == "update" {
		o.Booking, err = r.plan.Update(id, o.User, d)
		return err
	}
	if o.Booking, err = r.plan.Submit(id, o.User, d); err != nil && r.suggest {
		o.Suggested, _ = r.plan.SuggestDeadline(o.User, d) // zero if there is none
	}
	return err
}

// Tally counts the entries with a definition that were booked, and that were not.
func (r *Report) Tally() (accepted, refused int) {
	for _, o := range r.Outcomes {
		switch {
		case o.Op != "submit" && o.Op != "update":
		case o.Refusal == nil:
			accepted++
		default:
			refused++
		}
	}
	return accepted, refused
}
