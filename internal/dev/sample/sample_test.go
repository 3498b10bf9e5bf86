package sample_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	_ "github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/dev/sample"
)

func TestEveryFieldIsSetInSomeVariant(t *testing.T) {
	types := sample.Types("v1")
	if len(types) < 200 || len(sample.Types("v0")) > 0 {
		t.Fatalf("%d types of v1 and %d of v0 are linked", len(types), len(sample.Types("v0")))
	}
	for _, messageType := range types {
		fields := messageType.Descriptor().Fields()
		unset := map[int]bool{}
		for i := range fields.Len() {
			unset[i] = true
		}
		for variant := range 6 {
			message := sample.Full(messageType, 0, variant)
			if err := proto.CheckInitialized(message); err != nil {
				t.Fatal(err)
			}
			for field := range message.ProtoReflect().Range {
				delete(unset, field.Index())
			}
		}
		for i := range unset {
			t.Errorf("%s is never set", fields.Get(i).FullName())
		}
	}
}

func TestDepthEndsAMessageThatHoldsItself(t *testing.T) {
	id := sample.Full((&pb.ContainerID{}).ProtoReflect().Type(), 1, 0).(*pb.ContainerID)
	if last := id.GetParent().GetParent(); last.GetValue() == "" || last.Parent != nil || last.GetValue() == id.GetValue() {
		t.Errorf("got %v", id)
	}
}
