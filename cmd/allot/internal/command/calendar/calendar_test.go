package calendar

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

// calendarNow is 09:00 on a Friday in Berlin, where the calendar's tests take place.
const calendarNow = "2027-01-15T08:00:00Z"

// A testCalendar runs subcommands on one file, at one time.
type testCalendar struct {
	t         testing.TB
	path, now string
}

func newTestCalendar(t testing.TB, capacity string) testCalendar {
	t.Helper()
	t.Setenv("TZ", "Europe/Berlin")
	c := testCalendar{t, filepath.Join(t.TempDir(), "team.calendar"), calendarNow}
	if capacity != "" {
		c.run("init", "--capacity", capacity).Exits(cli.ExitYes)
	}
	return c
}

func (c testCalendar) at(now string) testCalendar {
	c.now = now
	return c
}

func (c testCalendar) args(args ...string) []string {
	return append([]string{"calendar", "--state", c.path, "--now", c.now}, args...)
}

func (c testCalendar) run(args ...string) clitest.Outcome {
	return allot.Run(c.t, "", c.args(args...)...)
}

// A printedBooking is the keys of --json that are promised to programs.
type printedBooking struct {
	ID, User   string
	Start, End time.Time
}

func (c testCalendar) book(user, size, length string, more ...string) printedBooking {
	c.t.Helper()
	args := append([]string{"book", "--json", "--user", user, "--size", size, "--for", length}, more...)
	return clitest.Decoded[printedBooking](c.run(args...).Exits(cli.ExitYes))
}

func (c testCalendar) bookings() []printedBooking {
	c.t.Helper()
	return clitest.Decoded[struct{ Bookings []printedBooking }](c.run("list", "--json").Exits(cli.ExitYes)).Bookings
}

// wantTimes checks the local day and time of each booking that is not over.
func (c testCalendar) wantTimes(want ...string) {
	c.t.Helper()
	var got []string
	for _, booking := range c.bookings() {
		got = append(got, booking.User+booking.Start.Format(" 2 15:04")+booking.End.Format("-15:04"))
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		c.t.Errorf("the bookings are %q, want %q", got, want)
	}
}

func TestCalendarBooksEverythingTogetherAsEarlyAsItCan(t *testing.T) {
	c := newTestCalendar(t, "cpus:64; gpus:8")
	c.run("list", "--json").Prints(`"bookings": []`)
	ana := c.book("ana", "gpus:1; cpus:4", "6h", "--count", "6")
	c.book("ben", "gpus:1", "1h", "--count", "4")
	c.book("cy", "gpus:2", "90m", "--after", "tomorrow 9:00")
	if dry := c.book("dee", "gpus:2", "1h", "--dry-run"); dry.ID != "" || !dry.Start.Equal(ana.Start) {
		t.Errorf("the dry run gave %+v", dry)
	}
	c.wantTimes("ana 15 09:00-15:00", "ben 15 15:00-16:00", "cy 16 09:00-10:30")
	c.run("free", "--to", "18:00").Exits(cli.ExitYes).Prints("2027-01-15 09:00 CET  2027-01-15 15:00 CET    40     2\n")
	c.run("list", "--user", "ben").Prints("2027-01-15 15:00 CET  2027-01-15 16:00 CET  gpus:4  upcoming\n")

	c.run("cancel", ana.ID).Exits(cli.ExitYes).Prints("cancelled " + ana.ID)
	c.run("cancel", ana.ID).Refuses("no booking " + ana.ID)
	if again := c.book("ana", "gpus:8", "1h"); again.ID == ana.ID || !again.Start.Equal(ana.Start) {
		t.Errorf("after %+v came %+v", ana, again)
	}
}

func TestCalendarRefusalSaysWhenItWouldFit(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	c.book("ana", "gpus:8", "6h")
	late := []string{"book", "--user", "ben", "--size", "gpus:1", "--for", "2h", "--by"}
	for _, by := range []string{"16:59", "+1h"} {
		c.run(append(late, by)...).Exits(cli.ExitNo).Prints("would fit from 2027-01-15 15:00 CET to 2027-01-15 17:00 CET")
	}
	c.run(append(late, "16:00", "--json")...).Exits(cli.ExitNo).Prints(`"reason": "no_room"`, `"start": "2027-01-15T15:00:00+01:00"`)
	c.run("book", "--user", "ben", "--size", "gpus:9", "--for", "1h").Exits(cli.ExitNo).Prints("not fit at any later time")
	c.run("book", "--user", "ben", "--size", "gpu:1", "--for", "1h").Exits(cli.ExitNo).Prints("did you mean gpus?")
	c.run(append(late, "17:00")...).Exits(cli.ExitYes)
	c.wantTimes("ana 15 09:00-15:00", "ben 15 15:00-17:00")
}

