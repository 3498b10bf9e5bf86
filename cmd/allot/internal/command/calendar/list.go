package calendar

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/when"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

func (c *calendarApp) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the bookings and outages, or draw them",
		Long: `List the bookings and outages that are not over, in order of their start. A
booking that repeats shows the occurrence that is under way or comes next. What an
outage or a new setting did to a booking is said below the table.`,
		Example: `  allot calendar list --user ana
  allot calendar list --to +7d --svg week.svg`,
		Args: flagsOnly,
	}
	user := cmd.Flags().String("user", "", "list only the bookings of the user with this `name`")
	all := cmd.Flags().Bool("all", false, "also list what is over")
	cmd.Flags().String("from", "", "leave out what has ended by this `time` (default now)")
	cmd.Flags().String("to", "", "leave out what starts at or after this `time`")
	svg := cli.SvgFlag(cmd, "the bookings and outages above the load")

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		selection := calendarview.Selection{Now: c.now, User: *user}
		if *all && !cmd.Flags().Changed("from") {
			selection.To, err = c.timeFlag(cmd, "to", time.Time{})
		} else {
			selection.From, selection.To, err = c.rangeFlags(cmd, "from", "to")
		}
		if err != nil {
			return err
		}
		return c.list(selection, *svg)
	}
	return cmd
}

