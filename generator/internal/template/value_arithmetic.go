package sdk

// Each operation here has a general form, which merges two sorted lists of
// entries, and a short form for the usual case. The short forms compare only the
// pointers of interned kinds. Equal pointers mean equal kinds, so where a short
// form answers it agrees with the merge, and where it is in doubt it gives way.

// Add returns r plus o. Scalars add, ranges and sets unite, and copies of an
// indivisible resource are counted. Nothing wraps: a scalar stops at
// 9223372036854775.807 and a count at 1,000,000.
func (r Resources) Add(o Resources) Resources {
	switch {
	case len(r.base) == 0:
		return o
	case len(o.base) == 0:
		return r
	case r.hasNumbersLike(&o):
		return Resources{r.base, r.addInStep(&o)}
	case r.keepsItsEntries(&o, adding):
		return Resources{r.base, r.changeNumbers(&o, adding)}
	}
	return r.mergeAdding(&o)
}

// Sub returns r minus o, stopping at zero. Kinds never mix, so subtracting
// reserved cpus from unreserved ones, or one size of a volume from another,
// changes nothing. Use [Resources.SubChecked] where that would be a mistake.
func (r Resources) Sub(o Resources) Resources {
	switch {
	case len(r.base) == 0 || len(o.base) == 0:
		return r
	case r.keepsItsEntries(&o, subtracting):
		return Resources{r.base, r.changeNumbers(&o, subtracting)}
	}
	return r.mergeSubtracting(&o)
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
	held, wanted := r.base, o.base
	if len(wanted) == 0 {
		return true
	}
	if len(held) > scanLimit {
		return r.mergeContains(o)
	}
	// The short form walks r once, and looks for each entry of o in turn.
	next := 0
	want := &wanted[next]
	for i := range held {
		if held[i].kind != want.kind {
			continue
		}
		if want.members != nil {
			break
		}
		if numberOf(&held[i], r.numbers, i) < numberOf(want, o.numbers, next) {
			return false
		}
		next++
		if next >= len(wanted) {
			return true
		}
		want = &wanted[next]
	}
	return r.mergeContains(o)
}

// Equal reports whether r and o contain each other.
func (r Resources) Equal(o Resources) bool {
	if len(r.base) != len(o.base) {
		return false
	}
	for i, mine := range r.entries() {
		theirs := o.at(i)
		if !mine.kind.same(theirs.kind) || !mine.equal(theirs.value) {
			return false
		}
	}
	return true
}

// Identical reports whether r and o are equal even in what [Resources.Equal]
// ignores, such as how a volume is mounted, the order of labels and unknown
// fields. Only then can one stand in for the other in a message.
func (r Resources) Identical(o Resources) bool {
	if len(r.base) != len(o.base) {
		return false
	}
	for i := range r.base {
		if r.base[i].kind != o.base[i].kind || !r.at(i).equal(o.at(i).value) {
			return false
		}
	}
	return true
}

// hasNumbersLike reports whether r and o have the very same kinds, and no members.
func (r *Resources) hasNumbersLike(o *Resources) bool {
	mine, theirs := r.base, o.base
	if len(mine) != len(theirs) {
		return false
	}
	for i := range mine {
		if mine[i].kind != theirs[i].kind || theirs[i].members != nil {
			return false
		}
	}
	return true
}

// addInStep returns the numbers of r plus o, given hasNumbersLike.
func (r *Resources) addInStep(o *Resources) []int64 {
	sums := make([]int64, len(r.base))
	for i := range sums {
		sums[i] = r.base[i].kind.capped(r.number(i) + o.number(i))
	}
	return sums
}

// A direction is the sign with which one number is applied to another.
type direction int64

const (
	adding      direction = 1
	subtracting direction = -1
)

// keepsItsEntries reports whether applying o to r would change only numbers: o
// has no members, r has its very kinds, and none of them runs out.
func (r *Resources) keepsItsEntries(o *Resources, sign direction) bool {
	mine := r.base
	i := 0
	for j := range o.base {
		theirs := &o.base[j]
		for i < len(mine) && mine[i].kind != theirs.kind {
			i++
		}
		if i == len(mine) || theirs.members != nil {
			return false
		}
		if sign == subtracting && r.number(i) <= o.number(j) {
			return false
		}
		i++
	}
	return true
}

// changeNumbers returns the numbers of r once o is applied, given keepsItsEntries.
func (r *Resources) changeNumbers(o *Resources, sign direction) []int64 {
	mine, theirs := r.base, o.base
	numbers := make([]int64, len(mine))
	j := 0
	for i := range mine {
		number := r.number(i)
		if j < len(theirs) && theirs[j].kind == mine[i].kind {
			number = mine[i].kind.capped(number + int64(sign)*o.number(j))
			j++
		}
		numbers[i] = number
	}
	return numbers
}
