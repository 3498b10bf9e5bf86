package allocator

import "slices"

// A table maps subscriptions to values, on one agent. Most are small, and are
// quicker to scan than a map is to read. The zero table is empty.
type table[Value any] struct {
	// keys and values have one element for each row. They lie apart, so that a scan
	// reads little memory.
	keys   []*subscription
	values []Value
	// index has the place of each row, once there have been more than scanLimit.
	index map[*subscription]int32
}

// scanLimit is how many rows are quicker to scan than to index.
const scanLimit = 32

func (t *table[Value]) len() int { return len(t.keys) }

// place returns the index of a key's row, or -1.
func (t *table[Value]) place(key *subscription) int {
	if t.index == nil {
		return slices.Index(t.keys, key)
	}
	if place, found := t.index[key]; found {
		return int(place)
	}
	return -1
}

// find returns a key's value, or nil. The pointer is good until the table changes.
func (t *table[Value]) find(key *subscription) *Value {
	if place := t.place(key); place >= 0 {
		return &t.values[place]
	}
	return nil
}

// add adds a row for a key that has none.
func (t *table[Value]) add(key *subscription, value Value) {
	t.keys = append(t.keys, key)
	t.values = append(t.values, value)
	if t.index != nil {
		t.index[key] = int32(t.len() - 1)
	} else if t.len() > scanLimit {
		for place, key := range t.keys {
			put(&t.index, key, int32(place))
		}
	}
}

// replaceAt gives a row to a key that has none.
func (t *table[Value]) replaceAt(place int, key *subscription, value Value) {
	if t.index != nil {
		delete(t.index, t.keys[place])
		t.index[key] = int32(place)
	}
	t.keys[place] = key
	t.values[place] = value
}

// removeAt moves the last row into the place of another.
func (t *table[Value]) removeAt(place int) {
	last := t.len() - 1
	if t.index != nil {
		t.index[t.keys[last]] = int32(place)
		delete(t.index, t.keys[place])
	}
	t.keys[place] = t.keys[last]
	t.values[place] = t.values[last]
	t.keys = slices.Delete(t.keys, last, last+1)
	t.values = slices.Delete(t.values, last, last+1)
}
