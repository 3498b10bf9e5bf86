package calendarpage

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/sdk/v1/reservation"
)

// Limits that keep the page short.
const (
	rowsPerPage = 25
	maxOwnRows  = 4
	maxBars     = 60
	maxParts    = 12
	maxUsers    = 200
)

// A list is one page of the selected bookings, on an axis of its own.
type list struct {
	Rows []row
	Axis axis
	// Now is where the present lies on the axis, if it does.
	Now *place
	// First and Last count the rows of this page, from 1, among Count.
	First, Last, Count int
	// Earlier and Later link to the neighbouring pages, if there are any.
	Earlier, Later string
	// Users are some that could be asked for.
	Users []string
}

// A row is a booking as the page shows it.
type row struct {
	ID, User, Name string
	Size, When     string
	State          calendarview.State
	// Marks are short remarks, and Events tell its history, the latest first.
	Marks, Events []string
	Repeats       string
	ClockChange   string
	Parts         []string
	PartCount     int
	Bars          []bar
	IsOwn         bool
	UserLink      string
	// Form is nil unless the user may change the booking.
	Form *changeForm
}

type bar struct {
	place
	Kind calendarview.BarKind
	// GoesOn says that it ends past the axis.
	GoesOn bool
}

// A changeForm is what the forms that extend and cancel a booking need.
type changeForm struct {
	Action, Token string
	// End is the end that is shown. It is empty if this occurrence cannot be extended.
	End string
}

func (p *Page) newList(view *calendarview.View) list {
	l := list{Count: len(view.Rows), Users: usersOf(view.Rows)}
	if l.Count == 0 {
		return l
	}
	lastPage := (l.Count-1)/rowsPerPage + 1
	number, _ := strconv.Atoi(p.Query.Get("page")) // Anything else gets the first page.
	number = min(max(number, 1), lastPage)
	if number > 1 {
		l.Earlier = p.Link.With("page", strconv.Itoa(number-1))
	}
	if number < lastPage {
		l.Later = p.Link.With("page", strconv.Itoa(number+1))
	}
	l.First, l.Last = (number-1)*rowsPerPage+1, min(number*rowsPerPage, l.Count)

	rows := view.Rows[l.First-1 : l.Last]
	l.Axis = axisFor(rows, view.From)
	if now := p.Clock.now; !now.Before(l.Axis.start) && now.Before(l.Axis.end) {
		l.Now = &place{Left: twoPlaces(l.Axis.percent(now))}
	}
	for _, shown := range rows {
		next := p.newRow(shown)
		for _, drawn := range shown.Bars(l.Axis.start, l.Axis.end, maxBars) {
			if len(next.Bars) < 4*maxBars {
				next.Bars = append(next.Bars, bar{l.Axis.placeOf(drawn.Start, drawn.End), drawn.Kind, drawn.End.After(l.Axis.end)})
			}
		}
		l.Rows = append(l.Rows, next)
	}
	return l
}

// axisFor covers the start of every row, and the end of most. A few long bookings
// would otherwise squeeze all the others.
func axisFor(rows []calendarview.Row, from time.Time) axis {
	ends := make([]time.Time, len(rows))
	for i, row := range rows {
		ends[i] = row.End
	}
	slices.SortFunc(ends, time.Time.Compare)
	start := slices.MaxFunc([]time.Time{rows[0].Start, from}, time.Time.Compare)
	end := slices.MaxFunc([]time.Time{ends[len(ends)*4/5], rows[len(rows)-1].Start.Add(time.Minute), start.Add(3 * time.Hour)}, time.Time.Compare)
	if last := ends[len(ends)-1]; last.After(end) && last.Sub(end) < end.Sub(start)/2 {
		end = last
	}
	return newAxis(start, end)
}

func usersOf(rows []calendarview.Row) []string {
	users := map[string]bool{}
	for _, row := range rows {
		if len(users) < maxUsers {
			users[row.Booking.User()] = true
		}
	}
	return slices.Sorted(maps.Keys(users))
}

// ownRows returns a few of the user's bookings, and how many there are. Those that
// something has happened to are chosen first, since the user may not know yet.
func (p *Page) ownRows(view *calendarview.View) (rows []row, count int) {
	var changed, untouched []calendarview.Row
	for _, row := range view.Rows {
		switch {
		case row.Booking.User() != p.User:
		case row.Booking.Evicted() || len(row.Marks()) > 0:
			changed = append(changed, row)
		default:
			untouched = append(untouched, row)
		}
	}
	own := slices.Concat(changed, untouched)
	chosen := own[:min(len(own), maxOwnRows)]
	slices.SortStableFunc(chosen, func(a, b calendarview.Row) int { return a.Start.Compare(b.Start) })
	for _, row := range chosen {
		rows = append(rows, p.newRow(row))
	}
	return rows, len(own)
}

func (p *Page) newRow(shown calendarview.Row) row {
	booking := shown.Booking
	r := row{
		ID: booking.ID().String(), User: booking.User(), Name: booking.Definition().Name,
		Size: describeSize(shown.Holds()), When: p.Clock.Range(shown.Start, shown.End),
		State: shown.State, Marks: shown.Marks(), Repeats: shown.Repeats(), ClockChange: shown.ClockChange(),
		IsOwn: booking.User() == p.User, UserLink: p.Link.With("user", booking.User()),
	}
	if r.ClockChange != "" {
		r.ClockChange = sentence(r.ClockChange)
	}
	for _, event := range slices.Backward(booking.History()) {
		r.Events = append(r.Events, sentence(calendarview.Describe(event, p.Clock)))
	}
	parts := shown.Parts()
	r.PartCount = len(parts)
	for _, part := range parts[:min(len(parts), maxParts)] {
		r.Parts = append(r.Parts, p.Clock.Range(part.Start, part.End)+": "+describeSize(part.Holds))
	}
	r.Form = p.changeFormFor(booking, shown.End)
	return r
}

func (p *Page) changeFormFor(booking reservation.Booking, shownEnd time.Time) *changeForm {
	next, isToCome := booking.Next(p.Clock.now)
	if !isToCome || booking.Evicted() || !p.MayChange(booking) {
		return nil
	}
	form := &changeForm{Action: p.Link.With(), Token: p.FormToken}
	if next.End.Equal(shownEnd) {
		form.End = next.End.Format(time.RFC3339Nano)
	}
	return form
}

// A preset is a link to some dates.
type preset struct {
	Label, Link string
	IsCurrent   bool
}

// presets returns the links to the dates that people most often want.
func (p *Page) presets() (presets []preset) {
	for _, dates := range [][3]string{{"All to come", "", ""}, {"24 hours", "", "+1d"}, {"7 days", "", "+7d"}, {"30 days", "", "+30d"}, {"Past week", "-7d", "now"}} {
		from, to := dates[1], dates[2]
		presets = append(presets, preset{dates[0], p.Link.With("from", from, "to", to), p.Link["from"] == from && p.Link["to"] == to})
	}
	return presets
}
