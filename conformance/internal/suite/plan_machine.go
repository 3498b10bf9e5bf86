package suite

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/promise"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A planMachine keeps the bookings that a plan has told it of, oldest first.
type planMachine struct {
	*planRig
	told []reservation.Booking
}

// CheckPlanStateMachine runs random histories past the checker.
func CheckPlanStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &planMachine{planRig: planDrawRig(t)}
		t.Repeat(map[string]func(*rapid.T){
			"submit": m.submitSome, "update": m.update, "delete": m.delete, "set capacity": m.setCapacity,
			"reload": m.reload, "wait": m.wait, "look": m.look, "suggest": m.suggest, "": m.agree,
		})
	})
}

func (m *planMachine) draw(t *rapid.T) (string, reservation.Definition) {
	return planDrawUser(t), planDrawDefinition(t, m.clock(), 5, 20)
}

// pick takes a booking out of those told.
func (m *planMachine) pick(t *rapid.T) (reservation.Booking, []reservation.Booking) {
	if len(m.told) == 0 {
		t.Skip("no bookings")
	}
	i := planBetween(t, "booking", 0, len(m.told)-1)
	return m.told[i], slices.Delete(slices.Clone(m.told), i, i+1)
}

func (m *planMachine) submitSome(t *rapid.T) {
	for range 3 {
		user, d := m.draw(t)
		dry, dryErr := m.DryRun(user, d)
		b, refusal := m.submit(t, user, d)
		wantSame(t, "the dry run's refusal", refusal, planRefusal(t, dryErr))
		if refusal == nil {
			wantSame(t, "the dry run's placement", planPromises(b), planPromises(dry))
			m.told = append(m.told, b)
		}
	}
}

func (m *planMachine) update(t *rapid.T) {
	old, rest := m.pick(t)
	user, d := m.draw(t)
	// An update must do as well as a submission to a plan that never had the old booking.
	without := ok(reservation.Load(bytes.NewReader(m.saved(t)), m.clock))(t)
	wantSame(t, "delete", nil, without.Delete(old.ID()))
	want, wantErr := without.Submit(old.ID(), user, d)
	b, err := m.Update(old.ID(), user, d)
	d.Priority = old.Definition().Priority
	if user != old.User() || !d.Equal(old.Definition()) {
		wantSame(t, "refusal", planRefusal(t, wantErr), planRefusal(t, err))
		wantSame(t, "booking", want, b)
	}
	if err == nil {
		m.told = slices.Concat(rest, []reservation.Booking{b})
	}
}

func (m *planMachine) delete(t *rapid.T) {
	var b reservation.Booking
	b, m.told = m.pick(t)
	if first, again := m.Delete(b.ID()), m.Delete(b.ID()); first != nil || !errors.Is(again, reservation.ErrUnknownID) {
		t.Fatalf("deleting twice gave %v and then %v", first, again)
	}
}

func (m *planMachine) setCapacity(t *rapid.T) {
	before := slices.Concat(m.told, m.Evicted())
	changes := ok(m.SetCapacity(planDrawCapacity(t)))(t)
	m.since = m.now
	for _, c := range changes {
		i := slices.IndexFunc(before, c.Before.Equal)
		if m.rules().Kept(m.now, planPromises(slices.Delete(slices.Clone(before), i, i+1)...), planPromises(c.Before)...) == nil {
			t.Fatalf("%v was a bystander", c.Before)
		}
		i = slices.IndexFunc(m.told, c.Before.Equal)
		if c.Evicted {
			m.told = slices.Delete(m.told, i, i+1)
			records := m.Evicted()
			m.wantPastKept(t, c.Before, records[slices.IndexFunc(records, func(b reservation.Booking) bool { return b.ID() == c.Before.ID() })])
			continue
		}
		m.told[i] = c.After
		m.wantPastKept(t, c.Before, c.After)
		if !c.Moved() {
			wantSame(t, "what befell a booking that stays in its place", reservation.CutShort, c.Events()[0].Kind)
			continue
		}
		m.wantPlaced(t, c.After)
		if c.Before.Start().Before(m.clock()) || c.After.Equal(c.Before) || !c.After.Definition().Equal(c.Before.Definition()) {
			t.Fatalf("%v became %v", c.Before, c.After)
		}
	}
}

