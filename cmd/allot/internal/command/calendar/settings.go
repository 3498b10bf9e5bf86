package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/units"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// defaultMaxPeriod lets a booking repeat every day, week, fortnight or four weeks.
const defaultMaxPeriod = 28 * 24 * time.Hour

// calendarSettings are the flags of "init" and "set". A zero field was not given.
type calendarSettings struct {
	// capacity is limits, and not quantities, because those keep an amount of zero.
	capacity              sdk.ResourceLimits
	userPeak, userAverage float64
	userWindow, maxPeriod time.Duration
}

func settingsFlags(cmd *cobra.Command) *calendarSettings {
	s := &calendarSettings{}
	cmd.Flags().SortFlags = false
	cmd.Flags().Func("capacity", "the `resources` to be booked, like 'cpus:256; gpus:32; mem:2TiB'", func(text string) (err error) {
		if !s.capacity.IsUnlimited() {
			return errors.New("the flag is given twice; list the resources in one")
		}
		s.capacity, err = sdk.ParseLimitsWithUnits(text)
		if err == nil && s.capacity.IsUnlimited() {
			return errors.New("it names no resource")
		}
		return err
	})
	percentFlag(cmd, &s.userPeak, "user-peak", "the `percent` of each resource that one user may hold at once; 100 is no limit")
	percentFlag(cmd, &s.userAverage, "user-average", "the `percent` that one user may hold on average over --user-window")
	lengthFlag(cmd, &s.userWindow, "user-window", "the `length` of time over which a user's average is taken (at first 1d)")
	lengthFlag(cmd, &s.maxPeriod, "max-period", "the `length` that every repeat must divide (at first 28d)")
	return s
}

func percentFlag(cmd *cobra.Command, percent *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		digits, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
		value, err := strconv.ParseFloat(digits, 64)
		if isInRange := value >= 0.001 && value <= 100; err != nil || !isInRange {
			return errors.New("it must be a percentage above 0 and up to 100, like 50%")
		}
		if value < 1 && !hasSign {
			return fmt.Errorf("that could be a fraction or a percentage; write %.4g%% or %s%%", value*100, digits)
		}
		*percent = value
		return nil
	})
}

func (s *calendarSettings) isEmpty() bool {
	return s.capacity.IsUnlimited() && s.userPeak == 0 && s.userAverage == 0 && s.userWindow == 0 && s.maxPeriod == 0
}

// appliedTo returns config with the settings that were given. A resource that
// they do not name keeps its capacity.
func (s *calendarSettings) appliedTo(config reservation.Config) (reservation.Config, error) {
	thousandths := map[string]int64{}
	for name := range config.Capacity.All() {
		thousandths[name] = config.Capacity.Thousandths(name)
	}
	for name := range s.capacity.All() {
		thousandths[name], _ = s.capacity.Thousandths(name)
	}
	capacity, err := sdk.QuantitiesFromThousandths(thousandths)
	if err == nil && capacity.IsEmpty() {
		err = errors.New("--capacity would leave nothing to book")
	}
	config.Capacity = capacity
	config.UserPeakPercent = cmp.Or(s.userPeak, config.UserPeakPercent)
	config.UserAveragePercent = cmp.Or(s.userAverage, config.UserAveragePercent)
	config.UserWindow = cmp.Or(s.userWindow, config.UserWindow)
	config.MaxPeriod = cmp.Or(s.maxPeriod, config.MaxPeriod)
	return config, err
}

func (c *calendarApp) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init --capacity RESOURCES",
		Short: "Make a new calendar",
		Long:  `Make a new calendar, with no bookings. It never replaces a file that has anything in it.`,
		Example: `  allot calendar init --state team.calendar --capacity 'cpus:256; gpus:32'
  allot calendar init --capacity 'gpus:32' --user-peak 50% --user-average 25% --user-window 7d`,
		Args: flagsOnly,
	}
	settings := settingsFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := needFlags(cmd, "capacity"); err != nil {
			return err
		}
		config, err := settings.appliedTo(reservation.Config{MaxPeriod: defaultMaxPeriod, Now: c.clock})
		if err != nil {
			return err
		}
		plan, err := reservation.New(config)
		if err != nil {
			return err
		}
		if err := c.create(plan); err != nil {
			return err
		}
		if c.WantsJSON {
			return c.Out.JSON(newSettingsJSON(plan.Config()))
		}
		c.printSettings(plan.Config())
		return nil
	}
	return cmd
}

func (c *calendarApp) create(plan *reservation.Plan) error {
	err := calendar.Create(c.path, plan)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and is left as it is; name a new file with --state", c.path)
	}
	return err
}

func (c *calendarApp) setCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set",
		Short: "Show or change the capacity and the users' limits",
		Long: `Change the capacity or the users' limits from now on. With no flags, show them.

A resource that --capacity does not name keeps its amount; to remove one, set it
to 0. Bookings that no longer fit are moved, cut short or evicted, and the answer
lists them. For capacity that will come back, use "outage".`,
		Example: `  allot calendar set --capacity gpus:40
  allot calendar set --user-peak 50% --dry-run`,
		Args: flagsOnly,
	}
	settings := settingsFlags(cmd)
	isDryRun := cmd.Flags().Bool("dry-run", false, "say what would happen, and change nothing")
	cmd.RunE = func(*cobra.Command, []string) error { return c.set(settings, *isDryRun) }
	return cmd
}

func (c *calendarApp) set(settings *calendarSettings, isDryRun bool) error {
	var config reservation.Config
	var changes []reservation.Change
	err := c.change(isDryRun || settings.isEmpty(), func(plan *reservation.Plan) (err error) {
		config = plan.Config()
		if settings.isEmpty() {
			return nil
		}
		config, err = settings.appliedTo(config)
		if err != nil {
			return err
		}
		c.Doing("fitting the bookings to the new settings")
		changes, err = plan.Reconfigure(config)
		return err
	})
	if err != nil {
		return err
	}
	if c.WantsJSON {
		return c.Out.JSON(struct {
			settingsJSON
			Changes []changeJSON `json:"changes"`
		}{newSettingsJSON(config), c.newChangesJSON(changes)})
	}
	c.printSettings(config)
	if !settings.isEmpty() {
		c.printChanges(changes)
	}
	if isDryRun {
		c.Out.Linef(dryRunNotice)
	}
	return nil
}

type settingsJSON struct {
	Capacity           sdk.ResourceQuantities `json:"capacity"`
	UserPeakPercent    float64                `json:"user_peak_percent"`
	UserAveragePercent float64                `json:"user_average_percent"`
	UserWindowMS       int64                  `json:"user_window_ms"`
	MaxPeriodMS        int64                  `json:"max_period_ms"`
}

func newSettingsJSON(config reservation.Config) settingsJSON {
	return settingsJSON{
		Capacity:           config.Capacity,
		UserPeakPercent:    config.UserPeakPercent,
		UserAveragePercent: config.UserAveragePercent,
		UserWindowMS:       config.UserWindow.Milliseconds(),
		MaxPeriodMS:        config.MaxPeriod.Milliseconds(),
	}
}

func (c *calendarApp) printSettings(config reservation.Config) {
	c.Out.Linef("the capacity is %v", config.Capacity)
	c.Out.Linef("one user may hold %s", cmp.Or(calendarview.Limits(config), "all of it"))
	c.Out.Linef("a repeat must divide %s", units.FormatLength(config.MaxPeriod))
}
