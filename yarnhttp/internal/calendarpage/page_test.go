package calendarpage

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

const day = 24 * time.Hour

// A team is a plan whose clock stands at 09:00 on a Friday in Berlin, where ana looks at the page.
type team struct {
	*testing.T
	plan *reservation.Plan
	now  time.Time
}

func newTeam(t *testing.T) team {
	berlin, err := time.LoadLocation("Europe/Berlin")
	team := team{T: t}
	team.must(err)
	team.now = time.Date(2027, 1, 15, 9, 0, 0, 0, berlin)
	team.plan, err = reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("gpus:8; mem:1572864"), Now: func() time.Time { return team.now }})
	team.must(err)
	return team
}

func (t team) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t team) book(user, name, size string, after, length, period time.Duration) reservation.ID {
	t.Helper()
	stage := reservation.Stage{Size: sdk.MustParseQuantities(size), Containers: 1, Gang: 1, Duration: length}
	booking, err := t.plan.Submit(t.plan.NewID(), user,
		reservation.Definition{Name: name, Stages: reservation.AllOf(stage), Earliest: true, Arrival: t.now.Add(after), Period: period})
	t.must(err)
	return booking.ID()
}

func (t team) tryPage(query string) (*Page, error) {
	values, err := url.ParseQuery(strings.TrimPrefix(query, "?"))
	t.must(err)
	mayChange := func(booking reservation.Booking) bool { return booking.User() == "ana" }
	return New(t.plan, Visit{Queue: "default", User: "ana", MayChange: mayChange, Zone: t.now.Location(), Query: values})
}

func (t team) page(query string) *Page {
	t.Helper()
	page, err := t.tryPage(query)
	t.must(err)
	return page
}

var markup = regexp.MustCompile(`(?s)^.*<body>|<[^>]*>`)

// shows checks the text of a page, and returns its HTML.
func (t team) shows(query string, parts ...string) string {
	t.Helper()
	document, err := t.page(query).HTML()
	t.must(err)
	text := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(string(document), " "))), " ")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("?%s lacks %q: %s", query, part, text)
		}
	}
	return string(document)
}

func TestItLeadsWithWhatIsFree(t *testing.T) {
	team := newTeam(t)
	team.shows("", "gpus 8 of 8 at least until Fri 22 Jan 09:00", "Nothing is booked.")
	team.book("ben", "", "gpus:6; mem:1048576", 0, 6*time.Hour, 0)
	team.book("ben", "", "gpus:8", 2*day, time.Second, 0)
	team.shows("", "gpus 2 of 8 then 8 from 15:00 mem 512 GiB of 1.5 TiB", "2–8 8 0–8 8 8", "Fri 15 Jan 09:00 – 15:00 2 512 GiB")
	team.shows("show=mem&to=+1d", "of 1.5 TiB free", "0.5 0.5 1.5")
	if path := team.page("").Free.Chart.Free; strings.Count(path, "V100.0") != 1 {
		t.Errorf("the second in which nothing is free is not drawn: %s", path)
	}
}

func TestAskingForASize(t *testing.T) {
	team := newTeam(t)
	team.book("ben", "", "gpus:6", 0, 6*time.Hour, 0)
	team.book("ops", "", "gpus:1", 13*time.Hour, time.Hour, day)
	for query, want := range map[string]string{
		"size.gpus=2&size.mem=64+GB&for=90m":   "2 gpus, 64 GiB mem for 1h30m, free now: Fri 15 Jan 09:00 – 10:30",
		"size.gpus=8&for=8h":                   "free in 14h: Fri 15 Jan 23:00 – Sat 16 Jan 07:00",
		"size.gpus=1&for=1h&after=monday+9:00": "Mon 18 Jan 09:00 – 10:00",
		"size.gpus=8&for=2d":                   "never free for so long",
		"size.gpus=9&for=1h":                   "more gpus than there is",
		"size.mem=64&for=1h":                   "like 64 GiB or 64 MiB",
		"size.gpus=two&for=1h":                 `The amount of gpus, "two",`,
		"size.gpus=&for=1h":                    "at least one resource",
		"size.gpus=1&for=6":                    "needs a unit",
		"size.gpus=1&for=1h&after=soon":        "Cannot read the time",
	} {
		team.shows(query, want)
	}
}

