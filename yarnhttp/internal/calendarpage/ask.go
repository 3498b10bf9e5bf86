package calendarpage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/syntax/when"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// sizePrefix and a resource's name make the name of its field.
const sizePrefix = "size."

// An ask is the form that asks when a size is next free, with its answer.
type ask struct {
	Fields        []field
	Length, After string
	// Offer is the answer, if there is one, and Problem says why there is none.
	Offer   *offer
	Problem string
}

type field struct{ Resource, Name, Value, Hint string }

// An offer is when a size is next free, with what a form needs to book it.
type offer struct {
	Size, Length, From, To string
	// Wait is how long it is until then, unless it is free now.
	Wait string
	// Start is for the form, and Once lets the server tell if that is sent twice.
	Start, Once string
}

func newAsk(plan *reservation.Plan, visit Visit, clock clock) ask {
	query, capacity := visit.Query, plan.Config().Capacity
	a := ask{Length: query.Get("for"), After: query.Get("after")}
	for _, resource := range resourceNames(capacity) {
		next := field{Resource: resource, Name: sizePrefix + resource, Value: query.Get(sizePrefix + resource), Hint: "0"}
		if units.IsSize(resource) {
			next.Hint = "0 GiB"
		}
		a.Fields = append(a.Fields, next)
	}
	if !query.Has("for") {
		a.Length = "1h"
		if len(a.Fields) > 0 && !units.IsSize(a.Fields[0].Resource) {
			a.Fields[0].Value = "1"
		}
		return a
	}

	definition, err := ReadWish(query, capacity, clock.now)
	var booking reservation.Booking
	if err == nil {
		booking, err = plan.DryRun(visit.User, definition)
	}
	if err != nil {
		a.Problem = sentence(whyNever(err).Error())
		return a
	}
	a.Offer = &offer{
		Size: describeSize(booking.Peak()), Length: units.FormatLength(booking.End().Sub(booking.Start())),
		From: clock.At(booking.Start()), To: clock.after(booking.Start(), booking.End()),
		Start: booking.Start().Format(time.RFC3339Nano), Once: rand.Text(),
	}
	if wait := booking.Start().Sub(clock.now); wait > 2*time.Second {
		a.Offer.Wait = units.FormatLength(max(wait.Round(time.Minute), time.Minute))
	}
	return a
}

// whyNever words a refusal of what had no deadline.
func whyNever(err error) error {
	refusal := new(reservation.Refusal)
	switch {
	case !errors.As(err, &refusal):
		return err
	case refusal.Reason == reservation.NoRoom:
		return fmt.Errorf("that much of %s is never free for so long; ask for less, or for a shorter time", refusal.Resource)
	}
	return errors.New(strings.TrimPrefix(refusal.Detail, "stage 0: "))
}

// ReadWish reads the fields of the form that asks for a size, or of the one that
// books it, as a definition of the earliest start.
func ReadWish(fields url.Values, capacity sdk.ResourceQuantities, now time.Time) (reservation.Definition, error) {
	size, err := readSize(fields, capacity)
	if err != nil {
		return reservation.Definition{}, err
	}
	length, err := when.BookableLength(fields.Get("for"))
	if err != nil {
		return reservation.Definition{}, fmt.Errorf("say for how long, like 90m or 6h: %w", err)
	}
	arrival := now
	if text := fields.Get("after"); strings.TrimSpace(text) != "" {
		after, err := parseTime(text, time.Time{}, now)
		if err != nil {
			return reservation.Definition{}, err
		}
		if after.After(arrival) {
			arrival = after
		}
	}
	stage := reservation.Stage{Size: size, Containers: 1, Gang: 1, Duration: length}
	return reservation.Definition{Stages: reservation.AllOf(stage), Arrival: arrival, Earliest: true, Name: strings.TrimSpace(fields.Get("name"))}, nil
}

func readSize(fields url.Values, capacity sdk.ResourceQuantities) (none sdk.ResourceQuantities, err error) {
	thousandths := map[string]int64{}
	for name := range fields {
		resource, isSize := strings.CutPrefix(name, sizePrefix)
		text := strings.TrimSpace(fields.Get(name))
		if !isSize || text == "" {
			continue
		}
		amount, err := units.Amount(resource, text)
		switch {
		case err != nil:
			return none, fmt.Errorf("the amount of %.80s, %.40q, %w", resource, text, err)
		case amount > capacity.Thousandths(resource):
			return none, fmt.Errorf("that is more %.80s than there is; the calendar has %s", resource, describeSize(capacity))
		case amount > 0 && units.IsSize(resource) && strings.TrimRight(text, "0123456789.") == "":
			return none, fmt.Errorf("give the amount of %s a unit, like %[2]s GiB or %[2]s MiB", resource, text)
		}
		thousandths[resource] = amount
	}
	size, err := sdk.QuantitiesFromThousandths(thousandths)
	if err == nil && size.IsEmpty() {
		err = errors.New("say how much you need of at least one resource")
	}
	return size, err
}

// Taken returns the error for an offer that no longer holds.
func Taken(later reservation.Booking, now time.Time) error {
	return fmt.Errorf("that time is no longer free, so nothing was booked; the next is %s", clock{now}.Range(later.Start(), later.End()))
}
