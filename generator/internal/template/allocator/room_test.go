package allocator_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

func TestRoomKeepsASiblingsGuaranteeUnderTheParentsLimit(t *testing.T) {
	c := newClusterWith(t, allocator.Options{NestedQuota: true})
	c.agent("n1", "cpus:20")
	c.must(c.SetQuotas(quota("eng", "cpus:6", "cpus:10"), quota("eng/b", "cpus:6", "")))
	room := ok(c.Room("eng/a"))(t)
	wantSame(t, "room", "cpus:4", room.Total.String())
	wantSame(t, "bounds", "[{limit [eng] cpus:4 cpus:4 cpus:6} {headroom [eng] cpus:14 cpus:14 cpus:6}]", fmt.Sprint(room.Bounds))

	c.framework("f", "eng/a")
	c.offers("f n1 cpus:4")
	wantError(t, "an invalid role", errorOf(c.Room("a//b")), "a//b")
}

var roomRoles = []string{"eng", "eng/a", "eng/b", "eng/a/x", "ops", "ops/a", "web", "*"}

// drawQuota returns a cluster with some quota, reservations and tasks, whose frameworks ask for nothing.
func drawQuota(t *testing.T, random *rand.Rand) *cluster {
	c := newClusterWith(t, allocator.Options{NestedQuota: random.IntN(2) == 0})
	anyRole := func() string { return roomRoles[random.IntN(len(roomRoles)-1)] }
	for range 10 {
		guarantee := random.IntN(12)
		config := quota(anyRole(), fmt.Sprintf("cpus:%d; mem:%d", guarantee, random.IntN(2)*guarantee), "")
		if random.IntN(2) == 0 {
			config.Limits = sdk.MustParseLimits(fmt.Sprint("cpus:", guarantee+random.IntN(8))).Proto()
		}
		_ = c.SetQuota(config) // What would not be a valid tree is left out.
	}
	c.must(c.AddFramework(frameworkInfo("old", "")))
	for i := range 3 {
		total := fmt.Sprintf("cpus:%d; mem:9; cpus(%s):%d", 4+random.IntN(9), anyRole(), random.IntN(3))
		used := c.under(anyRole(), fmt.Sprint("cpus:", random.IntN(5)))
		c.must(c.AddAgent(agentInfo(fmt.Sprint("n", i), total), modernAgent, map[string]sdk.Resources{"old": used}))
	}
	return c
}

func TestRoomAgreesWithAllocate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bound, growing := 0, 0
	for trial := range 1500 {
		c := drawQuota(t, random)
		role := roomRoles[random.IntN(len(roomRoles))]
		room, free := ok(c.Room(role))(t), c.Headroom().Free
		c.framework("f", role)

		var offered sdk.ResourceQuantities
		cycle := func() (made bool) {
			for _, offer := range c.Allocate() {
				offered = offered.Add(allocator.QuotaCharge(offer.Resources))
				made = true
			}
			return made
		}
		want := func(when string, limits sdk.ResourceLimits) {
			for name, amount := range free.All() {
				if limit, limited := limits.Get(name); limited && limit < amount {
					amount = limit
					bound++
				}
				if got := offered.Get(name); got != amount {
					t.Fatalf("trial %d: %s, %s was offered %v %s, but its room is %+v of %v", trial, when, role, got, name, room, free)
				}
			}
		}
		made := cycle()
		want("in one cycle", room.Next)
		for made {
			made = cycle()
		}
		want("in all", room.Total)
		if !room.Next.Equal(room.Total) {
			growing++
		}
	}
	if bound < 500 || growing < 20 {
		t.Errorf("quota bound %d times and grew in %d trials, which shows too little", bound, growing)
	}
}

func TestPreviewAgreesWithExplain(t *testing.T) {
	totals := []string{"cpus:4", "cpus:4; gpus:1", "cpus:0.001", "cpus(b):4", "cpus:1; cpus{REV}:2; mem(a):64"}
	capabilities := [][]string{nil, {"GPU_RESOURCES"}, {"REGION_AWARE", "REVOCABLE_RESOURCES"}}
	seen := map[allocator.Rule]bool{}
	for i := range len(totals) * len(capabilities) * 2 {
		total, region := totals[i%len(totals)], []string{"home", "far"}[i%2]
		options := allocator.MesosDefaults()
		options.Region = "home"
		c := newClusterWith(t, options)
		c.framework("f", "a", capabilities[i%len(capabilities)]...)
		info := inRegion(agentInfo("n1", total), region)
		prospect := allocator.Prospect{Domain: sdk.DomainFromProto(info.Domain), Capabilities: modernAgent, Total: sdk.MustParse(total), Free: sdk.MustParse(total)}
		preview := ok(c.Preview("f", "a", prospect))(t)
		c.must(c.AddAgent(info, modernAgent, nil))
		wantSame(t, total, ok(c.Explain("f", "a", "n1"))(t), preview)
		seen[preview.Rule] = true

		c.must(c.SetQuotas(quota("a", "", "cpus:0"), quota("b", "cpus:99", "")))
		wantSame(t, "under quota", preview, ok(c.Preview("f", "a", prospect))(t))
		wantSame(t, "another role", allocator.NotSubscribed, ok(c.Preview("f", "b", prospect))(t).Rule)
	}
	wantSame(t, "rules", 4, len(seen))
}
