package suite

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/allot/allot/sdk/v1/reservation"
)

// CheckPlanAdmitsWhatBruteForceCan fills small plans, and tries every placement
// of each definition that was refused.
func CheckPlanAdmitsWhatBruteForceCan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := planDrawRig(t)
		for range 12 {
			user, d := planDrawUser(t), planDrawDefinition(t, r.clock(), 2, 6)
			if _, refusal := r.submit(t, user, d); refusal != nil {
				r.wantNoPlacement(t, user, d, refusal)
			}
		}
		r.wantKept(t)
	})
}

func (r *planRig) wantNoPlacement(t tb, user string, d reservation.Definition, refusal *reservation.Refusal) {
	rules, stride := r.rules(), int64(1)
	if rules.Average < rules.Peak { // then the search promises only whole steps
		stride = rules.Step
	}
	others := planPromises(r.all()...)
	if p, ok := rules.Place(planPromise(user, d), others, r.now, stride); ok {
		t.Fatalf("%v, yet this fits:\n%+v\nunder %+v at %d beside\n%+v", refusal, p, rules, r.now, others)
	}
}

// CheckPlanWindowsLongerThanTheCycle gives one-off definitions windows of many
// periods, most of which the search skips.
func CheckPlanWindowsLongerThanTheCycle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := planDrawRig(t)
		for range 10 {
			d := planDrawDefinition(t, r.clock(), 2, 3)
			d.Period, d.Until = 12*time.Millisecond, d.Deadline.Add(planPick[time.Duration](t, "until", 500, 900, 5000)*time.Millisecond)
			_, _ = r.submit(t, planDrawUser(t), d) // whichever are admitted make the background
		}
		stage := planDrawDefinition(t, r.clock(), 1, 0).Stages.List()[0]
		stage.Duration *= 3
		d := reservation.Definition{Stages: reservation.AllOf(stage), Arrival: r.clock(), Deadline: r.clock().Add(6 * time.Second)}
		b, refusal := r.submit(t, "new", d)
		if refusal == nil {
			if err := r.rules().Kept(r.now, planPromises(r.all()[:len(r.all())-1]...), planPromises(b)...); err != nil {
				t.Fatalf("%v", err)
			}
			return
		}
		// The plan is empty toward the deadline.
		if _, inEmpty := newPlanRig(t, r.Config(), r.now).submit(t, "new", d); inEmpty == nil {
			t.Fatalf("%v, yet it fits once the recurrences have ended", refusal)
		}
	})
}
