package suite

// A step is one event in the format of the recordings. The state machine draws
// the same steps, and both the allocator and the literal one run them.

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

type allocOptions struct {
	Interval   float64                  `json:"allocation_interval"`
	FilterGPUs bool                     `json:"filter_gpu_resources"`
	Exclude    []string                 `json:"fairness_exclude"`
	Minimum    []sdk.ResourceQuantities `json:"min_allocatable"`
	AgentOrder string                   `json:"agent_order"`
	Region     string
}

type allocStep struct {
	Op, Agent, Framework, Role, Region string
	Roles, Capabilities, Suppressed    []string
	Agents                             []string // of a cycle that is not over all; never recorded
	Resources                          *allocResources
	Attributes                         map[string]string
	Used                               []allocOffer
	Minimum                            map[string][]sdk.ResourceQuantities `json:"min_allocatable"`
	Active                             *bool
	Guarantees                         sdk.ResourceQuantities
	Limits                             sdk.ResourceLimits
	Weight, Seconds                    float64
	Refuse                             float64 `json:"refuse_seconds"`
	Allocated                          bool
	Operations                         allocOperations

	OK     *bool
	Offers []allocOffer
}

type allocOffer struct {
	Framework, Role, Agent string
	Resources              allocResources
}

type allocResources struct{ sdk.Resources }

func (r *allocResources) UnmarshalJSON(data []byte) error {
	var list recordedResources
	err := json.Unmarshal(data, &list)
	if err == nil {
		r.Resources, err = sdk.FromProto(list...)
	}
	return err
}

func (r *allocResources) value() sdk.Resources {
	if r == nil {
		return sdk.Resources{}
	}
	return r.Resources
}

type allocOperations []*pb.Offer_Operation

func (ops *allocOperations) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	err := json.Unmarshal(data, &items)
	for i := 0; i < len(items) && err == nil; i++ {
		*ops = append(*ops, &pb.Offer_Operation{})
		err = decodeMessage(items[i], (*ops)[i])
	}
	return err
}

func allocDuration(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second))
}

func (s *allocStep) has(capability string) bool { return slices.Contains(s.Capabilities, capability) }

func (s *allocStep) agentInfo() (*sdk.AgentInfo, sdk.AgentCapabilities) {
	info := &sdk.AgentInfo{Id: &sdk.AgentID{Value: &s.Agent}, Resources: s.Resources.value().Proto()}
	if s.Region != "" {
		region := &pb.DomainInfo_FaultDomain_RegionInfo{Name: &s.Region}
		info.Domain = &pb.DomainInfo{FaultDomain: &pb.DomainInfo_FaultDomain{Region: region}}
	}
	for name, text := range s.Attributes { // in any order
		info.Attributes = append(info.Attributes, &pb.Attribute{Name: &name, Type: pb.Value_TEXT.Enum(), Text: &pb.Value_Text{Value: &text}})
	}
	var list []*sdk.AgentCapability
	for _, name := range s.Capabilities {
		number := pb.AgentInfo_Capability_UNKNOWN.Descriptor().Values().ByName(protoreflect.Name(name)).Number()
		list = append(list, &sdk.AgentCapability{Type: pb.AgentInfo_Capability_Type(number).Enum()})
	}
	return info, sdk.AgentCapabilitiesFromProto(list...)
}

func (s *allocStep) frameworkInfo() *pb.FrameworkInfo {
	info := &pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &s.Framework}, Roles: s.Roles, OfferFilters: map[string]*pb.OfferFilters{}}
	if !s.has("MULTI_ROLE") && len(s.Roles) == 1 {
		info.Role, info.Roles = proto.String(s.Roles[0]), nil
	}
	for _, name := range s.Capabilities {
		t := pb.FrameworkInfo_Capability_Type(pb.FrameworkInfo_Capability_Type_value[name])
		info.Capabilities = append(info.Capabilities, &pb.FrameworkInfo_Capability{Type: &t})
	}
	for role, alternatives := range s.Minimum {
		minimum := &pb.OfferFilters_MinAllocatableResources{}
		for _, q := range alternatives {
			minimum.Quantities = append(minimum.Quantities, &pb.OfferFilters_ResourceQuantities{Quantities: q.Proto()})
		}
		info.OfferFilters[role] = &pb.OfferFilters{MinAllocatableResources: minimum}
	}
	return info
}

