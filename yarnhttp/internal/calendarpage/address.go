package calendarpage

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// An address is the parameters that every link and form of the page keeps.
type address map[string]string

func newAddress(query url.Values) address {
	kept := address{}
	for _, name := range []string{"user", "from", "to", "show", "tz"} {
		if value := query.Get(name); value != "" {
			kept[name] = value
		}
	}
	// A + that was typed into an address arrives as a space.
	for _, name := range []string{"from", "to"} {
		if strings.HasPrefix(kept[name], " ") {
			kept[name] = withPlus(kept[name], time.Time{}, time.Now())
		}
	}
	return kept
}

// With returns a link to the page, with some parameters changed. They are given as
// names and values in turn, and an empty value removes one.
func (a address) With(changes ...string) string {
	query := url.Values{}
	for name, value := range a {
		query.Set(name, value)
	}
	for change := range slices.Chunk(changes, 2) {
		query.Set(change[0], change[1])
		if change[1] == "" {
			query.Del(change[0])
		}
	}
	return "?" + query.Encode()
}

// Without returns what a form must keep that has fields of its own for some parameters.
func (a address) Without(names ...string) address {
	rest := maps.Clone(a)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// IsFiltered reports whether the address names a user or dates.
func (a address) IsFiltered() bool { return a["user"] != "" || a["from"] != "" || a["to"] != "" }

// withPlus returns text, or if that is no time and would be with a + for one of its spaces, that.
func withPlus(text string, start, now time.Time) string {
	const longestTime = 200
	if _, err := when.ParseEnd(text, start, now); err == nil || len(text) > longestTime {
		return text
	}
	for i := range len(text) {
		if text[i] != ' ' {
			continue
		}
		mended := text[:i] + "+" + text[i+1:]
		if _, err := when.ParseEnd(mended, start, now); err == nil {
			return mended
		}
	}
	return text
}

// parseTime reads a parameter that is a time, which counts from start unless that is zero.
func parseTime(text string, start, now time.Time) (time.Time, error) {
	return when.ParseEnd(withPlus(text, start, now), start, now)
}

// parseSelection reads the parameters from, to and user.
func parseSelection(plan *reservation.Plan, query url.Values, now time.Time) (selection calendarview.Selection, err error) {
	selection = calendarview.Selection{Now: now, From: now, User: query.Get("user")}
	for _, meant := range []string{strings.ReplaceAll(selection.User, " ", "+"), strings.TrimSpace(selection.User)} {
		if plan.Count(selection.User) == 0 && plan.Count(meant) > 0 {
			selection.User = meant
		}
	}
	if text := query.Get("from"); text != "" {
		selection.From, err = parseTime(text, time.Time{}, now)
		if err != nil {
			return selection, fmt.Errorf("the start of the dates is wrong: %w", err)
		}
	}
	if text := query.Get("to"); text != "" {
		selection.To, err = parseTime(text, selection.From, now)
		if err != nil {
			return selection, fmt.Errorf("the end of the dates is wrong: %w", err)
		}
		if !selection.To.After(selection.From) {
			return selection, fmt.Errorf("the dates must end after their start, which is %s", when.Format(selection.From))
		}
	}
	return selection, nil
}

// An Outcome is what a form has done. It is also the parameter that tells the page so.
type Outcome string

// The outcomes.
const (
	Booked    Outcome = "booked"
	Extended  Outcome = "extended"
	Cancelled Outcome = "cancelled"
)

// Back returns a link to the page that a form was sent from.
func Back(query url.Values) string { return newAddress(query).With() }

// After is [Back], for a page that also says what was done.
func After(query url.Values, outcome Outcome, id reservation.ID) string {
	return newAddress(query).With(string(outcome), id.String())
}

// notice says what a form has just done. A link can claim anything, so it says only what the plan bears out.
func (p *Page) notice(plan *reservation.Plan) string {
	for _, outcome := range []Outcome{Booked, Extended, Cancelled} {
		id, err := reservation.ParseID(p.Query.Get(string(outcome)))
		if err != nil {
			continue
		}
		booking, exists := plan.Get(id)
		shown := calendarview.NewRow(booking, p.Clock.now)
		switch {
		case outcome == Cancelled && !exists:
			return fmt.Sprintf("Cancelled. %v holds nothing any more.", id)
		case outcome == Booked && exists:
			return fmt.Sprintf("Booked for %s: %s, %s.", booking.User(), describeSize(shown.Holds()), p.Clock.Range(shown.Start, shown.End))
		case outcome == Extended && exists:
			return fmt.Sprintf("Extended. %s now ends %s.", shown.Title(), p.Clock.At(shown.End))
		}
	}
	return ""
}
