package calendar

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/sdk/v1/reservation"
)

func (c *calendarApp) outageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "outage --from TIME --to TIME --less RESOURCES",
		Short: "Take capacity away for a time, and say whom that affects",
		Long: `Take some capacity away between two times. If what is booked then no longer
fits, bookings that have not started move where they can. Then the least important
give way: one that is running keeps its resources until they are lacking, a
repeating one skips those occurrences, and any other is evicted. The answer lists
each of them, and so does "list". --dry-run shows that beforehand.

The outage gets an id like outage_1. To end it, give that to "cancel".`,
		Example: `  allot calendar outage --from 'saturday 8:00' --to 'saturday 12:00' --less gpus:8 --dry-run
  allot calendar outage --for 2d --less 'gpus:8; cpus:64' --name 'node 3 is down'`,
		Args: flagsOnly,
	}
	var outage reservation.Outage
	var length time.Duration
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.String("from", "", "start at this `time` (default now)")
	flags.String("to", "", "end at this `time`")
	lengthFlag(cmd, &length, "for", "end after this `length`, in place of --to")
	amountsFlag(cmd, &outage.Less, "less", "the `resources` that are away")
	flags.StringVar(&outage.Name, "name", "", "a `label` to know the outage by")
	isDryRun := flags.Bool("dry-run", false, "say what would happen, and change nothing")

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := needFlags(cmd, "less"); err != nil {
			return err
		}
		if err := needOneFlag(cmd, "to", "for"); err != nil {
			return err
		}
		outage.Start, outage.End, err = c.rangeFlags(cmd, "from", "to")
		if err != nil {
			return err
		}
		if outage.End.IsZero() {
			outage.End = outage.Start.Add(length)
		}
		if !outage.End.After(c.now) {
			return fmt.Errorf("the outage would end at %s, which has passed", c.local(outage.End))
		}
		return c.addOutage(outage, *isDryRun)
	}
	return cmd
}

func (c *calendarApp) addOutage(outage reservation.Outage, isDryRun bool) error {
	var changes []reservation.Change
	err := c.change(isDryRun, func(plan *reservation.Plan) (err error) {
		if lacking := lackingResource(outage.Less, plan.Config().Capacity); lacking != "" {
			return errors.New("--less: " + lacking)
		}
		c.Doing("making room for the outage")
		outage, changes, err = plan.AddOutage(outage)
		return err
	})
	if err != nil {
		return err
	}
	if c.WantsJSON {
		printed := outageReportJSON{c.newOutageJSON(outage), c.newChangesJSON(changes)}
		if isDryRun {
			printed.ID = ""
		}
		return c.Out.JSON(printed)
	}
	if isDryRun {
		c.Out.Linef("the outage would take away %s", c.describeOutage(outage))
	} else {
		c.Out.Linef("%s takes away %s", calendarview.OutageID(outage), c.describeOutage(outage))
	}
	c.printChanges(changes)
	if isDryRun {
		c.Out.Linef(dryRunNotice)
	}
	return nil
}

// An outageReportJSON is an outage, with what adding or cancelling it did.
type outageReportJSON struct {
	outageJSON
	Changes []changeJSON `json:"changes"`
}

func (c *calendarApp) cancelOutage(typed string) error {
	var outage reservation.Outage
	var changes []reservation.Change
	err := c.update(func(plan *reservation.Plan) (err error) {
		outage, err = findOutage(plan, typed)
		if err != nil {
			return err
		}
		c.Doing("giving back what the outage took")
		changes, err = plan.CancelOutage(outage.ID)
		return err
	})
	if err != nil {
		return err
	}
	if c.WantsJSON {
		return c.Out.JSON(outageReportJSON{c.newOutageJSON(outage), c.newChangesJSON(changes)})
	}
	c.Out.Linef("cancelled %s: %s", typed, c.describeOutage(outage))
	c.printChanges(changes)
	return nil
}

// findOutage returns the outage whose id was typed.
func findOutage(plan *reservation.Plan, typed string) (reservation.Outage, error) {
	for _, outage := range plan.Outages() {
		if calendarview.OutageID(outage) == typed {
			return outage, nil
		}
	}
	return reservation.Outage{}, fmt.Errorf("there is no outage %.80q; \"allot calendar list\" shows their ids", typed)
}
