package mesosjson_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	masterv0 "github.com/allot/allot/gen/v0/master"
	pb "github.com/allot/allot/gen/v1"
	masterv1 "github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

type reader func(jsondoc.Value, proto.Message) error

// reread returns the JSON of the message that a reader makes of text, or its error.
func reread(t *testing.T, read reader, text string, message proto.Message) string {
	t.Helper()
	object, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := read(object, message); err != nil {
		return err.Error()
	}
	data, _, err := mesosjson.Append(nil, message)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func TestDecodeExactReadsAsAMasterDoes(t *testing.T) {
	for _, c := range []struct {
		message    proto.Message
		text, want string
	}{
		{&pb.HealthCheck{}, `{"consecutive_failures":-1}`, `{"consecutive_failures":4294967295}`},
		{&pb.HealthCheck{}, `{"consecutive_failures":"2.9","delay_seconds":2.9}`, `{"delay_seconds":2.9,"consecutive_failures":2}`},
		{&pb.HealthCheck{}, `{"consecutive_failures":"many"}`, "a whole number"},
		{&pb.HealthCheck{}, `{"consecutive_failures":1e30}`, "a whole number"},
		{&pb.HealthCheck{}, `{"type":1}`, "an enum value's name"},
		{&pb.Address{}, `{"port":4294967297}`, `{"port":1}`},
		{&pb.TimeInfo{}, `{"nanoseconds":-5}`, `{"nanoseconds":-5}`},
		{&pb.Value_Range{}, `{"begin":1.5,"end":18446744073709551615}`, `{"begin":1,"end":18446744073709551615}`},
		{&pb.CommandInfo{}, `{"arguments":"a","uris":{"value":"u"}}`, `{"arguments":["a"],"uris":[{"value":"u"}]}`},
		{&pb.TaskStatus{}, `{"task_id":{"value":"t"},"state":"TASK_LOST","source":"SOURCE_SLAVE"}`, `"state":"TASK_LOST"}`},
	} {
		if got := reread(t, mesosjson.DecodeExact, c.text, c.message); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestDecodeReplyKeepsAStateThatHasNoName(t *testing.T) {
	status := &pb.TaskStatus{}
	reread(t, mesosjson.DecodeReply, `{"task_id":{"value":"t"},"state":"TASK_DREAMING","reason":"REASON_SLEEP"}`, status)
	if status.GetState().Number() != mesosjson.UnnamedValue || status.Reason != nil {
		t.Errorf("got %v", status)
	}
}

func TestADurationIsReadInTheFormOfEitherVersion(t *testing.T) {
	var skipped []string
	lenient := func(object jsondoc.Value, message proto.Message) (err error) {
		skipped, err = mesosjson.Decode(object, message)
		return err
	}
	for _, c := range []struct{ text, inV0, inV1 string }{
		{`{"seconds":"2","nanos":3}`, `{"nanoseconds":2000000003}`, `{"seconds":2,"nanos":3}`},
		{`{"nanoseconds":2000000003}`, `{"nanoseconds":2000000003}`, `{"seconds":2,"nanos":3}`},
		{`{}`, `{"nanoseconds":0}`, `"max_grace_period":{}`},
		{`{"nanoseconds":1,"seconds":1}`, "give either", "give either"},
		{`{"seconds":1e10}`, "292 years", `{"seconds":10000000000}`},
		{`{"seconds":"soon"}`, "a whole number", "a whole number"},
		{`"10mins"`, "an object", "an object"},
		{`{"nanoseconds":1,"unit":"ns"}`, `{"nanoseconds":1}`, `{"nanos":1}`},
	} {
		text := `{"agent_id":{"value":"a"},"max_grace_period":` + c.text + `}`
		inV0 := reread(t, lenient, text, &masterv0.Call_DrainAgent{})
		inV1 := reread(t, lenient, text, &masterv1.Call_DrainAgent{})
		if !strings.Contains(inV0, c.inV0) || !strings.Contains(inV1, c.inV1) {
			t.Errorf("%s: got %s and %s, want %s and %s", c.text, inV0, inV1, c.inV0, c.inV1)
		}
	}
	if len(skipped) != 1 || skipped[0] != "max_grace_period.unit" {
		t.Errorf("the last case skipped %q", skipped)
	}
}
