package suite

import (
	"bytes"
	"errors"
	"math"
	"time"

	"github.com/allot/allot/conformance/internal/promise"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A planRig is a plan with a clock that a test moves, and the checker's view of it.
type planRig struct {
	*reservation.Plan
	now, since int64 // since is when the capacity was set
}

func newPlanRig(t tb, c reservation.Config, now int64) *planRig {
	t.Helper()
	r := &planRig{now: now, since: now}
	c.Now = r.clock
	var err error
	r.Plan, err = reservation.New(c)
	if err != nil {
		t.Fatalf("New: %v", err)
	}
	return r
}

func (r *planRig) clock() time.Time { return time.UnixMilli(r.now) }

func (r *planRig) all() []reservation.Booking { return r.List(time.Time{}, time.Time{}) }

func (r *planRig) saved(t tb) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := r.Save(&b); err != nil {
		t.Fatalf("Save: %v", err)
	}
	return b.Bytes()
}

func (r *planRig) rules() promise.Rules {
	c := r.Config()
	return promise.Rules{
		Capacity: planAmounts(c.Capacity, 1), Step: c.Step.Milliseconds(), MaxPeriod: c.MaxPeriod.Milliseconds(),
		Window: c.UserWindow.Milliseconds(), Peak: int64(c.UserPeakPercent), Average: int64(c.UserAveragePercent),
	}
}

// submit submits d under a new id, and checks the placement if there is one.
func (r *planRig) submit(t tb, user string, d reservation.Definition) (reservation.Booking, *reservation.Refusal) {
	t.Helper()
	b, err := r.Submit(r.NewID(), user, d)
	if err == nil {
		r.wantPlaced(t, b)
	}
	return b, planRefusal(t, err)
}

func (r *planRig) wantPlaced(t tb, b reservation.Booking) {
	t.Helper()
	if err := r.rules().Placed(planPromises(b)[0], r.now); err != nil {
		t.Fatalf("%+v: %v", planPromises(b), err)
	}
}

// wantKept checks that no booking passes a limit.
func (r *planRig) wantKept(t tb) {
	t.Helper()
	if err := r.rules().Kept(r.since, planPromises(r.Evicted()...), planPromises(r.all()...)...); err != nil {
		t.Fatalf("the plan is overbooked: %v", err)
	}
}

// planRefusal returns err, which must be nil or a refusal.
func planRefusal(t tb, err error) (refusal *reservation.Refusal) {
	t.Helper()
	if err != nil && !errors.As(err, &refusal) {
		t.Fatalf("got the error %v, want a refusal", err)
	}
	return refusal
}

func planAmounts(q sdk.ResourceQuantities, times int) promise.Amounts {
	amounts := promise.Amounts{}
	for name := range q.All() {
		amounts[name] = q.Thousandths(name) * int64(times)
	}
	return amounts
}

func planPromise(user string, d reservation.Definition) promise.Promise {
	p := promise.Promise{
		User: user, Interpreter: int(d.Stages.Interpreter()),
		Arrival: d.Arrival.UnixMilli(), Deadline: d.Deadline.UnixMilli(), Period: d.Period.Milliseconds(),
	}
	if !d.Until.IsZero() {
		p.Until = d.Until.UnixMilli()
	}
	for _, s := range d.Stages.List() {
		p.Stages = append(p.Stages, promise.Stage{
			Gang: planAmounts(s.Size, s.Gang), Gangs: int64(s.Containers / s.Gang), Duration: s.Duration.Milliseconds(),
		})
	}
	return p
}

func planPromises(bookings ...reservation.Booking) (promises []promise.Promise) {
	for _, b := range bookings {
		p := planPromise(b.User(), b.Definition())
		for batch := range b.Batches() {
			p.Batches = append(p.Batches, promise.Batch{
				Stage: batch.Stage, Start: batch.Start.UnixMilli(), End: batch.End.UnixMilli(), Gangs: int64(batch.Gangs),
			})
		}
		for _, event := range b.History() {
			switch event.Kind {
			case reservation.CutShort:
				p.Lost = append(p.Lost, promise.Loss{Start: event.Start.UnixMilli(), End: event.End.UnixMilli()})
			case reservation.Evicted:
				p.Lost = append(p.Lost, promise.Loss{Start: event.At.UnixMilli(), End: math.MaxInt64})
			}
		}
		promises = append(promises, p)
	}
	return promises
}
