package suite

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A snapshot of each released version stays in testdata for good, beside a
// listing of all that it holds.
var planFixtures = []string{"testdata/snapshots/version-1", "testdata/snapshots/version-2", "testdata/snapshots/version-3"}

func planLoad(data []byte) (*reservation.Plan, error) {
	return reservation.Load(bytes.NewReader(data), func() time.Time { return planAt(0) })
}

// CheckPlanLoadsReleasedSnapshots loads each fixture whole.
func CheckPlanLoadsReleasedSnapshots(t *testing.T) {
	for _, fixture := range planFixtures {
		p := ok(planLoad(ok(os.ReadFile(fixture + ".binpb"))(t)))(t)
		want := strings.ReplaceAll(string(ok(os.ReadFile(fixture+".txt"))(t)), "\r\n", "\n")
		wantSame(t, fixture, want, planListing(p))
	}
}

func planListing(p *reservation.Plan) string {
	var s strings.Builder
	c := p.Config()
	fmt.Fprintf(&s, "capacity %v, containers up to %v, step %v, periods up to %v\n", c.Capacity, c.MaxContainer, c.Step, c.MaxPeriod)
	fmt.Fprintf(&s, "users %v%% and %v%% over %v, listed order %v, earliest %v, next id %v\n",
		c.UserPeakPercent, c.UserAveragePercent, c.UserWindow, c.ListedOrder, c.Earliest, p.NewID())
	for _, b := range slices.Concat(p.List(time.Time{}, time.Time{}), p.Evicted()) {
		d := b.Definition()
		fmt.Fprintf(&s, "\n%v of %q, named %q, priority %d, accepted %v\n", b.ID(), b.User(), d.Name, d.Priority, b.Accepted())
		fmt.Fprintf(&s, "  %v from %v to %v, every %v until %v\n", d.Stages.Interpreter(), d.Arrival, d.Deadline, d.Period, d.Until)
		for _, st := range d.Stages.List() {
			fmt.Fprintf(&s, "  %d of %v in gangs of %d for %v\n", st.Containers, st.Size, st.Gang, st.Duration)
		}
		for batch := range b.Batches() {
			fmt.Fprintf(&s, "  stage %d: %d gangs from %v to %v\n", batch.Stage, batch.Gangs, batch.Start, batch.End)
		}
		if d.Zone != nil {
			summer, _ := b.Next(time.Date(2150, time.July, 1, 0, 0, 0, 0, time.UTC))
			fmt.Fprintf(&s, "  in %v on the days %v, and one summer from %v\n", d.Zone, d.Days, summer.Start)
		}
		for _, e := range b.History() {
			fmt.Fprintf(&s, "  %s at %v by outage %d, named %q: %d from %v to %v\n", e.Kind, e.At, e.Outage, e.OutageName, e.Occurrences, e.Start, e.End)
		}
		if !d.Earliest {
			continue
		}
		for o := range b.Occurrences(time.Time{}, b.Start().Add(72*time.Hour)) {
			fmt.Fprintf(&s, "  as early as possible, occurrence %d: from %v to %v, skipped %v\n", o.Index, o.Start, o.End, o.Skipped)
		}
	}
	for _, o := range p.Outages() {
		fmt.Fprintf(&s, "\noutage %d, named %q: %v from %v to %v\n", o.ID, o.Name, o.Less, o.Start, o.End)
	}
	return s.String()
}

// CheckPlanRefusesDamagedSnapshots cuts each fixture at every byte, and flips every bit.
func CheckPlanRefusesDamagedSnapshots(t *testing.T) {
	for _, fixture := range planFixtures {
		planWantDamageRefused(t, ok(os.ReadFile(fixture+".binpb"))(t))
	}
}

func planWantDamageRefused(t *testing.T, data []byte) {
	refuses := func(what string, damaged []byte) {
		if p, err := planLoad(damaged); p != nil || !errors.Is(err, reservation.ErrBadSnapshot) {
			t.Fatalf("%s: got the error %v", what, err)
		}
	}
	for i := range data {
		refuses(fmt.Sprint("cut at ", i), data[:i])
		for bit := range 8 {
			// Past the head of a long snapshot, one bit of each byte will do.
			if len(data) > 2000 && i > 100 && bit != i%8 {
				continue
			}
			flipped := slices.Clone(data)
			flipped[i] ^= 1 << bit
			refuses(fmt.Sprint("flipped in byte ", i), flipped)
		}
	}
	refuses("twice", slices.Concat(data, data))
	refuses("with a line end", slices.Concat(data, []byte("\n")))
}

// CheckPlanRefusesFalseSnapshots changes the first fixture, and makes the checksum match.
func CheckPlanRefusesFalseSnapshots(t *testing.T) {
	data := ok(os.ReadFile(planFixtures[0] + ".binpb"))(t)
	for name, change := range map[string]func(*pb.PlanSnapshot, *pb.PlanState){
		"a later version":      func(m *pb.PlanSnapshot, _ *pb.PlanState) { *m.Version++ },
		"no step":              func(_ *pb.PlanSnapshot, s *pb.PlanState) { s.Step = nil },
		"too little capacity":  func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Capacity[0].Thousandths /= 4 },
		"too small a share":    func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.UserAverage = 1 },
		"a negative amount":    func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[0].Stages[0].Size[0].Thousandths = -1 },
		"one id twice":         func(_ *pb.PlanSnapshot, s *pb.PlanState) { s.Bookings[1].Id = s.Bookings[0].Id },
		"no placement":         func(_ *pb.PlanSnapshot, s *pb.PlanState) { s.Bookings[0].Runs = nil },
		"a stage that is none": func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[0].Runs[0].Stage = 9 },
		"a gang too many":      func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[0].Runs[0].Gangs++ },
		"before the arrival":   func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[0].Runs[0].Start = *s.Bookings[0].Arrival - 1 },
		"out of order":         func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[2].Runs[0].Start++ },
		"stages that overlap":  func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[3].Runs[1].Start -= 500 },
		"a gap in a chain":     func(_ *pb.PlanSnapshot, s *pb.PlanState) { *s.Bookings[2].Runs[1].Start += 500 },
	} {
		snapshot := planDecoded[pb.PlanSnapshot](t, data)
		state := planDecoded[pb.PlanState](t, snapshot.State)
		change(snapshot, state)
		snapshot.State = ok(proto.Marshal(state))(t)
		sum := sha256.Sum256(snapshot.State)
		snapshot.Sha256 = sum[:]
		if _, err := planLoad(ok(proto.Marshal(snapshot))(t)); !errors.Is(err, reservation.ErrBadSnapshot) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
