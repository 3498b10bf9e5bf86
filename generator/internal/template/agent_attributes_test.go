package sdk_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func ExampleParseAttributes() {
	attributes, _ := sdk.ParseAttributes("rack:r1;generation:007;kernel:5.4.0;vlans:[20-29, 1-9]")
	for attribute := range attributes.All() {
		fmt.Println(attribute.Name(), attribute.Type(), attribute.Text())
	}
	// Output:
	// rack TEXT r1
	// generation SCALAR 7
	// kernel TEXT 5.4.0
	// vlans RANGES [1-9,20-29]
}

func TestAttributesKeepOrderAndRepeats(t *testing.T) {
	attributes := sdk.MustParseAttributes("\ufeffb:2\r\n\r\na:x y;b:http://h:1; c:[1-2];")
	if got, want := attributes.String(), "b:2;a:xy;b:http://h:1; c:[1-2]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if text, ok := attributes.Text("b"); text != "2" || !ok {
		t.Errorf("b is %q, %v, want the first", text, ok)
	}
	if _, ok := attributes.Get("c"); ok {
		t.Error(`" c" lost its space`)
	}
	if again, err := sdk.AttributesFromProto(attributes.Proto()...); err != nil || !again.Equal(attributes) {
		t.Errorf("the messages read back as %v, %v", again, err)
	}
	var again sdk.Attributes
	if text, err := attributes.MarshalText(); err != nil || again.UnmarshalText(text) != nil || !again.Equal(attributes) {
		t.Errorf("the text %q reads back as %v, %v", text, again, err)
	}
}

func TestAttributeErrorsNameTheItem(t *testing.T) {
	var parseError *sdk.ParseError
	if _, err := sdk.ParseAttributes("a:1;b:{x}"); !errors.As(err, &parseError) || parseError.Input != "b:{x}" || parseError.Offset != 4 {
		t.Errorf("got %v", err)
	}
	if _, err := sdk.AttributesFromMap(map[string]string{"a": "1", "rack": ""}); err == nil || !strings.Contains(err.Error(), "rack") {
		t.Errorf("got %v", err)
	}
	if text, err := sdk.NewAttributes(sdk.TextAttribute("a", "1;b:2"), sdk.Attribute{}).MarshalText(); err == nil {
		t.Errorf("one attribute was written as the two in %q", text)
	}
}

func TestAttributesFromProto(t *testing.T) {
	name := proto.String("a")
	set := &pb.Attribute{Name: name, Type: pb.Value_SET.Enum(), Set: &pb.Value_Set{Item: []string{"y", "x"}}}
	attributes, err := sdk.AttributesFromProto(set)
	set.Set.Item[0] = "changed"
	if got, _ := attributes.Get("a"); err != nil || got.String() != "a:{x,y}" || got.Items()[1] != "y" {
		t.Errorf("got %v, %v", got, err)
	}
	inverted := &pb.Value_Ranges{Range: []*pb.Value_Range{{Begin: proto.Uint64(2), End: proto.Uint64(1)}}}
	for cause, msg := range map[string]*pb.Attribute{
		"nil":           nil,
		"no name":       {},
		"no type":       {Name: name},
		"no such value": {Name: name, Type: pb.Value_TEXT.Enum()},
		"not finite":    {Name: name, Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: proto.Float64(math.NaN())}},
		"after its end": {Name: name, Type: pb.Value_RANGES.Enum(), Ranges: inverted},
	} {
		if _, err := sdk.AttributesFromProto(msg); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestUnavailability(t *testing.T) {
	hour := func(n int64) time.Time { return time.Unix(n*3600, 0).UTC() }
	closed, open := sdk.Unavailability{Start: hour(2), End: hour(4)}, sdk.Unavailability{Start: hour(0)}
	for _, test := range []struct {
		window     sdk.Unavailability
		begin, end time.Time
		want       bool
	}{
		{closed, hour(0), hour(1), false},
		{closed, hour(0), hour(2), true},
		{closed, hour(3), hour(3), true},
		{closed, hour(4), time.Time{}, false},
		{closed, hour(0), time.Time{}, true},
		{open, hour(99), hour(100), true},
		{sdk.Unavailability{}, hour(0), time.Time{}, false},
	} {
		if got := test.window.Overlaps(test.begin, test.end); got != test.want {
			t.Errorf("%v overlaps %v to %v: got %v", test.window, test.begin, test.end, got)
		}
		if again := sdk.UnavailabilityFromProto(test.window.Proto()); again != test.window {
			t.Errorf("%v reads back as %v", test.window, again)
		}
	}
}