func TestCalendarExtendKeepsTheStart(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	ana := c.book("ana", "gpus:8", "2h")
	c.book("ben", "gpus:1", "1h", "--after", "14:30")
	c = c.at("2027-01-15 10:00")
	longer := clitest.Decoded[printedBooking](c.run("extend", ana.ID, "--more", "2h", "--json").Exits(cli.ExitYes))
	if longer.ID != ana.ID || !longer.Start.Equal(ana.Start) || longer.End.Sub(ana.End) != 2*time.Hour {
		t.Errorf("%+v became %+v", ana, longer)
	}
	c.run("extend", ana.ID, "--more", "2h").Exits(cli.ExitNo).Prints("could be extended to 2027-01-15 14:30 CET")
	c.run("extend", ana.ID, "--less", "1h", "--dry-run").Exits(cli.ExitYes).Prints("12:00 CET", "dry run")
	c.wantTimes("ana 15 09:00-13:00", "ben 15 14:30-15:30")
	c.run("extend", ana.ID, "--to", "now").Exits(cli.ExitYes)
	c.wantTimes("ben 15 14:30-15:30")
}

func TestCalendarOutageReportsWhomItAffects(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	daily := c.book("ops", "gpus:2", "1h", "--after", "12:00", "--every", "1d")
	bound := c.book("ana", "gpus:2", "2h", "--after", "tomorrow 12:00", "--by", "tomorrow 14:00")
	free := c.book("ben", "gpus:2", "2h", "--after", "tomorrow 12:00")
	c.book("cy", "gpus:6", "2h", "--after", "+7d")
	before := []string{"ops 15 12:00-13:00", "ana 16 12:00-14:00", "ben 16 12:00-14:00", "cy 22 09:00-11:00"}

	outage := []string{"outage", "--from", "tomorrow 11:00", "--to", "tomorrow 15:00", "--less", "gpus:8"}
	c.run(append(outage, "--dry-run", "--json")...).Exits(cli.ExitYes).Prints(`"result": "evicted"`)
	c.wantTimes(before...)
	c.run(outage...).Exits(cli.ExitYes).Prints(
		"outage_1", "skipped  "+daily.ID, "1 occurrence, starting 2027-01-16 12:00 CET", "evicted  "+bound.ID, "moved    "+free.ID)
	c.wantTimes(before[0], "ben 16 15:00-17:00", before[3])
	c.run("list").Prints("every 1d, 1 skipped", "outage_1  ")
	c.run("free", "--json").Prints(`"gpus": 0`)

	c.run("cancel", "outage_1").Exits(cli.ExitYes).Prints("restored  " + daily.ID)
	c.run("cancel", "outage_1").Refuses("no outage")
}

func TestCalendarSettings(t *testing.T) {
	c := newTestCalendar(t, "cpus:64; gpus:8; mem:1TiB")
	ana := c.book("ana", "gpus:6", "1h")
	c.run("set", "--capacity", "gpus:10; mem:0").Exits(cli.ExitYes).Prints("capacity is cpus:64; gpus:10\n", "no booking is affected")
	c.run("set", "--user-peak", "50%", "--dry-run").Exits(cli.ExitYes).Prints("evicted  " + ana.ID)
	c.run("set", "--json").Prints(`"user_peak_percent": 100`)
	c.run("set", "--user-peak", "60", "--max-period", "84d").Exits(cli.ExitYes).Prints("60% of the capacity")
	c.book("ana", "gpus:1", "1h", "--every", "3d")
	c.wantTimes("ana 15 09:00-10:00", "ana 15 10:00-11:00")
}

