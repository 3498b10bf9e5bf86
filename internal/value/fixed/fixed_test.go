package fixed

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"testing"
)

var decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// FuzzParse holds Parse against exact fractions.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"", ".", "0", "-0", "1.", "+.5", "1e3", "1E-3", "1e", "0x10", "1_0", "NaN", "-1", "0.0004", "0.0005", "00012.3400",
		"9223372036854775.807", "9223372036854775.808", "9007199254740.993", "1e400", "0e400", "1e-400",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text)
		parts := decimal.FindStringSubmatch(text)
		if parts == nil {
			if err == nil {
				t.Fatalf("%q is no number, but reads as %d", text, got)
			}
			return
		}
		if len(parts[2]) > 5 {
			return // too large an exponent for the oracle
		}
		exact, _ := new(big.Rat).SetString(text)
		exact.Mul(exact, big.NewRat(One, 1))
		if fits := exact.Sign() >= 0 && exact.Num().IsInt64(); exact.IsInt() && (fits != (err == nil) || fits && got != exact.Num().Int64()) {
			t.Fatalf("%q is %v thousandths, but reads as %d with error %v", text, exact, got, err)
		}
		if back, _ := Parse(String(got)); back != got {
			t.Fatalf("%d prints as %s", got, String(got))
		}
	})
}

func TestFromFloatRoundsHalfAwayFromZero(t *testing.T) {
	for f, want := range map[float64]int64{0.0005: 1, 0.0025: 3, 1.0004: 1000, 0.1 + 0.2: 300, 2.0 / 3: 667} {
		if got, err := FromFloat(f); got != want || err != nil {
			t.Errorf("FromFloat(%v) = %d, %v; want %d", f, got, err, want)
		}
	}
}

func TestFromFloatSaysWhyNot(t *testing.T) {
	for _, c := range []struct {
		number float64
		want   error
	}{
		{0, nil},
		{math.NaN(), errNotFinite},
		{math.Inf(-1), errNotFinite},
		{-0.0001, errNegative},
		{0.0004, errTooSmall},
		{1e16, errTooLarge},
	} {
		if _, err := FromFloat(c.number); !errors.Is(err, c.want) {
			t.Errorf("FromFloat(%v) gives the error %v, want %v", c.number, err, c.want)
		}
	}
}

func TestNothingWraps(t *testing.T) {
	for name, c := range map[string]struct{ got, want int64 }{
		"a sum":             {Add(Max-1, 1), Max},
		"a sum too large":   {Add(Max, Max), Max},
		"a difference":      {Sub(5, 3), 2},
		"too much taken":    {Sub(0, Max), 0},
		"the largest count": {FromCount(Max / One), Max / One * One},
		"a count too large": {FromCount(Max/One + 1), Max},
	} {
		if c.got != c.want {
			t.Errorf("%s is %d, want %d", name, c.got, c.want)
		}
	}
}

func TestFloatIsAlwaysAValidAmount(t *testing.T) {
	if got := Float(300); got != 0.3 {
		t.Errorf("300 thousandths are %v", got)
	}
	for _, n := range []int64{1, 1<<53 + 1, Max - 1, Max} {
		back, err := FromFloat(Float(n))
		if err != nil || max(back-n, n-back) > n>>51 {
			t.Errorf("%d comes back as %d, with the error %v", n, back, err)
		}
	}
}
