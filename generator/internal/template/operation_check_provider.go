package sdk

// This file has a master's rules for CREATE_DISK and DESTROY_DISK. They hand a
// disk to its resource provider, and what comes of it is in a later offer.

import pb "github.com/allot/allot/gen/v1"

func (call *acceptCall) createDisk(disk Resource, op *pb.Offer_Operation_CreateDisk) (OperationOutcome, error) {
	if err := call.checkProvided(disk); err != nil {
		return OperationOutcome{}, err
	}
	source, target := disk.kind.msg.Disk.GetSource(), op.GetTargetType()
	switch {
	case source.GetType() != pb.Resource_DiskInfo_Source_RAW:
		return OperationOutcome{}, refuse(CauseDiskInfo, "%v: a disk is created from a RAW one", disk)
	case target != pb.Resource_DiskInfo_Source_MOUNT && target != pb.Resource_DiskInfo_Source_BLOCK:
		return OperationOutcome{}, refuse(CauseDiskInfo, "the target_type is %v, not MOUNT or BLOCK", target)
	case (source.Profile != nil) == (op.TargetProfile != nil):
		return OperationOutcome{}, refuse(CauseDiskInfo, "%v: just one of its profile and the target_profile must be set", disk)
	}
	return call.handOver(disk)
}

func (call *acceptCall) destroyDisk(disk Resource) (OperationOutcome, error) {
	if err := call.checkProvided(disk); err != nil {
		return OperationOutcome{}, err
	}
	source := disk.kind.msg.Disk.GetSource()
	switch {
	case source == nil || source.GetType() == pb.Resource_DiskInfo_Source_PATH:
		return OperationOutcome{}, refuse(CauseDiskInfo, "%v: only a MOUNT, BLOCK or RAW disk can be destroyed", disk)
	case source.Id == nil:
		return OperationOutcome{}, refuse(CauseDiskInfo, "%v: its source has no id", disk)
	case disk.IsPersistentVolume():
		return OperationOutcome{}, refuse(CauseHoldsVolume, "%v: a volume must be destroyed before its disk", disk)
	}
	return call.handOver(disk)
}

func (call *acceptCall) checkProvided(disk Resource) error {
	if err := call.needAgent(call.Agent.ResourceProvider, "a provider's disk", "RESOURCE_PROVIDER"); err != nil {
		return err
	}
	if err := checkCommon([]Resource{disk}); err != nil {
		return err
	}
	if !hasProvider(disk) {
		return refuse(CauseProvider, "%v: the disk is not from a resource provider", disk)
	}
	return nil
}

func (call *acceptCall) handOver(disk Resource) (OperationOutcome, error) {
	consumed := Of(disk)
	if err := call.remaining.checkContains(consumed); err != nil {
		return OperationOutcome{}, err
	}
	call.remaining.Sub(consumed)
	return OperationOutcome{Consumed: consumed}, nil
}
