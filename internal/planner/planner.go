// Package planner admits timed reservations. It is the whole of the SDKs'
// package reservation, other than its messages, its Go times and its lock.
// Times are Unix milliseconds, and amounts are thousandths.
package planner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/allot/allot/internal/timeline"
)

// Errors about an id.
var (
	ErrUnknownID = errors.New("no such reservation")
	ErrIDInUse   = errors.New("the id is in use for another definition")
)

// A Planner holds bookings that pass no limit from its capacity's start on.
// Not even reading it is safe for concurrent use.
type Planner struct {
	config   Config
	since    int64 // when the capacity was set
	space    *space
	bookings map[ID]*Booking
	accepted int64 // the age of the newest booking

	total *timeline.Timeline
	users map[string]*timeline.Timeline // only if config.perUser

	search search // working memory
}

// New returns an empty planner.
func New(c Config, now int64) (*Planner, error) { return newPlanner(c, now, nil) }

// newPlanner makes room for the resources of the capacity, and for any that the
// bookings still hold from an earlier one. It adds no booking.
func newPlanner(c Config, since int64, bookings []*Booking) (*Planner, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	held := maps.Collect(c.Capacity.All())
	for _, b := range bookings {
		for _, run := range b.Runs {
			maps.Insert(held, b.Request.Stages[run.Stage].Size.All())
		}
	}
	if len(held) > 2*MaxResources {
		return nil, fmt.Errorf("the capacity and the bookings name %d resources, past the limit of %d", len(held), 2*MaxResources)
	}
	return &Planner{
		config: c, since: since, space: newSpace(&c, slices.Sorted(maps.Keys(held))),
		bookings: map[ID]*Booking{}, total: timeline.New(len(held)), users: map[string]*timeline.Timeline{},
	}, nil
}

// Config returns the settings.
func (p *Planner) Config() Config { return p.config }

// Since returns when the capacity was set.
func (p *Planner) Since() int64 { return p.since }

// Get returns the booking with the id, or nil.
func (p *Planner) Get(id ID) *Booking { return p.bookings[id] }

// Bookings returns every booking, oldest first.
func (p *Planner) Bookings() []*Booking { return oldestFirst(slices.Collect(maps.Values(p.bookings))) }

func oldestFirst(list []*Booking) []*Booking {
	slices.SortFunc(list, func(a, b *Booking) int { return cmp.Compare(a.age, b.age) })
	return list
}

// List returns, oldest first, the bookings with a window that meets [from, to).
func (p *Planner) List(from, to int64) []*Booking {
	var list []*Booking
	for _, b := range p.bookings {
		arrival, deadline := b.Request.window()
		if lo, hi := b.load.Meeting(arrival, deadline, Clamp(from), Clamp(to)); lo < hi && from < to {
			list = append(list, b)
		}
	}
	return oldestFirst(list)
}

// MaxIntervals bounds the answer of Booked.
const MaxIntervals = 1_000_000

// Booked returns the sum of all bookings over [from, to).
func (p *Planner) Booked(from, to int64) ([]Interval, error) {
	var steps timeline.Steps
	steps.Reset(len(p.space.names), Clamp(from))
	if budget := timeline.Budget(MaxIntervals); !p.total.Read(&steps, Clamp(to), &budget) {
		return nil, fmt.Errorf("the bookings change more than %d times from %s to %s: ask for less", MaxIntervals, timeText(from), timeText(to))
	}
	return p.space.intervals(&steps), nil
}

// DryRun returns the booking that Submit would make, and books nothing.
func (p *Planner) DryRun(user string, r *Request, now int64) (*Booking, error) {
	runs, refusal := p.place(user, r, now, true)
	if refusal != nil {
		return nil, refusal
	}
	return p.bind(Booking{User: user, Accepted: now, Request: *r, Runs: runs}), nil
}

// Submit books r under a new id, or returns the booking that it already has.
func (p *Planner) Submit(id ID, user string, r *Request, now int64) (*Booking, error) {
	if old := p.bookings[id]; old != nil {
		if !old.Request.Equal(r) {
			return nil, ErrIDInUse
		}
		return old, nil
	}
	b, err := p.DryRun(user, r, now)
	if err != nil {
		return nil, err
	}
	return p.accept(id, b), nil
}

// Update books r in place of the booking with the id.
func (p *Planner) Update(id ID, user string, r *Request, now int64) (*Booking, error) {
	old := p.bookings[id]
	if old == nil {
		return nil, ErrUnknownID
	}
	p.remove(old)
	if old.User == user && old.Request.sameNeed(r) && p.config.wellFormed(r) == nil {
		return p.accept(id, p.bind(Booking{User: user, Accepted: now, Request: *r, Runs: old.Runs})), nil
	}
	b, err := p.Submit(id, user, r, now)
	if err != nil {
		p.add(old)
	}
	return b, err
}

// Delete frees the booking with the id.
func (p *Planner) Delete(id ID) error {
	b := p.bookings[id]
	if b == nil {
		return ErrUnknownID
	}
	p.remove(b)
	return nil
}

// Expire removes and returns the bookings that can no longer affect any other.
func (p *Planner) Expire(now int64) []*Booking {
	if p.config.averaged() {
		now -= p.config.UserWindow
	}
	var expired []*Booking
	for _, b := range p.bookings {
		if Clamp(b.Request.Deadline)+b.load.Last() <= now {
			p.remove(b)
			expired = append(expired, b)
		}
	}
	return oldestFirst(expired)
}

// bind returns b with its load in p's space.
func (p *Planner) bind(b Booking) *Booking {
	pieces := make([]timeline.Piece, len(b.Runs))
	units := make([]int64, 0, len(b.Runs)*len(p.space.names))
	for i, run := range b.Runs {
		stage, at := &b.Request.Stages[run.Stage], len(units)
		units = p.space.gang(units, stage)
		pieces[i] = run.piece(units[at:], p.config.round(stage.Duration))
	}
	b.space, b.load = p.space, timeline.NewLoad(pieces, b.Request.Repeat())
	return &b
}

func (r Run) piece(gang []int64, length int64) timeline.Piece {
	return timeline.Piece{Start: r.Start, End: r.Start + r.Waves*length, Unit: gang, Count: r.Gangs}
}

// accept adds b as the newest booking.
func (p *Planner) accept(id ID, b *Booking) *Booking {
	p.accepted++
	b.ID, b.age = id, p.accepted
	p.add(b)
	return b
}

func (p *Planner) add(b *Booking) {
	p.bookings[b.ID] = b
	p.total.Add(b.load)
	if p.config.perUser() {
		p.users[b.User] = p.usage(b.User)
		p.users[b.User].Add(b.load)
	}
}

func (p *Planner) remove(b *Booking) {
	delete(p.bookings, b.ID)
	p.total.Remove(b.load)
	if used := p.users[b.User]; used != nil {
		if used.Remove(b.load); used.IsEmpty() {
			delete(p.users, b.User)
		}
	}
}

// usage returns the sum of a user's bookings, or nil if no limit needs it.
func (p *Planner) usage(user string) *timeline.Timeline {
	if used := p.users[user]; used != nil || !p.config.perUser() {
		return used
	}
	return timeline.New(len(p.space.names))
}
