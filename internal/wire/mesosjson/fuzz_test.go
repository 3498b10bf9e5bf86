package mesosjson

import (
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// Whatever is read must be written as JSON that reads back the same.
func FuzzDecode(f *testing.F) {
	f.Add(`{"type": "ACKNOWLEDGE", "frameworkId": {"value": "F"}, "acknowledge": {"slave_id": {"value": "S"}, "task_id": {"value": "T"}, "uuid": "AQI="}}`)
	f.Add(`{"type": 3, "accept": {"offer_ids": [{"value": "O"}], "filters": {"refuse_seconds": "1e3"}, "odd": [null]}}`)
	f.Add(`{"subscribe": {"framework_info": {"user": "", "name": "é"}, "offer_constraints": {"role_constraints": {"web": {"groups": [{}]}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		read := func(data []byte) (*pb.Call, error) {
			call := &pb.Call{}
			document, err := jsondoc.Parse(data)
			if err == nil {
				_, err = Decode(document, call)
			}
			return call, err
		}
		first, err := read([]byte(text))
		if err != nil {
			return
		}
		written, skipped, err := Append(nil, first)
		if err != nil || len(skipped) > 0 {
			return // An enum was given as a number that has no name.
		}
		if second, err := read(written); err != nil || !proto.Equal(first, second) {
			t.Errorf("%s reads back as %v, %v; want %v", written, second, err, first)
		}
	})
}
