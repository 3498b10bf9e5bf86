// Package fixed is the scalar of every SDK: a count of thousandths in an int64
// that is never negative. Floats and text exist only at its edge.
package fixed

import (
	"errors"
	"math"
	"strconv"
)

const (
	// One is the number of thousandths in a whole unit.
	One = 1000
	// Max is the largest scalar. Sums stop there.
	Max = math.MaxInt64
)

var (
	errNotFinite = errors.New("is not finite")
	errNegative  = errors.New("is negative")
	errTooSmall  = errors.New("rounds to zero; the smallest amount is 0.001")
	errTooLarge  = errors.New("is above the largest amount, 9223372036854775.807")
	errSyntax    = errors.New("is not a decimal number")
)

// Add returns a+b, or Max if that is larger.
func Add(a, b int64) int64 {
	return int64(min(uint64(a)+uint64(b), Max))
}

// Sub returns a-b, or zero if that is smaller.
func Sub(a, b int64) int64 { return max(a-b, 0) }

// FromCount returns the scalar for n whole units, or Max if that is larger.
func FromCount(n uint64) int64 {
	if n > Max/One {
		return Max
	}
	return int64(n) * One
}

// FromFloat rounds f to thousandths, half away from zero. Only zero itself may
// become zero. The error is a predicate, to follow the number in a sentence.
func FromFloat(f float64) (int64, error) {
	n := math.Round(f * One)
	switch {
	case n >= 1 && n < 1<<63:
		return int64(n), nil
	case f == 0:
		return 0, nil
	case math.IsNaN(f) || math.IsInf(f, 0):
		return 0, errNotFinite
	case f < 0:
		return 0, errNegative
	case n == 0:
		return 0, errTooSmall
	}
	return 0, errTooLarge
}

// Float returns the double nearest to n that FromFloat accepts.
func Float(n int64) float64 {
	if n <= 1<<53 {
		return float64(n) / One
	}
	// Converting n first would round twice. The text is always a number.
	f, _ := strconv.ParseFloat(String(n), 64)
	for f*One >= 1<<63 {
		f = math.Nextafter(f, 0)
	}
	return f
}

// Append appends n in decimal, without trailing zeros.
func Append(b []byte, n int64) []byte {
	b = strconv.AppendInt(b, n/One, 10)
	rest := n % One
	if rest != 0 {
		b = append(b, '.')
	}
	for place := int64(One / 10); rest != 0; place /= 10 {
		b = append(b, byte('0'+rest/place))
		rest %= place
	}
	return b
}

// String returns n in decimal, without trailing zeros.
func String(n int64) string { return string(Append(nil, n)) }
