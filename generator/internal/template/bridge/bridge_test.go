package bridge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/bridge"
	"github.com/allot/allot/generator/internal/template/reservation"
)

var midnight = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return midnight.Add(time.Duration(n) * time.Minute) }

// A site has two agents of four cpus and a lead time of ten minutes. Each booking's
// role is its user.
type site struct {
	t         *testing.T
	now       time.Time
	allocator *allocator.Allocator
	plan      *reservation.Plan
	bridge    *bridge.Bridge
}

func newSite(t *testing.T) *site {
	s := &site{t: t, now: midnight, allocator: &allocator.Allocator{}}
	s.addAgent("n1", "cpus:4")
	s.addAgent("n2", "cpus:4")
	var err error
	s.plan, err = reservation.New(reservation.Config{Capacity: bridge.Capacity(s.allocator), Now: func() time.Time { return s.now }})
	s.must(err)
	s.bridge, err = bridge.New(s.plan, s.allocator, bridge.Options{Lead: 10 * time.Minute, Role: reservation.Booking.User})
	s.must(err)
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) addAgent(id, total string) {
	s.must(s.allocator.AddAgent(&sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: sdk.MustParse(total).Proto()}, sdk.AgentCapabilities{}, nil))
}

func definition(cpus, from, to int) reservation.Definition {
	stage := reservation.Stage{Size: sdk.MustParseQuantities("cpus:1"), Containers: cpus, Gang: cpus, Duration: minute(to).Sub(minute(from))}
	return reservation.Definition{Stages: reservation.AllOf(stage), Arrival: minute(from), Deadline: minute(to)}
}

func (s *site) book(user string, d reservation.Definition) reservation.ID {
	booking, err := s.plan.Submit(s.plan.NewID(), user, d)
	s.must(err)
	return booking.ID()
}

// hold gives a framework, which is named as its role, an offer or a task.
func (s *site) hold(role, agent, resources string, launched bool) {
	if _, err := s.allocator.Holdings(role); err != nil {
		s.must(s.allocator.AddFramework(&pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &role}, Role: &role}))
	}
	held, err := sdk.MustParse(resources).Allocate(role)
	s.must(err)
	s.must(s.allocator.AddOffer(allocator.Offer{Framework: role, Role: role, Agent: agent, Resources: held}))
	if launched {
		s.must(s.allocator.Launch(role, agent, held))
	}
}

func (s *site) sync() bridge.Status {
	status, err := s.bridge.Sync()
	s.must(err)
	return status
}

func (s *site) guarantees() string {
	var list []string
	for _, role := range s.allocator.Roles() {
		if !role.Guarantees.IsEmpty() {
			list = append(list, fmt.Sprint(role.Role, "=", role.Guarantees.Get("cpus")))
		}
	}
	return strings.Join(list, " ")
}

// wantCourse syncs at each Next, and wants the minutes with the guarantees from then on.
func (s *site) wantCourse(want ...string) {
	s.t.Helper()
	var got []string
	for !s.now.IsZero() {
		next := s.sync().Next
		got = append(got, fmt.Sprint(s.now.Sub(midnight).Minutes(), ":", s.guarantees()))
		s.now = next
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		s.t.Errorf("the guarantees go\n%q, want\n%q", got, want)
	}
}

func TestAGuaranteeRisesAheadAndDropsAtTheEnd(t *testing.T) {
	s := newSite(t)
	twice := definition(3, 30, 40)
	twice.Period, twice.Until = time.Hour, minute(100)
	s.book("ana", twice)
	s.wantCourse("0:", "20:ana=3", "30:ana=3", "40:", "80:ana=3", "90:ana=3", "100:")
}

func TestALaterBookingTakesNothingFromAnEarlierOne(t *testing.T) {
	s := newSite(t)
	s.book("ben", definition(8, 30, 40))
	s.book("ana", definition(6, 25, 30))
	s.wantCourse("0:", "15:ana=6", "20:ana=6 ben=2", "25:ana=6 ben=2", "30:ben=8", "40:")
}

func TestADeletedBookingLosesItsGuaranteeAndTheRoleKeepsItsLimit(t *testing.T) {
	s := newSite(t)
	role := "ana"
	s.must(s.allocator.SetQuota(&pb.QuotaConfig{Role: &role, Limits: sdk.MustParseLimits("cpus:4").Proto()}))
	first := s.book("ana", definition(3, 0, 10))
	s.sync()

	second := s.book("ana", definition(2, 0, 10))
	if _, err := s.bridge.Sync(); err == nil || !strings.Contains(err.Error(), "above the limit") || s.guarantees() != "ana=3" {
		t.Errorf("past the limit, the error is %v and the guarantees are %s", err, s.guarantees())
	}
	s.must(s.plan.Delete(first))
	s.must(s.plan.Delete(second))
	s.sync()
	if status, _ := s.allocator.Role("ana"); !status.Guarantees.IsEmpty() || status.Limits.String() != "cpus:4" {
		t.Errorf("the role is left as %+v", status)
	}
}

func TestHoldingsInTheWay(t *testing.T) {
	s := newSite(t)
	s.addAgent("off", "cpus:9")
	s.must(s.allocator.DeactivateAgent("off"))
	s.book("ana", definition(5, 5, 15))
	s.book("ben", definition(2, 0, 15))
	s.hold("ben", "n1", "cpus:2", true)
	s.hold("small", "n1", "cpus:1", true)
	s.hold("idle", "n1", "cpus:1", false)
	s.hold("large", "n2", "cpus:3", true)

	status := s.sync()
	var got []string
	for _, held := range status.InTheWay {
		got = append(got, fmt.Sprint(held.Framework, " ", held.Offered.Quantities(), " ", held.Launched.Quantities()))
		s.must(s.allocator.Decline(held.Framework, held.Agent, held.Offered, 0))
		s.must(s.allocator.Release(held.Framework, held.Agent, held.Launched))
	}
	if want := "idle cpus:1 {}, large {} cpus:3"; status.Short.String() != "cpus:4" || strings.Join(got, ", ") != want {
		t.Errorf("%v is short because of %q, want cpus:4 because of %q", status.Short, got, want)
	}
	if status = s.sync(); !status.Short.IsEmpty() || status.InTheWay != nil {
		t.Errorf("with those gone the status is %+v", status)
	}
}

func TestCapacityIsWhatCanMeetAGuarantee(t *testing.T) {
	s := newSite(t)
	s.addAgent("mixed", "cpus:1; cpus(db):2; cpus{REV}:4; ports:[1-9]")
	s.must(s.allocator.StartMaintenance("n2"))
	if got := bridge.Capacity(s.allocator).String(); got != "cpus:5" {
		t.Errorf("the capacity is %s, want cpus:5", got)
	}
}

func TestBadArguments(t *testing.T) {
	s := newSite(t)
	_, noPlan := bridge.New(nil, s.allocator, bridge.Options{})
	_, negative := bridge.New(s.plan, s.allocator, bridge.Options{Lead: -1})
	_, zero := new(bridge.Bridge).Sync()
	s.book("no role", definition(1, 0, 5))
	_, badRole := s.bridge.Sync()
	for cause, err := range map[string]error{"is nil": noPlan, "negative": negative, "not made by New": zero, "white space": badRole} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want one that says %q", err, cause)
		}
	}
}
