package yarnhttp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp/internal/calendarpage"
)

const maxFormBytes = 64 << 10

// formToken returns what proves that a form comes from a page that this handler made
// for the user. A browser sends the user's password or cookie with any site's form,
// but lets no other site read the page.
func (h *Handler) formToken(user string) string {
	mac := hmac.New(sha256.New, h.formKey)
	mac.Write([]byte(user))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// A sentForm is one of the page's forms, with who sent it and when.
type sentForm struct {
	url.Values
	user string
	now  time.Time
}

// actOnForm books, extends or cancels, and sends the browser back to the page.
func (h *Handler) actOnForm(w http.ResponseWriter, r *http.Request, user string) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		return badRequest.errorf("the form cannot be read: %v", err)
	}
	form := sentForm{Values: r.PostForm, user: user}
	if !hmac.Equal([]byte(form.Get("token")), []byte(h.formToken(user))) {
		return forbidden.errorf("the form is out of date, or did not come from this calendar's page; go back and try again")
	}
	zone, _, err := h.viewersZone(w, r)
	if err != nil {
		return err
	}

	var act func(*reservation.Plan, sentForm) (reservation.ID, error)
	var outcome calendarpage.Outcome
	switch form.Get("do") {
	case "book":
		act, outcome = h.bookFromForm, calendarpage.Booked
	case "extend":
		act, outcome = h.extendFromForm, calendarpage.Extended
	case "cancel":
		act, outcome = h.cancelFromForm, calendarpage.Cancelled
	default:
		return badRequest.errorf("the form says neither to book, nor to extend, nor to cancel")
	}
	var id reservation.ID
	err = h.store.Update(func(plan *reservation.Plan) (err error) {
		form.now = calendarpage.Present(plan).In(zone)
		id, err = act(plan, form)
		return inPlainWords(err)
	})
	if err != nil {
		return err
	}
	// The link is relative, so that it also holds behind a proxy that adds to the path.
	w.Header().Set("Location", calendarpage.After(r.URL.Query(), outcome, id))
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

// inPlainWords makes any error of a form the sender's, without the words that only YARN's clients know.
func inPlainWords(err error) error {
	if refusal := new(reservation.Refusal); errors.As(err, &refusal) {
		return badRequest.errorf("%s", strings.TrimPrefix(refusal.Detail, "stage 0: "))
	}
	return refused(err)
}

// bookFromForm books the time that was offered, or nothing. If that was now, it is now again.
func (h *Handler) bookFromForm(plan *reservation.Plan, form sentForm) (none reservation.ID, err error) {
	once := sha256.Sum256([]byte(form.user + "\x00" + form.Get("once")))
	if id, wasSent := h.bookedByForm.get(once); wasSent && form.Get("once") != "" {
		if _, isBooked := plan.Get(id); isBooked {
			return id, nil
		}
	}
	definition, err := calendarpage.ReadWish(form.Values, plan.Config().Capacity, form.now)
	if err != nil {
		return none, err
	}
	if len(definition.Name) > maxNameBytes || !utf8.ValidString(definition.Name) {
		return none, badRequest.errorf("the name must be text of at most %d bytes", maxNameBytes)
	}
	if err := h.checkBookingLimit(plan, form.user, none); err != nil {
		return none, err
	}
	possible, err := plan.DryRun(form.user, definition)
	if err != nil {
		return none, err
	}
	// The clock may have run on since the form was read.
	if possible.Start().After(definition.Arrival) && possible.Start().After(calendarpage.Present(plan)) {
		return none, calendarpage.Taken(possible, form.now)
	}
	booking, err := plan.Submit(plan.NewID(), form.user, definition)
	if err == nil {
		h.bookedByForm.put(once, booking.ID())
	}
	return booking.ID(), err
}

// extendFromForm counts from the end that was shown, so that a form which is sent twice extends once.
func (h *Handler) extendFromForm(plan *reservation.Plan, form sentForm) (reservation.ID, error) {
	id, err := reservation.ParseID(form.Get("id"))
	if err != nil {
		return id, err
	}
	booking, err := h.findToChange(plan, form.user, id)
	if err != nil {
		return id, err
	}
	more, err := when.BookableLength(form.Get("more"))
	if err != nil {
		return id, err
	}
	shownEnd, err := time.Parse(time.RFC3339Nano, form.Get("end"))
	next, isToCome := booking.Next(plan.Config().Now())
	switch {
	case err == nil && isToCome && next.End.Equal(shownEnd.Add(more)):
		return id, nil
	case err != nil || !isToCome || !next.End.Equal(shownEnd):
		return id, errors.New("the booking has ended or changed since the page was shown; go back to see how it stands")
	}
	_, err = plan.SetEnd(id, shownEnd.Add(more))
	return id, err
}

func (h *Handler) cancelFromForm(plan *reservation.Plan, form sentForm) (reservation.ID, error) {
	id, err := reservation.ParseID(form.Get("id"))
	if err != nil || h.wasDeleted(plan, id) {
		return id, err
	}
	return id, h.deleteBooking(plan, form.user, id)
}
