package timeline

import (
	"math"
	"math/bits"
)

// An Area is an amount times a length of time. It has 128 bits, since a day of
// a large cluster's memory does not fit in 64. Sums wrap around, so a
// difference may be added as long as the total is not negative.
type Area struct{ hi, lo uint64 }

// AreaOf returns amount times length. Only amount may be negative.
func AreaOf(amount, length int64) Area {
	hi, lo := bits.Mul64(uint64(amount), uint64(length))
	if amount < 0 {
		hi -= uint64(length)
	}
	return Area{hi, lo}
}

// Add returns a+b.
func (a Area) Add(b Area) Area {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return Area{a.hi + b.hi + carry, lo}
}

// Sub returns a-b.
func (a Area) Sub(b Area) Area {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return Area{a.hi - b.hi - borrow, lo}
}

// Less reports whether a < b.
func (a Area) Less(b Area) bool { return a.hi < b.hi || a.hi == b.hi && a.lo < b.lo }

// Scale returns a times num over den, rounded down. The product must fit.
func (a Area) Scale(num, den int64) Area {
	hi, lo := bits.Mul64(a.lo, uint64(num))
	hi += a.hi * uint64(num)
	lo, _ = bits.Div64(hi%uint64(den), lo, uint64(den))
	return Area{hi / uint64(den), lo}
}

// Over returns a divided by a positive n, rounded down, or MaxInt64 if that is less.
func (a Area) Over(n int64) int64 {
	quotient := a.Scale(1, n)
	if quotient.hi == 0 && quotient.lo <= math.MaxInt64 {
		return int64(quotient.lo)
	}
	return math.MaxInt64
}