func TestCalendarSnapshotGoesOutAndIn(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	c.book("ana", "gpus:8", "1h", "--every", "7d")
	c.run("outage", "--from", "+7d", "--for", "1d", "--less", "gpus:1").Exits(cli.ExitYes)
	snapshot := filepath.Join(t.TempDir(), "snapshot")
	c.run("export", snapshot).Exits(cli.ExitYes).Prints("1 booking and 1 outage")
	c.run("export", c.path).Refuses("the calendar itself")
	c.run("export", snapshot).Exits(cli.ExitYes)
	other := newTestCalendar(t, "gpus:1")
	c.run("export", other.path).Refuses("not a whole snapshot")
	c.run("export", clitest.TempFile(t, "notes.txt", "notes")).Refuses("left as it is")
	c.run("list", "--svg", other.path).Refuses("overwrite a calendar")
	other.wantTimes()
	c.run("import", snapshot).Refuses("exists already")

	restored := newTestCalendar(t, "")
	restored.run("import", c.path).Refuses("bad plan snapshot")
	allot.Run(t, c.run("export", "-").Stdout, restored.args("import", "-")...).Exits(cli.ExitYes)
	restored.run("list", "--json").Prints(c.run("list", "--json").Stdout)
}

func TestCalendarPicture(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	c.book("ana", "gpus:8", "1h", "--name", "a<b")
	svg := filepath.Join(t.TempDir(), "calendar.svg")
	c.run("list", "--svg", svg).Exits(cli.ExitYes)
	if drawn, err := os.ReadFile(svg); err != nil || !strings.Contains(string(drawn), "ana: a&lt;b") {
		t.Errorf("got %s, %v", drawn, err)
	}
	c.run("list", "--svg", c.path).Refuses("overwrite")
}

func TestCalendarRefusesBadCommandLines(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	const book = "book --user ana --size gpus:1 --for 2h "
	for line, want := range map[string]string{
		"book --user ana":                       "missing --size and --for",
		book + "--for 6":                        "6 needs a unit",
		book + "--after 1800000000":             "bare number",
		book + "--after tomorrow 9:00":          "put quotes",
		book + "--after +2h --by now":           "not after --after",
		book + "--count 0":                      "--count is 0",
		book + "--size cpus:1":                  "given twice",
		book + "--user=":                        "missing --user",
		book + "--every 1h":                     "longer than --every",
		book + "--every 5d":                     "--max-period",
		book + "--until +9d":                    "needs --every",
		"list --now 12":                         "--now",
		"cancel 1":                              "not a reservation id",
		"extend reservation_1_1":                "exactly one of --more",
		"outage --to +1h --less gpu:1":          "did you mean gpus?",
		"outage --from -2h --for 1h --less a:1": "has passed",
		"init --capacity gpus:1":                "exists already",
		"set --capacity gpus:0":                 "nothing to book",
		"set --user-peak 0.5":                   "write 50% or 0.5%",
		"bok":                                   "did you mean book?",
	} {
		c.run(strings.Fields(line)...).Refuses(want)
	}
	c.wantTimes()
}

func TestCalendarFileIsNamedByFlagOrEnvironment(t *testing.T) {
	c := newTestCalendar(t, "")
	t.Setenv(stateVariable, "")
	allot.Run(t, "", "calendar", "list").Refuses("--state", "ALLOT_STATE")
	t.Setenv(stateVariable, c.path)
	allot.Run(t, "", "calendar", "list").Refuses("no calendar at "+c.path, "init")
	allot.Run(t, "", "calendar", "init", "--capacity", "gpus:1").Exits(cli.ExitYes)
	c.run("list").Exits(cli.ExitYes).Prints("no bookings")

	t.Setenv("TZ", "Europe/Berlni")
	c.run("list").Refuses("not a known zone")
}

// The check opens no socket.
func TestCalendarServesBeyondLoopbackOnlyWithTokens(t *testing.T) {
	for listen, isLoopback := range map[string]bool{"127.0.0.1:0": true, "[::1]:0": true, ":0": false, "0.0.0.0:0": false, "": false} {
		given := calendarServeFlags{listen: listen}
		given.options.Queue, given.options.MaxBookings = "default", 1
		if _, err := given.check(); (err == nil) != isLoopback {
			t.Errorf("%q with no tokens: %v", listen, err)
		}
		given.tokens = "tokens.txt"
		if _, err := given.check(); err != nil {
			t.Errorf("%q with tokens: %v", listen, err)
		}
	}
}
