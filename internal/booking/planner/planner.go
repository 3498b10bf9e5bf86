package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/quantity"
)

// Errors about an id.
var (
	ErrUnknownID = errors.New("no such reservation")
	ErrIDInUse   = errors.New("the id is in use for another definition")
)

// A Planner holds bookings that pass no limit from the time at which the limits
// were set. Not even reading it is safe for concurrent use.
type Planner struct {
	config    Config
	since     int64 // since is when the limits were set.
	space     *space
	bookings  map[ID]*Booking
	counts    map[string]int // counts has how many bookings each user has, other than the evicted.
	lastOrder int64          // lastOrder is the Order of the booking accepted last.
	outages   outages

	total *timeline.Timeline            // total sums the bookings and what outages take.
	users map[string]*timeline.Timeline // users is empty unless they have limits.

	checkpoint *Checkpoint // checkpoint is the innermost that is open, or nil.
}

// New returns an empty planner.
func New(c Config, now int64) (*Planner, error) { return newPlanner(c, now, nil) }

// newPlanner makes room for the resources of the capacity, and for any that the
// bookings still hold from an earlier one. It adds no booking.
func newPlanner(c Config, since int64, bookings []*Booking) (*Planner, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	names := withNamesOf(nil, &c.Capacity)
	for _, b := range bookings {
		for _, run := range b.Runs {
			names = withNamesOf(names, &b.Request.Stages[run.Stage].Size)
			if len(names) > 2*MaxResources {
				return nil, fmt.Errorf("the capacity and the bookings name more resources than the limit of %d", 2*MaxResources)
			}
		}
	}
	return &Planner{
		config:   c,
		since:    since,
		space:    newSpace(&c, names),
		bookings: make(map[ID]*Booking, len(bookings)),
		counts:   map[string]int{},
		total:    timeline.New(len(names)),
		users:    map[string]*timeline.Timeline{},
	}, nil
}

// withNamesOf adds the names of some amounts to a sorted list that has no name twice.
func withNamesOf(names []string, amounts *quantity.Vector) []string {
	for name := range amounts.All() {
		if place, found := slices.BinarySearch(names, name); !found {
			names = slices.Insert(names, place, name)
		}
	}
	return names
}

// DryRun returns the booking that Submit would make, and books nothing.
func (p *Planner) DryRun(user string, request *Request, now int64) (*Booking, error) {
	runs, refusal := p.place(user, request, now, wants{best: true, reason: true})
	if refusal != nil {
		return nil, refusal
	}
	return p.bind(Booking{User: user, Accepted: now, Request: *request, Runs: runs}), nil
}

// Submit books a request under a new id, or returns the booking that it already has.
func (p *Planner) Submit(id ID, user string, request *Request, now int64) (*Booking, error) {
	if old := p.Get(id); old != nil {
		if !old.Request.Equal(request) {
			return nil, ErrIDInUse
		}
		return old, nil
	}
	b, err := p.DryRun(user, request, now)
	if err != nil {
		return nil, err
	}
	if evicted := p.bookings[id]; evicted != nil {
		b.History = evicted.History
		p.remove(evicted)
	}
	return p.accept(id, b), nil
}

// Update books a request in place of the booking with the id.
func (p *Planner) Update(id ID, user string, request *Request, now int64) (*Booking, error) {
	old := p.Get(id)
	if old == nil {
		return nil, ErrUnknownID
	}
	p.remove(old)
	if old.User == user && old.Request.sameNeed(request) && p.config.wellFormed(request) == nil {
		renamed := *old
		renamed.Accepted, renamed.Request = now, *request
		return p.accept(id, &renamed), nil
	}
	b, err := p.Submit(id, user, request, now)
	if err != nil {
		p.add(old)
	}
	return b, err
}

// Delete frees the booking with the id.
func (p *Planner) Delete(id ID) error {
	b := p.Get(id)
	if b == nil {
		return ErrUnknownID
	}
	p.remove(b)
	return nil
}

// Expire removes and returns the bookings that can no longer affect any other.
// It also forgets the outages that are over, and such bookings as were evicted.
func (p *Planner) Expire(now int64) []*Booking {
	p.forgetOutages(now)
	if p.config.limitsAverage() {
		now -= p.config.UserWindow
	}
	var expired []*Booking
	for _, b := range p.bookings {
		if b.closes() <= now {
			p.remove(b)
			expired = append(expired, b)
		}
	}
	expired = slices.DeleteFunc(expired, func(b *Booking) bool { return b.Evicted })
	return oldestFirst(expired)
}

func oldestFirst(list []*Booking) []*Booking {
	slices.SortFunc(list, func(a, b *Booking) int { return cmp.Compare(a.Order, b.Order) })
	return list
}

// accept adds b as the newest booking.
func (p *Planner) accept(id ID, b *Booking) *Booking {
	p.lastOrder++
	b.ID, b.Order = id, p.lastOrder
	p.add(b)
	return b
}

// add and remove are the only ways in which what the bookings hold changes.
func (p *Planner) add(b *Booking) {
	p.checkpoint.note(b.ID, nil)
	p.bookings[b.ID] = b
	p.countBooking(b, 1)
	used := p.usage(b.User)
	if used != nil && len(b.parts) > 0 {
		p.users[b.User] = used
	}
	for _, part := range b.parts {
		p.total.Add(part.Load)
		if used != nil {
			used.Add(part.Load)
		}
	}
}

func (p *Planner) remove(b *Booking) {
	p.checkpoint.note(b.ID, b)
	delete(p.bookings, b.ID)
	p.countBooking(b, -1)
	used := p.users[b.User]
	for _, part := range b.parts {
		p.total.Remove(part.Load)
		if used != nil {
			used.Remove(part.Load)
		}
	}
	if used != nil && used.IsEmpty() {
		delete(p.users, b.User)
	}
}

func (p *Planner) countBooking(b *Booking, sign int) {
	if b.Evicted {
		return
	}
	p.counts[b.User] += sign
	if p.counts[b.User] == 0 {
		delete(p.counts, b.User)
	}
}

// put makes b the booking with the id, in place of any other. A nil b is none.
func (p *Planner) put(id ID, b *Booking) {
	if old := p.bookings[id]; old != nil {
		p.remove(old)
	}
	if b != nil {
		p.add(b)
	}
}

// usage returns the sum of a user's bookings, or nil if no limit needs it.
func (p *Planner) usage(user string) *timeline.Timeline {
	if used := p.users[user]; used != nil || !p.config.limitsUsers() {
		return used
	}
	return timeline.New(len(p.space.names))
}
