package calendar

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

func (c *calendarApp) pruneCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "prune",
		Short: "Forget the bookings that are over",
		Long: `Forget the bookings that are over, which keeps the calendar quick. No other
command does. One that still counts towards its user's average is kept, and so is
all that is not over by the real clock, whatever --now says.

To keep the last month, prune as of a month ago.`,
		Example: `  allot calendar prune --now -30d`,
		Args:    flagsOnly,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			typed := strings.TrimSpace(cmd.Flag("now").Value.String())
			if _, err := when.BookableLength(typed); err == nil && !strings.HasPrefix(typed, "+") {
				return fmt.Errorf("--now %s is a length; to keep what ended less than that long ago, write --now '-%[1]s'", typed)
			}
			return c.prepare(cmd, args)
		},
		RunE: func(*cobra.Command, []string) error { return c.prune() },
	}
}

func (c *calendarApp) prune() error {
	if realNow := time.Now(); c.now.After(realNow) {
		if c.isClockStopped && c.now.Sub(realNow) > time.Second {
			c.Warn("--now %s is in the future, so only what is over by the real clock is forgotten", c.local(c.now))
		}
		c.now = realNow.In(c.now.Location())
	}
	var forgotten int
	err := c.update(func(plan *reservation.Plan) error {
		evicted := len(plan.Evicted())
		forgotten = len(plan.Expire())
		forgotten += evicted - len(plan.Evicted())
		return nil
	})
	if err != nil {
		return err
	}
	if c.WantsJSON {
		return c.Out.JSON(map[string]int{"forgotten": forgotten})
	}
	c.Out.Linef("forgot %s", output.Count(forgotten, "booking"))
	return nil
}
