// Package ranking has the priority queue that the searches for an agent share.
package ranking

// An Entry is a value with a rank. The lowest Rank comes first, and among equal
// ranks the lowest ID, so that the order never depends on the order of pushing.
type Entry struct {
	Rank float64
	ID   int
}

// Before reports whether e comes before other.
func (e Entry) Before(other Entry) bool {
	return e.Rank < other.Rank || e.Rank == other.Rank && e.ID < other.ID
}

// Compare returns -1 if e comes before other, 1 if it comes after, and otherwise 0.
func (e Entry) Compare(other Entry) int {
	switch {
	case e.Before(other):
		return -1
	case other.Before(e):
		return 1
	}
	return 0
}

// A Heap is a binary heap of entries, with the first at index 0. Unlike
// container/heap, it does not allocate for each entry. The zero Heap is empty.
type Heap []Entry

// Push adds an entry.
func (h *Heap) Push(entry Entry) {
	entries := append(*h, entry)
	at := len(entries) - 1
	for at > 0 && entry.Before(entries[(at-1)/2]) {
		entries[at] = entries[(at-1)/2]
		at = (at - 1) / 2
	}
	entries[at] = entry
	*h = entries
}

// Pop removes and returns the first entry, and reports whether there was one.
func (h *Heap) Pop() (Entry, bool) {
	entries := *h
	if len(entries) == 0 {
		return Entry{}, false
	}
	first := entries[0]
	size := len(entries) - 1
	last := entries[size]
	at := 0
	for child := 1; child < size; child = 2*at + 1 {
		if child+1 < size && entries[child+1].Before(entries[child]) {
			child++
		}
		if !entries[child].Before(last) {
			break
		}
		entries[at] = entries[child]
		at = child
	}
	entries[at] = last
	*h = entries[:size]
	return first, true
}
