package suite

import (
	"errors"
	"iter"
	"maps"
	"math"
	"testing"

	"github.com/allot/allot/conformance/internal/recorded"
	sdk "github.com/allot/allot/sdk/v1"
)

// wantAmounts compares to the third decimal.
func wantAmounts(t tb, what string, want map[string]float64, got iter.Seq2[string, float64]) {
	t.Helper()
	rounded := map[string]float64{}
	for name, amount := range want {
		rounded[name] = math.Round(amount*1000) / 1000
	}
	wantSame(t, what, rounded, maps.Collect(got))
}

// CheckRecordedQuantitiesOf replays the quantities of resources.
func CheckRecordedQuantitiesOf(t *testing.T) {
	recorded.Each(t, "resources/quantities_of", func(t *testing.T, c struct {
		A          recordedResources
		Quantities string
		Want       struct {
			All, Scalars map[string]float64
			Contains     bool
		}
	}) {
		a := c.A.value(t)
		wantAmounts(t, "all", c.Want.All, a.Quantities().All())
		wantAmounts(t, "scalars", c.Want.Scalars, a.ScalarQuantities().All())
		wantSame(t, "contains", c.Want.Contains, a.Quantities().Contains(ok(sdk.ParseQuantities(c.Quantities))(t)))
	})
}

// CheckRecordedQuantities replays arithmetic on quantities.
func CheckRecordedQuantities(t *testing.T) {
	recorded.Each(t, "resources/quantities", func(t *testing.T, c struct {
		A, B string
		Want struct {
			Sum, Difference        map[string]float64
			Contains, Equal, Error bool
			Text                   string
		}
	}) {
		t.Logf("%q and %q", c.A, c.B)
		a, errA := sdk.ParseQuantities(c.A)
		b, errB := sdk.ParseQuantities(c.B)
		if wantSame(t, "fails", c.Want.Error, errors.Join(errA, errB) != nil); c.Want.Error {
			return
		}
		wantAmounts(t, "sum", c.Want.Sum, a.Add(b).All())
		wantAmounts(t, "difference", c.Want.Difference, a.Sub(b).All())
		wantSame(t, "contains", c.Want.Contains, a.Contains(b))
		wantSame(t, "equal", c.Want.Equal, a.Equal(b))
		wantSame(t, "text", c.Want.Text, a.String())
	})
}

// CheckRecordedLimits replays limits.
func CheckRecordedLimits(t *testing.T) {
	recorded.Each(t, "resources/limits", func(t *testing.T, c struct {
		A, B, Quantities string
		Want             struct {
			Remaining                      map[string]float64
			Contains, Equal, Allows, Error bool
		}
	}) {
		t.Logf("%q, %q and %q", c.A, c.B, c.Quantities)
		a, errA := sdk.ParseLimits(c.A)
		b, errB := sdk.ParseLimits(c.B)
		q, errQ := sdk.ParseQuantities(c.Quantities)
		if wantSame(t, "fails", c.Want.Error, errors.Join(errA, errB, errQ) != nil); c.Want.Error {
			return
		}
		wantSame(t, "contains", c.Want.Contains, a.Contains(b))
		wantSame(t, "equal", c.Want.Equal, a.Equal(b))
		wantSame(t, "allows", c.Want.Allows, a.Allows(q))
		wantAmounts(t, "remaining", c.Want.Remaining, a.Sub(q).All())
	})
}
