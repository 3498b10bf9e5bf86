package suite

import (
	"bytes"
	"encoding/json"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

type planWireCase struct {
	Queue        string
	ID           string `json:"reservation-id"`
	Definition   json.RawMessage
	Extra        map[string]float64 `json:"extra_resources"`
	Bytes        []byte             `json:"definition_pb"`
	WithPriority []byte             `json:"definition_with_priority_pb"`
	Submit       []byte             `json:"submit_request_pb"`
	Update       []byte             `json:"update_request_pb"`
}

// CheckRecordedYarnWire holds messages, JSON and definitions against Hadoop's bytes.
func CheckRecordedYarnWire(t *testing.T) {
	recorded.Each(t, "yarn/wire", func(t *testing.T, c planWireCase) {
		if c.WithPriority == nil {
			c.WithPriority = c.Bytes
		}
		bare := planDecoded[pb.YarnReservationDefinition](t, c.Bytes)
		full := planDecoded[pb.YarnReservationDefinition](t, c.WithPriority)
		submit := planDecoded[pb.YarnReservationSubmissionRequest](t, c.Submit)
		update := planDecoded[pb.YarnReservationUpdateRequest](t, c.Update)
		id := ok(reservation.ParseID(c.ID))(t)
		wantSame(t, "id", c.ID, reservation.IDFromProto(submit.GetReservationId()).String())
		wantSame(t, "submit", c.Submit, ok(proto.Marshal(
			&pb.YarnReservationSubmissionRequest{Queue: &c.Queue, ReservationId: id.Proto(), ReservationDefinition: bare}))(t))
		wantSame(t, "update", c.Update, ok(proto.Marshal(&pb.YarnReservationUpdateRequest{ReservationId: id.Proto(), ReservationDefinition: bare}))(t))

		for _, m := range []proto.Message{full, submit, update} {
			back := m.ProtoReflect().New().Interface()
			wantSame(t, "error", nil, reservation.UnmarshalREST(ok(reservation.MarshalREST(m))(t), back))
			wantSame(t, "through JSON", ok(proto.Marshal(m))(t), ok(proto.Marshal(back))(t))
		}
		if c.Extra == nil {
			read := &pb.YarnReservationDefinition{}
			wantSame(t, "error", nil, reservation.UnmarshalREST(c.Definition, read))
			wantSame(t, "from JSON", c.WithPriority, ok(proto.Marshal(read))(t))
			wantSame(t, "to JSON", planPlainJSON(t, c.Definition), planPlainJSON(t, ok(reservation.MarshalREST(full))(t)))
		}
		c.checkDefinition(t, full)
	})
}

func (c planWireCase) checkDefinition(t *testing.T, m *pb.YarnReservationDefinition) {
	d, err := reservation.DefinitionFromProto(m)
	if refusal := planRefusal(t, err); refusal != nil {
		if _, number := json.Number(m.GetRecurrenceExpression()).Int64(); number == nil {
			t.Error(refusal)
		}
		return
	}
	for name, amount := range c.Extra {
		wantSame(t, name, amount, d.Stages.List()[0].Size.Get(name))
	}
	// A Definition does not say whether a default was written out.
	if m.GetRecurrenceExpression() == "0" {
		m.RecurrenceExpression = nil
	}
	if m.GetReservationName() == "" {
		m.ReservationName = nil
	}
	if m.GetPriority().GetPriority() == 0 {
		m.Priority = nil
	}
	wantSame(t, "through a Definition", ok(proto.Marshal(m))(t), ok(proto.Marshal(d.Proto()))(t))
}

// planDecoded decodes data, and checks that every field is known and encodes as it was.
func planDecoded[T any, P interface {
	*T
	proto.Message
}](t *testing.T, data []byte) P {
	m := P(new(T))
	wantSame(t, "error", nil, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, m))
	wantSame(t, "bytes", data, ok(proto.Marshal(m))(t))
	return m
}

// planPlainJSON returns data with its keys sorted and its numbers untouched.
func planPlainJSON(t *testing.T, data []byte) string {
	var v any
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	wantSame(t, "error", nil, d.Decode(&v))
	return string(ok(json.Marshal(v))(t))
}
