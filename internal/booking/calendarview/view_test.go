package calendarview

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

const day = 24 * time.Hour

// A team is a plan of 8 gpus, whose clock stands at 08:00 in Berlin, three days before the clocks go forward.
type team struct {
	*testing.T
	plan *reservation.Plan
	now  time.Time
}

func newTeam(t *testing.T) team {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 3, 25, 8, 0, 0, 0, berlin)
	plan, err := reservation.New(reservation.Config{
		Capacity: sdk.MustParseQuantities("gpus:8; mem:1572864"), Now: func() time.Time { return now },
	})
	if err != nil {
		t.Fatal(err)
	}
	return team{t, plan, now}
}

// book takes 4 gpus.
func (t team) book(user string, after, length, period time.Duration) reservation.Booking {
	t.Helper()
	stage := reservation.Stage{Size: sdk.MustParseQuantities("gpus:4"), Containers: 1, Gang: 1, Duration: length}
	definition := reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true, Arrival: t.now.Add(after), Period: period}
	booking, err := t.plan.Submit(t.plan.NewID(), user, definition)
	if err != nil {
		t.Fatal(err)
	}
	return booking
}

func (t team) loseEverything(after, length time.Duration) {
	t.Helper()
	start := t.now.Add(after)
	if _, _, err := t.plan.AddOutage(reservation.Outage{Start: start, End: start.Add(length), Less: sdk.MustParseQuantities("gpus:8")}); err != nil {
		t.Fatal(err)
	}
}

