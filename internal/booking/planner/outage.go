package planner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// ErrUnknownOutage is the error for an id that no outage has.
var ErrUnknownOutage = errors.New("no such outage")

var errTooVast = errors.New("the outages and the bookings add up to more than can be counted")

// An Outage takes some capacity away for a time.
type Outage struct {
	ID   int64
	Name string
	Span
	Less quantity.Vector
}

// outages is all that a planner knows of them. It is replaced, and never changed.
type outages struct {
	list   []Outage // list is sorted by id.
	lastID int64
	// away is what they take together, which is at most the capacity. Its pieces
	// are sorted and do not overlap. It is nil if they take nothing.
	away *timeline.Load
}

func (o outages) pieces() []timeline.Piece {
	if o.away == nil {
		return nil
	}
	return o.away.Pieces
}

// times returns when any capacity is away, in order.
func (o outages) times() (spans []Span) {
	for _, piece := range o.pieces() {
		spans = timeline.AppendSpan(spans, piece.Span())
	}
	return spans
}

// Outages returns every outage, sorted by id. The caller must not change the list.
func (p *Planner) Outages() []Outage { return p.outages.list }

// AddOutage adds what is yet to come of an outage, under a new id, and repairs the
// plan. It returns the outage as added, and the bookings that changed, oldest first.
func (p *Planner) AddOutage(outage Outage, now int64) (Outage, []Change, error) {
	if err := p.checkNewOutage(outage, now); err != nil {
		return Outage{}, nil, err
	}
	outage.ID = p.outages.lastID + 1
	outage.Span = Span{Start: max(outage.Start, now), End: Clamp(outage.End)}
	changes, err := p.repaired(outage.cause(now), func() error {
		if err := p.setOutages(append(slices.Clip(p.outages.list), outage), outage.ID); err != nil {
			return err
		}
		return p.repairForOutage(outage.Span, now)
	})
	if err != nil {
		return Outage{}, nil, err
	}
	return outage, changes, nil
}

func (p *Planner) checkNewOutage(outage Outage, now int64) error {
	switch {
	case outage.IsEmpty() || outage.Start >= MaxTime:
		return fmt.Errorf("its start, %s, is not before its end, %s", timeText(outage.Start), timeText(Clamp(outage.End)))
	case Clamp(outage.End) <= now:
		return fmt.Errorf("its end, %s, is not after now, %s", timeText(outage.End), timeText(now))
	case outage.Less.IsEmpty():
		return errors.New("it takes nothing away")
	}
	for name, amount := range outage.Less.All() {
		if capacity := p.config.Capacity.Get(name); amount > capacity {
			return fmt.Errorf("it takes %s of %q, above the capacity of %s", fixed.String(amount), name, fixed.String(capacity))
		}
	}
	return nil
}

// CancelOutage removes an outage, and gives bookings back what they lost during
// it, as far as that fits again. It returns the bookings that changed, oldest first.
func (p *Planner) CancelOutage(id, now int64) ([]Change, error) {
	i := slices.IndexFunc(p.outages.list, func(outage Outage) bool { return outage.ID == id })
	if i < 0 {
		return nil, ErrUnknownOutage
	}
	outage := p.outages.list[i]
	return p.repaired(outage.cause(now), func() error {
		if err := p.setOutages(slices.Delete(slices.Clone(p.outages.list), i, i+1), p.outages.lastID); err != nil {
			return err
		}
		return p.regainAll(outage.Span, now)
	})
}

// forgetOutages removes those that are over.
func (p *Planner) forgetOutages(now int64) {
	isOver := func(outage Outage) bool { return outage.End <= now }
	if slices.ContainsFunc(p.outages.list, isOver) {
		rest := slices.DeleteFunc(slices.Clone(p.outages.list), isOver)
		p.useOutages(outages{rest, p.outages.lastID, p.space.sumOutages(rest)})
	}
}

// setOutages replaces the outages, and repairs nothing. After an error there may
// be none, so the caller must undo its work.
func (p *Planner) setOutages(list []Outage, lastID int64) error {
	if len(list) > MaxOutages {
		return fmt.Errorf("a plan holds at most %d outages", MaxOutages)
	}
	var sum quantity.Vector
	for i := range list {
		if !sum.CanAdd(&list[i].Less) {
			return errTooVast
		}
		sum.Add(&list[i].Less)
	}
	p.useOutages(outages{})
	away := p.space.sumOutages(list)
	if away != nil && p.overflows(away) {
		return errTooVast
	}
	p.useOutages(outages{list, lastID, away})
	return nil
}

// useOutages keeps the total in step with the outages.
func (p *Planner) useOutages(next outages) {
	old := p.outages
	p.outages = next
	if old.away == next.away {
		return
	}
	if old.away != nil {
		p.total.Remove(old.away)
	}
	if next.away != nil {
		p.total.Add(next.away)
	}
}

// sumOutages returns what outages take together, or nil if that is nothing.
func (s *space) sumOutages(list []Outage) *timeline.Load {
	if len(list) == 0 || len(s.names) == 0 {
		return nil
	}
	pieces := make([]timeline.Piece, len(list))
	for i, outage := range list {
		less := s.appendGang(nil, &Stage{Size: outage.Less, Gang: 1})
		pieces[i] = timeline.Piece{Start: outage.Start, End: outage.End, Unit: less, Count: 1}
	}
	sum := timeline.Sum(pieces)
	var away []timeline.Piece
	for i := range sum.Len() {
		amounts := sum.Value(i)
		for dim, capacity := range s.capacity {
			amounts[dim] = min(amounts[dim], capacity)
		}
		if slices.Max(amounts) > 0 {
			away = append(away, timeline.Piece{Start: sum.Times[i], End: sum.Times[i+1], Unit: amounts, Count: 1})
		}
	}
	if len(away) == 0 {
		return nil
	}
	return timeline.NewLoad(away, timeline.Once)
}