// wantPastKept wants a repair to leave alone the time that a booking has had, and to say what it did.
func (m *planMachine) wantPastKept(t *rapid.T, before, after reservation.Booking) {
	for at := before.Start(); at.Before(m.clock()); at = at.Add(time.Millisecond) {
		wantSame(t, "what it held", before.At(at), after.At(at))
	}
	if len(after.History()) <= len(before.History()) {
		t.Fatalf("%v became %v in silence", before, after)
	}
}

func (m *planMachine) reload(t *rapid.T) {
	data := m.saved(t)
	m.Plan = ok(reservation.Load(bytes.NewReader(data), m.clock))(t)
	wantSame(t, "the snapshot of the loaded plan", data, m.saved(t))
}

func (m *planMachine) wait(t *rapid.T) {
	m.now += int64(planBetween(t, "wait", 1, 9))
	rules, expired := m.rules(), []reservation.Booking{}
	m.told = slices.DeleteFunc(m.told, func(b reservation.Booking) bool {
		p := planPromises(b)[0]
		end := p.Deadline + slices.Max(p.Shifts(m.now+rules.MaxPeriod))
		if rules.Average < rules.Peak {
			end += rules.Window
		}
		if end <= m.now {
			expired = append(expired, b)
		}
		return end <= m.now
	})
	wantSame(t, "expired", expired, m.Expire())
}

// look compares the plan's queries with the placements.
func (m *planMachine) look(t *rapid.T) {
	from := m.now + int64(planBetween(t, "from", -5, 120))
	to, promises := from+int64(planBetween(t, "length", 1, 12)), planPromises(m.told...)
	at, capacity := from, m.Config().Capacity
	for _, i := range ok(m.Timeline(time.UnixMilli(from), time.UnixMilli(to)))(t) {
		wantSame(t, "start", at, i.Start.UnixMilli())
		wantSame(t, "free", capacity.Sub(i.Booked), i.Free)
		for ; at < i.End.UnixMilli(); at++ {
			wantSame(t, "booked", promise.At(at, slices.Concat(promises, planPromises(m.Evicted()...))...), planAmounts(i.Booked, 1))
		}
	}
	wantSame(t, "end", to, at)

	listed, guarantees := []reservation.Booking{}, m.Guarantees()
	for i, p := range promises {
		if slices.ContainsFunc(p.Shifts(to), func(s int64) bool { return p.Arrival+s < to && p.Deadline+s > from }) {
			listed = append(listed, m.told[i])
		}
		if got := planAmounts(guarantees[m.told[i].ID().String()], 1); !maps.Equal(got, promise.At(m.now, p)) {
			t.Fatalf("%v is guaranteed %v", m.told[i], got)
		}
	}
	wantSame(t, "guarantees", len(m.told), len(guarantees))
	wantSame(t, "listed", listed, m.List(time.UnixMilli(from), time.UnixMilli(to)))
}

func (m *planMachine) suggest(t *rapid.T) {
	user, d := planDrawUser(t), planDrawDefinition(t, m.clock(), 2, 0)
	asked := d.Deadline
	var err error
	d.Deadline, err = m.SuggestDeadline(user, d)
	if planRefusal(t, err) != nil {
		d.Deadline = asked.Add(100 * time.Millisecond)
		if d.Period == 0 && m.fits(user, d) {
			t.Fatalf("no deadline was suggested, yet %v would do", d.Deadline)
		}
		return
	}
	sooner := d
	sooner.Deadline = d.Deadline.Add(-time.Millisecond)
	if d.Deadline.Before(asked) || !m.fits(user, d) || d.Deadline.After(asked) && m.fits(user, sooner) {
		t.Fatalf("%v was suggested for %v", d.Deadline, asked)
	}
}

func (m *planMachine) fits(user string, d reservation.Definition) bool {
	_, err := m.DryRun(user, d)
	return err == nil
}

func (m *planMachine) agree(t *rapid.T) {
	wantSame(t, "bookings", append([]reservation.Booking{}, m.told...), m.all())
	m.wantKept(t)
}
