package draw

import (
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/cases"
	pb "github.com/allot/allot/gen/v1"
)

func wireInput(t *rapid.T) cases.Object {
	var message proto.Message
	switch pick(t, "resource", "offer", "operation", "framework", "agent", "master") {
	case "resource":
		message = inAnyFormat(t, resource(t))
	case "offer":
		message = offer(t)
	case "operation":
		message, _ = pick[conversion](t, reserve, unreserve, create, destroy, growVolume, shrinkVolume, launch)(t)
	case "framework":
		message = frameworkInfo(t)
	case "agent":
		message = agentInfo(t)
	default:
		message = masterInfo(t)
	}
	input, err := cases.WireInput(message)
	if err != nil {
		t.Fatalf("drew a message that cannot be encoded: %v", err)
	}
	return input
}

// word draws a string, which may need escaping in JSON.
func word(t *rapid.T) *string {
	return proto.String(pick(t, "a", "node-1.example", "", `a "b" \c`, "zürich", "a\tb", "<🙂>"))
}

// optional returns a field's value half of the time.
func optional[T any](t *rapid.T, value *T) *T { return pick(t, value, nil) }

func attributes(t *rapid.T) []*pb.Attribute {
	return subset(t, []*pb.Attribute{
		{Name: proto.String("rack"), Type: pb.Value_TEXT.Enum(), Text: &pb.Value_Text{Value: word(t)}},
		{Name: proto.String("level"), Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: proto.Float64(amount(t))}},
		{Name: proto.String("slots"), Type: pb.Value_RANGES.Enum(), Ranges: spans(t)},
		{Name: proto.String("zones"), Type: pb.Value_SET.Enum(), Set: items(t)},
	})
}

func domain(t *rapid.T) *pb.DomainInfo {
	return optional(t, &pb.DomainInfo{FaultDomain: &pb.DomainInfo_FaultDomain{
		Region: &pb.DomainInfo_FaultDomain_RegionInfo{Name: word(t)},
		Zone:   &pb.DomainInfo_FaultDomain_ZoneInfo{Name: word(t)},
	}})
}

func offer(t *rapid.T) *pb.Offer {
	return &pb.Offer{
		Id:             &pb.OfferID{Value: word(t)},
		FrameworkId:    &pb.FrameworkID{Value: word(t)},
		AgentId:        &pb.AgentID{Value: word(t)},
		Hostname:       word(t),
		Domain:         domain(t),
		Resources:      subset(t, kinds(t)),
		Attributes:     attributes(t),
		ExecutorIds:    subset(t, []*pb.ExecutorID{{Value: word(t)}}),
		AllocationInfo: optional(t, &pb.Resource_AllocationInfo{Role: word(t)}),
		Unavailability: optional(t, &pb.Unavailability{
			Start:    &pb.TimeInfo{Nanoseconds: proto.Int64(pick[int64](t, 0, -1, 1<<53-1))},
			Duration: optional(t, &pb.DurationInfo{Nanoseconds: proto.Int64(3600e9)}),
		}),
	}
}

func launch(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	task := &pb.TaskInfo{
		Name:      word(t),
		TaskId:    &pb.TaskID{Value: word(t)},
		AgentId:   &pb.AgentID{Value: word(t)},
		Resources: kinds(t),
	}
	if oneIn(t, 3) {
		task.Limits = map[string]*pb.Value_Scalar{"cpus": {Value: proto.Float64(amount(t))}}
	}
	op := &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH.Enum(), Launch: &pb.Offer_Operation_Launch{TaskInfos: []*pb.TaskInfo{task}}}
	return op, task.Resources
}

func frameworkInfo(t *rapid.T) *pb.FrameworkInfo {
	info := &pb.FrameworkInfo{
		User:            word(t),
		Name:            word(t),
		Id:              optional(t, &pb.FrameworkID{Value: word(t)}),
		FailoverTimeout: optional(t, proto.Float64(amount(t))),
		Checkpoint:      optional(t, proto.Bool(oneIn(t, 2))),
		Roles:           subset(t, roles),
		Principal:       optional(t, word(t)),
		WebuiUrl:        optional(t, word(t)),
		Labels:          optional(t, &pb.Labels{Labels: []*pb.Label{{Key: word(t), Value: optional(t, word(t))}}}),
	}
	for _, name := range subset(t, cases.CapabilityNames("framework")) {
		capability := pb.FrameworkInfo_Capability_Type(pb.FrameworkInfo_Capability_Type_value[name])
		info.Capabilities = append(info.Capabilities, &pb.FrameworkInfo_Capability{Type: &capability})
	}
	return info
}

func agentInfo(t *rapid.T) *pb.AgentInfo {
	return &pb.AgentInfo{
		Hostname:   word(t),
		Port:       optional(t, proto.Int32(pick[int32](t, 0, 5051, 65535))),
		Id:         optional(t, &pb.AgentID{Value: word(t)}),
		Resources:  subset(t, kinds(t)),
		Attributes: attributes(t),
		Domain:     domain(t),
	}
}

func masterInfo(t *rapid.T) *pb.MasterInfo {
	info := &pb.MasterInfo{
		Id:      word(t),
		Ip:      proto.Uint32(pick[uint32](t, 0, 117571776, 1<<32-1)),
		Port:    proto.Uint32(pick[uint32](t, 0, 5050)),
		Version: optional(t, word(t)),
		Address: optional(t, &pb.Address{Hostname: optional(t, word(t)), Port: proto.Int32(5050)}),
		Domain:  domain(t),
	}
	for _, name := range subset(t, cases.CapabilityNames("master")) {
		capability := pb.MasterInfo_Capability_Type(pb.MasterInfo_Capability_Type_value[name])
		info.Capabilities = append(info.Capabilities, &pb.MasterInfo_Capability{Type: &capability})
	}
	return info
}
