package calendar

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/internal/syntax/when"
	sdk "github.com/allot/allot/sdk/v1"
)

// timeFlag reads a flag that is a time. That happens after parsing the command
// line, since a time like +2h depends on --now.
func (c *calendarApp) timeFlag(cmd *cobra.Command, name string, otherwise time.Time) (time.Time, error) {
	if !cmd.Flags().Changed(name) {
		return otherwise, nil
	}
	return c.endFlag(cmd, name, time.Time{})
}

// endFlag reads a flag that is the end of a range, and counts from its start. It is
// zero unless it is given.
func (c *calendarApp) endFlag(cmd *cobra.Command, name string, start time.Time) (time.Time, error) {
	if !cmd.Flags().Changed(name) {
		return time.Time{}, nil
	}
	parsed, err := when.ParseEnd(cmd.Flag(name).Value.String(), start, c.now)
	if err != nil {
		return time.Time{}, fmt.Errorf("--%s: %w", name, err)
	}
	return parsed, nil
}

// rangeFlags reads two flags that are times, of which the second must be the
// later. The first is now unless it is given, and the second is zero.
func (c *calendarApp) rangeFlags(cmd *cobra.Command, startName, endName string) (start, end time.Time, err error) {
	start, err = c.timeFlag(cmd, startName, c.now)
	if err != nil {
		return start, end, err
	}
	end, err = c.endFlag(cmd, endName, start)
	if err == nil && !end.IsZero() && !end.After(start) {
		err = fmt.Errorf("--%s is %s, which is not after --%s, %s", endName, c.local(end), startName, c.local(start))
	}
	return start, end, err
}

// lengthFlag adds a flag that is a positive length of time. It stays zero unless it is given.
func lengthFlag(cmd *cobra.Command, length *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*length, err = when.BookableLength(text)
		return err
	})
}

// amountsFlag adds a flag that is amounts of resources, of which one at least is not zero.
func amountsFlag(cmd *cobra.Command, amounts *sdk.ResourceQuantities, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if !amounts.IsEmpty() {
			return errors.New("the flag is given twice; list the resources in one, like 'gpus:1; cpus:4'")
		}
		*amounts, err = sdk.ParseQuantitiesWithUnits(text)
		if err == nil && amounts.IsEmpty() {
			return errors.New("it needs some amount, like 'gpus:1; cpus:4'")
		}
		return err
	})
}

// needFlags says which of the named flags are missing.
func needFlags(cmd *cobra.Command, names ...string) error {
	var missing []string
	for _, name := range names {
		if !cmd.Flags().Changed(name) {
			missing = append(missing, "--"+name)
		}
	}
	if len(missing) > 0 {
		return cli.UsageErrorf("missing %s", strings.Join(missing, " and "))
	}
	return nil
}

// needOneFlag wants exactly one of the named flags.
func needOneFlag(cmd *cobra.Command, names ...string) error {
	given := 0
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			given++
		}
	}
	if given != 1 {
		return cli.UsageErrorf("give exactly one of --%s", strings.Join(names, ", --"))
	}
	return nil
}

// flagsOnly refuses arguments, which are most often half of a time that lacks its quotes.
func flagsOnly(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return cli.UsageErrorf("unexpected argument %.80q; put quotes around a value that has spaces", args[0])
	}
	return nil
}

// lackingResource says which of the amounts the capacity has none of, or returns "".
func lackingResource(amounts, capacity sdk.ResourceQuantities) string {
	var known []string
	for name := range capacity.All() {
		known = append(known, name)
	}
	for name := range amounts.All() {
		if capacity.Thousandths(name) > 0 {
			continue
		}
		sentence := fmt.Sprintf("the calendar has no %.80q; its capacity is %v", name, capacity)
		if near := sdk.SuggestName(name, known...); capacity.Thousandths(near) > 0 {
			sentence += fmt.Sprintf(" (did you mean %s?)", near)
		}
		return sentence
	}
	return ""
}
