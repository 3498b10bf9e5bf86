package allocator

// A table maps subscriptions to values, on one agent. Most are small, and are
// quicker to scan than a map is to read. The zero table is empty.
type table[Value any] struct {
	rows []row[Value]
	// index has the place of each row, once there have been more than scanLimit.
	index map[*subscription]int32
}

type row[Value any] struct {
	key   *subscription
	value Value
}

// scanLimit is how many rows are quicker to scan than to index.
const scanLimit = 32

func (t *table[Value]) len() int { return len(t.rows) }

// place returns the index of a key's row, or -1.
func (t *table[Value]) place(key *subscription) int {
	if t.index != nil {
		if place, found := t.index[key]; found {
			return int(place)
		}
		return -1
	}
	for place := range t.rows {
		if t.rows[place].key == key {
			return place
		}
	}
	return -1
}

// find returns a key's value, or nil. The pointer is good until the table changes.
func (t *table[Value]) find(key *subscription) *Value {
	if place := t.place(key); place >= 0 {
		return &t.rows[place].value
	}
	return nil
}

// add adds a row for a key that has none.
func (t *table[Value]) add(key *subscription, value Value) {
	t.rows = append(t.rows, row[Value]{key, value})
	if t.index != nil {
		t.index[key] = int32(len(t.rows) - 1)
	} else if len(t.rows) > scanLimit {
		for place := range t.rows {
			put(&t.index, t.rows[place].key, int32(place))
		}
	}
}

// removeAt moves the last row into the place of another.
func (t *table[Value]) removeAt(place int) {
	last := len(t.rows) - 1
	if t.index != nil {
		t.index[t.rows[last].key] = int32(place)
		delete(t.index, t.rows[place].key)
	}
	t.rows[place] = t.rows[last]
	t.rows[last] = row[Value]{}
	t.rows = t.rows[:last]
}
