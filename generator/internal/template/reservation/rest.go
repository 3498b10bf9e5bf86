package reservation

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/yarn"
)

// MarshalREST returns m as JSON for YARN's REST API. The message is a request
// or response of that API, such as a [pb.YarnReservationSubmissionRequest], or
// a definition, a stage or an entry of a list. The request to list has no JSON:
// it is a query string.
//
// Resources other than memory and cores go under resourceInformations. YARN itself
// reads that object and drops it without an error, so a request for gpus that is
// sent to its REST API succeeds and books none. Only its RPC API carries them.
func MarshalREST(m proto.Message) ([]byte, error) { return yarn.Marshal(m) }

// UnmarshalREST sets m from the JSON of [MarshalREST]. On an error m is unchanged.
//
// As in YARN, a number left out is 0 and not the message's default: no
// interpreter means [Any], and no min-concurrency is refused by a plan. Numbers
// may be quoted, and a list of one may be a bare object. An unknown key is an
// error, except beside the known ones of a response or an entry of a list.
// Input may be up to 128 MiB.
func UnmarshalREST(data []byte, m proto.Message) error { return yarn.Reader{}.Unmarshal(data, m) }

// MarshalJSON returns d as a reservation-definition of YARN's REST API.
func (d Definition) MarshalJSON() ([]byte, error) { return MarshalREST(d.Proto()) }

// UnmarshalJSON is [UnmarshalREST] and then [DefinitionFromProto]. On an error,
// or for null, d is unchanged.
func (d *Definition) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	m := &pb.YarnReservationDefinition{}
	if err := UnmarshalREST(data, m); err != nil {
		return err
	}
	read, err := DefinitionFromProto(m)
	if err == nil {
		*d = read
	}
	return err
}

// MarshalJSON returns b as an entry of the list in YARN's REST API. That does
// not say which gang runs when, so it cannot be read back as a Booking.
func (b Booking) MarshalJSON() ([]byte, error) { return MarshalREST(b.Proto()) }
