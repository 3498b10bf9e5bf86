package sdk

import (
	"errors"
	"fmt"
)

// A Cause names the rule by which a master refuses a call, an operation or a
// task. It is empty where nothing was refused. Its text is stable, and suits a
// log field or a metric's label. Later releases may add causes.
type Cause string

// CauseMissingField is that a required field is unset, anywhere in the call. A
// master cannot parse such a call, and answers it with the HTTP status 400.
const CauseMissingField Cause = "missing-field"

// These causes lie in the list of offers, and fail the whole call.
const (
	CauseNoOffers   Cause = "no-offers"   // The call names no offer.
	CauseOfferTwice Cause = "offer-twice" // It names one offer twice.
	CauseOfferGone  Cause = "offer-gone"  // An offer is spent, rescinded, or another framework's.
	CauseTwoRoles   Cause = "two-roles"   // The offers are made to different roles.
	CauseTwoAgents  Cause = "two-agents"  // The offers are from different agents.
)

// These causes lie in the shape of an operation or in the resources that it names.
const (
	CauseUnknownType          Cause = "unknown-type"          // The operation's type is unset or unknown.
	CauseMissingBody          Cause = "missing-body"          // The field that the type names is unset.
	CauseNoResources          Cause = "no-resources"          // An operation or a task lists no resources.
	CauseZeroAmount           Cause = "zero-amount"           // An amount of zero is converted, which aborts a master.
	CauseIDOnLaunch           Cause = "id-on-launch"          // A launch has an operation id.
	CauseMalformedResource    Cause = "malformed-resource"    // A resource is invalid in itself.
	CauseMalformedReservation Cause = "malformed-reservation" // A resource's reservations are invalid.
	CauseNotOffered           Cause = "not-offered"           // What is left of the offers lacks something.
	CauseAgentCapability      Cause = "agent-capability"      // The agent lacks a capability.
	CauseFrameworkCapability  Cause = "framework-capability"  // The framework lacks a capability.
	CauseAllocationRole       Cause = "allocation-role"       // Allocation roles are mixed or missing.
	CauseProvider             Cause = "provider"              // Resource providers are mixed, missing or not allowed.
	CauseFractionalGPUs       Cause = "fractional-gpus"       // The gpus are not a whole number.
	CauseRevocable            Cause = "revocable"             // Something revocable is a volume or dynamically reserved.
	CauseRevocableMix         Cause = "revocable-mix"         // One name is both revocable and not.
	CauseOverlap              Cause = "overlap"               // A port, an item or a shared volume is counted twice.
)

// These causes are rules of reservations and volumes.
const (
	CauseRole             Cause = "role"              // The reservation is not for the role of the offer.
	CausePrincipal        Cause = "principal"         // A reservation or a volume names another principal.
	CauseNotDynamic       Cause = "not-dynamic"       // The last reservation is not a dynamic one.
	CauseReserveSource    Cause = "reserve-source"    // RESERVE has a source, which only operators may give.
	CauseHoldsVolume      Cause = "holds-volume"      // UNRESERVE names a volume.
	CauseDiskInfo         Cause = "disk-info"         // A disk is described in a way that the operation does not take.
	CauseNotAVolume       Cause = "not-a-volume"      // The operation needs a persistent volume.
	CauseVolumeUnreserved Cause = "volume-unreserved" // A volume is not reserved.
	CauseVolumeID         Cause = "volume-id"         // A volume's id cannot name a directory.
	CauseVolumeIDTaken    Cause = "volume-id-taken"   // Two volumes of one role have the same id.
	CauseReadOnly         Cause = "read-only"         // A volume is read-only in anything but a launch.
	CauseVolumeUnknown    Cause = "volume-unknown"    // The agent has no such volume to destroy.
	CauseVolumeInUse      Cause = "volume-in-use"     // A task or an executor uses the volume to destroy.
	CauseSharedCopies     Cause = "shared-copies"     // Another copy of the volume to destroy would remain.
	CauseZeroChange       Cause = "zero-change"       // A volume is resized by nothing, or by less.
	CauseAdditionMismatch Cause = "addition-mismatch" // A volume grows from another disk than its own.
	CauseResizeShared     Cause = "resize-shared"     // A shared volume is resized.
	CauseShrinkAll        Cause = "shrink-all"        // Shrinking would leave nothing.
	CauseShrinkMount      Cause = "shrink-mount"      // A volume on a MOUNT disk is shrunk.
)

