package sdk

// This file has a master's rules for a task's check and health check.

import (
	"fmt"
	"strings"

	pb "github.com/allot/allot/gen/v1"
)

// checkProbes judges a task's check and its health check, in a master's order.
func checkProbes(task *taskToLaunch) error {
	if err := checkCheck(task.info.GetCheck()); err != nil {
		return fmt.Errorf("check: %w", err)
	}
	if err := checkHealthCheck(task.info.GetHealthCheck(), task.healthCheckType); err != nil {
		return fmt.Errorf("health_check: %w", err)
	}
	return nil
}

var errProbeType = refuse(CauseCheckType, "it needs the type COMMAND, HTTP or TCP")

func checkCheck(check *pb.CheckInfo) error {
	if check == nil {
		return nil
	}
	var err error
	switch t := check.GetType(); {
	case t == pb.CheckInfo_COMMAND && check.Command != nil:
		err = checkProbeCommand(check.Command.Command)
	case t == pb.CheckInfo_HTTP && check.Http != nil:
		err = checkProbePath(check.Http.Path)
	case t == pb.CheckInfo_TCP && check.Tcp != nil:
	case t == pb.CheckInfo_COMMAND, t == pb.CheckInfo_HTTP, t == pb.CheckInfo_TCP:
		err = lacksBodyFor(CauseCheckBody, t)
	default:
		err = errProbeType
	}
	if err != nil {
		return err
	}
	return checkProbeTimes(check)
}

// checkHealthCheck judges a health check as being of the type t.
func checkHealthCheck(check *pb.HealthCheck, t pb.HealthCheck_Type) error {
	if check == nil {
		return nil
	}
	var err error
	switch {
	case t == pb.HealthCheck_COMMAND && check.Command != nil:
		err = checkProbeCommand(check.Command)
	case t == pb.HealthCheck_HTTP && check.Http != nil:
		err = checkHealthRequest(check.Http)
	case t == pb.HealthCheck_TCP && check.Tcp != nil:
	case t == pb.HealthCheck_COMMAND, t == pb.HealthCheck_HTTP, t == pb.HealthCheck_TCP:
		err = lacksBodyFor(CauseCheckBody, t)
	default:
		err = errProbeType
	}
	if err != nil {
		return err
	}
	if check.GetGracePeriodSeconds() < 0 {
		return negativeProbeTime("grace_period_seconds")
	}
	return checkProbeTimes(check)
}

// impliedHealthCheckType returns the type that a master takes a health check of
// a LAUNCH to have. Health checks once had no type, and were told by their body.
func impliedHealthCheckType(check *pb.HealthCheck) pb.HealthCheck_Type {
	switch {
	case check == nil || isSet(check.Type):
		return check.GetType()
	case check.Command != nil && check.Http == nil:
		return pb.HealthCheck_COMMAND
	case check.Http != nil && check.Command == nil:
		return pb.HealthCheck_HTTP
	}
	return pb.HealthCheck_UNKNOWN
}

func checkProbeCommand(command *pb.CommandInfo) error {
	if command == nil || command.Value == nil {
		return refuse(CauseCheckCommand, "its command has no value")
	}
	return checkEnvironment(command)
}

func checkHealthRequest(request *pb.HealthCheck_HTTPCheckInfo) error {
	if scheme := request.Scheme; scheme != nil && *scheme != "http" && *scheme != "https" {
		return refuse(CauseCheckScheme, `its scheme is %.80q, not "http" or "https"`, *scheme)
	}
	return checkProbePath(request.Path)
}

func checkProbePath(path *string) error {
	if path != nil && !strings.HasPrefix(*path, "/") {
		return refuse(CauseCheckPath, "its path %.80q does not start with a slash", *path)
	}
	return nil
}

// A timedProbe is a check or a health check.
type timedProbe interface {
	GetDelaySeconds() float64
	GetIntervalSeconds() float64
	GetTimeoutSeconds() float64
}

func checkProbeTimes(probe timedProbe) error {
	switch {
	case probe.GetDelaySeconds() < 0:
		return negativeProbeTime("delay_seconds")
	case probe.GetIntervalSeconds() < 0:
		return negativeProbeTime("interval_seconds")
	case probe.GetTimeoutSeconds() < 0:
		return negativeProbeTime("timeout_seconds")
	}
	return nil
}

func negativeProbeTime(field string) error {
	return refuse(CauseCheckNegativeTime, "its %s is negative", field)
}

// checkHealthInGroup has the rule for a task of a group on a network of its own,
// where its executor's probes cannot reach it.
func checkHealthInGroup(task *taskToLaunch) error {
	connects := task.healthCheckType == pb.HealthCheck_HTTP || task.healthCheckType == pb.HealthCheck_TCP
	if connects && len(task.info.GetContainer().GetNetworkInfos()) > 0 {
		return refuse(CauseHealthCheckOwnNetwork, "in a group, a task with network_infos cannot have a health check of the type %v", task.healthCheckType)
	}
	return nil
}
