// Package intern finds one shared value for each key, without keeping it alive.
package intern

import (
	"maps"
	"runtime"
	"sync"
	"weak"
)

// Table maps keys to values for as long as something else refers to them. The
// zero Table is empty, and a Table is safe for concurrent use.
type Table[T any] struct {
	mu     sync.RWMutex
	values map[string]weak.Pointer[T]
	peak   int // the most entries that values has held
}

// Get returns the value for key, or nil.
func (t *Table[T]) Get(key []byte) *T {
	t.mu.RLock()
	p := t.values[string(key)]
	t.mu.RUnlock()
	return p.Value()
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
