package mesosjson

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	v0 "github.com/allot/allot/gen/v0"
	v1 "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
)

func decode(text string, message proto.Message) (skipped []string, err error) {
	document, err := jsondoc.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return Decode(document, message)
}

func TestSpellingsAreReadAndWrittenAsMesosHasThem(t *testing.T) {
	const (
		v0Status = `{"task_id":{"value":"t"},"state":"TASK_LOST","slave_id":{"value":"a"},"source":"SOURCE_SLAVE","reason":"REASON_SLAVE_REMOVED"}`
		v1Status = `{"task_id":{"value":"t"},"state":"TASK_LOST","agent_id":{"value":"a"},"source":"SOURCE_AGENT","reason":"REASON_AGENT_REMOVED"}`
	)
	for _, c := range []struct {
		message     proto.Message
		given, want string
	}{
		{&v1.TaskStatus{}, v0Status, v1Status},
		{&v0.TaskStatus{}, v1Status, v0Status},
		{&v0.Call_Kill{}, `{"taskId":{"value":"t"},"agentId":{"value":"a"},"kill_policy":null}`, `{"task_id":{"value":"t"},"slave_id":{"value":"a"}}`},
		{&v1.Value_Range{}, `{"end":"18446744073709551615","begin":3.1e4}`, `{"begin":31000,"end":18446744073709551615}`},
		{&v1.Value_Scalar{}, `{"value":"-Infinity"}`, `{"value":"-Infinity"}`},
		{&v1.TimeInfo{}, `{"nanoseconds":"-5"}`, `{"nanoseconds":-5}`},
		{&v1.UUID{}, `{"value":"-_8"}`, `{"value":"+/8="}`},
		{&v1.Call{}, `{"type":2}`, `{"type":"TEARDOWN"}`},
		{&v1.Call_Revive{}, `{"roles":["a","\u0062"]}`, `{"roles":["a","b"]}`},
		{&v1.QuotaConfig{}, `{"role":"r","limits":{"mem":{"value":2},"cpus":{"value":0.5}}}`, `{"role":"r","limits":{"cpus":{"value":0.5},"mem":{"value":2}}}`},
		{&wrapperspb.BoolValue{}, `{"value":"true"}`, `{"value":true}`},
		{&wrapperspb.UInt32Value{}, `{"value":7.0}`, `{"value":7}`},
		{&wrapperspb.FloatValue{}, `{"value":1.5}`, `{"value":1.5}`},
	} {
		skipped, err := decode(c.given, c.message)
		if err != nil || skipped != nil {
			t.Fatalf("%s: skipped %q, %v", c.given, skipped, err)
		}
		if got, _, err := Append(nil, c.message); err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.given, got, err, c.want)
		}
	}
}

func TestDecodeNamesWhatItSkips(t *testing.T) {
	skipped, err := decode(`{"user":"u","name":"n","a b":[1],"capabilities":[{"type":"MULTI_ROLE"},{"type":"NEW"}]}`, &v1.FrameworkInfo{})
	if want := []string{`"a b"`, "capabilities[1].type"}; err != nil || !slices.Equal(skipped, want) {
		t.Errorf("got %q, %v; want %q", skipped, err, want)
	}
}

func TestDecodeRefusals(t *testing.T) {
	tooDeep := strings.Repeat(`{"nested_type":[`, 102) + strings.Repeat("]}", 102)
	for _, c := range []struct {
		message     proto.Message
		given, want string
	}{
		{&v1.Resource{}, `null`, "expected an object, found null"},
		{&v1.Resource{}, `{"name":"é","type":"BIG"}`, "line 1, column 20: type: expected one of SCALAR, "},
		{&v1.Resource{}, `{"name":"cpus"}`, `Resource lacks the required field "type"`},
		{&v1.Resource{}, `{"name":7}`, "name: expected a string, found the number 7"},
		{&v1.Resource{}, `{"reservations":[null]}`, "reservations[0]: expected an object"},
		{&v1.Resource{}, `{"reservations":{}}`, "expected an array"},
		{&v1.Offer{}, `{"agent_id":null,"slaveId":{"value":"a"}}`, "slaveId: the field is given twice"},
		{&v1.Value_Range{}, `{"begin":-1}`, "from 0 to 2^64-1"},
		{&v1.Value_Scalar{}, `{"value":[1]}`, "expected a number that fits a double, found an array"},
		{&v1.UUID{}, `{"value":"!"}`, "base64"},
		{&v1.QuotaConfig{}, `{"limits":{"a":{"value":1},"a":{"value":1}}}`, "limits.a: the key is given twice"},
		{&descriptorpb.DescriptorProto{}, tooDeep, "past the limit of 100"},
	} {
		if _, err := decode(c.given, c.message); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %s", c.given, err, c.want)
		}
	}
}

func TestDecodeEachStopsAtTheCallersError(t *testing.T) {
	array, err := jsondoc.Parse([]byte(`[{"value":"a"},{"value":"b"},{"value":"c"}]`))
	if err != nil {
		t.Fatal(err)
	}
	refusal := errors.New("no")
	var seen string
	err = DecodeEach(array, func(id *v1.TaskID) error {
		seen += id.GetValue()
		if seen == "ab" {
			return refusal
		}
		return nil
	})
	if seen != "ab" || !errors.Is(err, refusal) || err.Error() != "line 1, column 16: [1]: no" {
		t.Errorf("saw %s, and got %v", seen, err)
	}
}

func TestAppendSkipsWhatMesosCannotRead(t *testing.T) {
	withUnknownField := &v1.Call{Type: v1.Call_Type(99).Enum(), Revive: &v1.Call_Revive{}}
	withUnknownField.Revive.ProtoReflect().SetUnknown([]byte("\x3a\x00\x3a\x00"))
	inList := &descriptorpb.FieldOptions{Targets: []descriptorpb.FieldOptions_OptionTargetType{99, 1}}
	for _, c := range []struct {
		message proto.Message
		want    string
		skipped []string
	}{
		{withUnknownField, `{"revive":{}}`, []string{"type", "revive.#7"}},
		{inList, `{"targets":["TARGET_TYPE_FILE"]}`, []string{"targets[0]"}},
		{&v1.Value_Scalar{Value: proto.Float64(math.NaN())}, `{"value":"NaN"}`, nil},
	} {
		got, skipped, err := Append(nil, c.message)
		if err != nil || string(got) != c.want || !slices.Equal(skipped, c.skipped) {
			t.Errorf("got %s, %q, %v; want %s, %q", got, skipped, err, c.want, c.skipped)
		}
	}
}

func TestAppendRefusals(t *testing.T) {
	for want, message := range map[string]proto.Message{
		"type: the required field has the value 99": &v1.Resource{Name: proto.String("cpus"), Type: v1.Value_Type(99).Enum()},
		"roles[0]: the text is not UTF-8":           &v1.Call_Revive{Roles: []string{"\xff"}},
		`kill: Kill lacks the required field`:       &v1.Call{Kill: &v1.Call_Kill{}},
	} {
		if _, _, err := Append(nil, message); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
