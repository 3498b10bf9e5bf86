package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A bookRequest is what "allot calendar book" is asked for.
type bookRequest struct {
	user       string
	stage      reservation.Stage
	definition reservation.Definition
	repeat     when.Repeat
	isDryRun   bool
}

func (c *calendarApp) bookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "book --size RESOURCES --for LENGTH",
		Short: "Book containers that start together, as early as they can",
		Long: `Book containers that all start together, as early as there is room for them.
If they cannot have ended by --by, nothing is booked, the exit code is 1, and
the answer says when they would fit.

--every repeats the booking after a length of time, or on some days of each week:
weekdays, weekends, or a list like mon,wed,fri. --after and --by then bound the
first occurrence. A repeat of whole days keeps its local time when the clocks
change. In an hour that they skip it starts that much later, and in one that comes
twice it takes the first.`,
		Example: `  allot calendar book --user ana --size 'gpus:1; cpus:4' --count 8 --for 6h
  allot calendar book --size gpus:4 --for 90m --after 'tomorrow 9:00' --by 'tomorrow 18:00'
  allot calendar book --name class --size gpus:8 --for 2h --after 'monday 10:00' --every 7d
  allot calendar book --size gpus:2 --for 8h --after 9:00 --every weekdays --until 2027-07-01`,
		Args: flagsOnly,
	}
	var request bookRequest
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.user, "user", "", "the `name` of the booking's owner (default your login name)")
	amountsFlag(cmd, &request.stage.Size, "size", "the `resources` of one container, like 'gpus:1; mem:16GiB'")
	flags.IntVar(&request.stage.Containers, "count", 1, "the `number` of containers")
	lengthFlag(cmd, &request.stage.Duration, "for", "the `length` of the booking, like 6h")
	flags.String("after", "", "start no earlier than this `time` (default now)")
	flags.String("by", "", "end no later than this `time`")
	flags.Func("every", "repeat after this `length`, like 7d, or on these days, like weekdays or mon,thu", func(text string) (err error) {
		request.repeat, err = when.ParseRepeat(text)
		return err
	})
	flags.String("until", "", "with --every, have no occurrence end after this `time`")
	flags.StringVar(&request.definition.Name, "name", "", "a `label` to know the booking by")
	flags.Int32Var(&request.definition.Priority, "priority", 0, "when capacity is lost, a larger `number` is evicted first")
	flags.BoolVar(&request.isDryRun, "dry-run", false, "say what would be booked, and book nothing")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := c.completeRequest(cmd, &request); err != nil {
			return err
		}
		return c.book(request)
	}
	return cmd
}

// completeRequest checks the flags, and fills in the rest of the definition.
func (c *calendarApp) completeRequest(cmd *cobra.Command, request *bookRequest) (err error) {
	if err := needFlags(cmd, "size", "for"); err != nil {
		return err
	}
	if !cmd.Flags().Changed("user") {
		request.user = loginName()
	}
	stage, definition := &request.stage, &request.definition
	definition.Period, definition.Days = request.repeat.Period, request.repeat.Days
	switch {
	case strings.TrimSpace(request.user) == "":
		return cli.UsageErrorf("missing --user")
	case stage.Containers < 1 || stage.Containers > math.MaxInt32:
		return cli.UsageErrorf("--count is %d, and must be from 1 to %d", stage.Containers, math.MaxInt32)
	case definition.Period == 0 && cmd.Flags().Changed("until"):
		return cli.UsageErrorf("--until ends a repeat, so it needs --every; for when one booking must have ended, use --by")
	case definition.Period != 0 && definition.Period < stage.Duration:
		return cli.UsageErrorf("--for %s is longer than --every %s", units.FormatLength(stage.Duration), units.FormatLength(definition.Period))
	}
	stage.Gang = stage.Containers
	definition.Stages = reservation.AllOf(*stage)
	definition.Earliest = true

	definition.Arrival, definition.Deadline, err = c.rangeFlags(cmd, "after", "by")
	if err != nil {
		return err
	}
	if definition.Period != 0 {
		return c.completeRepeat(cmd, request)
	}
	if definition.Arrival.Before(c.now) {
		c.Warn("--after %s has passed, so the search starts now", c.local(definition.Arrival))
		definition.Arrival = c.now
	}
	return nil
}

// completeRepeat has a repeat begin at its next occurrence, and keep its local time.
func (c *calendarApp) completeRepeat(cmd *cobra.Command, request *bookRequest) (err error) {
	definition, repeat := &request.definition, request.repeat
	asked := definition.Arrival
	definition.Arrival = repeat.Next(asked, c.now)
	if asked.Before(c.now) {
		c.Warn("--after %s has passed, so the repeat begins with its next occurrence, %s", c.local(asked), c.local(definition.Arrival))
	}
	// An end that belongs to the first occurrence goes with it.
	isLeftBehind := !definition.Deadline.IsZero() && !definition.Deadline.After(definition.Arrival)
	if window := definition.Deadline.Sub(asked); isLeftBehind && window <= repeat.Period {
		definition.Deadline = definition.Arrival.Add(window)
	}
	definition.Until, err = c.endFlag(cmd, "until", definition.Arrival)
	if err != nil {
		return err
	}
	for _, end := range []struct {
		flag string
		at   time.Time
	}{{"by", definition.Deadline}, {"until", definition.Until}} {
		if !end.at.IsZero() && !end.at.After(definition.Arrival) {
			return fmt.Errorf("--%s is %s, which is not after the first occurrence could start, %s", end.flag, c.local(end.at), c.local(definition.Arrival))
		}
	}

	// What never pauses has no time of day to keep, and where clocks never change a fixed period keeps it.
	_, nextClockChange := definition.Arrival.ZoneBounds()
	followsClocks := repeat.KeepsTimeOfDay() && request.stage.Duration < repeat.Period && !nextClockChange.IsZero()
	if followsClocks || len(repeat.Days) > 0 {
		definition.Zone = c.now.Location()
	}
	return nil
}

