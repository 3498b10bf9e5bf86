package calendar

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/system/atomicfile"
	"github.com/allot/allot/sdk/v1/reservation"
)

const maxSnapshotMiB = 256

func (c *calendarApp) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export FILE",
		Short: "Write the calendar as a plan snapshot",
		Long: `Write the whole calendar as a plan snapshot, which "import" and the SDK's
reservation.Load read. That is the way to back up a calendar that is in use.
It replaces no file but an earlier snapshot. The FILE - is standard output.`,
		Example: `  allot calendar export backup.snapshot`,
		Args:    cli.NeedArgs("FILE"),
		RunE:    func(_ *cobra.Command, args []string) error { return c.export(args[0]) },
	}
}

func (c *calendarApp) export(path string) error {
	switch {
	case path == "-" && (c.Out.Terminal() || c.WantsJSON):
		return cli.UsageErrorf("a snapshot is neither text nor JSON; name a file for it")
	case path != "-" && c.In.IsInput(path):
		return fmt.Errorf("%s is the calendar itself; name another file", path)
	}
	if err := checkReplaceable(path); err != nil {
		return err
	}
	var snapshot bytes.Buffer
	var contents snapshotContents
	err := c.view(func(plan *reservation.Plan) error {
		contents = contentsOfPlan(plan)
		return plan.Save(&snapshot)
	})
	if err != nil {
		return err
	}
	if path == "-" {
		c.Out.Raw(snapshot.Bytes())
		return nil
	}
	if err := atomicfile.Replace(path, snapshot.Bytes(), 0o666); err != nil {
		return fmt.Errorf("save the snapshot: %w", err)
	}
	return c.printContents("exported", contents)
}

// checkReplaceable refuses a file that has anything in it but a snapshot.
func checkReplaceable(path string) error {
	if info, missing := os.Stat(path); path == "-" || missing != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // There is nothing to lose, and writing says what else is wrong.
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	_, err = reservation.Load(file, nil)
	if errors.Is(err, reservation.ErrBadSnapshot) {
		return fmt.Errorf("%s exists and is not a whole snapshot, so it is left as it is; name another file", path)
	}
	return err
}

func (c *calendarApp) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Make a new calendar from a plan snapshot",
		Long: `Make a new calendar from a plan snapshot, which "export" or the SDK's Plan.Save
wrote. It takes the place of "init", and like it never replaces a file that has
anything in it. The FILE - is standard input.`,
		Example: `  allot calendar import backup.snapshot --state restored.calendar`,
		Args:    cli.NeedArgs("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := c.In.Bytes(args[0], maxSnapshotMiB)
			if err != nil {
				return err
			}
			c.Doing("checking %s", file.Name)
			plan, err := reservation.Load(bytes.NewReader(file.Data), c.clock)
			if err != nil {
				return file.Wrap(err)
			}
			if err := c.create(plan); err != nil {
				return err
			}
			return c.printContents("imported", contentsOfPlan(plan))
		},
	}
}

// snapshotContents counts what was exported or imported.
type snapshotContents struct {
	Bookings int `json:"bookings"`
	Outages  int `json:"outages"`
}

func contentsOfPlan(plan *reservation.Plan) snapshotContents {
	return snapshotContents{len(plan.List(time.Time{}, time.Time{})), len(plan.Outages())}
}

func (c *calendarApp) printContents(verb string, contents snapshotContents) error {
	if c.WantsJSON {
		return c.Out.JSON(contents)
	}
	c.Out.Linef("%s %s and %s", verb, output.Count(contents.Bookings, "booking"), output.Count(contents.Outages, "outage"))
	return nil
}
