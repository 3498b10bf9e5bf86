package agenda

import (
	"fmt"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/jsondoc"
	"github.com/allot/allot/internal/planner"
	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/yarn"
	sdk "github.com/allot/allot/sdk/v1"
)

// reader reads YARN's JSON, and the forms that people write by hand.
var reader = yarn.Reader{Relaxed: true}

// A definition is well-formed JSON. Whether a plan takes it is another matter.
type definition struct {
	message *pb.YarnReservationDefinition
	arrives bool // whether an arrival is given, though it be 0
}

func (d *definition) UnmarshalJSON(data []byte) error {
	d.message = &pb.YarnReservationDefinition{}
	value, err := jsondoc.ParseFragment(data)
	if err != nil {
		return err
	}
	if err := reader.Decode(value, d.message); err != nil {
		return err
	}
	d.arrives = value.Object().Has("arrival")
	return nil
}

func readMillis(data []byte, read func(jsondoc.Value) int64) (int64, error) {
	value, err := jsondoc.ParseFragment(data)
	if err != nil {
		return 0, err
	}
	millis := read(value)
	return millis, value.Err()
}

type instant time.Time

func (t *instant) UnmarshalJSON(data []byte) error {
	ms, err := readMillis(data, reader.Instant)
	if err == nil && ms != planner.Clamp(ms) {
		return fmt.Errorf("%d is past the year 9999; times are in milliseconds", ms)
	}
	*t = instant(time.UnixMilli(ms))
	return err
}

// A length is positive.
type length time.Duration

func (l *length) UnmarshalJSON(data []byte) error {
	ms, err := readMillis(data, reader.Length)
	if err == nil && (ms <= 0 || ms > planner.MaxLength) {
		return fmt.Errorf("expected a positive length of time under 292 years, found %.40s", data)
	}
	*l = length(time.Duration(ms) * time.Millisecond)
	return err
}

func (l *length) orZero() time.Duration {
	if l == nil {
		return 0
	}
	return time.Duration(*l)
}

// amounts is a mapping or text of resources, under YARN's names or allot's. It
// keeps a zero, which as a limit means something.
type amounts sdk.ResourceLimits

func (a *amounts) UnmarshalJSON(data []byte) error {
	var given sdk.ResourceLimits
	if err := given.UnmarshalJSON(data); err != nil {
		return err
	}
	var items []quantity.Item
	seen := map[string]bool{}
	for key, amount := range quantity.Limits(given).All() {
		name := yarn.Name(key)
		if seen[name] {
			return fmt.Errorf("%s is given twice, under two names", name)
		}
		items, seen[name] = append(items, quantity.Item{Name: name, Amount: amount}), true
	}
	*a = amounts(quantity.LimitsOf(items...))
	return nil
}

func (a *amounts) quantities() sdk.ResourceQuantities {
	var b quantity.Builder
	for name, amount := range quantity.Limits(*a).All() {
		b.Add(name, amount)
	}
	return sdk.ResourceQuantities(b.Vector())
}
