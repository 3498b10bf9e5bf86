package yarnhttp

import (
	"slices"
	"sync"

	"github.com/allot/allot/sdk/v1/reservation"
)

// maxSpareIDs is the most ids that are taken from the plan at once.
const maxSpareIDs = 128

// An idIssuer hands out ids that the store already knows to be issued, so none
// comes again after a crash. A busy handler takes many at once, which saves a
// write to disk for each booking. Those that are left when it stops are never used.
type idIssuer struct {
	mu     sync.Mutex
	spare  []reservation.ID
	issued int
}

func (i *idIssuer) next(store Store) (reservation.ID, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.spare) == 0 {
		taken := make([]reservation.ID, min(1+i.issued/2, maxSpareIDs))
		err := store.Update(func(plan *reservation.Plan) error {
			for n := range taken {
				taken[n] = plan.NewID()
			}
			return nil
		})
		if err != nil {
			return reservation.ID{}, err
		}
		i.spare = taken
	}
	id := i.spare[0]
	i.spare = i.spare[1:]
	i.issued++
	return id, nil
}

// withhold keeps next from handing out an id, since a client may book one that it made up.
func (i *idIssuer) withhold(id reservation.ID) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.spare = slices.DeleteFunc(i.spare, func(spare reservation.ID) bool { return spare == id })
}

// maxRecent is how many keys a recent is sure to remember.
const maxRecent = 50_000

// A recent is a map of bounded size, which forgets its oldest keys.
type recent[K comparable, V any] struct {
	mu           sync.Mutex
	newer, older map[K]V
}

func (r *recent[K, V]) put(key K, value V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || len(r.newer) == maxRecent {
		r.older = r.newer
		r.newer = map[K]V{}
	}
	r.newer[key] = value
}

func (r *recent[K, V]) get(key K) (value V, isKnown bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	value, isKnown = r.newer[key]
	if !isKnown {
		value, isKnown = r.older[key]
	}
	return value, isKnown
}
