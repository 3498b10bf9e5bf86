package browser

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

const (
	day       = 24 * time.Hour
	bensToken = "0123456789abcdef"
)

var withTokens = yarnhttp.Options{Tokens: []yarnhttp.Token{{User: "ben", Secret: bensToken}}}

func TestAskBookExtendAndCancel(t *testing.T) {
	s, b := newSite(t, yarnhttp.Options{}), newTab(t, "Asia/Tokyo")
	s.book("ana", earliest("training", "gpus:24", 0, 6*time.Hour))
	b.open(s.url, "Asia/Tokyo")
	b.shows("#free", "8 of 32", "32 from 23:00", "2 TiB")
	b.shows("#user", "Not signed in")
	b.click("#user summary")
	b.fill("#user input[required]", "ben")
	b.follow("#user button")
	b.shows("#user", "Signed in as ben")

	b.fill(`[name="size.gpus"]`, "16")
	b.fill(`[name="size.mem"]`, "512 GiB")
	b.fill(`[name="for"]`, "4h")
	b.follow(".ask button")
	b.shows(".offer", "16 gpus, 512 GiB mem for 4h, free in 6h", "Fri 15 Jan 23:00 – Sat 16 Jan 03:00")
	b.fill(`.offer [name="name"]`, "sweep")
	b.follow(".offer button")
	b.shows(".notice", "Booked for ben", "Fri 15 Jan 23:00")
	if booked := s.bookings()[1]; booked.User() != "ben" || !booked.Start().Equal(now.Add(6*time.Hour)) || booked.Definition().Name != "sweep" {
		t.Errorf("booked %v", booked)
	}
	if forms := evaluate[int](b, `document.querySelectorAll("#bookings [value=cancel]").length`); forms != 1 {
		t.Errorf("ben is offered to cancel %d bookings", forms)
	}

	s.book("cy", earliest("", "gpus:32", 12*time.Hour, time.Hour))
	extend := func(more string) {
		b.click("#mine summary")
		b.fill(`#mine [name="more"]`, more)
		b.follow("#mine [value=extend]")
	}
	extend("3h")
	b.shows("main", "Nothing was changed", "at most 2h")
	b.photograph("failure")
	b.follow("main a")
	extend("2h")
	b.shows(".notice", "now ends Sat 16 Jan 05:00")

	b.click("#mine summary")
	b.follow("#mine [value=cancel]")
	b.shows(".notice", "Cancelled")
	if len(s.bookings()) != 2 {
		t.Errorf("the bookings are %v", s.bookings())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, url := range b.requests {
		if !strings.HasPrefix(url, s.url) && !strings.HasPrefix(url, "data:") {
			t.Errorf("the page loaded %s", url)
		}
	}
}

func TestZoneAndFiltersStayWhileOthersChange(t *testing.T) {
	s, b := newSite(t, withTokens), newTab(t, "Asia/Tokyo")
	s.book("ana", earliest("soon", "gpus:1", time.Hour, time.Hour))
	s.book("ana", earliest("late", "gpus:1", 20*day, time.Hour))
	s.book("ben", earliest("other", "gpus:1", time.Hour, time.Hour))
	b.signIn(bensToken)
	b.open(s.url+"/?to=+7d", "Asia/Tokyo")
	b.shows("header", "Times in Asia/Tokyo", "Signed in as ben")

	b.click("#bookings summary")
	b.follow("#bookings .more a")
	b.click("#zone summary")
	b.fill(`#zone [name="tz"]`, "America/New_York")
	b.follow("#zone button")
	if rows := b.text(".rows"); !strings.Contains(rows, "soon 1 gpu Fri 15 Jan 04:00") || strings.Contains(rows, "late") || strings.Contains(rows, "other") {
		t.Errorf("ana's next week in New York is: %s", rows)
	}
	b.follow(`.filters a[href*="30d"]`)
	if rows := b.text(".rows"); !strings.Contains(rows, "late") || strings.Contains(rows, "other") {
		t.Errorf("ana's next month is: %s", rows)
	}
	b.open(s.url, "America/New_York")
}

// The other site is another port of the same host, to which the browser sends the same cookies.
func TestAnotherSitesFormBooksNothing(t *testing.T) {
	s, b := newSite(t, yarnhttp.Options{}), newTab(t, "UTC")
	b.open(s.url+"/?user.name=ben&size.gpus=1&for=1h", "UTC")
	form := evaluate[string](b, `document.querySelector(".offer").innerHTML`)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><form method="post" action="`+s.url+`/">`+form+`</form>`)
	}))
	defer other.Close()
	b.do(chromedp.Navigate(other.URL))
	b.follow("button")
	b.shows("main", "another origin")
	if len(s.bookings()) > 0 {
		t.Errorf("booked %v", s.bookings())
	}
}

// fillWithFew books one of each kind of thing that the page shows.
func (s site) fillWithFew() {
	berlin, err := time.LoadLocation("Europe/Berlin")
	check(s.t, err)
	s.book("ana", earliest("training", "gpus:24; cpus:96; mem:786432", 0, 30*time.Hour))
	s.book("ben", earliest("sweep", "gpus:8; cpus:32; mem:65536", 26*time.Hour, 8*time.Hour))
	bound := earliest("demo", "gpus:4", 28*time.Hour, 2*time.Hour)
	bound.Deadline = bound.Arrival.Add(8 * time.Hour)
	bound.Stages = earliest("", "gpus:4", 0, 6*time.Hour).Stages
	s.book("ben", bound)
	backup := earliest("backup", "gpus:4; cpus:64", 13*time.Hour, 2*time.Hour)
	backup.Period, backup.Zone = day, berlin
	s.book("ops", backup)
	s.book("نسرین", earliest("می\u200cخواهم 👩\u200d🔬", "gpus:16; mem:262144", 3*day, 20*time.Hour))
	_, _, err = s.plan.AddOutage(reservation.Outage{Name: "rewiring", Start: now.Add(24 * time.Hour), End: now.Add(38 * time.Hour), Less: sdk.MustParseQuantities("gpus:30")})
	check(s.t, err)
	halves := earliest("two halves", "", 16*time.Hour, 0)
	halves.Stages = reservation.AllOf(reservation.Stage{Size: sdk.MustParseQuantities("gpus:8"), Containers: 2, Gang: 1, Duration: 7 * time.Hour})
	s.book("cy", halves)
}

func (s site) fillWithMany() {
	random := rand.New(rand.NewPCG(1, 2))
	users := strings.Fields("ana ben cy dee eli fay gus hana ivo jo")
	for i := range 600 {
		gpus := 1 << random.IntN(4)
		size := fmt.Sprintf("gpus:%d; cpus:%d; mem:%d", gpus, 4*gpus, 32768*gpus)
		after, length := time.Duration(random.IntN(30*48))*30*time.Minute, time.Duration(1+random.IntN(24))*30*time.Minute
		s.book(users[random.IntN(len(users))], earliest(fmt.Sprint("run ", i), size, after, length))
	}
}

// lowestContrast is a script that returns the least contrast of any visible text with its background.
const lowestContrast = `(() => {
	const luminance = (colour) => {
		const [r, g, b] = colour.match(/[\d.]+/g).map((c) => c / 255).map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const background = (e) => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? background(e.parentElement) : getComputedStyle(e).backgroundColor;
	const hasText = (e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim());
	return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((e) => {
		const ratio = luminance(getComputedStyle(e).color) / luminance(background(e));
		return Math.max(ratio, 1 / ratio);
	}));
})()`

func TestItReadsWellAtAnySizeAndInTheDark(t *testing.T) {
	b := newTab(t, "Europe/Berlin")
	b.signIn(bensToken)
	few, many := newSite(t, withTokens), newSite(t, withTokens)
	few.fillWithFew()
	many.fillWithMany()
	for name, url := range map[string]string{"few": few.url + "/?size.gpus=16&for=4h", "many": many.url} {
		b.open(url, "Europe/Berlin")
		for _, width := range []int64{390, 1280} {
			for _, scheme := range []string{"light", "dark"} {
				b.emulate(width, scheme)
				look := fmt.Sprint(name, "-", width, "-", scheme)
				b.wantReadable(look, scheme)
				b.photograph(look)
			}
		}
	}
	b.open(few.url, "Europe/Berlin")
	b.shows("#bookings", "می\u200cخواهم 👩\u200d🔬", "2 parts", "Evicted on Fri 15 Jan 09:00 for outage_1 (rewiring)", "moved", "cut short")
	b.emulate(390, "light")
	b.click("#mine .row:last-child summary")
	b.click("#zone summary")
	b.wantReadable("opened", "light")
	b.photograph("opened")
	b.open(many.url, "Europe/Berlin")
	b.follow("[rel=next]")
	b.shows("#bookings h2", "26–50 of 600")
}

func (b *tab) wantReadable(look, scheme string) {
	for fault, script := range map[string]string{
		"it scrolls sideways":           `document.documentElement.scrollWidth > innerWidth`,
		"it is over six screens long":   `document.documentElement.scrollHeight > 6 * innerHeight`,
		"what is free is not in view":   `(scrollTo(0, 0), document.querySelector(".figure").getBoundingClientRect().bottom > innerHeight / 2)`,
		"a time or a figure is cut off": `[...document.querySelectorAll(".when, .slot, .amount")].some((e) => e.scrollWidth > e.clientWidth + 1)`,
		"the last row has lost its axis": `(document.querySelector(".rows .row:last-child").scrollIntoView(),
			document.querySelector(".heading").getBoundingClientRect().top < 0)`,
		"it is not " + scheme: fmt.Sprintf(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128 !== %v`, scheme == "dark"),
		"some text is faint":  lowestContrast + " < 4.5",
	} {
		if evaluate[bool](b, script) {
			b.t.Errorf("%s: %s", look, fault)
		}
	}
	b.do(chromedp.Evaluate("scrollTo(0, 0)", nil))
}
