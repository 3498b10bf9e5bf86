package reservation

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/allot/allot/internal/booking/planner"
)

// A Plan is the bookings made against one capacity: what YARN keeps for one
// reservable queue. It is safe for concurrent use, and a call that returns an
// error has changed nothing. The same calls at the same times give the same
// bookings. It does not check who may call it.
//
// The zero Plan has the default settings and no capacity.
type Plan struct {
	mu      sync.Mutex
	planner *planner.Planner
	clock   func() time.Time
	last    ID   // last is the id issued last.
	issued  bool // issued says that this Plan issued it, and not one that was saved.
}

// New returns an empty plan.
func New(c Config) (*Plan, error) {
	p := &Plan{}
	if err := p.start(c); err != nil {
		return nil, fmt.Errorf("reservation config: %w", err)
	}
	return p, nil
}

func (p *Plan) start(c Config) error {
	p.setClock(c.Now)
	settings, err := c.settings()
	if err == nil {
		p.planner, err = planner.New(settings, p.next())
	}
	return err
}

func (p *Plan) setClock(now func() time.Time) {
	p.clock = now
	if now == nil {
		p.clock = time.Now
	}
}

// lock also makes the zero Plan ready.
func (p *Plan) lock() {
	p.mu.Lock()
	if p.planner == nil {
		_ = p.start(Config{}) // the defaults are valid
	}
}

// current returns the millisecond under way.
func (p *Plan) current() int64 { return planner.Clamp(floor(p.clock())) }

// next returns the first millisecond of which none has passed.
func (p *Plan) next() int64 { return planner.Clamp(ceil(p.clock())) }

// NewID returns an id that the plan has not issued or booked before. It books nothing.
func (p *Plan) NewID() ID {
	p.lock()
	defer p.mu.Unlock()
	if !p.issued {
		// More ids may have been issued since the plan was saved, but under an earlier time.
		p.last.Cluster = max(p.last.Cluster, p.current())
		p.issued = true
	}
	p.last.Sequence++
	for p.planner.Knows(planner.ID(p.last)) {
		p.last.Sequence++
	}
	return p.last
}

// neverIssue keeps NewID from giving an id that was booked without coming from it.
func (p *Plan) neverIssue(id ID) {
	const unreachable = 1 << 62 // No plan issues so many ids.
	if id.Sequence <= p.last.Sequence || id.Sequence >= unreachable {
		return
	}
	if id.Cluster == p.last.Cluster || id.Cluster >= max(p.last.Cluster, p.current()) {
		p.last.Sequence = id.Sequence
	}
}

var errZeroID = errors.New("the zero ID names no reservation: use Plan.NewID")

// Submit books d for user, all of it or none. The id need not come from
// [Plan.NewID]. If d cannot be booked the error is a [*Refusal].
//
// It is safe to retry: if the id is booked already with an equal definition,
// Submit returns that booking, whoever asks. With another definition the error
// is [ErrIDInUse].
func (p *Plan) Submit(id ID, user string, d Definition) (Booking, error) {
	if id == (ID{}) {
		return Booking{}, errZeroID
	}
	r, err := d.request()
	if err != nil {
		return Booking{}, err
	}
	p.lock()
	defer p.mu.Unlock()
	b, err := p.planner.Submit(planner.ID(id), user, &r, p.next())
	if err == nil {
		p.neverIssue(id)
	}
	return Booking{b}, explain(id, err)
}

// DryRun returns what [Plan.Submit] would for a new id, and books nothing.
func (p *Plan) DryRun(user string, d Definition) (Booking, error) {
	r, err := d.request()
	if err != nil {
		return Booking{}, err
	}
	p.lock()
	defer p.mu.Unlock()
	b, err := p.planner.DryRun(user, &r, p.next())
	return Booking{b}, explain(ID{}, err)
}

// SuggestDeadline returns a deadline with which d would be booked now: its own
// if that will do, or else a later one, of which a millisecond less would not.
// If it finds none, the error is the [*Refusal] for the latest possible deadline.
func (p *Plan) SuggestDeadline(user string, d Definition) (time.Time, error) {
	r, err := d.request()
	if err != nil {
		return time.Time{}, err
	}
	p.lock()
	defer p.mu.Unlock()
	deadline, err := p.planner.Suggest(user, r, p.next())
	if err != nil {
		return time.Time{}, explain(ID{}, err)
	}
	if d.Earliest && deadline == 0 {
		return time.Time{}, nil
	}
	return instant(deadline), nil
}

// Update books d for user in place of the booking with the id, as if that one
// had never been made. So all of d is placed from now on, even if the old work
// has begun. If only the name or the priority changes, the placement stays.
//
// The error is [ErrUnknownID] or a [*Refusal], and then the old booking stays.
func (p *Plan) Update(id ID, user string, d Definition) (Booking, error) {
	r, err := d.request()
	if err != nil {
		return Booking{}, err
	}
	p.lock()
	defer p.mu.Unlock()
	b, err := p.planner.Update(planner.ID(id), user, &r, p.next())
	return Booking{b}, explain(id, err)
}

// SetEnd extends a booking or cuts it short, and keeps its start, whether or not
// it is running. An extension holds the gangs that end last until the new end. A
// cut ends every gang by then, and drops those that would start later. An end
// that has passed is taken as now. Of a recurrence, only the occurrence under way
// changes, or else the next one: see [Booking.Next].
//
// The definition stays as it was asked, and its deadline does not bound the new
// end. No other booking moves to make room. The error is [ErrUnknownID], or a
// [*Refusal] that says how far the booking could be extended.
func (p *Plan) SetEnd(id ID, end time.Time) (Booking, error) {
	p.lock()
	defer p.mu.Unlock()
	b, err := p.planner.SetEnd(planner.ID(id), ceil(end), p.next())
	return Booking{b}, explain(id, err)
}

// Delete forgets a booking, with what it has held so far. The error is [ErrUnknownID].
func (p *Plan) Delete(id ID) error {
	p.lock()
	defer p.mu.Unlock()
	return explain(id, p.planner.Delete(planner.ID(id)))
}

// Expire forgets the bookings whose last window has closed, and returns them,
// oldest first. While a limit on a user's average is in force, a booking is kept
// for [Config.UserWindow] longer, since it still counts. It also forgets the
// outages that are over, and those of [Plan.Evicted] that would be. Nothing expires
// unless Expire is called.
func (p *Plan) Expire() []Booking {
	p.lock()
	defer p.mu.Unlock()
	return bookings(p.planner.Expire(p.current()))
}
