package sdktest

import (
	"fmt"
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/generator/internal/template"
)

// PlausibleRequest draws what an ordinary task asks for: 0.1 to 4 cpus and 128 MB
// to 8 GB of memory. Some also ask for room on the root disk or for a few ports,
// and a few for a gpu. Most fit a [PlausibleOffer], and all but those for a gpu fit
// an idle [PlausibleAgent] that has no reservation for another role.
func PlausibleRequest() *rapid.Generator[sdk.Request] { return rapid.Custom(drawRequest) }

func drawRequest(t *rapid.T) sdk.Request {
	needs := []sdk.Need{
		{Name: "cpus", Amount: pick(t, "cpus", 1, 0.5, 2, 0.1, 0.25, 4)},
		{Name: "mem", Amount: pick(t, "mem", 1024.0, 512, 2048, 128, 4096, 8192)},
	}
	if rapid.Bool().Draw(t, "has ports") {
		needs = append(needs, sdk.Need{Name: "ports", Amount: pick(t, "ports", 1.0, 2, 3)})
	}
	if sometimes(t, "has disk") {
		needs = append(needs, sdk.Need{Name: "disk", Amount: pick(t, "disk", 1024.0, 256, 10240)})
	}
	if sometimes(t, "is unusual") && sometimes(t, "has a gpu") {
		needs = append(needs, sdk.Need{Name: "gpus", Amount: 1})
	}
	return valid(sdk.NewRequest(needs...))
}

// PlausibleOffer draws an offer to role from a [PlausibleAgent] on which a few
// tasks may already run. It has ids, a host name, attributes and a domain, and
// always some cpus and memory. Its framework is "framework". For the message that a
// master would send, see [sdk.Offer.Proto].
func PlausibleOffer(role string) *rapid.Generator[sdk.Offer] {
	return rapid.Custom(func(t *rapid.T) sdk.Offer {
		agent := PlausibleAgent(role).Draw(t, "agent")
		return drawOffer(t, agent, role)
	})
}

// PlausibleOffers draws an offer as [PlausibleOffer] does from each agent of a
// [PlausibleCluster], so no two have the same id or agent.
func PlausibleOffers(minOffers, maxOffers int, role string) *rapid.Generator[[]sdk.Offer] {
	return rapid.Custom(func(t *rapid.T) []sdk.Offer {
		agents := PlausibleCluster(minOffers, maxOffers, role).Draw(t, "cluster")
		offers := make([]sdk.Offer, len(agents))
		for i, agent := range agents {
			offers[i] = drawOffer(t, agent, role)
		}
		return offers
	})
}

// leastOffered is what a plausible offer always has. A master offers no crumbs.
var leastOffered = sdk.MustParseQuantities("cpus:0.1; mem:128")

func drawOffer(t *rapid.T, agent Agent, role string) sdk.Offer {
	offer := valid(sdk.OfferInfo{
		ID:          fmt.Sprint("offer-of-", agent.ID),
		FrameworkID: "framework",
		AgentID:     agent.ID,
		Hostname:    agent.Hostname,
		Role:        role,
		Attributes:  agent.Attributes,
		Domain:      agent.Domain,
	}.Offer(agent.Resources))

	// Running tasks have ports at random, which leaves gaps as on a real agent.
	seed := rapid.Uint64().Draw(t, "seed for ports")
	offer = offer.WithPolicy(sdk.Policy{Rand: rand.NewPCG(seed, 0)})
	for range rapid.IntRange(0, 6).Draw(t, "running tasks") {
		fit, err := offer.Fit(drawRequest(t))
		if err == nil && fit.Remaining.Available().Contains(leastOffered) {
			offer = fit.Remaining
		}
	}
	return offer.WithPolicy(sdk.Policy{}).WithResources(offer.Resources())
}

// RequestFor draws amounts that are sure to fit offer, from one name to all that it has
// within reach. Ports, members of sets and gpus come in whole numbers. The request is
// empty only if the offer has nothing to take.
func RequestFor(offer sdk.Offer) *rapid.Generator[sdk.Request] {
	available := offer.Available()
	return rapid.Custom(func(t *rapid.T) sdk.Request {
		share := pick(t, "share", 0.25, 0.5, 0.1, 1)
		var needs []sdk.Need
		for name, amount := range available.All() {
			amount = shareOf(offer, name, amount, share)
			if amount > 0 && len(needs) < maxNeeds && (needs == nil || !sometimes(t, "left out")) {
				needs = append(needs, sdk.Need{Name: name, Amount: amount})
			}
		}
		return valid(sdk.NewRequest(needs...))
	})
}

// Bounds on what RequestFor draws, which keep it within those of a request and a fit.
const (
	maxNeeds   = 100
	maxMembers = 100
	maxAmount  = 1e9
)

// shareOf returns about the given share of an available amount, and never more than all of it.
func shareOf(offer sdk.Offer, name string, available, share float64) float64 {
	named := offer.Resources().Named(name)
	if name == "gpus" || named.Scalars().Len() < named.Len() {
		return min(math.Ceil(available*share), math.Floor(available), maxMembers)
	}
	return min(max(available*share, 0.001), maxAmount)
}
