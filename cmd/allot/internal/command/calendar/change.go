package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/sdk/v1/reservation"
)

// findBooking returns the booking whose id was typed.
func (c *calendarApp) findBooking(plan *reservation.Plan, typed string) (reservation.Booking, error) {
	id, err := reservation.ParseID(strings.TrimSpace(typed))
	if err != nil {
		return reservation.Booking{}, err
	}
	if booking, exists := plan.Get(id); exists {
		return booking, nil
	}
	return reservation.Booking{}, calendarview.NoSuchBooking(plan, id, c.fullClock())
}

func (c *calendarApp) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel ID",
		Short: "Cancel a booking or an outage",
		Long: `Cancel a booking, with all its occurrences, or an outage.

Cancelling an outage gives a booking that was running its rest back, and repeating
bookings their skipped occurrences, as far as there is still room. What the outage
moved, or evicted before it had started, stays so.`,
		Example: `  allot calendar cancel reservation_1800000000000_0001
  allot calendar cancel outage_1`,
		Args: cli.NeedArgs("ID"),
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		typed := strings.TrimSpace(args[0])
		if strings.HasPrefix(typed, calendarview.OutagePrefix) {
			return c.cancelOutage(typed)
		}
		return c.cancelBooking(typed)
	}
	return cmd
}

func (c *calendarApp) cancelBooking(typed string) error {
	var booking reservation.Booking
	err := c.update(func(plan *reservation.Plan) (err error) {
		booking, err = c.findBooking(plan, typed)
		if err != nil {
			return err
		}
		return plan.Delete(booking.ID())
	})
	if err != nil {
		return err
	}
	row := calendarview.NewRow(booking, c.now)
	if c.WantsJSON {
		row.State = "cancelled"
		return c.Out.JSON(newBookingJSON(row))
	}
	c.Out.Linef("cancelled %v of %s: %s", booking.ID(), booking.User(), describeRow(row))
	return nil
}

func (c *calendarApp) extendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extend ID --more LENGTH",
		Short: "Make a booking longer or shorter, keeping its start",
		Long: `Move the end of a booking, also while it runs. Its start stays, and so do all
other bookings. If there is no room the exit code is 1, and the answer says how
far it could go.

Of a booking that repeats, only the occurrence that is under way or comes next
is changed.`,
		Example: `  allot calendar extend reservation_1800000000000_0001 --more 2h
  allot calendar extend reservation_1800000000000_0001 --to now`,
		Args: cli.NeedArgs("ID"),
	}
	var more, less time.Duration
	lengthFlag(cmd, &more, "more", "end later by this `length`")
	lengthFlag(cmd, &less, "less", "end earlier by this `length`")
	cmd.Flags().String("to", "", "end at this `time`")
	isDryRun := cmd.Flags().Bool("dry-run", false, "say what would happen, and change nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := needOneFlag(cmd, "more", "less", "to"); err != nil {
			return err
		}
		var changed calendarview.Row
		err := c.change(*isDryRun, func(plan *reservation.Plan) error {
			booking, err := c.findBooking(plan, args[0])
			if err != nil {
				return err
			}
			row := calendarview.NewRow(booking, c.now)
			end, err := c.endFlag(cmd, "to", slices.MaxFunc([]time.Time{row.Start, c.now}, time.Time.Compare))
			if err != nil {
				return err
			}
			if end.IsZero() {
				end = row.End.Add(more - less)
			}
			changed, err = c.setEnd(plan, row, end)
			return err
		})
		if err != nil {
			return c.printRefusal(err)
		}
		return c.printNewEnd(changed, *isDryRun)
	}
	return cmd
}

// setEnd returns the row of the occurrence that it changed, or a *calendarRefusal.
func (c *calendarApp) setEnd(plan *reservation.Plan, row calendarview.Row, end time.Time) (calendarview.Row, error) {
	booking, err := plan.SetEnd(row.Booking.ID(), end)
	if err == nil {
		return row.As(booking, c.now), nil
	}
	refusal := new(reservation.Refusal)
	if !errors.As(err, &refusal) {
		return row, err
	}
	explained := newCalendarRefusal(refusal)
	explained.Detail = fmt.Sprintf("it cannot end at %s: %s", c.local(end), explained.Detail)
	if latest := latestEnd(plan, row, end); latest.After(row.End) {
		explained.Advice = "it could be extended to " + c.local(latest)
		explained.WouldFit = &timeRangeJSON{row.Start, latest}
	} else {
		explained.Advice = "it keeps its end, " + c.local(row.End)
	}
	return row, explained
}

// latestEnd returns, to the second, the latest end before a refused one that the
// plan grants. It finds that by halving, and leaves the booking extended, so the
// caller must undo its transaction.
func latestEnd(plan *reservation.Plan, row calendarview.Row, refused time.Time) time.Time {
	granted := row.End
	for refused.Sub(granted) > time.Second {
		middle := granted.Add(max((refused.Sub(granted) / 2).Truncate(time.Second), time.Second))
		if _, err := plan.SetEnd(row.Booking.ID(), middle); err == nil {
			granted = middle
		} else {
			refused = middle
		}
	}
	return granted
}

func (c *calendarApp) printNewEnd(row calendarview.Row, isDryRun bool) error {
	if c.WantsJSON {
		return c.Out.JSON(newBookingJSON(row))
	}
	c.Out.Line(output.Textf("%v of %s now has %s", row.Booking.ID(), row.Booking.User(), describeRow(row)))
	if row.Repeats() != "" {
		c.Out.Linef("its other occurrences keep their length")
	}
	if isDryRun {
		c.Out.Linef(dryRunNotice)
	}
	return nil
}
