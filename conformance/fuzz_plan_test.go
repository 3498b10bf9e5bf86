package conformance_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb1 "github.com/allot/allot/gen/v1"
	sdk1 "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

func stopped() time.Time { return time.UnixMilli(1_800_000_000_000) }

// wantReloads wants a plan to come back from its snapshot, which checks every booking.
func wantReloads(t *testing.T, p *reservation.Plan) {
	var saved bytes.Buffer
	if err := p.Save(&saved); err != nil {
		t.Fatal(err)
	}
	back, err := reservation.Load(&saved, stopped)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "bookings", p.List(time.Time{}, time.Time{}), back.List(time.Time{}, time.Time{}))
}

// The checksum would stop nearly every input, so the fuzzer writes what lies under it.
func FuzzLoadPlan(f *testing.F) {
	var fixture pb1.PlanSnapshot
	if err := proto.Unmarshal(must(os.ReadFile("testdata/snapshots/version-1.binpb")), &fixture); err != nil {
		f.Fatal(err)
	}
	f.Add(fixture.State)
	f.Fuzz(func(t *testing.T, state []byte) {
		sum := sha256.Sum256(state)
		p, err := reservation.Load(bytes.NewReader(must(proto.Marshal(&pb1.PlanSnapshot{Version: fixture.Version, State: state, Sha256: sum[:]}))), stopped)
		if printable(t, fmt.Sprint(err)); err != nil {
			return
		}
		for _, b := range p.List(time.Time{}, time.Time{}) {
			printable(t, fmt.Sprint(b, b.At(b.Start()), len(b.Allocations())))
			_, _ = p.Submit(p.NewID(), b.User(), b.Definition()) // booked or not, the plan must stay whole
		}
		wantReloads(t, p)
	})
}

func FuzzDefinition(f *testing.F) {
	f.Add([]byte(`{"arrival":1800000000000,"deadline":"1800003600000","reservation-name":"n","priority":1,"recurrence-expression":"86400000",` +
		`"reservation-requests":{"reservation-request-interpreter":3,"reservation-request":[` +
		`{"capability":{"memory":2048,"vCores":1},"num-containers":6,"min-concurrency":3,"duration":1200000},` +
		`{"capability":{"memory":1,"resourceInformations":{"resourceInformation":{"name":"gpu","units":"m","value":500}}},` +
		`"num-containers":9,"min-concurrency":1,"duration":1}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var d, back reservation.Definition
		err := d.UnmarshalJSON(data)
		if printable(t, fmt.Sprint(err)); err != nil {
			return
		}
		if written := must(d.MarshalJSON()); back.UnmarshalJSON(written) != nil || !back.Equal(d) {
			t.Fatalf("%+v was written as %s and read as %+v", d, written, back)
		}
		p := must(reservation.New(reservation.Config{Capacity: sdk1.MustParseQuantities("cpus:9; mem:20000; gpu:1"), UserPeakPercent: 90, Now: stopped}))
		for range 3 {
			_, err := p.Submit(p.NewID(), "", d)
			printable(t, fmt.Sprint(err))
		}
		wantReloads(t, p)
	})
}
