package allocator

// A prefetcher reads what the next visits will read. In a large cluster and a random
// order each agent is far off in memory. The reads of these short loops overlap,
// where those of the visits would wait in turn.
type prefetcher struct {
	// sum is of no use but to keep the compiler from dropping the reads.
	sum int
}

// fetch appends those of some agents that have anything free.
func (p *prefetcher) fetch(batch, agents []*agent, places []int32) []*agent {
	sum := 0
	for _, place := range places {
		agent := agents[place]
		if agent == nil || agent.free.IsEmpty() {
			continue
		}
		sum += len(agent.id) + agent.filters.sets.len() + agent.inlineHolding.parts[offered].Len() + int(agent.inlineHolding.offerPlace)
		batch = append(batch, agent)
	}
	for _, agent := range batch {
		sum += len(agent.owners) + touch(agent.holdings.keys) + touch(agent.filters.sets.keys)
	}
	for _, agent := range batch {
		if agent.allFree {
			sum += int(agent.total.scalars.Get("cpus") + agent.total.Plain.Get("cpus") + agent.total.Reserved.Get("cpus"))
		}
		// This is the cheapest way to read the storage of the resources.
		if agent.free.Identical(agent.free) {
			sum++
		}
	}
	p.sum = sum
	return batch
}

// touch reads both ends of a table's keys, which for most tables fetches them all.
func touch(keys []*subscription) int {
	if len(keys) > 0 && keys[0] == keys[len(keys)-1] {
		return 1
	}
	return 0
}
