package masterhttp

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// answer returns the response to a call that only reads, and nil for any other.
func answer(o *mastertest.Operator, asked master.Call_Type) *master.Response {
	// The two enums have the same names, with other numbers.
	response := &master.Response{Type: master.Response_Type(master.Response_Type_value[asked.String()]).Enum()}
	switch asked {
	case master.Call_GET_HEALTH:
		response.GetHealth = &master.Response_GetHealth{Healthy: proto.Bool(true)}
	case master.Call_GET_VERSION:
		response.GetVersion = &master.Response_GetVersion{VersionInfo: &pb.VersionInfo{Version: o.Info().Version}}
	case master.Call_GET_MASTER:
		elected := seconds(o.Elected())
		response.GetMaster = &master.Response_GetMaster{MasterInfo: o.Info(), StartTime: &elected, ElectedTime: &elected}
	case master.Call_GET_FLAGS:
		response.GetFlags = flagsAnswer(o)
	case master.Call_GET_STATE:
		agents, frameworks := o.Agents(), o.Frameworks()
		response.GetState = &master.Response_GetState{
			GetAgents:     agentsAnswer(o, agents),
			GetExecutors:  executorsAnswer(agents),
			GetFrameworks: frameworksAnswer(frameworks),
			GetTasks:      tasksAnswer(frameworks),
		}
	case master.Call_GET_AGENTS:
		response.GetAgents = agentsAnswer(o, o.Agents())
	case master.Call_GET_EXECUTORS:
		response.GetExecutors = executorsAnswer(o.Agents())
	case master.Call_GET_FRAMEWORKS:
		response.GetFrameworks = frameworksAnswer(o.Frameworks())
	case master.Call_GET_TASKS:
		response.GetTasks = tasksAnswer(o.Frameworks())
	case master.Call_GET_QUOTA:
		response.GetQuota = &master.Response_GetQuota{Status: quotaStatus(o)}
	case master.Call_GET_WEIGHTS:
		response.GetWeights = &master.Response_GetWeights{WeightInfos: o.Weights()}
	case master.Call_GET_MAINTENANCE_SCHEDULE:
		response.GetMaintenanceSchedule = &master.Response_GetMaintenanceSchedule{Schedule: o.MaintenanceSchedule()}
	case master.Call_GET_MAINTENANCE_STATUS:
		response.GetMaintenanceStatus = &master.Response_GetMaintenanceStatus{Status: o.MaintenanceStatus()}
	default:
		return nil
	}
	return response
}

// isRegistered reports whether a master lists an agent as one of its own.
func isRegistered(agent mastertest.AgentView) bool {
	return agent.State == mastertest.AgentConnected || agent.State == mastertest.AgentDisconnected
}

func isActive(agent mastertest.AgentView) bool {
	return agent.State == mastertest.AgentConnected && !agent.Deactivated
}

func pidOf(agent mastertest.AgentView) string {
	return fmt.Sprintf("slave(1)@127.0.0.1:%d", agent.Info.GetPort())
}

func agentsAnswer(o *mastertest.Operator, agents []mastertest.AgentView) *master.Response_GetAgents {
	version := o.Info().Version
	all := &master.Response_GetAgents{}
	for _, agent := range agents {
		if agent.State == mastertest.AgentAwaited {
			all.RecoveredAgents = append(all.RecoveredAgents, agent.Info)
		}
		if !isRegistered(agent) {
			continue
		}
		all.Agents = append(all.Agents, &master.Response_GetAgents_Agent{
			AgentInfo:               agent.Info,
			Active:                  proto.Bool(isActive(agent)),
			Deactivated:             proto.Bool(agent.Deactivated),
			Version:                 version,
			Pid:                     proto.String(pidOf(agent)),
			RegisteredTime:          timeInfo(agent.Registered),
			ReregisteredTime:        timeInfo(agent.Reregistered),
			TotalResources:          inBothFormats(agent.Total),
			AllocatedResources:      inBothFormats(agent.Used),
			OfferedResources:        inBothFormats(agent.Offered),
			Capabilities:            agent.Capabilities.Proto(),
			DrainInfo:               agent.Drain,
			EstimatedDrainStartTime: timeInfo(agent.DrainStarted),
		})
	}
	return all
}

func executorsAnswer(agents []mastertest.AgentView) *master.Response_GetExecutors {
	all := &master.Response_GetExecutors{}
	for _, agent := range agents {
		if !isRegistered(agent) {
			continue
		}
		for _, executor := range agent.Executors {
			all.Executors = append(all.Executors, &master.Response_GetExecutors_Executor{ExecutorInfo: executor, AgentId: agent.Info.Id})
		}
	}
	return all
}