// These causes are rules of tasks and executors.
const (
	CauseBadID               Cause = "bad-id"                // A task's or an executor's id cannot name a directory.
	CauseTaskIDTaken         Cause = "task-id-taken"         // The framework has a task with that id.
	CauseWrongAgent          Cause = "wrong-agent"           // The task names another agent than the offers.
	CauseCommandOrExecutor   Cause = "command-or-executor"   // The task has both a command and an executor, or neither.
	CauseContainer           Cause = "container"             // The container is malformed, or of a type not allowed there.
	CauseNegativeDuration    Cause = "negative-duration"     // A grace period or a time to complete is negative.
	CauseShareCgroups        Cause = "share-cgroups"         // The field share_cgroups has a value not allowed there.
	CauseExecutorType        Cause = "executor-type"         // The executor's type does not suit the kind of launch.
	CauseExecutorCommand     Cause = "executor-command"      // The executor lacks a command, or must not have one.
	CauseExecutorFrameworkID Cause = "executor-framework-id" // The executor does not name this framework.
	CauseExecutorMinimum     Cause = "executor-minimum"      // A group's executor has too few resources.
	CauseExecutorDiffers     Cause = "executor-differs"      // One executor is described in two ways.
	CauseSharedInExecutor    Cause = "shared-in-executor"    // The executor of a LAUNCH has a shared volume.
	CauseLimitName           Cause = "limit-name"            // A limit is on something other than cpus and mem.
	CauseLimitBelowRequest   Cause = "limit-below-request"   // A limit is below the task's resources.
	CauseLimitWithoutRequest Cause = "limit-without-request" // A limit is on something that the task has none of.
	CauseLimitsSharedCgroups Cause = "limits-shared-cgroups" // A task of a group has limits, but shares its cgroups.
)

// These causes are rules of a task's check and health check.
const (
	CauseCheckType             Cause = "check-type"               // Its type is unset or unknown.
	CauseCheckBody             Cause = "check-body"               // The field that its type names is unset.
	CauseCheckCommand          Cause = "check-command"            // Its command has no value.
	CauseCheckPath             Cause = "check-path"               // Its HTTP path does not start with a slash.
	CauseCheckScheme           Cause = "check-scheme"             // Its scheme is neither http nor https.
	CauseCheckNegativeTime     Cause = "check-negative-time"      // One of its times is negative.
	CauseHealthCheckOwnNetwork Cause = "health-check-own-network" // It connects to a task of a group that has its own network.
)

// These causes are rules of an environment, and of what a container holds.
const (
	CauseVariableType        Cause = "variable-type"         // A variable has the type UNKNOWN.
	CauseVariableShape       Cause = "variable-shape"        // A variable's value and secret do not suit its type.
	CauseSecretShape         Cause = "secret-shape"          // A secret's value and reference do not suit its type.
	CauseSecretNullByte      Cause = "secret-null-byte"      // A variable's secret holds a null byte.
	CauseVolumeOrigins       Cause = "volume-origins"        // A container's volume has not exactly one of host_path, image and source.
	CauseVolumeSourceType    Cause = "volume-source-type"    // Its source's type is unset or unknown.
	CauseVolumeSourceBody    Cause = "volume-source-body"    // Its source lacks the field that the type names.
	CauseDockerParameterName Cause = "docker-parameter-name" // Docker's parameters name the container.
)

// A refusal is an error with the rule that was broken.
type refusal struct {
	cause Cause
	err   error
}

func (r *refusal) Error() string { return r.err.Error() }
func (r *refusal) Unwrap() error { return r.err }

func refuse(cause Cause, format string, args ...any) error {
	return &refusal{cause: cause, err: fmt.Errorf(format, args...)}
}

// because gives err a cause. It returns nil if err is nil.
func because(cause Cause, err error) error {
	if err == nil {
		return nil
	}
	return &refusal{cause: cause, err: err}
}

// causeOf returns the rule that err reports. Errors without one come from
// reading a resource.
func causeOf(err error) Cause {
	var found *refusal
	switch {
	case err == nil:
		return ""
	case errors.As(err, &found):
		return found.cause
	}
	return CauseMalformedResource
}
