package protocol

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	v0 "github.com/allot/allot/gen/v0"
	masterv0 "github.com/allot/allot/gen/v0/master"
	v1 "github.com/allot/allot/gen/v1"
	agentv1 "github.com/allot/allot/gen/v1/agent"
	masterv1 "github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/dev/sample"
	"github.com/allot/allot/sdk/convert"
	sdk "github.com/allot/allot/sdk/v1"
)

// Every type is tried by itself, so one level within each reaches every field.
const depth = 1

// eachSample tries a full message for each field of the type's oneofs, and at least one.
func eachSample(messageType protoreflect.MessageType, try func(proto.Message)) {
	variants := 1
	oneofs := messageType.Descriptor().Oneofs()
	for i := range oneofs.Len() {
		variants = max(variants, oneofs.Get(i).Fields().Len())
	}
	for variant := range variants {
		try(sample.Full(messageType, depth, variant))
	}
}

func wantEqual(t *testing.T, what string, want, got proto.Message, err error) {
	t.Helper()
	if err != nil || !proto.Equal(want, got) {
		t.Fatalf("%s, %s: error %v\nwant %v\n got %v", proto.MessageName(want), what, err, want, got)
	}
}

func emptyLike(m proto.Message) proto.Message { return m.ProtoReflect().New().Interface() }

// throughJSON reads the JSON of source into target.
func throughJSON(source, target proto.Message) error {
	data, _, err := sdk.EncodeJSON(source)
	if err == nil {
		_, err = sdk.DecodeJSON(data, target)
	}
	return err
}

func TestEveryMessageSurvivesJSONAndBinary(t *testing.T) {
	for _, messageType := range append(sample.Types("v0"), sample.Types("v1")...) {
		eachSample(messageType, func(message proto.Message) {
			back := emptyLike(message)
			err := throughJSON(message, back)
			wantEqual(t, "through JSON", message, back, err)

			data, err := proto.Marshal(message)
			if err == nil {
				err = proto.Unmarshal(data, back)
			}
			wantEqual(t, "through binary", message, back, err)
		})
	}
}

// protojson shares no code with the SDK's reader. It wants a Duration as a string,
// where Mesos has an object.
func TestAnotherReaderAgreesWithTheJSON(t *testing.T) {
	for _, messageType := range sample.Types("v0") {
		message := sample.Full(messageType, depth, 0)
		back := emptyLike(message)
		data, _, err := sdk.EncodeJSON(message)
		if err == nil {
			err = protojson.Unmarshal(data, back)
		}
		wantEqual(t, "read by protojson", message, back, err)
	}
}

// A converter is a function of package convert.
type converter struct{ reflect.Value }

func (c converter) sourceType() protoreflect.MessageType {
	return reflect.Zero(c.Type().In(0)).Interface().(proto.Message).ProtoReflect().Type()
}

func (c converter) apply(m proto.Message) (proto.Message, error) {
	results := c.Call([]reflect.Value{reflect.ValueOf(m)})
	err, _ := results[1].Interface().(error)
	return results[0].Interface().(proto.Message), err
}

func TestEveryMessageSurvivesTheOtherVersion(t *testing.T) {
	for _, pair := range converters {
		for i := range pair {
			there, back := converter{pair[i]}, converter{pair[1-i]}
			eachSample(there.sourceType(), func(message proto.Message) {
				other, err := there.apply(message)
				if err != nil {
					t.Fatal(err)
				}
				returned, err := back.apply(other)
				wantEqual(t, "there and back", message, returned, err)
				wantSameMeaning(t, message, other)
			})
		}
	}
}

// wantSameMeaning holds a conversion, which goes by numbers, to JSON, which goes
// by names. JSON leaves out the fields that only one version has.
func wantSameMeaning(t *testing.T, message, converted proto.Message) {
	byNames := emptyLike(converted)
	errByNames := throughJSON(message, byNames)
	known := emptyLike(converted)
	if err := throughJSON(converted, known); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "converted by names", known, byNames, errByNames)
}

func drainCall(grace *durationpb.Duration) *masterv1.Call {
	drain := &masterv1.Call_DrainAgent{AgentId: &v1.AgentID{Value: proto.String("a")}, MaxGracePeriod: grace}
	return &masterv1.Call{Type: masterv1.Call_DRAIN_AGENT.Enum(), DrainAgent: drain}
}

func TestAGracePeriodKeepsItsLength(t *testing.T) {
	for _, length := range []time.Duration{0, 1, 10 * time.Minute, 1500 * time.Millisecond, -1500 * time.Millisecond, math.MaxInt64, math.MinInt64} {
		call := drainCall(durationpb.New(length))
		old, err := convert.MasterCallToV0(call)
		want := &v0.DurationInfo{Nanoseconds: proto.Int64(int64(length))}
		wantEqual(t, "in v0", want, old.GetDrainAgent().GetMaxGracePeriod(), err)

		back, err := sdk.ConvertMessage[masterv1.Call](old)
		wantEqual(t, "by ConvertMessage", call, back, err)
	}
}

func TestAGracePeriodThatV0CannotHoldIsAnError(t *testing.T) {
	call := drainCall(&durationpb.Duration{Seconds: 1e10})
	_, byBytes := convert.MasterCallToV0(call)
	byJSON := throughJSON(call, &masterv0.Call{})
	for _, err := range []error{byBytes, byJSON} {
		if text := fmt.Sprint(err); !strings.Contains(text, "max_grace_period") || !strings.Contains(text, "292 years") {
			t.Errorf("got the error %v", err)
		}
	}
}

func TestTheCallsOfTwoAPIsAreDifferentMessages(t *testing.T) {
	_, toAgent := sdk.ConvertMessage[agentv1.Call](drainCall(nil))
	_, toScheduler := sdk.ConvertMessage[v1.Call](drainCall(nil))
	for _, err := range []error{toAgent, toScheduler} {
		if !strings.Contains(fmt.Sprint(err), "are different messages") {
			t.Errorf("got the error %v", err)
		}
	}
}
