package reservation

import (
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/yarn"
)

// An ID names a reservation. IDs compare with ==. The zero ID names none.
type ID struct {
	// Cluster is when the issuer started, in Unix milliseconds.
	Cluster int64
	// Sequence counts the issuer's ids.
	Sequence int64
}

// ParseID reads text like "reservation_1800000000000_0001". The padding is optional.
func ParseID(text string) (ID, error) {
	cluster, sequence, err := yarn.ParseID(text)
	return ID{cluster, sequence}, err
}

// IDFromProto returns the id in m. A nil m gives the zero ID.
func IDFromProto(m *pb.YarnReservationId) ID { return ID{m.GetClusterTimestamp(), m.GetId()} }

// Proto returns id as a new message.
func (id ID) Proto() *pb.YarnReservationId {
	return &pb.YarnReservationId{ClusterTimestamp: &id.Cluster, Id: &id.Sequence}
}

// String returns id as YARN prints it. The text is a valid top-level role.
func (id ID) String() string { return yarn.FormatID(id.Cluster, id.Sequence) }

// MarshalText returns the text of [ID.String].
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText sets id as [ParseID] would. On an error id is unchanged.
func (id *ID) UnmarshalText(text []byte) error {
	parsed, err := ParseID(string(text))
	if err == nil {
		*id = parsed
	}
	return err
}
