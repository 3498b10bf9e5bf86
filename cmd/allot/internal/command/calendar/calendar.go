// Package calendar is the command "allot calendar".
package calendar

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/sdk/v1/reservation"
)

// stateVariable names the calendar's file when --state does not.
const stateVariable = "ALLOT_STATE"

// A calendarApp is what the subcommands of "allot calendar" share.
type calendarApp struct {
	*cli.App
	path string
	// now is the time of the command, in the local zone.
	now time.Time
	// isClockStopped says that --now gave that time.
	isClockStopped bool
}

// New returns the command "allot calendar".
func New(a *cli.App) *cobra.Command {
	c := &calendarApp{App: a}
	cmd := &cobra.Command{
		Use:   "calendar",
		Short: "Keep a team's bookings in a file, and serve them",
		Long: `Keep timed reservations in one file, which --state or ALLOT_STATE names. Any
number of commands and a server may use the file at once.

A time is RFC 3339, or local: "2027-01-15 18:00", "tomorrow 9:00", "friday 6pm",
now or +2h. A length is like 90m, 6h or 7d. A bare number is neither. The end of a
range counts from its start, as in --after "monday 9:00" --by 12:00.

The exit code is 0 for done, 1 for a refusal and 2 for bad input or a failure.`,
		Example: `  export ALLOT_STATE=team.calendar
  allot calendar init --capacity 'cpus:256; gpus:32'
  allot calendar book --user ana --size 'gpus:1; cpus:4' --count 8 --for 6h
  allot calendar list --svg calendar.svg`,
		Args:                       cli.NoSuchCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SuggestionsMinimumDistance: 2,
	}
	cmd.PersistentFlags().String("state", "", "the calendar's `file` (default $"+stateVariable+")")
	cmd.PersistentFlags().String("now", "", "act as if it were this `time`")

	cli.AddGroup(cmd, "Bookings", c.bookCommand(), c.listCommand(), c.freeCommand(), c.extendCommand(), c.cancelCommand())
	cli.AddGroup(cmd, "Running the calendar",
		c.initCommand(), c.setCommand(), c.outageCommand(), c.pruneCommand(), c.exportCommand(), c.importCommand(), c.serveCommand())
	for _, subcommand := range cmd.Commands() {
		if subcommand.PreRunE == nil {
			subcommand.PreRunE = c.prepare
		}
	}
	return cmd
}

// prepare reads the flags that every subcommand has.
func (c *calendarApp) prepare(cmd *cobra.Command, _ []string) error {
	c.path = cmd.Flag("state").Value.String()
	if !cmd.Flags().Changed("state") {
		c.path = os.Getenv(stateVariable)
	}
	if c.path == "" || c.path == "-" {
		return cli.UsageErrorf("name the calendar's file with --state FILE, or in %s", stateVariable)
	}
	c.In.Protect(c.path)

	zone, err := localZone()
	if err != nil {
		return err
	}
	// Rounding up gives bookings whole seconds, and none a start in the past.
	c.now = time.Now().Add(time.Second - 1).Truncate(time.Second).In(zone)
	c.isClockStopped = cmd.Flags().Changed("now")
	now, err := c.timeFlag(cmd, "now", c.now)
	c.now = now
	return err
}

func (c *calendarApp) clock() time.Time { return c.now }

// local writes a time in the local zone.
func (c *calendarApp) local(t time.Time) string { return c.fullClock().At(t) }

func (c *calendarApp) fullClock() calendarview.FullClock {
	return calendarview.FullClock{Zone: c.now.Location()}
}

func (c *calendarApp) open(options calendar.Options) (*calendar.File, error) {
	c.Doing("reading %s", c.path)
	file, err := calendar.Open(c.path, options)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no calendar at %s; make one with: allot calendar init", c.path)
	}
	return file, err
}

// view calls read with the plan.
func (c *calendarApp) view(read func(*reservation.Plan) error) error { return c.change(true, read) }

// update calls change with the plan, and saves the result unless that fails.
func (c *calendarApp) update(change func(*reservation.Plan) error) error {
	return c.change(false, change)
}

// change is update, or for a dry run view, which undoes whatever is changed.
func (c *calendarApp) change(isDryRun bool, change func(*reservation.Plan) error) error {
	file, err := c.open(calendar.Options{Now: c.clock})
	if err != nil {
		return err
	}
	if isDryRun {
		return file.View(change)
	}
	return file.Update(func(plan *reservation.Plan) error {
		defer c.Doing("saving %s", c.path)
		return change(plan)
	})
}
