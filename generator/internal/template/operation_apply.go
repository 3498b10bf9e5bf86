package sdk

import (
	"errors"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
)

// Apply returns what r becomes under the given operations, in turn: RESERVE,
// UNRESERVE, CREATE, DESTROY, GROW_VOLUME and SHRINK_VOLUME. Any other type is
// an error.
//
// An operation fails if r lacks what it consumes (the error then wraps a
// [*MissingError]), if it destroys a volume of which another copy is held, or
// if it would change the quantities held. Apply then returns r as it was. A
// master refuses more than this, since it also knows who is asking.
func (r Resources) Apply(operations ...*pb.Offer_Operation) (Resources, error) {
	var held Accumulator
	held.Add(r)
	for _, op := range operations {
		if err := held.apply(op); err != nil {
			return r, fmt.Errorf("apply %v: %w", op.GetType(), err)
		}
	}
	return held.Resources(), nil
}

// A conversion is one step of an operation.
type conversion struct {
	consumed, given Resources
	destroys        bool // no copy of consumed may remain
}

func (a *Accumulator) apply(op *pb.Offer_Operation) error {
	steps, err := conversions(op)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if !a.Contains(step.consumed) {
			return &MissingError{Missing: step.consumed.Sub(a.Resources())}
		}
		touched := step.consumed.Add(step.given)
		before := a.quantitiesOf(touched)
		if a.Sub(step.consumed); step.destroys && !step.consumed.IsEmpty() && a.Contains(step.consumed) {
			return fmt.Errorf("another copy of %v is still held", step.consumed.at(0).resource())
		}
		a.Add(step.given)
		if after := a.quantitiesOf(touched); !after.Equal(before) {
			return fmt.Errorf("it would change the quantities held, from %v to %v", before, after)
		}
	}
	return nil
}

// quantitiesOf returns the quantities that a holds of the kinds in r.
func (a *Accumulator) quantitiesOf(r Resources) ResourceQuantities {
	var held []entry
	for _, e := range r.entries() {
		if i := a.search(e.kind); i >= 0 {
			held = append(held, a.entries[i])
		}
	}
	return Resources{base: held}.Quantities()
}

func conversions(op *pb.Offer_Operation) ([]conversion, error) {
	switch t := op.GetType(); {
	case t == pb.Offer_Operation_RESERVE && op.Reserve != nil:
		return single(reserve(op.Reserve))
	case t == pb.Offer_Operation_UNRESERVE && op.Unreserve != nil:
		return forEach(op.Unreserve.Resources, unreserve)
	case t == pb.Offer_Operation_CREATE && op.Create != nil:
		return forEach(op.Create.Volumes, create)
	case t == pb.Offer_Operation_DESTROY && op.Destroy != nil:
		return forEach(op.Destroy.Volumes, destroy)
	case t == pb.Offer_Operation_GROW_VOLUME && op.GrowVolume != nil:
		return single(grow(op.GrowVolume))
	case t == pb.Offer_Operation_SHRINK_VOLUME && op.ShrinkVolume != nil:
		return single(shrink(op.ShrinkVolume))
	}
	return nil, errors.New("it is not one of the six conversions, or lacks the field that its type names")
}

func single(step conversion, err error) ([]conversion, error) { return []conversion{step}, err }

func forEach(messages []*pb.Resource, convert func(*pb.Resource) (conversion, error)) ([]conversion, error) {
	steps := make([]conversion, len(messages))
	for i, m := range messages {
		var err error
		if steps[i], err = convert(m); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func reserve(op *pb.Offer_Operation_Reserve) (step conversion, err error) {
	if step.given, err = FromProto(op.Resources...); err != nil {
		return step, err
	}
	if len(op.Source) > 0 {
		step.consumed, err = FromProto(op.Source...)
	} else {
		step.consumed, err = step.given.PopReservation()
	}
	return step, err
}

func unreserve(m *pb.Resource) (conversion, error) {
	reserved, err := ResourceFromProto(m)
	if err != nil {
		return conversion{}, err
	}
	popped, err := Of(reserved).PopReservation()
	return conversion{consumed: Of(reserved), given: popped}, err
}

func volumeOf(m *pb.Resource) (Resource, error) {
	volume, err := ResourceFromProto(m)
	if err == nil && (!volume.IsPersistentVolume() || volume.Type() != pb.Value_SCALAR) {
		err = fmt.Errorf("%v is not a persistent volume", volume)
	}
	return volume, err
}

func create(m *pb.Resource) (conversion, error) {
	volume, err := volumeOf(m)
	if err != nil {
		return conversion{}, err
	}
	disk, err := newResource(plainDisk(volume), volume.size)
	return conversion{consumed: Of(disk), given: Of(volume)}, err
}

func destroy(m *pb.Resource) (conversion, error) {
	step, err := create(m)
	return conversion{consumed: step.given, given: step.consumed, destroys: true}, err
}

func grow(op *pb.Offer_Operation_GrowVolume) (conversion, error) {
	volume, err := volumeOf(op.Volume)
	if err != nil {
		return conversion{}, err
	}
	addition, err := ResourceFromProto(op.Addition)
	if err != nil {
		return conversion{}, err
	}
	larger, err := newResource(volume.kind.message(), value{n: fixed.Add(volume.size.n, addition.size.n)})
	return conversion{consumed: Of(volume, addition), given: Of(larger)}, err
}

func shrink(op *pb.Offer_Operation_ShrinkVolume) (conversion, error) {
	volume, err := volumeOf(op.Volume)
	if err != nil {
		return conversion{}, err
	}
	n, err := scalarOf(op.Subtract)
	if err != nil {
		return conversion{}, fmt.Errorf("subtract: %w", err)
	}
	if n > volume.size.n {
		return conversion{}, fmt.Errorf("%v is smaller than the %s to subtract", volume, fixed.String(n))
	}
	smaller, errSmaller := newResource(volume.kind.message(), value{n: volume.size.n - n})
	freed, errFreed := newResource(plainDisk(volume), value{n: n})
	return conversion{consumed: Of(volume), given: Of(smaller, freed)}, errors.Join(errSmaller, errFreed)
}