func TestFiltersCombineAndAPlusNeedsNoEscape(t *testing.T) {
	team := newTeam(t)
	team.book("a+b", "", "gpus:1", time.Hour, time.Hour, 0)
	team.book("a+b", "", "gpus:1", 9*day, time.Hour, 0)
	team.book("ben", "", "gpus:1", time.Hour, time.Hour, 0)
	for query, want := range map[string]int{
		"": 3, "to=+7d": 2, "user=a+b": 2, "user=a%2Bb&to=now+7d": 1, "from=2027-01-20T09:00:00+01:00": 1, "from=2027-01-24+9:00&to=12:00": 1, "user=cy": 0,
	} {
		if got := team.page(query).List.Count; got != want {
			t.Errorf("?%s has %d bookings, want %d", query, got, want)
		}
	}
	week := team.page("to=+7d")
	if link := week.List.Rows[0].UserLink; link != "?to=%2B7d&user=a%2Bb" || !week.Presets[2].IsCurrent {
		t.Errorf("the link to a user is %s", link)
	}
	if link := team.page("user=ben&from=-1d").Presets[3].Link; link != "?to=%2B30d&user=ben" {
		t.Errorf("the link to 30 days is %s", link)
	}
	for _, query := range []string{"from=9", "to=9", "to=-1h"} {
		_, err := team.tryPage(query)
		if err == nil || !strings.Contains(string(Failure("No", err, "?")), `alert">The `) {
			t.Errorf("?%s gives %v", query, err)
		}
	}
}

func TestManyBookingsComeInPages(t *testing.T) {
	team := newTeam(t)
	for i := range 60 {
		team.book("ana", fmt.Sprint("run ", i), "gpus:1", time.Duration(i)*time.Hour, time.Hour, 0)
	}
	team.book("ops", "", "gpus:1", 0, time.Second, time.Minute)
	team.shows("", "Your bookings all 60", "1–25 of 61", "Later")
	team.shows(team.page("page=2").List.Later, "51–61 of 61", "run 59")
	if document := team.shows("page=99&to=9000-01-01", "changes too often"); len(document) > 100_000 {
		t.Errorf("the page has %d bytes", len(document))
	}
}

func TestWhatHappenedIsSaid(t *testing.T) {
	team := newTeam(t)
	id := team.book("ana", "sweep", "gpus:8", time.Hour, time.Hour, 0)
	_, _, err := team.plan.AddOutage(reservation.Outage{Name: "rewiring", End: team.now.Add(3 * time.Hour), Less: sdk.MustParseQuantities("gpus:1")})
	team.must(err)
	team.shows("", "1 gpu away, Fri 15 Jan 09:00 – 12:00", "Moved on Fri 15 Jan 09:00 for outage_1 (rewiring): it had Fri 15 Jan 10:00 – 11:00.")
	team.shows(After(nil, Extended, id), "ana: sweep now ends Fri 15 Jan 13:00")
	if notice := team.page(After(nil, Cancelled, id)).Notice; notice != "" {
		t.Errorf("a link made the page say %q", notice)
	}
}

func TestUsersTextStaysTextAndKeepsItsJoiners(t *testing.T) {
	team := newTeam(t)
	const joined = "می\u200cخواهم 👩\u200d🔬"
	team.book("\"><script>\x00\x1b\u202e", joined, "gpus:1", 0, time.Hour, 0)
	document := team.shows("size.gpus=%22%3E%3Cscript%3E&for=1h", joined)
	if strings.Count(document, "<script") != 1 || strings.ContainsAny(document, "\x00\x1b\u202e") {
		t.Errorf("the page has raw text:\n%s", document)
	}
	if !strings.Contains(document, "<script>"+script+"</script>") || !strings.Contains(ContentPolicy(), "sha256-") {
		t.Error("the page's script is not the one that its policy allows")
	}
}

func TestTimesAroundClockChanges(t *testing.T) {
	now := newTeam(t).now
	twice := time.Date(2027, 10, 31, 0, 30, 0, 0, time.UTC)
	if got, want := (clock{now}).Range(twice, twice.Add(time.Hour)), "Sun 31 Oct 02:30 CEST – 02:30 CET"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	var labels []string
	night := time.Date(2027, 3, 28, 0, 30, 0, 0, now.Location())
	for _, slot := range newAxis(night, night.Add(3*time.Hour)).Slots {
		labels = append(labels, slot.Label)
	}
	if got, want := strings.Join(labels, " "), "00:00 01:00 03:00 04:00"; got != want {
		t.Errorf("the axis has %s, want %s", got, want)
	}
}
