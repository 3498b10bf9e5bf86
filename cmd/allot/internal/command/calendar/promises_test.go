package calendar

import (
	"os/user"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

// wantFree checks whether all 8 gpus could be booked for the half hour from each of some times.
func (c testCalendar) wantFree(isFree bool, starts ...string) {
	c.t.Helper()
	for _, start := range starts {
		o := c.run("book", "--dry-run", "--user", "lee", "--size", "gpus:8", "--for", "30m", "--after", start, "--by", "+30m")
		if (o.Code == cli.ExitYes) != isFree || o.Code > cli.ExitNo {
			c.t.Errorf("at %s: %s%s", start, o.Stdout, o.Stderr)
		}
	}
}

func TestARepeatKeepsItsLocalTime(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	c.book("ana", "gpus:8", "1h", "--after", "22:00", "--every", "1d")
	c.book("ben", "gpus:8", "1h", "--after", "23:00", "--every", "1d")
	c.book("cy", "gpus:8", "30m", "--after", "2:30", "--every", "1d")
	c.wantFree(false, "2027-03-28 22:00", "2090-07-01 23:30", "2027-03-28 03:30", "2027-03-29 02:30", "2027-10-31 02:30 CEST")
	c.wantFree(true, "2027-03-28 21:30", "2090-07-02 00:00", "2027-03-29 03:30", "2027-10-31 02:30 CET")
	c.run("list", "--json").Prints(`"zone": "Europe/Berlin"`)

	t.Setenv("TZ", "Asia/Tokyo")
	c.at("2027-07-01").run("list").Prints("2027-07-01 05:00 JST", "every 1d at 22:00 in Europe/Berlin")
}

func TestARepeatThatCannotKeepItsLocalTimeSaysSo(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	const book = "book --user ana --size gpus:1 "
	for _, line := range []string{"--for 1h --every 8h", "--for 23h30m --every 1d"} {
		c.run(strings.Fields(book + line)...).Exits(cli.ExitYes).Logs("clock change")
	}
	c.run(strings.Fields(book + "--for 25h --every weekdays")...).Refuses("only 24h")
}

func TestARepeatOnSomeDays(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	c.book("ana", "gpus:8", "1h", "--after", "8:00", "--by", "9:00", "--every", "weekdays", "--until", "2027-04-01")
	c.book("ben", "gpus:8", "1h", "--after", "8:00", "--every", "weekends")
	c.book("cy", "gpus:8", "1h", "--after", "12:00", "--every", "Tue, Thu")
	c.wantTimes("ben 16 08:00-09:00", "ana 18 08:00-09:00", "cy 19 12:00-13:00")
	c.wantFree(false, "2027-03-31 8:00", "2027-04-03 8:00", "2027-06-03 12:00")
	c.wantFree(true, "2027-04-01 8:00", "2027-06-02 12:00")
	c.run("list").Prints("every weekday until 2027-04-01", "every weekend", "every Tue,Thu")
}

func TestARepeatWhoseStartHasPassedBeginsAtItsNextOccurrence(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	c.book("ana", "gpus:1", "2h", "--after", "2026-07-07 10:00", "--by", "12:00", "--every", "7d")
	c.wantTimes("ana 19 10:00-12:00")
	c.run("book", "--size", "gpus:1", "--for", "1h", "--user", "ana", "--after", "yesterday", "--every", "7d", "--until", "tomorrow").Refuses("--until")
}

func TestAnEndCountsFromItsStart(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	ana := c.book("ana", "gpus:1", "2h", "--after", "monday 9:00", "--by", "12:00")
	c.run("extend", ana.ID, "--to", "18:00").Exits(cli.ExitYes)
	c.wantTimes("ana 18 09:00-18:00")
	c.run("outage", "--from", "tuesday 22:00", "--to", "6:00", "--less", "gpus:1").Prints("2027-01-19 22:00 CET to 2027-01-20 06:00 CET")
}

func TestARunningBookingKeepsItsGPUsUntilTheOutage(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	ana := c.book("ana", "gpus:8", "30d")
	c.run("outage", "--from", "+20d", "--for", "1h", "--less", "gpus:8", "--name", "rewiring").Prints("cut short", "ends 2027-02-04 09:00 CET")
	c.wantFree(false, "now", "2027-02-04 08:30")
	c.run("list").Prints("running, cut short", "cut short on 2027-01-15 09:00 CET for outage_1 (rewiring)")
	c.run("cancel", "outage_1").Prints("restored", "ends 2027-02-14 09:00 CET")
	c.wantFree(false, "2027-02-04 09:00", "2027-02-14 08:30")

	c = c.at("2027-01-16 09:00")
	c.run("set", "--capacity", "gpus:4").Prints("evicted  " + ana.ID)
	c.wantTimes()
	c.run("list").Prints("2027-01-15 09:00 CET  2027-01-16 09:00 CET  gpus:8  evicted", "capacity or a limit")
	c.run("list", "--json").Prints(`"event": "evicted"`, `"cause": "settings"`)
	c.run("extend", ana.ID, "--more", "1h").Refuses("evicted on 2027-01-16 09:00 CET")
}

func TestPruneForgetsOnlyWhatIsOverByTheRealClock(t *testing.T) {
	c := newTestCalendar(t, "gpus:8")
	old := c.at("-40d").book("ana", "gpus:1", "1h")
	c.at("-10d").book("ben", "gpus:1", "1h")
	c.at("-1h").book("cy", "gpus:1", "2d")
	c.at("now").book("dee", "gpus:1", "1h", "--after", "+9d")
	c.at("now").run("list", "--all").Prints(old.ID, "over")

	c.at("30d").run("prune").Refuses("'-30d'")
	c.at("-30d").run("prune").Exits(cli.ExitYes).Prints("forgot 1 booking\n")
	c.at("+30d").run("prune").Exits(cli.ExitYes).Prints("forgot 1 booking\n").Logs("real clock")
	if left := c.at("-50d").bookings(); len(left) != 2 || left[0].End.Before(time.Now()) {
		t.Errorf("left %+v", left)
	}
}

func TestTheUserIsTheLoginNameWithoutAVariable(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Skip("this process has no account:", err)
	}
	c := newTestCalendar(t, "gpus:8")
	for _, name := range []string{"USER", "LOGNAME", "USERNAME"} {
		t.Setenv(name, "")
	}
	c.run("book", "--size", "gpus:1", "--for", "1h").Exits(cli.ExitYes).Prints("for " + account.Username + ":")
	t.Setenv("TZ", clitest.TempFile(t, "zone", "no zone"))
	c.run("list").Refuses("not a known zone")
}