func (c *calendarApp) list(selection calendarview.Selection, svg string) error {
	if svg != "" && !c.In.IsInput(svg) && isCalendar(svg) {
		return fmt.Errorf("--svg %s would overwrite a calendar; name another file", svg)
	}
	var view *calendarview.View
	var drawn cli.Picture
	err := c.view(func(plan *reservation.Plan) error {
		view = calendarview.New(plan, selection)
		if svg != "" {
			drawn = calendarview.NewPicture(plan, view)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if svg != "" {
		if err := c.WriteSVG(svg, drawn); err != nil {
			return err
		}
	}
	if c.WantsJSON {
		return c.printListJSON(view)
	}
	c.printBookings(view.Rows)
	c.printOutages(view.Outages)
	return nil
}

// isCalendar reports whether a file is one, even if it is damaged or in use.
func isCalendar(path string) bool {
	_, err := calendar.Open(path, calendar.Options{Patience: time.Millisecond})
	return err == nil || errors.Is(err, calendar.ErrDamaged) || errors.Is(err, calendar.ErrBusy)
}

func (c *calendarApp) printListJSON(view *calendarview.View) error {
	list := struct {
		Bookings []bookingJSON `json:"bookings"`
		Evicted  []bookingJSON `json:"evicted"`
		Outages  []outageJSON  `json:"outages"`
	}{[]bookingJSON{}, []bookingJSON{}, []outageJSON{}}
	for _, row := range view.Rows {
		if row.State == calendarview.Evicted {
			list.Evicted = append(list.Evicted, newBookingJSON(row))
		} else {
			list.Bookings = append(list.Bookings, newBookingJSON(row))
		}
	}
	for _, outage := range view.Outages {
		list.Outages = append(list.Outages, c.newOutageJSON(outage))
	}
	return c.Out.JSON(list)
}

func (c *calendarApp) printBookings(rows []calendarview.Row) {
	if len(rows) == 0 {
		c.Out.Linef("no bookings")
		return
	}
	table := output.NewTable("ID", "USER", "NAME", "START", "END", "HOLDS", "STATE")
	for _, row := range rows {
		state := append([]string{string(row.State)}, row.Marks()...)
		if repeats := row.Repeats(); repeats != "" {
			state = append(state, repeats)
		}
		parts := row.Parts()
		if parts == nil {
			parts = []calendarview.Part{{Start: row.Start, End: row.End, Holds: row.Holds()}}
		} else {
			state = append(state, fmt.Sprintf("in %d parts", len(parts)))
		}
		booking := row.Booking
		id, user, name, remark := booking.ID().String(), booking.User(), booking.Definition().Name, strings.Join(state, ", ")
		for _, part := range parts {
			table.Row(
				output.Text(id), output.Text(user), output.Text(name),
				output.Text(when.Format(part.Start)), output.Text(when.Format(part.End)), output.Text(part.Holds.String()), output.Text(remark),
			)
			id, user, name, remark = "", "", "", ""
		}
	}
	c.Out.Table(table)
	for _, row := range rows {
		for _, event := range row.Booking.History() {
			c.Out.Linef("%v: %s", row.Booking.ID(), calendarview.Describe(event, c.fullClock()))
		}
		if notice := row.ClockChange(); notice != "" {
			c.Out.Line(output.Faint.Textf("%v: %s", row.Booking.ID(), notice))
		}
	}
}

func (c *calendarApp) printOutages(outages []reservation.Outage) {
	if len(outages) == 0 {
		return
	}
	table := output.NewTable("OUTAGE", "NAME", "START", "END", "TAKES AWAY")
	for _, outage := range outages {
		table.Row(
			output.Text(calendarview.OutageID(outage)), output.Text(outage.Name),
			output.Text(c.local(outage.Start)), output.Text(c.local(outage.End)), output.Text(outage.Less.String()),
		)
	}
	c.Out.Line()
	c.Out.Table(table)
}

func (c *calendarApp) freeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "free",
		Short: "Show what is free, over time",
		Long: `Show what the bookings and outages leave free, with a row for each stretch of
time in which that does not change. To find the first time at which a particular
job fits, use "book --dry-run".`,
		Example: `  allot calendar free --from 'tomorrow 9:00' --to 'tomorrow 18:00'`,
		Args:    flagsOnly,
	}
	cmd.Flags().String("from", "", "start at this `time` (default now)")
	cmd.Flags().String("to", "", "end at this `time` (default 7 days after the start)")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		from, to, err := c.rangeFlags(cmd, "from", "to")
		if err != nil {
			return err
		}
		if to.IsZero() {
			to = from.AddDate(0, 0, 7)
		}
		var capacity sdk.ResourceQuantities
		var intervals []reservation.Interval
		err = c.view(func(plan *reservation.Plan) (err error) {
			capacity = plan.Config().Capacity
			intervals, err = plan.Timeline(from, to)
			if err != nil {
				return fmt.Errorf("%w; choose an earlier --to", err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return c.printFree(capacity, intervals)
	}
	return cmd
}

// An intervalJSON is a row of "free --json". Its amounts name every resource of
// the capacity, so that none left reads as 0.
type intervalJSON struct {
	timeRangeJSON
	Free   map[string]float64 `json:"free"`
	Booked map[string]float64 `json:"booked"`
	Away   map[string]float64 `json:"away"`
}

func (c *calendarApp) printFree(capacity sdk.ResourceQuantities, intervals []reservation.Interval) error {
	if c.WantsJSON {
		return c.printFreeJSON(capacity, intervals)
	}
	headings := []string{"FROM", "TO"}
	for name := range capacity.All() {
		if name == "mem" || name == "disk" {
			name += " (MiB)"
		}
		headings = append(headings, ">"+name)
	}
	table := output.NewTable(append(headings, "")...)
	for _, interval := range intervals {
		cells := []output.Cell{output.Text(c.local(interval.Start)), output.Text(c.local(interval.End))}
		for name := range capacity.All() {
			cells = append(cells, output.Text(strconv.FormatFloat(interval.Free.Get(name), 'f', -1, 64)))
		}
		if !interval.Away.IsEmpty() {
			cells = append(cells, output.Red.Textf("outage of %v", interval.Away))
		}
		table.Row(cells...)
	}
	c.Out.Table(table)
	return nil
}

func (c *calendarApp) printFreeJSON(capacity sdk.ResourceQuantities, intervals []reservation.Interval) error {
	withZeros := func(amounts sdk.ResourceQuantities) map[string]float64 {
		byName := map[string]float64{}
		for name := range capacity.All() {
			byName[name] = amounts.Get(name)
		}
		return byName
	}
	zone := c.now.Location()
	rows := make([]intervalJSON, len(intervals))
	for i, interval := range intervals {
		rows[i] = intervalJSON{
			timeRangeJSON: timeRangeJSON{interval.Start.In(zone), interval.End.In(zone)},
			Free:          withZeros(interval.Free),
			Booked:        withZeros(interval.Booked),
			Away:          withZeros(interval.Away),
		}
	}
	return c.Out.JSON(struct {
		Capacity  sdk.ResourceQuantities `json:"capacity"`
		Intervals []intervalJSON         `json:"intervals"`
	}{capacity, rows})
}
