package yarnhttp

import (
	"net/http"
	"net/url"
	"time"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// maxPageRows is the most bookings on one page.
const maxPageRows = 500

func (h *Handler) page(w http.ResponseWriter, r *http.Request, _ string) error {
	var picture *calendarview.Picture
	err := h.store.View(func(plan *reservation.Plan) error {
		now := plan.Config().Now().Truncate(time.Second).In(h.options.Zone)
		selection, err := parseSelection(r.URL.Query(), now)
		if err != nil {
			return err
		}
		picture = calendarview.NewPicture(plan, calendarview.New(plan, selection))
		return nil
	})
	if err != nil {
		return err
	}
	page, err := picture.HTML(h.options.Queue)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	_, _ = w.Write(page) // A client that has gone cannot be told.
	return nil
}

// parseSelection reads the page's parameters from, to and user.
func parseSelection(parameters url.Values, now time.Time) (selection calendarview.Selection, err error) {
	selection = calendarview.Selection{Now: now, From: now, User: parameters.Get("user"), MaxRows: maxPageRows}
	if text := parameters.Get("from"); text != "" {
		selection.From, err = when.Parse(text, now)
		if err != nil {
			return selection, badRequest.errorf("from: %v", err)
		}
	}
	if text := parameters.Get("to"); text != "" {
		selection.To, err = when.Parse(text, now)
		if err != nil {
			return selection, badRequest.errorf("to: %v", err)
		}
		if !selection.To.After(selection.From) {
			return selection, badRequest.errorf("to must be after from, which is %s", when.Format(selection.From))
		}
	}
	return selection, nil
}
