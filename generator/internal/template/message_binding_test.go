package sdk_test

import (
	"fmt"
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// Label is a message as an old generator writes it, from protos that lack its value.
type Label struct {
	Key *string `protobuf:"bytes,1,req,name=key"`
}

func (m *Label) Reset()         { *m = Label{} }
func (m *Label) String() string { return "their label " + *m.Key }
func (*Label) ProtoMessage()    {}

func ExampleConvertMessage() {
	theirs, _ := sdk.ConvertMessage[Label](sdk.Label("job", ""))
	fmt.Println(theirs)

	ours, _ := sdk.ConvertMessage[pb.Label](theirs)
	fmt.Println(ours.GetKey())

	_, err := sdk.ConvertMessage[Label](sdk.Label("job", "db"))
	fmt.Println(err)
	// Output:
	// their label job
	// job
	// convert *pb.Label to *sdk_test.Label: that type has no room for value
}

func ExampleConvertMessages() {
	theirs, _ := sdk.ConvertMessages[Label]([]*pb.Label{sdk.Label("a", ""), sdk.Label("b", "")})
	ours, _ := sdk.ConvertMessages[*pb.Label](theirs)
	fmt.Println(ours[0].GetKey(), ours[1].GetKey())
	// Output: a b
}

func TestConvertMessageRefusals(t *testing.T) {
	refused := func(want string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
	_, err := sdk.ConvertMessage[pb.Label](nil)
	refused("is nil", err)
	_, err = sdk.ConvertMessage[pb.TaskID](&pb.OfferID{})
	refused("OfferID and TaskID are different messages", err)
	_, err = sdk.ConvertMessages[Label]([]*pb.Label{sdk.Label("a", ""), nil})
	refused("item 1: the message is nil", err)
	_, err = sdk.ConvertMessages[*string]([]*pb.Label{{}})
	refused("must hold messages", err)
	_, err = sdk.ConvertMessages[*pb.Label]([]int{1})
	refused("must hold messages", err)
}