func (c *calendarApp) book(request bookRequest) error {
	var booking reservation.Booking
	err := c.change(request.isDryRun, func(plan *reservation.Plan) (err error) {
		c.Doing("searching for room")
		booking, err = request.submit(plan)
		refusal := new(reservation.Refusal)
		if errors.As(err, &refusal) && refusal.Reason == reservation.WindowOverPeriod && len(request.repeat.Days) == 0 {
			// The shortest day of the year is too short for it, so it gets a fixed period and a warning.
			request.definition.Zone = nil
			booking, err = request.submit(plan)
		}
		if errors.As(err, &refusal) {
			return c.explainRefusal(plan, request, refusal)
		}
		return err
	})
	if err != nil {
		return c.printRefusal(err)
	}

	row := calendarview.NewRow(booking, c.now)
	if notice := row.ClockChange(); notice != "" {
		c.Warn("%s", notice)
	}
	switch {
	case c.WantsJSON:
		return c.Out.JSON(newBookingJSON(row))
	case request.isDryRun:
		c.Out.Line(output.Yellow.Text("would book "), output.Textf("for %s: %s", booking.User(), describeRow(row)))
	default:
		c.Out.Line(output.Green.Text("booked "), output.Textf("%v for %s: %s", booking.ID(), booking.User(), describeRow(row)))
	}
	return nil
}

func (r bookRequest) submit(plan *reservation.Plan) (reservation.Booking, error) {
	if r.isDryRun {
		return plan.DryRun(r.user, r.definition)
	}
	return plan.Submit(plan.NewID(), r.user, r.definition)
}

// explainRefusal returns a *calendarRefusal that says when the request would
// fit, or a plain error if the request itself is at fault.
func (c *calendarApp) explainRefusal(plan *reservation.Plan, request bookRequest, refusal *reservation.Refusal) error {
	config := plan.Config()
	switch refusal.Reason {
	case reservation.PeriodNotDivisor:
		return fmt.Errorf("--every %s does not divide the calendar's longest period, %s; choose one that does, or change that with: allot calendar set --max-period",
			request.repeat, units.FormatLength(config.MaxPeriod))
	case reservation.BadDefinition, reservation.WindowOverPeriod:
		return refusal
	}

	explained := newCalendarRefusal(refusal)
	if lacking := lackingResource(request.stage.Size, config.Capacity); lacking != "" {
		explained.Detail = lacking
	}
	unhurried := request.definition
	unhurried.Deadline = time.Time{}
	later, err := plan.DryRun(request.user, unhurried)
	if err != nil {
		explained.Advice = "it would not fit at any later time either"
		if last := new(reservation.Refusal); errors.As(err, &last) && last.Reason == reservation.SearchLimit {
			explained.Advice = "the search for a later time gave up, though there may be one"
		}
		return explained
	}

	row := calendarview.NewRow(later, c.now)
	explained.Detail = fmt.Sprintf("it cannot end by %s: %s", c.local(request.definition.Deadline), explained.Detail)
	explained.Advice = fmt.Sprintf("it would fit from %s to %s", when.Format(row.Start), when.Format(row.End))
	explained.WouldFit = &timeRangeJSON{row.Start, row.End}
	return explained
}

// A calendarRefusal is the answer no. It is an error so that it undoes the change that it ends.
type calendarRefusal struct {
	Refused  bool               `json:"refused"`
	Reason   reservation.Reason `json:"reason"`
	Resource string             `json:"resource,omitempty"`
	Detail   string             `json:"detail"`
	Advice   string             `json:"advice,omitempty"`
	WouldFit *timeRangeJSON     `json:"would_fit,omitempty"`
}

func newCalendarRefusal(refusal *reservation.Refusal) *calendarRefusal {
	// The command's bookings have one stage, and its users never meet the word.
	detail := strings.TrimPrefix(refusal.Detail, "stage 0: ")
	return &calendarRefusal{Refused: true, Reason: refusal.Reason, Resource: refusal.Resource, Detail: detail}
}

func (r *calendarRefusal) Error() string { return r.Detail }

// printRefusal prints err and returns errNo if it is a refusal. Otherwise it returns err.
func (c *calendarApp) printRefusal(err error) error {
	refusal := new(calendarRefusal)
	if !errors.As(err, &refusal) {
		return err
	}
	if c.WantsJSON {
		return cmp.Or(c.Out.JSON(refusal), cli.ErrNo)
	}
	c.Out.Line(output.Red.Text("refused: "), output.Text(refusal.Detail))
	if refusal.Advice != "" {
		c.Out.Linef("%s", refusal.Advice)
	}
	return cli.ErrNo
}
