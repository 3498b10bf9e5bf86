// Package calendarpage makes the web page of a calendar, for someone who wants
// resources: what is free, when a size next fits, and what is booked. It reads a
// plan and changes nothing. Package yarnhttp serves it, and acts on its forms.
//
// The page works without scripts. Its one script tells the server the browser's zone.
package calendarpage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/show/printable"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A Visit is who asks for the page, and what for.
type Visit struct {
	Queue string
	User  string
	// IsAnonymous says that the user gave no name, and MayRename that any name would be believed.
	IsAnonymous, MayRename bool
	// MayChange reports whether the user may extend or cancel a booking.
	MayChange func(reservation.Booking) bool
	// FormToken goes into every form that changes something.
	FormToken string

	Zone *time.Location
	// IsZoneChosen says that the user named the zone, so that the browser's does not count.
	IsZoneChosen bool
	// Query is that of the page's address.
	Query url.Values
}

// A Page is all that is shown. It does not refer to the plan.
type Page struct {
	Visit
	Clock  clock
	Limits string
	Link   address
	Notice string
	Free   free
	Ask    ask
	// Mine has a few of the user's own bookings, of MineCount.
	Mine      []row
	MineCount int
	Presets   []preset
	List      list
}

// New returns the page of a plan. The error says what is wrong with the query.
func New(plan *reservation.Plan, visit Visit) (*Page, error) {
	config := plan.Config()
	now := Present(plan).In(visit.Zone)
	selection, err := parseSelection(plan, visit.Query, now)
	if err != nil {
		return nil, err
	}
	p := &Page{Visit: visit, Clock: clock{now}, Limits: calendarview.Limits(config), Link: newAddress(visit.Query)}
	p.Notice = p.notice(plan)
	p.Free = newFree(plan, selection, visit.Query.Get("show"))
	p.Ask = newAsk(plan, visit, p.Clock)

	view := calendarview.New(plan, selection)
	p.Presets = p.presets()
	p.List = p.newList(view)
	if !p.Link.IsFiltered() {
		p.Mine, p.MineCount = p.ownRows(view)
	}
	return p, nil
}

// Present returns the plan's time, rounded up so that bookings get whole seconds
// and none a start in the past.
func Present(plan *reservation.Plan) time.Time {
	return plan.Config().Now().Add(time.Second - 1).Truncate(time.Second)
}

// HTML returns the page as a document.
func (p *Page) HTML() ([]byte, error) { return render("page.html", p) }

// Failure returns a page that says what went wrong, with a link back.
func Failure(title string, cause error, back string) []byte {
	// The template has no part that can fail.
	page, _ := render("failure.html", struct{ Title, Sentence, Back string }{title, sentence(cause.Error()), back})
	return page
}

// sentence gives an error's text a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if word, _, _ := strings.Cut(text, " "); strings.ContainsAny(word, "_/.") {
		return strings.TrimSuffix(text, ".") + "." // An id or a path keeps its spelling.
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

var (
	//go:embed *.html
	templateFiles embed.FS
	//go:embed page.css
	style string
	//go:embed page.js
	scriptFile string
)

// script has the line ends that a browser takes its hash of.
var script = strings.ReplaceAll(scriptFile, "\r\n", "\n")

// ContentPolicy is the Content-Security-Policy of the pages. They load nothing, run
// only their own script, send forms only to their own server, and show in no frame.
var ContentPolicy = sync.OnceValue(func() string {
	hash := sha256.Sum256([]byte(script))
	return fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'; "+
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'", base64.StdEncoding.EncodeToString(hash[:]))
})

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":   printable.Escape,
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
	}).ParseFS(templateFiles, "*.html"))
})

func render(name string, content any) ([]byte, error) {
	var page bytes.Buffer
	err := templates().ExecuteTemplate(&page, name, content)
	return page.Bytes(), err
}
