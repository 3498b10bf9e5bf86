package sdk

// seek returns where k is in entries, or where it would go. It looks near the
// start first, so a merge costs one step for each entry when the operands are
// alike, and a logarithm when one is much the smaller.
func seek(entries []entry, k *kind) (position int, found bool) {
	low, high := 0, len(entries)
	for step := 1; low < high; step = min(2*step, len(entries)) {
		probe := min(low+step-1, (low+high)/2)
		order := entries[probe].kind.compare(k)
		switch {
		case order == 0:
			return probe, true
		case order < 0:
			low = probe + 1
		default:
			high = probe
		}
	}
	return low, false
}

// seekFrom is [seek] among the entries of r from start on. It returns a position in all of r.
func (r *Resources) seekFrom(start int, k *kind) (position int, found bool) {
	if start < len(r.base) && r.base[start].kind == k {
		return start, true
	}
	skipped, found := seek(r.base[start:], k)
	return start + skipped, found
}

// mergeAdding is the general form of [Resources.Add].
func (r *Resources) mergeAdding(o *Resources) Resources {
	// Operands often begin with the same kinds, and each of those needs one place.
	size := len(r.base) + len(o.base)
	for i := 0; i < min(len(r.base), len(o.base)) && r.base[i].kind == o.base[i].kind; i++ {
		size--
	}
	merged := make([]entry, 0, size)
	next := 0 // It is the first entry of r that has not been merged.
	for _, added := range o.entries() {
		position, found := r.seekFrom(next, added.kind)
		if position > next {
			merged = r.appendTo(merged, next, position)
		}
		next = position
		if found {
			held := r.at(position)
			added = entry{held.kind, held.plus(added.value, held.kind.most)}
			next++
		}
		merged = append(merged, added)
	}
	return Resources{base: r.appendTo(merged, next, len(r.base))}
}

// mergeSubtracting is the general form of [Resources.Sub].
func (r *Resources) mergeSubtracting(o *Resources) Resources {
	merged := make([]entry, 0, len(r.base))
	next := 0 // It is the first entry of r that has not been merged.
	for _, taken := range o.entries() {
		position, found := r.seekFrom(next, taken.kind)
		if position > next {
			merged = r.appendTo(merged, next, position)
		}
		next = position
		if !found {
			continue
		}
		held := r.at(position)
		held.value = held.minus(taken.value)
		if !held.isEmpty() {
			merged = append(merged, held)
		}
		next++
	}
	return Resources{base: r.appendTo(merged, next, len(r.base))}
}

// mergeContains is the general form of [Resources.Contains].
func (r Resources) mergeContains(o Resources) bool {
	// Among this many entries, the very same kind is quicker to find than its place.
	const lookahead = 4
	held := r.base
	position := 0
	for j := range o.base {
		wanted := &o.base[j]
		for i := position; i < min(position+lookahead, len(held)); i++ {
			if held[i].kind == wanted.kind {
				position = i
				break
			}
		}
		if position == len(held) || held[position].kind != wanted.kind {
			skipped, found := seek(held[position:], wanted.kind)
			if !found {
				return false
			}
			position += skipped
		}
		if r.number(position) < o.number(j) {
			return false
		}
		if wanted.members != nil && !held[position].members.contains(wanted.members) {
			return false
		}
		position++
	}
	return true
}
