package allocator

import sdk "github.com/allot/allot/generator/internal/template"

// A prefetcher reads what the next visits, or the next answers, will read. In a large
// cluster each agent is far off in memory. The reads of these short loops overlap,
// where those of the work itself would wait in turn. It changes nothing, and so no
// decision. BenchmarkAllocatorSteady shows what it earns.
type prefetcher struct {
	// sum is of no use but to keep the compiler from dropping the reads.
	sum int
}

// prefetchBatch is how many agents or offers are read ahead at once.
const prefetchBatch = 32

// fetchAgents appends those of some agents that have anything free.
func (p *prefetcher) fetchAgents(batch, agents []*agent, places []int32) []*agent {
	for _, place := range places {
		agent := agents[place]
		if agent != nil && !agent.free.IsEmpty() {
			p.sum += len(agent.id) + agent.filters.sets.len() + agent.inlineHolding.parts[offered].Len() + int(agent.inlineHolding.offerPlace)
			batch = append(batch, agent)
		}
	}
	for _, agent := range batch {
		p.sum += len(agent.owners)
		p.touchTables(agent)
	}
	for _, agent := range batch {
		if agent.allFree {
			p.sum += int(agent.total.scalars.Get("cpus") + agent.total.Plain.Get("cpus") + agent.total.Reserved.Get("cpus"))
		}
		p.touchResources(agent.free)
	}
	return batch
}

// fetchOffers reads the holdings and the agents of some offers.
func (p *prefetcher) fetchOffers(offers []recentOffer) {
	for _, offer := range offers {
		p.sum += int(offer.held.offerPlace) + offer.held.parts[offered].Len()
		p.touchResources(offer.resources)
	}
	for _, offer := range offers {
		if agent := offer.held.agent; agent != nil {
			p.sum += agent.free.Len() + agent.holdings.len() + agent.filters.lastChecked
			p.touchResources(offer.held.parts[offered])
		}
	}
	for _, offer := range offers {
		if agent := offer.held.agent; agent != nil {
			p.touchTables(agent)
			p.touchResources(agent.free)
			p.touchNextFilter(&agent.filters)
		}
	}
}

// touchTables reads both ends of an agent's keys, which for most tables fetches them all.
func (p *prefetcher) touchTables(agent *agent) {
	for _, keys := range [...][]*subscription{agent.holdings.keys, agent.filters.sets.keys} {
		if len(keys) > 0 && keys[0] == keys[len(keys)-1] {
			p.sum++
		}
	}
}

// touchResources reads the storage of some resources, in the cheapest way that there is.
func (p *prefetcher) touchResources(resources sdk.Resources) {
	if resources.Identical(resources) {
		p.sum++
	}
}

// touchNextFilter reads the set whose place a new one is likely to take.
func (p *prefetcher) touchNextFilter(filters *agentFilters) {
	if sets := filters.sets.values; len(sets) > 0 {
		next := &sets[(filters.lastChecked+1)%len(sets)]
		p.sum += int(next.generation) + next.longest.until.Nanosecond()
	}
}
