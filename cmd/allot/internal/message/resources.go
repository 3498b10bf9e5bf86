package message

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
	sdk "github.com/allot/allot/sdk/v1"
)

// maxResources is the SDK's limit on the resources in one text.
const maxResources = 1_000_000

// revocableSuffix is how Mesos's flat maps keep revocable resources apart.
const revocableSuffix = "_revocable"

// IsResidue reports whether amount stands for zero. Old releases of Mesos
// summed doubles, which left the likes of 3.55e-15 where nothing remained.
func IsResidue(amount float64) bool { return amount != 0 && math.Abs(amount) < 1e-5 }

func clearResidue(resource *pb.Resource) {
	if IsResidue(resource.GetScalar().GetValue()) {
		resource.Scalar.Value = proto.Float64(0)
	}
}

// Resources reads one resource, an array of them, or a flat map such as
// {"cpus": 4, "ports": "[1-9]"}. It fails value unless they are valid.
func Resources(value jsondoc.Value) []*pb.Resource {
	if value.MaybeObject().Has("name", "type") {
		return []*pb.Resource{readResource(value)}
	}
	if value.IsObject() {
		return readFlatMap(value)
	}
	var resources []*pb.Resource
	for item := range value.Items() {
		if len(resources) == maxResources {
			item.Failf("the list is past the limit of %d resources", maxResources)
		}
		resources = append(resources, readResource(item))
	}
	return resources
}

func readResource(value jsondoc.Value) *pb.Resource {
	resource := &pb.Resource{}
	if object := value.MaybeObject(); hasBareValue(object) {
		bare := readBareValue(value)
		resource = &pb.Resource{Name: bare.Name, Type: bare.Type, Scalar: bare.Scalar, Ranges: bare.Ranges, Set: bare.Set}
		if object.Has("role") {
			resource.Role = proto.String(object.Get("role").Text())
		}
	} else {
		decode(value, resource)
	}
	clearResidue(resource)
	if _, err := sdk.ResourceFromProto(resource); err != nil {
		value.Fail(err)
	}
	return resource
}

// decode reads a message in Mesos's own spelling, and skips unknown keys as Mesos does.
func decode(value jsondoc.Value, message proto.Message) {
	_, _ = mesosjson.Decode(value, message) // The value's input keeps the error.
}

// hasBareValue reports whether a resource or an attribute is as Marathon writes
// it: with no type, and with 4 in place of {"value": 4}.
func hasBareValue(object jsondoc.Object) bool {
	isBare := object.Get("scalar").IsNumber() || object.Get("scalar").IsString() || object.Get("text").IsString() ||
		object.Get("ranges").IsArray() || object.Get("set").IsArray()
	return isBare && object.Has("name") && !object.Has("type")
}

// readBareValue returns an attribute, since that can hold a value of any type.
// Marathon may write empty lists beside the value that counts.
func readBareValue(value jsondoc.Value) *pb.Attribute {
	object := value.Object()
	read := &pb.Attribute{Name: proto.String(object.Get("name").Text())}
	switch {
	case object.Get("text").IsString():
		read.Type = pb.Value_TEXT.Enum()
		read.Text = &pb.Value_Text{Value: proto.String(object.Get("text").Text())}
	case object.Get("set").First().Exists():
		read.Type = pb.Value_SET.Enum()
		read.Set = &pb.Value_Set{}
		for item := range object.Get("set").Items() {
			read.Set.Item = append(read.Set.Item, item.Text())
		}
	case object.Get("ranges").First().Exists() || !object.Has("scalar"):
		read.Type = pb.Value_RANGES.Enum()
		read.Ranges = &pb.Value_Ranges{}
		for item := range object.Get("ranges").Items() {
			span := &pb.Value_Range{}
			decode(item, span)
			read.Ranges.Range = append(read.Ranges.Range, span)
		}
	default:
		amount, err := strconv.ParseFloat(object.Get("scalar").Text(), 64)
		if err != nil {
			object.Get("scalar").Expected("a number")
		}
		read.Type = pb.Value_SCALAR.Enum()
		read.Scalar = &pb.Value_Scalar{Value: &amount}
	}
	return read
}

// readFlatMap reads each member as an entry of an agent's flag. An empty string,
// which DC/OS writes for no ports, is nothing.
func readFlatMap(value jsondoc.Value) []*pb.Resource {
	var resources []*pb.Resource
	for _, member := range value.Object().WithoutNulls().Members {
		amount := member.Value.MaybeObject().Get("value").Or(member.Value).Text()
		if number, err := strconv.ParseFloat(amount, 64); amount == "" || err == nil && IsResidue(number) {
			continue
		}
		if strings.Contains(amount, ";") {
			member.Value.Expected("one amount")
		}
		name, isRevocable := strings.CutSuffix(member.Key, revocableSuffix)
		name = strconv.Quote(name)
		if isRevocable {
			name += "{REV}"
		}
		parsed, err := sdk.ParseWithUnits(name + ":" + amount)
		if err != nil {
			member.Value.Fail(err)
		}
		resources = append(resources, parsed.Proto()...)
	}
	return resources
}
