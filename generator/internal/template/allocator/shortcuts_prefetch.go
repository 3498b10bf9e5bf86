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
		sum += len(agent.owners) + touch(&agent.holdings) + touch(&agent.filters.sets)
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

// touch reads the keys of a table that is scanned.
func touch[Value any](t *table[Value]) int {
	sum := 0
	if t.index == nil {
		for place := range t.rows {
			if t.rows[place].key != nil {
				sum++
			}
		}
	}
	return sum
}
