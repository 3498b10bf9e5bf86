package sdk

// This file has a master's rules for GROW_VOLUME and SHRINK_VOLUME. A master
// skips the common rules for these two.

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
)

var (
	errZeroChange     = refuse(CauseZeroChange, "the change in size must be above zero")
	errResizeProvider = refuse(CauseProvider, "a volume from a resource provider cannot be resized")
)

func (call *acceptCall) grow(volume, addition Resource) (OperationOutcome, error) {
	switch {
	case addition.size.n == 0:
		return OperationOutcome{}, fmt.Errorf("%v: %w", volume, errZeroChange)
	case hasProvider(volume):
		return OperationOutcome{}, fmt.Errorf("%v: %w", volume, errResizeProvider)
	}
	if err := checkResizable(volume); err != nil {
		return OperationOutcome{}, err
	}
	ownDisk, err := newResource(plainDisk(volume), addition.size)
	switch {
	case err != nil:
		return OperationOutcome{}, err
	case !ownDisk.IsDivisible():
		return OperationOutcome{}, refuse(CauseAdditionMismatch, "%v: a volume that has a disk to itself cannot grow", volume)
	case !ownDisk.Equal(addition):
		return OperationOutcome{}, refuse(CauseAdditionMismatch, "the addition is %v, but must be from the volume's own disk, as in %v", addition, ownDisk)
	}
	step, err := growing(volume, addition)
	if err != nil {
		return OperationOutcome{}, err
	}
	return call.resize(step)
}

func (call *acceptCall) shrink(volume Resource, subtract *pb.Value_Scalar) (OperationOutcome, error) {
	// An amount that cannot be held is either below a thousandth or larger than any volume.
	by, err := scalarOf(subtract)
	isTooLarge := err != nil && subtract.GetValue() >= 1
	switch {
	case err != nil && !isTooLarge:
		return OperationOutcome{}, refuse(CauseZeroChange, "%v: subtract: %w", volume, err)
	case isTooLarge || by > 0 && by >= volume.size.n:
		return OperationOutcome{}, refuse(CauseShrinkAll, "%v: shrinking it by %v would leave nothing", volume, subtract.GetValue())
	case by == 0:
		return OperationOutcome{}, fmt.Errorf("%v: %w", volume, errZeroChange)
	case hasProvider(volume):
		return OperationOutcome{}, fmt.Errorf("%v: %w", volume, errResizeProvider)
	case volume.kind.msg.Disk.GetSource().GetType() == pb.Resource_DiskInfo_Source_MOUNT:
		return OperationOutcome{}, refuse(CauseShrinkMount, "%v: a volume on a MOUNT disk cannot shrink", volume)
	}
	if err := checkResizable(volume); err != nil {
		return OperationOutcome{}, err
	}
	step, err := shrinking(volume, by)
	if err != nil {
		return OperationOutcome{}, err
	}
	return call.resize(step)
}

func checkResizable(volume Resource) error {
	if err := checkWritableVolumes(volume); err != nil {
		return err
	}
	if volume.IsShared() {
		return refuse(CauseResizeShared, "%v: a shared volume cannot be resized", volume)
	}
	return checkEach([]Resource{volume}, checkNotZero)
}

// resize makes a step whose result comes back only in a later offer.
func (call *acceptCall) resize(step conversion) (OperationOutcome, error) {
	if !call.Agent.ResizeVolume {
		return OperationOutcome{}, lacksCapability("resizing", "RESIZE_VOLUME")
	}
	outcome, err := call.makeSteps([]conversion{step})
	if err != nil {
		return OperationOutcome{}, err
	}
	call.remaining.Sub(step.given)
	call.resized = call.resized.Add(step.given)
	return outcome, nil
}
