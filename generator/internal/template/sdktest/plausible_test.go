package sdktest_test

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/sdktest"
)

// In a test, draw inside rapid.Check. Example draws once, from a seed.
func ExamplePlausibleOffer() {
	offer := sdktest.PlausibleOffer("web").Example(1)
	_, hasRack := offer.Attributes().Get("rack")
	_, err := offer.Fit(sdktest.RequestFor(offer).Example(2))
	fmt.Println(offer.Role(), offer.Domain().Region, hasRack, err)
	// Output: web region-1 true <nil>
}

func TestMostPlausibleRequestsFitButNotAll(t *testing.T) {
	const draws = 500
	fitted := 0
	for seed := range draws {
		offer := sdktest.PlausibleOffer("web").Example(seed)
		if _, err := offer.Fit(sdktest.PlausibleRequest().Example(draws + seed)); err == nil {
			fitted++
		}
	}
	t.Logf("%d of %d fit", fitted, draws)
	if fitted < draws*3/4 || fitted == draws {
		t.Errorf("%d of %d requests fit", fitted, draws)
	}
}

func TestPlausibleOffersAreWhatAMasterSends(t *testing.T) {
	for seed := range 40 {
		role := []string{"web", "db/eu", "*"}[seed%3]
		offers := sdktest.PlausibleOffers(2, 8, role).Example(seed)
		grouped, err := sdk.GroupOffers(offers...)
		if err != nil || len(grouped) != len(offers) || len(offers) < 2 || len(offers) > 8 {
			t.Fatalf("seed %d: %d offers are from %d agents, with the error %v", seed, len(offers), len(grouped), err)
		}
		for _, offer := range offers {
			if err := proto.CheckInitialized(offer.Proto()); err != nil {
				t.Fatal(err)
			}
			held := offer.Resources()
			usable := held.AllocatableTo(role).ByAllocationRole()[role]
			if !usable.Equal(held) || held.Thousandths("cpus") == 0 || held.Thousandths("mem") == 0 {
				t.Fatalf("seed %d: %v is offered to %s", seed, held, role)
			}
		}
	}
}

func TestPlausibleClusterIsVariedAndCouldStart(t *testing.T) {
	zoneOfRack := map[string]string{}
	var total sdk.Resources
	for _, agent := range sdktest.PlausibleCluster(200, 200, "web", "db").Example(1) {
		if err := agent.Resources.CheckAgentFlag(); err != nil {
			t.Fatal(err)
		}
		info := agent.Info()
		sent, err := sdk.FromProto(info.GetResources()...)
		if err != nil || !sent.Equal(agent.Resources) || info.GetId().GetValue() != agent.ID {
			t.Fatalf("%v registers as %v, with the error %v", agent, info, err)
		}
		rack, _ := agent.Attributes.Text("rack")
		if zone, seen := zoneOfRack[rack]; seen && zone != agent.Domain.Zone {
			t.Fatalf("rack %s is in the zones %s and %s", rack, zone, agent.Domain.Zone)
		}
		zoneOfRack[rack] = agent.Domain.Zone
		total = total.Add(agent.Resources)
	}
	wanted := sdk.MustParseRequest("gpus:1; cpus(web):1; cpus(db):1; disk[MOUNT]:1")
	if _, err := (sdk.OfferInfo{}).MustOffer(total).Fit(wanted); err != nil || len(zoneOfRack) != 6 {
		t.Errorf("the cluster has %d racks, and: %v", len(zoneOfRack), err)
	}
}

func TestRequestForFitsEvenAWildOffer(t *testing.T) {
	for seed := range 200 {
		offer, err := sdk.OfferFromProto(sdktest.Offer().Example(seed))
		if err != nil {
			t.Fatal(err)
		}
		request := sdktest.RequestFor(offer).Example(seed)
		if _, err := offer.Fit(request); err != nil || request.IsEmpty() != offer.Available().IsEmpty() {
			t.Fatalf("%v on %v: the error is %v", request, offer, err)
		}
	}
}

func TestWildValuesSurviveTheirText(t *testing.T) {
	for seed := range 50 {
		one := sdk.Of(sdktest.Resource().Example(seed))
		if one.IsEmpty() || !sdk.MustParse(one.String()).Equal(one) {
			t.Fatalf("seed %d draws the resource %v", seed, one)
		}
		if volume := sdktest.SharedVolume().Example(seed); !volume.IsShared() || !volume.IsReserved() {
			t.Fatalf("seed %d draws the shared volume %v", seed, volume)
		}
		limits, quantities := sdktest.Limits().Example(seed), sdktest.Quantities().Example(seed)
		if !sdk.MustParseLimits(limits.String()).Equal(limits) || !sdk.MustParseQuantities(quantities.String()).Equal(quantities) {
			t.Fatalf("seed %d draws the limits %v and the quantities %v", seed, limits, quantities)
		}
	}
}

func TestPartOfIsContained(t *testing.T) {
	held := sdk.MustParse("cpus:2.5; ports:[1-9, 20-29]; zones:{a, b}; disk[MOUNT:/a]:64")
	for _, part := range rapid.SliceOfN(sdktest.PartOf(held), 100, 100).Example(1) {
		if !held.Contains(part) {
			t.Fatalf("%v is no part of %v", part, held)
		}
	}
}