// An allocRunner is an allocator of either kind.
type allocRunner interface {
	run(s *allocStep) ([]allocator.Offer, error)
}

// allocFast runs steps on the real allocator.
type allocFast struct {
	*allocator.Allocator
	now time.Time
}

type allocShuffle = func(n int, swap func(i, j int))

func allocNewFast(t tb, o allocOptions, shuffle allocShuffle) *allocFast {
	f := &allocFast{}
	f.Allocator = ok(allocator.New(allocator.Options{
		Now: func() time.Time { return f.now }, Shuffle: shuffle, Interval: allocDuration(o.Interval),
		Minimum: o.Minimum, FairnessExclude: o.Exclude, Region: o.Region, OfferGPUsToAll: !o.FilterGPUs,
	}))(t)
	return f
}

func (f *allocFast) run(s *allocStep) ([]allocator.Offer, error) {
	if s.Op == "allocate" && s.Agents != nil {
		return f.AllocateFrom(s.Agents...)
	} else if s.Op == "allocate" {
		return f.Allocate(), nil
	}
	return nil, f.event(s, s.Resources.value())
}

func (f *allocFast) event(s *allocStep, r sdk.Resources) (err error) {
	switch s.Op {
	case "add_agent":
		used := map[string]sdk.Resources{}
		for _, u := range s.Used {
			used[u.Framework] = used[u.Framework].Add(u.Resources.Resources)
		}
		info, capabilities := s.agentInfo()
		return f.AddAgent(info, capabilities, used)
	case "update_agent":
		err = f.UpdateAgent(s.agentInfo())
		if err == nil && s.Resources != nil {
			err = f.SetAgentTotal(s.Agent, r)
		}
	case "remove_agent":
		return f.RemoveAgent(s.Agent)
	case "activate_agent":
		return f.ActivateAgent(s.Agent)
	case "deactivate_agent":
		return f.DeactivateAgent(s.Agent)
	case "add_framework":
		err = f.AddFramework(s.frameworkInfo(), s.Suppressed...)
		if err == nil && s.Active != nil && !*s.Active {
			err = f.DeactivateFramework(s.Framework)
		}
	case "update_framework":
		return f.UpdateFramework(s.frameworkInfo(), s.Suppressed...)
	case "remove_framework":
		return f.RemoveFramework(s.Framework)
	case "activate_framework":
		return f.ActivateFramework(s.Framework)
	case "deactivate_framework":
		return f.DeactivateFramework(s.Framework)
	case "suppress":
		return f.Suppress(s.Framework, s.Roles...)
	case "revive":
		return f.Revive(s.Framework, s.Roles...)
	case "set_quota":
		return f.SetQuota(&pb.QuotaConfig{Role: &s.Role, Guarantees: s.Guarantees.Proto(), Limits: s.Limits.Proto()})
	case "set_weight":
		return f.SetWeight(s.Role, s.Weight)
	case "launch":
		return f.Launch(s.Framework, s.Agent, r)
	case "add_shared":
		return f.AddShared(s.Framework, s.Agent, r)
	case "recover":
		if s.Allocated {
			return f.Release(s.Framework, s.Agent, r)
		}
		return f.Decline(s.Framework, s.Agent, r, allocDuration(s.Refuse))
	case "apply":
		_, err = f.Apply(s.Framework, s.Agent, r, s.Operations...)
	case "apply_available":
		return f.ApplyToFree(s.Agent, s.Operations...)
	case "advance":
		f.now = f.now.Add(allocDuration(s.Seconds))
	default:
		return fmt.Errorf("unknown op %q", s.Op)
	}
	return err
}

func allocKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
