package sdk

import (
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

// Apply returns what r becomes under the given operations, in turn: RESERVE,
// UNRESERVE, CREATE, DESTROY, GROW_VOLUME and SHRINK_VOLUME. Any other type is
// an error.
//
// An operation fails if r lacks what it consumes (the error then wraps a
// [*MissingError]), if it destroys a volume of which another copy is held, or
// if it would change the quantities held. Apply then returns r as it was.
//
// This is the arithmetic alone, as Mesos's Resources class has it. A master
// refuses more: for its rules, use [Offer.Apply] or a [Checker].
func (r Resources) Apply(operations ...*pb.Offer_Operation) (Resources, error) {
	var held Accumulator
	held.Add(r)
	for _, op := range operations {
		steps, err := conversionsOf(op)
		if err == nil {
			err = held.convertAll(steps)
		}
		if err != nil {
			return r, fmt.Errorf("apply %v: %w", op.GetType(), err)
		}
	}
	return held.Resources(), nil
}

// convertAll makes all of the steps, or none.
func (a *Accumulator) convertAll(steps []conversion) error {
	for i, step := range steps {
		if err := a.checkConversion(step); err != nil {
			a.undo(steps[:i])
			return err
		}
		a.Sub(step.consumed)
		a.Add(step.given)
	}
	return nil
}

// undo takes back steps that were made. That is exact, because a step that
// keeps the quantities gives no port or item that was held already.
func (a *Accumulator) undo(steps []conversion) {
	for _, step := range slices.Backward(steps) {
		a.Sub(step.given)
		a.Add(step.consumed)
	}
}

// checkConversion says why step cannot be made on what a holds.
func (a *Accumulator) checkConversion(step conversion) error {
	if err := a.checkContains(step.consumed); err != nil {
		return err
	}
	before := a.ofKindsIn(step.consumed.Add(step.given))
	rest := before.Sub(step.consumed)
	if step.destroys && !step.consumed.IsEmpty() && rest.Contains(step.consumed) {
		return refuse(CauseSharedCopies, "another copy of %v is still held", step.consumed.at(0).resource())
	}
	after := rest.Add(step.given)
	if !after.Quantities().Equal(before.Quantities()) {
		return refuse(CauseOverlap, "it would change the quantities held, from %v to %v", before.Quantities(), after.Quantities())
	}
	return nil
}

// checkContains returns an error that wraps a [*MissingError] unless a contains r.
func (a *Accumulator) checkContains(r Resources) error {
	if a.Contains(r) {
		return nil
	}
	return because(CauseNotOffered, &MissingError{Missing: r.Sub(a.ofKindsIn(r))})
}

// ofKindsIn returns all that a holds of the kinds in r.
func (a *Accumulator) ofKindsIn(r Resources) Resources {
	var held []entry
	for _, e := range r.entries() {
		if i := a.search(e.kind); i >= 0 {
			held = append(held, a.entries[i])
		}
	}
	return Resources{base: held}
}
