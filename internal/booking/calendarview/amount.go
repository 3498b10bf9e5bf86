package calendarview

import (
	"math"
	"strconv"

	"github.com/allot/allot/internal/syntax/units"
)

// A Unit is what amounts of a resource are shown in.
type Unit struct {
	// Name is empty for what is only counted.
	Name string
	size float64
}

// UnitFor returns the unit that suits an amount. Memory and disk are counted in MiB.
func UnitFor(resource string, amount float64) Unit {
	if !units.IsSize(resource) {
		return Unit{size: 1}
	}
	unit := Unit{"MiB", 1}
	for _, larger := range []string{"GiB", "TiB", "PiB"} {
		if amount >= 1024*unit.size {
			unit = Unit{larger, 1024 * unit.size}
		}
	}
	return unit
}

// Number writes an amount in the unit, without its name. It never rounds up, so
// what is shown as free can be booked.
func (u Unit) Number(amount float64) string {
	if u.size > 1 {
		amount = math.Floor(amount/u.size*100) / 100
	}
	return strconv.FormatFloat(amount, 'f', -1, 64)
}

// FormatAmount writes an amount of a resource, with its unit if it has one.
func FormatAmount(resource string, amount float64) string {
	unit := UnitFor(resource, amount)
	if unit.Name == "" {
		return unit.Number(amount)
	}
	return unit.Number(amount) + " " + unit.Name
}
