package agenda

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/yarn"
	sdk "github.com/allot/allot/sdk/v1"
)

// reader reads YARN's JSON, and the forms that people write by hand.
var reader = yarn.Reader{Relaxed: true}

// A definition is well-formed JSON. Whether a plan takes it is another matter.
type definition struct {
	message *pb.YarnReservationDefinition

	// These say how it was written, since message has zero for a key that was
	// left out, and milliseconds for both 6 and 6ms.
	given       jsondoc.Object
	givenStages []jsondoc.Object
}

func (d *definition) UnmarshalJSON(data []byte) error {
	value, err := jsondoc.ParseFragment(slices.Clone(data))
	if err != nil {
		return err
	}
	d.message = &pb.YarnReservationDefinition{}
	if err := reader.Decode(value, d.message); err != nil {
		return err
	}
	d.given = value.Object()
	stages := d.given.Get("reservation-requests").Get("reservation-request")
	if stages.IsObject() {
		d.givenStages = []jsondoc.Object{stages.Object()}
		return nil
	}
	for stage := range stages.Items() {
		d.givenStages = append(d.givenStages, stage.Object())
	}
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

type instant struct{ time.Time }

func (t *instant) UnmarshalJSON(data []byte) error {
	millis, err := readMillis(data, reader.Instant)
	if err == nil && millis != planner.Clamp(millis) {
		return fmt.Errorf("%d is past the year 9999; times are in milliseconds", millis)
	}
	t.Time = time.UnixMilli(millis)
	return err
}

// A length is positive.
type length time.Duration

func (l *length) UnmarshalJSON(data []byte) error {
	millis, err := readMillis(data, reader.Length)
	if err == nil && (millis <= 0 || millis > planner.MaxLength) {
		return fmt.Errorf("expected a positive length of time under 292 years, found %.40s", data)
	}
	*l = length(time.Duration(millis) * time.Millisecond)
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
	value, err := jsondoc.ParseFragment(data)
	if err != nil {
		return err
	}
	entries := entriesOf(value)
	if err := value.Err(); err != nil {
		return err
	}
	given, err := sdk.ParseLimitsWithUnits(entries)
	if err != nil {
		return err
	}
	var items []quantity.Item
	seen := map[string]bool{}
	for key, amount := range quantity.Limits(given).All() {
		name := yarn.Name(key)
		if seen[name] {
			return fmt.Errorf("%s is given twice, under two names", name)
		}
		seen[name] = true
		items = append(items, quantity.Item{Name: name, Amount: amount})
	}
	*a = amounts(quantity.LimitsOf(items...))
	return nil
}

// entriesOf returns text as it is, and a mapping as "name:amount;name:amount;".
func entriesOf(value jsondoc.Value) string {
	if value.IsString() {
		return value.Text()
	}
	var entries strings.Builder
	for _, member := range value.Object().WithoutNulls().Members {
		if strings.Contains(member.Value.Text(), ";") {
			member.Value.Expected("one amount")
		}
		fmt.Fprintf(&entries, "%q:%s;", member.Key, member.Value.Text())
	}
	return entries.String()
}

func (a *amounts) quantities() sdk.ResourceQuantities {
	var sum quantity.Builder
	for name, amount := range quantity.Limits(*a).All() {
		sum.Add(name, amount)
	}
	return sdk.ResourceQuantities(sum.Vector())
}

// names reports whether a has the resource, though its amount be zero.
func (a *amounts) names(resource string) bool {
	for name := range quantity.Limits(*a).All() {
		if name == resource {
			return true
		}
	}
	return false
}
