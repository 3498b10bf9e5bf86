package reservation_test

import (
	"encoding/json"
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/reservation"
)

func TestDefinitionsSurviveJSON(t *testing.T) {
	withGPU := gang(2, 5)
	withGPU.Size = sdk.MustParseQuantities("cpus:0.5; gpus:1; mem:64")
	recurring := everyMinute(within(0, 30, withGPU))
	recurring.Until = second(900)
	for _, d := range []reservation.Definition{
		recurring,
		{Stages: reservation.InOrder(gang(1, 1), withGPU), Earliest: true, Name: "soon", Priority: -2},
	} {
		var read reservation.Definition
		ok(0, json.Unmarshal(ok(json.Marshal(d))(t), &read))(t)
		wantSame(t, "the definition", d, read)
	}
	wantError(t, "a word for a flag", json.Unmarshal([]byte(`{"earliest": "yes"}`), new(reservation.Definition)), "true or false")
}

func TestABookingWithNoDeadlineIsListedWithAWindow(t *testing.T) {
	booking := planOfTen(t, reservation.Config{}).book(t, "ana", reservation.Definition{Stages: reservation.AllOf(gang(2, 5)), Earliest: true})
	data := ok(json.Marshal(booking))(t)
	entry := &pb.YarnReservationAllocationState{}
	ok(0, reservation.UnmarshalREST(data, entry))(t)
	if entry.GetReservationDefinition().GetDeadline() != second(5).UnixMilli() || !strings.Contains(string(data), booking.ID().String()) {
		t.Errorf("the entry is %s", data)
	}
}