func (t team) picture(selection Selection) string {
	t.Helper()
	selection.Now = t.now
	picture := NewPicture(t.plan, New(t.plan, selection))
	svg, err := picture.SVG()
	if err == nil {
		err = xml.Unmarshal(svg, new(struct{}))
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(svg)
}

func (t team) wantParts(text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestSelection(t *testing.T) {
	team := newTeam(t)
	team.book("late", 30*time.Hour, time.Hour, 0)
	team.book("daily", time.Hour, time.Hour, day)
	team.book("early", 0, 4*time.Hour, 0)
	now := team.now.Add(3 * time.Hour)
	for want, selection := range map[string]Selection{
		"early 25 08 running, daily 26 09 upcoming, late 26 14 upcoming": {From: now},
		"early 25 08 running, daily 25 09 over":                          {To: now},
		"daily 28 10 upcoming":                                           {From: now.Add(2 * day)},
		"late 26 14 upcoming":                                            {User: "late"},
	} {
		selection.Now = now
		var got []string
		for _, row := range New(team.plan, selection).Rows {
			got = append(got, row.Title()+row.Start.Format(" 02 15 ")+string(row.State))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestClockChangeIsNamedOnlyWhereItShiftsARepeat(t *testing.T) {
	team := newTeam(t)
	daily := NewRow(team.book("ana", time.Hour, time.Hour, day), team.now)
	team.wantParts(daily.ClockChange(), "fixed 1d", "2027-03-25 09:00 CET", "2027-03-28 10:00 CEST")
	for _, period := range []time.Duration{0, 30 * time.Minute} {
		if notice := NewRow(team.book("ben", 0, time.Minute, period), team.now).ClockChange(); notice != "" {
			t.Errorf("every %v: %s", period, notice)
		}
	}
}

func TestPictureShowsBookingsOutagesAndLoad(t *testing.T) {
	team := newTeam(t)
	team.wantParts(team.picture(Selection{}), "Nothing is booked.", "1.5 TiB")

	daily := team.book("ana", time.Hour, time.Hour, day)
	team.book("ben", time.Hour, time.Hour, 0)
	team.loseEverything(day, 4*time.Hour)
	team.wantParts(team.picture(Selection{}),
		daily.ID().String(), "2027-03-25 09:00 CET", "every 1d, 1 skipped", `fill="none" stroke-dasharray`, "outage_1", "at most 8 booked")
}

func TestPictureOfManyOccurrencesStaysSmall(t *testing.T) {
	team := newTeam(t)
	team.book("ana", 0, time.Second, time.Minute)
	for _, length := range []time.Duration{30 * day, 200 * 365 * day} {
		if drawn := team.picture(Selection{To: team.now.Add(length)}); len(drawn) > 30_000 {
			t.Errorf("over %v the picture has %d bytes", length, len(drawn))
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	team := newTeam(t)
	team.book("</title><script>\"\x00\x1b\u202e"+strings.Repeat("長", 50), 0, time.Hour, 0)
	if drawn := team.picture(Selection{}); strings.Contains(drawn, "<script") || strings.ContainsAny(drawn, "\x00\x1b\u202e") {
		t.Errorf("the picture has raw text:\n%s", drawn)
	}
}

func TestLoadShowsShortPeaksAndOutages(t *testing.T) {
	team := newTeam(t)
	team.book("ana", day, time.Second, 0)
	team.loseEverything(2*day, time.Second)
	picture := NewPicture(team.plan, New(team.plan, Selection{Now: team.now, From: team.now, To: team.now.Add(30 * day)}))
	d := drawing{view: picture, axis: timeAxis{picture.start, picture.end}}
	booked, available := d.columns("gpus", 8)
	if peak, outage := slices.Index(booked, 4), slices.Index(available, 0); peak != plotWidth/30 || outage != 2*plotWidth/30 {
		t.Errorf("the peak is in column %d, and the outage in %d", peak, outage)
	}
}

func TestTicksStayOnRoundLocalTimes(t *testing.T) {
	start := newTeam(t).now.Add(2 * day)
	var got []string
	for _, mark := range (timeAxis{start, start.Add(40 * time.Hour)}).ticks() {
		got = append(got, strings.TrimSpace(mark.context+" "+mark.label))
	}
	if want := "Sat 27 Mar 12:00, 18:00, Sun 28 Mar 00:00, 06:00, 12:00, 18:00, Mon 29 Mar 00:00"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestLimits(t *testing.T) {
	config := reservation.Config{UserPeakPercent: 50, UserAveragePercent: 12.5, UserWindow: 7 * day}
	if got, want := Limits(config), "50% of the capacity at any moment, and 12.5% on average over any 7d"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatHappenedToABookingStaysInView(t *testing.T) {
	team := newTeam(t)
	stage := reservation.Stage{Size: sdk.MustParseQuantities("gpus:4"), Containers: 1, Gang: 1, Duration: time.Hour}
	bound := reservation.Definition{Stages: reservation.AllOf(stage), Arrival: team.now.Add(5 * time.Hour), Deadline: team.now.Add(6 * time.Hour)}
	if _, err := team.plan.Submit(team.plan.NewID(), "cy", bound); err != nil {
		t.Fatal(err)
	}
	team.book("ana", 0, 4*time.Hour, 0)
	team.book("ben", 3*time.Hour, time.Hour, 0)
	team.loseEverything(time.Hour, 5*time.Hour)

	var got []string
	later := team.now.Add(2 * time.Hour)
	for _, row := range New(team.plan, Selection{Now: later, From: later}).Rows {
		event := Describe(row.Booking.History()[0], FullClock{later.Location()})
		event = strings.NewReplacer("2027-03-25 ", "", ":00 CET", "").Replace(event)
		got = append(got, fmt.Sprint(row.Title(), " ", row.Holds(), " ", row.State, row.Marks(), " ", event))
	}
	want := []string{
		"ana gpus:4 over[cut short] cut short on 08 for outage_1: it lost 09 to 12",
		"cy gpus:4 evicted[] evicted on 08 for outage_1: it lost 13 to 14",
		"ben gpus:4 upcoming[moved] moved on 08 for outage_1: it had 11 to 12",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestABookingInTwoPartsShowsItsBreak(t *testing.T) {
	team := newTeam(t)
	team.loseEverything(time.Hour, 2*time.Hour)
	stage := reservation.Stage{Size: sdk.MustParseQuantities("gpus:8"), Containers: 2, Gang: 1, Duration: time.Hour}
	booking, err := team.plan.Submit(team.plan.NewID(), "ana", reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true})
	if err != nil {
		t.Fatal(err)
	}
	row := NewRow(booking, team.now.Add(2*time.Hour))
	parts, bars := row.Parts(), row.Bars(team.now, team.now.Add(day), 10)
	if row.State != Paused || len(parts) != 2 || parts[0].End.Hour() != 9 || parts[1].Start.Hour() != 11 || len(bars) != 2 {
		t.Errorf("it is %s, with the parts %v and the bars %v", row.State, parts, bars)
	}
}
