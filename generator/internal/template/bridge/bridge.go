// Package bridge puts the bookings of a [reservation.Plan] into effect in an
// [allocator.Allocator]. Each booking becomes a quota guarantee for a role, and a
// framework uses the booking by subscribing to that role.
//
// An allocator takes nothing back from tasks, so a guarantee that is raised only at
// the start would be met late. A [Bridge] raises it a lead time ahead, and what
// becomes free from then on is held back for it. What has still not become free is
// reported, and the caller decides whether to wait or to kill.
//
// There is no goroutine and no timer. Call [Bridge.Sync] before each allocation cycle,
// or else whenever the plan has changed and at [Status].Next.
package bridge

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/reservation"
)

// Options configures a [Bridge].
type Options struct {
	// Lead is how long before a booking starts its guarantee is raised. Make it as
	// long as the tasks that would otherwise be in the way may run.
	Lead time.Duration
	// Role names the role that gets a booking's guarantee. Bookings with one role add
	// up. The default is the text of the booking's ID.
	Role func(reservation.Booking) string
}

// A Bridge owns the guarantees of its bookings' roles: it replaces them, and clears
// them at the end. It leaves their limits and all other roles alone.
//
// Make one with [New]. It needs the same locking as the calls that change its allocator.
type Bridge struct {
	plan      *reservation.Plan
	allocator *allocator.Allocator
	options   Options
	// guarantees are those that the last Sync left in the allocator.
	guarantees map[string]sdk.ResourceQuantities
}

// New returns a bridge that has set no guarantee yet. It goes by the plan's clock.
func New(plan *reservation.Plan, to *allocator.Allocator, options Options) (*Bridge, error) {
	if plan == nil || to == nil {
		return nil, errors.New("new bridge: the plan or the allocator is nil")
	}
	if options.Lead < 0 {
		return nil, fmt.Errorf("new bridge: the lead time %v is negative", options.Lead)
	}
	if options.Role == nil {
		options.Role = func(booking reservation.Booking) string { return booking.ID().String() }
	}
	return &Bridge{plan: plan, allocator: to, options: options}, nil
}

// A Status is how the bookings stand in the allocator.
type Status struct {
	// Guarantees has those that are in force, by role.
	Guarantees map[string]sdk.ResourceQuantities
	// Next is when they may next change, if the plan does not. It is zero for never.
	Next time.Time
	// Short is how much more would have to be free for them all to be met. What the
	// guarantees of other roles still need is not counted as free.
	Short sdk.ResourceQuantities
	// InTheWay lists holdings that would make up for Short if they were given back,
	// as far as any can: first offers, and then tasks, the largest first. What a
	// guarantee covers is not in the way.
	InTheWay []allocator.Holding
}

// Sync sets the guarantees that the bookings call for now, and drops those of
// bookings that have ended or are gone.
//
// A booking is guaranteed the most that it holds from now until the lead time has
// passed. What it needs only later is raised as far as the running bookings, and
// those that start sooner, leave room for, so that it never takes from them.
//
// It is an error if a role cannot have its guarantee, as when its limit is lower.
// Then no guarantee has changed.
func (b *Bridge) Sync() (Status, error) {
	if b.plan == nil {
		return Status{}, errors.New("sync bridge: it was not made by New")
	}
	now := b.plan.Config().Now()
	bookings := b.plan.List(now, time.Time{})
	wanted, err := b.wantedAt(now, bookings)
	if err == nil {
		err = b.setGuarantees(wanted)
	}
	if err != nil {
		return Status{}, fmt.Errorf("sync bridge: %w", err)
	}
	status := Status{Guarantees: maps.Clone(wanted), Next: b.nextChange(now, bookings), Short: b.shortfall()}
	status.InTheWay = holdingsInTheWay(b.allocator, status.Short)
	return status, nil
}

// A rise is what a booking will hold beyond what it holds now.
type rise struct {
	role   string
	at     time.Time
	amount sdk.ResourceQuantities
}

// wantedAt returns the guarantees that are called for, by role. None is empty.
func (b *Bridge) wantedAt(now time.Time, bookings []reservation.Booking) (map[string]sdk.ResourceQuantities, error) {
	wanted := map[string]sdk.ResourceQuantities{}
	raise := func(role string, amount sdk.ResourceQuantities) {
		if !amount.IsEmpty() {
			wanted[role] = wanted[role].Add(amount)
		}
	}
	var rises []rise
	for _, booking := range bookings {
		var most sdk.ResourceQuantities
		for held := range booking.AllocationsDuring(now, now.Add(b.options.Lead+time.Millisecond)) {
			more := held.Amount.Sub(most)
			most = most.Add(more)
			if held.Start.After(now) {
				rises = append(rises, rise{role: b.options.Role(booking), at: held.Start, amount: more})
			} else {
				raise(b.options.Role(booking), more)
			}
		}
	}

	present, err := b.plan.Timeline(now, now.Add(time.Millisecond))
	if err != nil || len(present) == 0 {
		return wanted, err
	}
	room := present[0].Free
	slices.SortStableFunc(rises, func(a, b rise) int { return a.at.Compare(b.at) })
	for _, rise := range rises {
		raise(rise.role, least(rise.amount, room))
		room = room.Sub(rise.amount)
	}
	return wanted, nil
}

func (b *Bridge) setGuarantees(wanted map[string]sdk.ResourceQuantities) error {
	roles := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(b.guarantees))
	slices.Sort(roles)
	var changes []*pb.QuotaConfig
	for _, role := range slices.Compact(roles) {
		present, err := b.allocator.Role(role)
		if err != nil {
			return err
		}
		if !present.Guarantees.Equal(wanted[role]) {
			changes = append(changes, &pb.QuotaConfig{Role: &role, Guarantees: wanted[role].Proto(), Limits: present.Limits.Proto()})
		}
	}
	if len(changes) > 0 {
		if err := b.allocator.SetQuotas(changes...); err != nil {
			return err
		}
	}
	b.guarantees = wanted
	return nil
}

// nextChange returns when a booking next starts, ends or comes within the lead time,
// or an outage starts or ends.
func (b *Bridge) nextChange(now time.Time, bookings []reservation.Booking) (next time.Time) {
	consider := func(times ...time.Time) {
		for _, at := range times {
			if at.After(now) && (next.IsZero() || at.Before(next)) {
				next = at
			}
		}
	}
	for _, booking := range bookings {
		for held := range booking.AllocationsDuring(now, time.Time{}) {
			raised := held.Start.Add(-b.options.Lead)
			consider(raised, held.Start, held.End)
			if raised.After(now) {
				break
			}
		}
	}
	for _, outage := range b.plan.Outages() {
		consider(outage.Start, outage.End)
	}
	return next
}

// least returns the lesser amount of each resource.
func least(a, b sdk.ResourceQuantities) sdk.ResourceQuantities { return a.Sub(a.Sub(b)) }
