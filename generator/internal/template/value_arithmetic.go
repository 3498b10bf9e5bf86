package sdk

// seek returns where k is in entries, or where it would go. It looks near the
// start first, so a merge costs one step for each entry when the operands are
// alike, and a logarithm when one is much the smaller.
func seek(entries []entry, k *kind) (i int, found bool) {
	low, high := 0, len(entries)
	for step := 1; low < high; step = min(2*step, len(entries)) {
		i = min(low+step-1, (low+high)/2)
		switch order := entries[i].kind.compare(k); {
		case order == 0:
			return i, true
		case order < 0:
			low = i + 1
		default:
			high = i
		}
	}
	return low, false
}

// locate is [seek] from entry i of r on. It returns an index into all of r.
func (r *Resources) locate(i int, k *kind) (int, bool) {
	if i < len(r.base) && r.base[i].kind == k {
		return i, true
	}
	skip, found := seek(r.base[i:], k)
	return i + skip, found
}

// renumbers reports whether adding o to r, or with taking subtracting it, would
// change only numbers: o has no members, r has its very kinds, and none runs out.
func (r *Resources) renumbers(o *Resources, taking bool) bool {
	a, i := r.base, 0
	for j := range o.base {
		e := &o.base[j]
		for i < len(a) && a[i].kind != e.kind {
			i++
		}
		if i == len(a) || e.members != nil || taking && r.number(i) <= o.number(j) {
			return false
		}
		i++
	}
	return true
}

// renumber returns r plus sign times o, given that only numbers change.
func (r *Resources) renumber(o *Resources, sign int64) Resources {
	a, b := r.base, o.base
	numbers, j := make([]int64, len(a)), 0
	for i := range a {
		n := r.number(i)
		if j < len(b) && b[j].kind == a[i].kind {
			if n, j = n+sign*o.number(j), j+1; uint64(n) > maxCopies { // only then can it be past a bound
				n = int64(min(uint64(n), uint64(a[i].kind.most)))
			}
		}
		numbers[i] = n
	}
	return Resources{a, numbers}
}

// Add returns r plus o. Scalars add, ranges and sets unite, and copies of an
// indivisible resource are counted. Nothing wraps: a scalar stops at
// 9223372036854775.807 and a count at 1,000,000.
func (r Resources) Add(o Resources) Resources {
	switch {
	case len(r.base) == 0:
		return o
	case len(o.base) == 0:
		return r
	case r.renumbers(&o, false):
		return r.renumber(&o, 1)
	}
	size := len(r.base) + len(o.base)
	for i := 0; i < min(len(r.base), len(o.base)) && r.base[i].kind == o.base[i].kind; i++ {
		size--
	}
	out, done := make([]entry, 0, size), 0
	for _, e := range o.entries() {
		i, found := r.locate(done, e.kind)
		if i > done {
			out = r.appendTo(out, done, i)
		}
		if done = i; found {
			held := r.at(i)
			e, done = entry{held.kind, held.plus(e.value, e.kind.most)}, i+1
		}
		out = append(out, e)
	}
	return Resources{base: r.appendTo(out, done, len(r.base))}
}

// Sub returns r minus o, stopping at zero. Kinds never mix, so subtracting
// reserved cpus from unreserved ones, or one size of a volume from another,
// changes nothing. Use [Resources.SubChecked] where that would be a mistake.
func (r Resources) Sub(o Resources) Resources {
	switch {
	case len(r.base) == 0 || len(o.base) == 0:
		return r
	case r.renumbers(&o, true):
		return r.renumber(&o, -1)
	}
	out, done := make([]entry, 0, len(r.base)), 0
	for _, e := range o.entries() {
		i, found := r.locate(done, e.kind)
		if i > done {
			out = r.appendTo(out, done, i)
		}
		if done = i; !found {
			continue
		}
		held := r.at(i)
		if held.value, done = held.minus(e.value), i+1; !held.isEmpty() {
			out = append(out, held)
		}
	}
	return Resources{base: r.appendTo(out, done, len(r.base))}
}

// SubChecked returns r minus o if r contains o. Otherwise it returns r and a
// [*MissingError].
func (r Resources) SubChecked(o Resources) (Resources, error) {
	if !r.Contains(o) {
		return r, &MissingError{Missing: o.Sub(r)}
	}
	return r.Sub(o), nil
}

// Contains reports whether r has, of every kind, at least as much or as many
// copies as o. It does not allocate.
func (r Resources) Contains(o Resources) bool {
	a, i := r.base, 0
	for at := range o.base {
		e := &o.base[at]
		// Among a few entries, the very same kind is quicker to find than its place.
		for j := i; j < min(i+4, len(a)); j++ {
			if a[j].kind == e.kind {
				i = j
				break
			}
		}
		if i == len(a) || a[i].kind != e.kind {
			skip, found := seek(a[i:], e.kind)
			if i += skip; !found {
				return false
			}
		}
		if r.number(i) < o.number(at) || e.members != nil && !a[i].members.contains(e.members) {
			return false
		}
		i++
	}
	return true
}

// Equal reports whether r and o contain each other.
func (r Resources) Equal(o Resources) bool {
	if len(r.base) != len(o.base) {
		return false
	}
	for i, a := range r.entries() {
		if b := o.at(i); !a.kind.same(b.kind) || !a.equal(b.value) {
			return false
		}
	}
	return true
}
