package browser

import (
	"context"
	"encoding/base64"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

var screenshots = flag.String("screenshots", "", "save pictures of the page in this `folder`")

// now is 09:00 on a Friday in Berlin, and 17:00 in Tokyo.
var now = time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a calendar that is served on the loopback address, in UTC.
type site struct {
	t    *testing.T
	plan *reservation.Plan
	url  string
}

func newSite(t *testing.T, options yarnhttp.Options) site {
	plan, err := reservation.New(reservation.Config{
		Capacity:  sdk.MustParseQuantities("gpus:32; cpus:256; mem:2097152"),
		MaxPeriod: 28 * 24 * time.Hour,
		Now:       func() time.Time { return now },
	})
	check(t, err)
	options.Zone = time.UTC
	handler, err := yarnhttp.New(yarnhttp.InMemory(plan), options)
	check(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return site{t, plan, server.URL}
}

func earliest(name, size string, after, length time.Duration) reservation.Definition {
	stage := reservation.Stage{Size: sdk.MustParseQuantities(size), Containers: 1, Gang: 1, Duration: length}
	return reservation.Definition{Name: name, Stages: reservation.AllOf(stage), Earliest: true, Arrival: now.Add(after)}
}

func (s site) book(user string, definition reservation.Definition) {
	s.t.Helper()
	_, err := s.plan.Submit(s.plan.NewID(), user, definition)
	check(s.t, err)
}

func (s site) bookings() []reservation.Booking { return s.plan.List(time.Time{}, time.Time{}) }

// A tab is a browser of its own, with no cookies yet.
type tab struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // It is how the library names a tab.

	mu       sync.Mutex
	requests []string
}

// newTab starts a browser whose clock is in a zone.
func newTab(t *testing.T, zone string) *tab {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("chromium is not installed")
	}
	check(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// It looks up no name, and so can reach only the servers of these tests.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopWaiting := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopWaiting()
	})

	b := &tab{t: t, ctx: ctx}
	chromedp.ListenTarget(ctx, func(event any) {
		if sent, isRequest := event.(*network.EventRequestWillBeSent); isRequest {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.requests = append(b.requests, sent.Request.URL)
		}
	})
	b.do(emulation.SetTimezoneOverride(zone), chromedp.EmulateViewport(1280, 900))
	return b
}

func (b *tab) do(actions ...chromedp.Action) {
	b.t.Helper()
	check(b.t, chromedp.Run(b.ctx, actions...))
}

// signIn sends a token with every request, as a browser does once it has been given as a password.
func (b *tab) signIn(token string) {
	b.do(network.SetExtraHTTPHeaders(network.Headers{"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte(":"+token))}))
}

// open goes to a page, and waits until that is in the given zone.
func (b *tab) open(url, zone string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url), chromedp.WaitReady(`html[data-zone="`+zone+`"] #bookings`, chromedp.ByQuery))
}

func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.Evaluate(`document.querySelector('`+selector+`').value = ""`, nil), chromedp.SendKeys(selector, text, chromedp.ByQuery))
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(selector, chromedp.ByQuery))
}

// follow clicks on something that leads to another page, and waits for that.
func (b *tab) follow(selector string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(selector, chromedp.ByQuery))
	check(b.t, err)
}

func evaluate[T any](b *tab, script string) (result T) {
	b.t.Helper()
	b.do(chromedp.Evaluate(script, &result))
	return result
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `document.querySelector('`+selector+`').innerText.replace(/\s+/g, " ")`)
}

func (b *tab) shows(selector string, parts ...string) {
	b.t.Helper()
	text := b.text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.t.Errorf("%s lacks %q: %s", selector, part, text)
		}
	}
}

func (b *tab) emulate(width int64, scheme string) {
	b.do(chromedp.EmulateViewport(width, 844), emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}))
}

func (b *tab) photograph(name string) {
	if *screenshots == "" {
		return
	}
	var picture []byte
	b.do(chromedp.FullScreenshot(&picture, 100))
	check(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
}