func frameworksAnswer(frameworks []mastertest.FrameworkView) *master.Response_GetFrameworks {
	all := &master.Response_GetFrameworks{}
	for _, framework := range frameworks {
		described := &master.Response_GetFrameworks_Framework{
			FrameworkInfo:      framework.Info,
			Active:             proto.Bool(framework.Connected),
			Connected:          proto.Bool(framework.Connected),
			Recovered:          proto.Bool(framework.Recovered),
			RegisteredTime:     timeInfo(framework.Registered),
			ReregisteredTime:   timeInfo(framework.Reregistered),
			UnregisteredTime:   timeInfo(framework.Unregistered),
			Offers:             framework.Offers,
			InverseOffers:      framework.InverseOffers,
			AllocatedResources: inBothFormats(framework.Used),
			OfferedResources:   inBothFormats(framework.Offered),
			OfferConstraints:   constraintsOf(framework),
		}
		if framework.Removed {
			all.CompletedFrameworks = append(all.CompletedFrameworks, described)
		} else {
			all.Frameworks = append(all.Frameworks, described)
		}
	}
	return all
}

func constraintsOf(framework mastertest.FrameworkView) *pb.OfferConstraints {
	if framework.OfferConstraints == nil {
		return &pb.OfferConstraints{}
	}
	return framework.OfferConstraints
}

func tasksAnswer(frameworks []mastertest.FrameworkView) *master.Response_GetTasks {
	all := &master.Response_GetTasks{}
	for _, framework := range frameworks {
		all.Tasks = append(all.Tasks, framework.Tasks...)
		all.UnreachableTasks = append(all.UnreachableTasks, framework.UnreachableTasks...)
		all.CompletedTasks = append(all.CompletedTasks, framework.CompletedTasks...)
	}
	return all
}

// quotaStatus also gives each role's guarantees in the older form, as Mesos does.
func quotaStatus(o *mastertest.Operator) *pb.QuotaStatus {
	status := &pb.QuotaStatus{Configs: o.Quota()}
	for _, config := range status.Configs {
		info := &pb.QuotaInfo{Role: config.Role}
		for _, name := range slices.Sorted(maps.Keys(config.Guarantees)) {
			info.Guarantee = append(info.Guarantee, &pb.Resource{Name: &name, Type: pb.Value_SCALAR.Enum(), Scalar: config.Guarantees[name]})
		}
		status.Infos = append(status.Infos, info)
	}
	return status
}

// flagsOf returns the flags with which Mesos would make the same offers.
func flagsOf(o *mastertest.Operator) map[string]string {
	options := o.Options()
	duration := func(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + "secs" }
	var minimum []string
	for _, amounts := range options.Allocator.Minimum {
		minimum = append(minimum, strings.ReplaceAll(amounts.String(), "; ", ";"))
	}
	flags := map[string]string{
		"allocation_interval":       duration(options.Allocator.Interval),
		"allocator":                 "hierarchical",
		"filter_gpu_resources":      strconv.FormatBool(!options.Allocator.OfferGPUsToAll),
		"framework_sorter":          "drf",
		"min_allocatable_resources": strings.Join(minimum, "|"),
		"role_sorter":               "drf",
	}
	if names := options.Allocator.FairnessExclude; len(names) > 0 {
		flags["fair_sharing_excluded_resource_names"] = "{ " + strings.Join(names, ", ") + " }"
	}
	if options.OfferTimeout > 0 {
		flags["offer_timeout"] = duration(options.OfferTimeout)
	}
	if domain, _, err := sdk.EncodeJSON(options.Domain.Proto()); err == nil {
		flags["domain"] = string(domain)
	}
	return flags
}

func flagsAnswer(o *mastertest.Operator) *master.Response_GetFlags {
	flags := flagsOf(o)
	all := &master.Response_GetFlags{}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		all.Flags = append(all.Flags, &pb.Flag{Name: &name, Value: proto.String(flags[name])})
	}
	return all
}

// inBothFormats spells reservations as Mesos's endpoints do, for old and new readers.
func inBothFormats(resources sdk.Resources) []*pb.Resource {
	messages := resources.Proto()
	for i, message := range messages {
		// That format can hold every valid resource.
		messages[i], _ = sdk.ConvertFormat(message, sdk.EndpointFormat)
	}
	return messages
}

func timeInfo(t time.Time) *pb.TimeInfo {
	if t.IsZero() {
		return nil
	}
	return &pb.TimeInfo{Nanoseconds: proto.Int64(t.UnixNano())}
}

// seconds returns a time as Mesos's older fields have it, and 0 for the zero time.
func seconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.UnixMicro()) / 1e6
}
