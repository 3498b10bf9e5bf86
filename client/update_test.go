package client

import (
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/dev/sample"
)

// usualUpdate is as a real agent's executor sends it.
const usualUpdate = `{"type":"UPDATE","update":{"status":{"task_id":{"value":"web-1.1"},"state":"TASK_RUNNING","message":"up",
	"source":"SOURCE_EXECUTOR","reason":"REASON_RECONCILIATION","agent_id":{"value":"a1"},"executor_id":{"value":"e"},"timestamp":1.5,
	"uuid":"AAAAAAAAAAAAAAAAAAAABQ==","healthy":true,"container_status":{"container_id":{"value":"c"},
	"network_infos":[{"ip_addresses":[{"protocol":"IPv4","ip_address":"127.0.0.1"}]}],"executor_pid":1003}}}}`

func TestTheQuickPathAgreesWithPackageProto(t *testing.T) {
	usual := &pb.Event{}
	if err := jsonEncoding.decode([]byte(usualUpdate), usual); err != nil {
		t.Fatal(err)
	}
	full := sample.Full((&pb.TaskStatus{}).ProtoReflect().Type(), 3, 0).(*pb.TaskStatus)
	full.UnreachableTime, full.Limitation = nil, nil
	random := rand.New(rand.NewPCG(1, 2))

	for _, event := range []*pb.Event{usual, {Type: usual.Type, Update: &pb.Event_Update{Status: full}}} {
		whole, _ := proto.Marshal(event)
		if got := quickUpdate(whole); !proto.Equal(got, event) {
			t.Fatalf("got %v, want %v", got, event)
		}
		for range 3000 {
			record := slices.Clone(whole)
			at := random.IntN(len(record))
			switch random.IntN(4) {
			case 0:
				record = record[:at]
			case 1:
				record = append(record, whole[at:]...)
			case 2:
				record[at] ^= 1 << random.IntN(8)
			default:
				record[at] = byte(random.IntN(128))
			}
			want := &pb.Event{}
			err := proto.Unmarshal(record, want)
			spoiled := slices.Clone(record)
			got := quickUpdate(record)
			// The stream's buffer is used again for the next record.
			clear(record)
			if got != nil && (err != nil || !proto.Equal(got, want)) {
				t.Fatalf("%q: got %v, want %v and the error %v", spoiled, got, want, err)
			}
		}
	}

	record, _ := proto.Marshal(usual)
	if count := testing.AllocsPerRun(10, func() { quickUpdate(record) }); count > 4 {
		t.Errorf("the usual update takes %v allocations", count)
	}
}
