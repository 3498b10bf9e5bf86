package reservation_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/reservation"
)

// zeroMillis is when the tests start. They count seconds from it.
const zeroMillis = 1_800_000_000_000

func second(n int) time.Time { return time.UnixMilli(zeroMillis + 1000*int64(n)).UTC() }

// A testPlan is a plan with a clock that the test moves.
type testPlan struct {
	*reservation.Plan
	now int64
}

// planOfTen has room for ten containers of a gang.
func planOfTen(t *testing.T, config reservation.Config) *testPlan {
	p := &testPlan{now: zeroMillis}
	config.Capacity = sdk.MustParseQuantities("cpus:10; mem:100")
	config.Now = p.clock
	p.Plan = ok(reservation.New(config))(t)
	return p
}

func (p *testPlan) clock() time.Time { return time.UnixMilli(p.now) }

func (p *testPlan) all() []reservation.Booking { return p.List(time.Time{}, time.Time{}) }

func (p *testPlan) book(t *testing.T, user string, d reservation.Definition) reservation.Booking {
	t.Helper()
	return ok(p.Submit(p.NewID(), user, d))(t)
}

func (p *testPlan) saved(t *testing.T) []byte {
	t.Helper()
	var snapshot bytes.Buffer
	ok(0, p.Save(&snapshot))(t)
	return snapshot.Bytes()
}

// gang is one gang of n containers.
func gang(n, seconds int) reservation.Stage {
	return reservation.Stage{Size: sdk.MustParseQuantities("cpus:1; mem:1"), Containers: n, Gang: n, Duration: time.Duration(seconds) * time.Second}
}

func within(from, to int, stages ...reservation.Stage) reservation.Definition {
	return reservation.Definition{Stages: reservation.AllOf(stages...), Arrival: second(from), Deadline: second(to)}
}

// ok unwraps a result that the test relies on: ok(sdk.Parse(text))(t).
func ok[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatalf("unexpected error: %v", err)
		}
		return value
	}
}

func wantSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, what string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("%s: the error is %v, want one that says %q", what, err, cause)
	}
}

// refusalOf returns err, which must be nil or a refusal.
func refusalOf(t *testing.T, err error) (refusal *reservation.Refusal) {
	t.Helper()
	if err != nil && !errors.As(err, &refusal) {
		t.Fatalf("got the error %v, want a refusal", err)
	}
	return refusal
}
