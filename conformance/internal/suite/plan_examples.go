package suite

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/conformance/internal/recorded"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// planOutcomes gives the right outcome of each entry of the named scenarios,
// most of which show a fault of YARN's. An entry that is booked shows its stages
// and, where only one is legal, the seconds that it spans.
var planOutcomes = map[string][]string{
	"no-gap-never-slides":                 {"ok", "ok 0,1 from 2 to 4"},
	"all-depends-on-list-order":           {"ok", "ok 1,0 from 0 to 3", "no_room"},
	"all-empty-plan":                      {"ok", "no_room"}, // CheckPlanAllInAnyOrder gives the second an empty plan
	"no-moving-earlier-reservations":      {"ok 0 from 0 to 1", "no_room"},
	"greedy-overlaps-itself":              {"ok", "ok"},
	"vcores-unseen-memory":                {"ok", "ok", "ok", "ok 0 from 1 to 2"},
	"vcores-unseen-dominant":              {"ok", "ok 0 from 1 to 2"},
	"any-no-retry-after-quota":            {"ok 1 from", "ok 0 from"},
	"any-takes-first-not-cheapest":        {"ok 1 from", "ok"},
	"update-counts-old-twice":             {"ok", "ok"},
	"update-failure-keeps-old":            {"ok", "ok", "no_room", "no_room", "deleted", "ok"},
	"step-rounding":                       {"window_too_short", "ok 0 from 0.3 to 2.3"},
	"arrival-in-the-past":                 {"window_too_short"},
	"aligned-spreads-greedy-packs":        {"ok", "ok"},
	"recurring-blocks-before-arrival":     {"ok", "ok 0 from 0 to 10"},
	"recurring-overdraws-earlier-booking": {"ok", "ok", "ok"},
	"recurring-misses-far-booking":        {"ok", "no_room", "ok", "2 left, holding 10240"},
	"recurring-across-period-edge":        {"ok 0 from 3598 to 3602", "no_room", "no_room"},
	"recurring-later-occurrences":         {"ok", "1 left, holding 5120", "1 left, holding 5120", "1 left, holding 5120"},
	"shrink-drops-bystander":              {"ok", "ok", "evicted [0]"},
	"shrink-drops-newest-first":           {"ok", "ok", "ok", "ok", "evicted [1 3]", "ok"},
	"average-quota-boundary":              {"ok", "user_average", "ok", "ok"},
	"average-quota-long-flat":             {"ok"},
	"average-quota-two-flats":             {"ok", "ok"},
	"instantaneous-quota":                 {"user_peak", "ok", "ok"},
}

// CheckRecordedYarnExamples replays the named scenarios.
func CheckRecordedYarnExamples(t *testing.T) {
	recorded.Each(t, "yarn/examples", func(t *testing.T, s planScenario) {
		r, ids := s.rig(t), map[int]reservation.ID{}
		for i, e := range s.Submissions {
			ids[i] = reservation.ID{Cluster: 1, Sequence: int64(i)}
			got := r.replay(t, e, ids[i], ids[e.Target], time.UnixMilli(s.Now))
			r.wantKept(t)
			if want, known := planOutcomes[s.ID]; known && !strings.HasPrefix(got, want[i]) {
				t.Errorf("%s, entry %d: got %q, want %q", s.ID, i, got, want[i])
			}
		}
	})
}

func (r *planRig) replay(t *testing.T, e planEntry, id, target reservation.ID, zero time.Time) string {
	book := r.Submit
	switch e.Op {
	case "delete":
		wantSame(t, "error", nil, r.Delete(target))
		return "deleted"
	case "advance":
		r.now = e.Now
		r.Expire()
		var held sdk.ResourceQuantities
		for _, guarantee := range r.Guarantees() {
			held = held.Add(guarantee)
		}
		return fmt.Sprintf("%d left, holding %v", len(r.all()), held.Get("mem"))
	case "shrink":
		var evicted []int64
		for _, c := range ok(r.SetCapacity(sdk.MustParseQuantities(e.Capacity.String())))(t) {
			if c.Evicted {
				evicted = append(evicted, c.Before.ID().Sequence)
			}
		}
		return fmt.Sprint("evicted ", evicted)
	case "update":
		book, id = r.Update, target
	}
	var d reservation.Definition
	wantSame(t, "error", nil, json.Unmarshal(e.Definition, &d))
	b, err := book(id, e.User, d)
	if refusal := planRefusal(t, err); refusal != nil {
		return string(refusal.Reason)
	}
	r.wantPlaced(t, b)
	var stages []string
	for batch := range b.Batches() {
		stages = append(stages, fmt.Sprint(batch.Stage))
	}
	return fmt.Sprintf("ok %s from %v to %v", strings.Join(stages, ","), b.Start().Sub(zero).Seconds(), b.End().Sub(zero).Seconds())
}
