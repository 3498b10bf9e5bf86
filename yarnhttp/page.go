package yarnhttp

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp/internal/calendarpage"
)

// The cookies that have the zone which a viewer chose, and that of the viewer's
// browser. The page's script sets the second.
const (
	chosenZoneCookie  = "allot.zone"
	browserZoneCookie = "allot.browser-zone"
)

func (h *Handler) page(w http.ResponseWriter, r *http.Request, user string) error {
	zone, isChosen, err := h.viewersZone(w, r)
	if err != nil {
		return err
	}
	mayRename := h.users.Load() == nil
	visit := calendarpage.Visit{
		Queue: h.options.Queue, User: user, MayRename: mayRename, IsAnonymous: mayRename && user == Anonymous,
		MayChange: func(booking reservation.Booking) bool { return h.mayChange(user, booking) },
		FormToken: h.formToken(user), Zone: zone, IsZoneChosen: isChosen, Query: r.URL.Query(),
	}
	var page *calendarpage.Page
	err = h.store.View(func(plan *reservation.Plan) (err error) {
		page, err = calendarpage.New(plan, visit)
		return refused(err)
	})
	if err != nil {
		return err
	}
	document, err := page.HTML()
	if err != nil {
		return err
	}
	writePage(w, http.StatusOK, document)
	return nil
}

// viewersZone returns the zone that the viewer chose, or else the browser's, or else
// the handler's. The parameter tz makes that choice, and takes it back if it is empty.
func (h *Handler) viewersZone(w http.ResponseWriter, r *http.Request) (zone *time.Location, isChosen bool, err error) {
	chosen := cookieText(r, chosenZoneCookie)
	if query := r.URL.Query(); query.Has("tz") {
		// A + that is typed into an address, as in Etc/GMT+5, arrives as a space.
		chosen = strings.ReplaceAll(strings.TrimSpace(query.Get("tz")), "GMT ", "GMT+")
		if chosen != "" && zoneNamed(chosen) == nil {
			return nil, false, badRequest.errorf("there is no time zone %.80q; name one like Asia/Tokyo or UTC", chosen)
		}
		const year = 365 * 24 * 60 * 60
		http.SetCookie(w, &http.Cookie{
			Name: chosenZoneCookie, Value: url.QueryEscape(chosen), Path: "/", MaxAge: year, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
	}
	if zone := zoneNamed(chosen); zone != nil {
		return zone, true, nil
	}
	return cmp.Or(zoneNamed(cookieText(r, browserZoneCookie)), h.options.Zone), false, nil
}

// zoneNamed returns nil if there is no such zone.
func zoneNamed(name string) *time.Location {
	if name == "" || name == "Local" {
		return nil
	}
	zone, _ := time.LoadLocation(strings.ReplaceAll(name, " ", "_"))
	return zone
}

// cookieText returns "" for a cookie that is missing or malformed.
func cookieText(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	text, _ := url.QueryUnescape(cookie.Value)
	return text
}

func writePage(w http.ResponseWriter, status int, document []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", calendarpage.ContentPolicy())
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_, _ = w.Write(document) // A client that has gone cannot be told.
}

// isFromAPerson reports whether a request is for the page, or is a browser's for nothing in particular.
func isFromAPerson(r *http.Request) bool {
	return isPage(r) || !strings.HasPrefix(r.URL.Path, "/ws/") && strings.Contains(r.Header.Get("Accept"), "text/html")
}

func isPage(r *http.Request) bool {
	path := strings.TrimSuffix(r.URL.Path, "/")
	return path == "" || path == "/cluster"
}

// writeFailurePage answers with a sentence and a way back.
func writeFailurePage(w http.ResponseWriter, r *http.Request, err error) {
	failure := failureOf(err)
	title, back := "That did not work", "?"
	switch {
	case failure.exception == unauthorized && w.Header().Get("WWW-Authenticate") != "":
		title, err = "Sign in", errors.New("this calendar needs your token; when the browser asks, give it as the password, with any user name")
	case failure.exception == notFound:
		title, err = "Not found", errors.New("there is no page at this address")
	case r.Method == http.MethodPost:
		// The address of a form is that of a page which could be shown.
		title, back = "Nothing was changed", calendarpage.Back(r.URL.Query())
	}
	if !isPage(r) {
		back = "/"
	}
	writePage(w, failure.status, calendarpage.Failure(title, err, back))
}
