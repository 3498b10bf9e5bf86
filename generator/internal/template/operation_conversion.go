package sdk

import (
	"errors"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
)

// A conversion is one step of an operation: it takes some resources and gives
// the same quantities back in another form.
type conversion struct {
	consumed Resources
	given    Resources
	destroys bool // No copy of consumed may remain afterwards.
}

// conversionsOf reads an operation as its steps.
func conversionsOf(op *pb.Offer_Operation) ([]conversion, error) {
	switch t := op.GetType(); {
	case t == pb.Offer_Operation_RESERVE && op.Reserve != nil:
		return oneStep(readReserve(op.Reserve))
	case t == pb.Offer_Operation_UNRESERVE && op.Unreserve != nil:
		return readSteps(op.Unreserve.Resources, unreserving)
	case t == pb.Offer_Operation_CREATE && op.Create != nil:
		return readSteps(op.Create.Volumes, creating)
	case t == pb.Offer_Operation_DESTROY && op.Destroy != nil:
		return readSteps(op.Destroy.Volumes, destroying)
	case t == pb.Offer_Operation_GROW_VOLUME && op.GrowVolume != nil:
		return oneStep(readGrow(op.GrowVolume))
	case t == pb.Offer_Operation_SHRINK_VOLUME && op.ShrinkVolume != nil:
		return oneStep(readShrink(op.ShrinkVolume))
	}
	return nil, errors.New("it is not one of the six conversions, or lacks the field that its type names")
}

func oneStep(step conversion, err error) ([]conversion, error) {
	return []conversion{step}, err
}

func readSteps(messages []*pb.Resource, convert func(Resource) (conversion, error)) ([]conversion, error) {
	list := make([]Resource, len(messages))
	for i, m := range messages {
		r, err := ResourceFromProto(m)
		if err != nil {
			return nil, err
		}
		list[i] = r
	}
	return stepForEach(list, convert)
}

func stepForEach(list []Resource, convert func(Resource) (conversion, error)) ([]conversion, error) {
	steps := make([]conversion, len(list))
	for i, r := range list {
		step, err := convert(r)
		if err != nil {
			return nil, err
		}
		steps[i] = step
	}
	return steps, nil
}

func readReserve(op *pb.Offer_Operation_Reserve) (conversion, error) {
	reserved, err := FromProto(op.Resources...)
	if err != nil {
		return conversion{}, err
	}
	if len(op.Source) == 0 {
		return reserving(reserved)
	}
	source, err := FromProto(op.Source...)
	return conversion{consumed: source, given: reserved}, err
}

func readGrow(op *pb.Offer_Operation_GrowVolume) (conversion, error) {
	volume, err := ResourceFromProto(op.Volume)
	if err != nil {
		return conversion{}, err
	}
	addition, err := ResourceFromProto(op.Addition)
	if err != nil {
		return conversion{}, err
	}
	return growing(volume, addition)
}

func readShrink(op *pb.Offer_Operation_ShrinkVolume) (conversion, error) {
	volume, err := ResourceFromProto(op.Volume)
	if err != nil {
		return conversion{}, err
	}
	subtract, err := scalarOf(op.Subtract)
	if err != nil {
		return conversion{}, fmt.Errorf("subtract: %w", err)
	}
	return shrinking(volume, subtract)
}

func reserving(reserved Resources) (conversion, error) {
	popped, err := reserved.PopReservation()
	return conversion{consumed: popped, given: reserved}, err
}

func unreserving(reserved Resource) (conversion, error) {
	popped, err := Of(reserved).PopReservation()
	return conversion{consumed: Of(reserved), given: popped}, err
}

func creating(volume Resource) (conversion, error) {
	if err := checkIsVolume(volume); err != nil {
		return conversion{}, err
	}
	disk, err := newResource(plainDisk(volume), volume.size)
	return conversion{consumed: Of(disk), given: Of(volume)}, err
}

func destroying(volume Resource) (conversion, error) {
	step, err := creating(volume)
	return conversion{consumed: step.given, given: step.consumed, destroys: true}, err
}

func growing(volume, addition Resource) (conversion, error) {
	if err := checkIsVolume(volume); err != nil {
		return conversion{}, err
	}
	larger, err := newResource(volume.kind.message(), value{n: fixed.Add(volume.size.n, addition.size.n)})
	return conversion{consumed: Of(volume, addition), given: Of(larger)}, err
}

// shrinking frees subtract thousandths of volume.
func shrinking(volume Resource, subtract int64) (conversion, error) {
	if err := checkIsVolume(volume); err != nil {
		return conversion{}, err
	}
	if subtract > volume.size.n {
		return conversion{}, fmt.Errorf("%v is smaller than the %s to subtract", volume, fixed.String(subtract))
	}
	smaller, err := newResource(volume.kind.message(), value{n: volume.size.n - subtract})
	if err != nil {
		return conversion{}, err
	}
	freed, err := newResource(plainDisk(volume), value{n: subtract})
	return conversion{consumed: Of(volume), given: Of(smaller, freed)}, err
}

func checkIsVolume(r Resource) error {
	if !r.IsPersistentVolume() || r.Type() != pb.Value_SCALAR {
		return refuse(CauseNotAVolume, "%v is not a persistent volume", r)
	}
	return nil
}
