// Package intern finds one shared value for each key, without keeping more
// than a few of them alive.
package intern

import (
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"
)

// What a Table holds on to: this many values, whose keys are no longer than this.
const (
	recentValues = 1024
	recentKeyLen = 256
)

var seed = maphash.MakeSeed()

// Table maps keys to values for as long as something else refers to them. The
// zero Table is empty, and a Table is safe for concurrent use.
type Table[T any] struct {
	// recent answers the usual keys without a lock, and keeps their values from
	// being collected and made again between uses.
	recent [recentValues]atomic.Pointer[recentValue[T]]

	mu     sync.RWMutex
	values map[string]weak.Pointer[T]
	peak   int // It is the most entries that values has held.
}

type recentValue[T any] struct {
	key   string
	value *T
}

// Get returns the value for key, or nil.
func (t *Table[T]) Get(key []byte) *T {
	slot := &t.recent[maphash.Bytes(seed, key)%recentValues]
	if recent := slot.Load(); recent != nil && recent.key == string(key) {
		return recent.value
	}
	t.mu.RLock()
	v := t.values[string(key)].Value()
	t.mu.RUnlock()
	// Taking the slot allocates, so two keys that share one seldom trade it.
	if v != nil && len(key) <= recentKeyLen && rand.Uint32()%64 == 0 {
		slot.Store(&recentValue[T]{string(key), v})
	}
	return v
}

// Put stores v unless key has a value already, and returns the value in force.
func (t *Table[T]) Put(key string, v *T) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.values[key].Value(); old != nil {
		return old
	}
	if t.values == nil {
		t.values = map[string]weak.Pointer[T]{}
	}
	t.values[key] = weak.Make(v)
	t.peak = max(t.peak, len(t.values))
	runtime.AddCleanup(v, t.forget, key)
	if len(key) <= recentKeyLen {
		t.recent[maphash.String(seed, key)%recentValues].Store(&recentValue[T]{key, v})
	}
	return v
}

// forget drops a key whose value was collected, unless it has a new one.
func (t *Table[T]) forget(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values[key].Value() == nil {
		delete(t.values, key)
	}
	// A map never gives memory back, so replace one that is mostly empty.
	if len(t.values) < t.peak/4 {
		smaller := make(map[string]weak.Pointer[T], len(t.values))
		maps.Copy(smaller, t.values)
		t.values, t.peak = smaller, len(smaller)
	}
}
