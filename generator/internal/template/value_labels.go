package sdk

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

// topReservation returns the reservation that was made last, or nil if there is none.
func (m *metadata) topReservation() *pb.Resource_ReservationInfo {
	stack := m.msg.Reservations
	if len(stack) == 0 {
		return nil
	}
	return stack[len(stack)-1]
}

// reservationLabels returns the labels of the last reservation. They must not be written.
func (m *metadata) reservationLabels() []*pb.Label {
	return m.topReservation().GetLabels().GetLabels()
}

func (m *metadata) hasLabel(key, value string) bool {
	return slices.ContainsFunc(m.reservationLabels(), func(label *pb.Label) bool {
		return label.GetKey() == key && label.GetValue() == value
	})
}

// Label returns the value of a label of r's last reservation, and whether it
// has that label. A label without a value gives "". If the key repeats, Label
// returns the value that sorts first, since labels have no order.
func (r Resource) Label(key string) (value string, found bool) {
	for _, label := range r.meta().reservationLabels() {
		if label.GetKey() == key && (!found || label.GetValue() < value) {
			value, found = label.GetValue(), true
		}
	}
	return value, found
}

// Labels returns the labels of r's last reservation as a new map, with the values
// that [Resource.Label] gives, or nil if there are none. For the labels of
// earlier reservations, see [Resource.Reservations].
func (r Resource) Labels() map[string]string {
	labels := r.meta().reservationLabels()
	if len(labels) == 0 {
		return nil
	}
	values := make(map[string]string, len(labels))
	for _, label := range labels {
		if earlier, repeated := values[label.GetKey()]; !repeated || label.GetValue() < earlier {
			values[label.GetKey()] = label.GetValue()
		}
	}
	return values
}

// HasLabel reports whether r's last reservation has a label with that key and value.
func (r Resource) HasLabel(key, value string) bool { return r.meta().hasLabel(key, value) }

// IsLabelled reports whether r's last reservation has any label.
func (r Resource) IsLabelled() bool { return len(r.meta().reservationLabels()) > 0 }

// Labelled returns the resources for which [Resource.HasLabel] is true.
func (r Resources) Labelled(key, value string) Resources {
	return r.Filter(func(one Resource) bool { return one.HasLabel(key, value) })
}

// Principal returns who made r's last reservation, or "" if nobody is named.
func (r Resource) Principal() string { return r.meta().topReservation().GetPrincipal() }

// IsDynamicallyReserved reports whether r's last reservation was made by an
// operation, so that [UnreserveOp] can undo it.
func (r Resource) IsDynamicallyReserved() bool {
	return r.meta().topReservation().GetType() == pb.Resource_ReservationInfo_DYNAMIC
}
