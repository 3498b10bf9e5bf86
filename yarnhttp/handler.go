// Package yarnhttp serves a [reservation.Plan] to the clients of YARN's
// reservation API, and to people as a page from which they can book.
//
// The routes are new-reservation, submit, update, delete and list, under
// /ws/v1/cluster/reservation/. They read both of YARN's JSON dialects, write
// the one without root names, and fail with YARN's statuses and error bodies.
// XML is not served.
//
// The page is at / and /cluster. It shows times in the viewer's zone, which needs
// the system's database of zones, or else a program that imports time/tzdata.
//
// YARN drops the resources that a request lists in resourceInformations. This
// handler books them, and takes yarn.io/gpu for the plan's gpus.
//
// # Users
//
// With [Options.Tokens], every request needs a token, which decides its user.
// Without them the handler answers only on a loopback address. The user is then
// the query parameter user.name, which a cookie remembers, or else [Anonymous].
//
// Every user sees every booking. Only a booking's owner or an administrator may
// change it, and no page from another origin may change anything.
package yarnhttp

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/allot/allot/internal/system/webserver"
	"github.com/allot/allot/sdk/v1/reservation"
)

// DefaultMaxBookings is the default of [Options.MaxBookings].
const DefaultMaxBookings = 20_000

// Options are a handler's settings. The zero value serves the queue "default"
// on a loopback address.
type Options struct {
	// Queue is the name of the one queue that is served. The default is "default".
	Queue string
	// Tokens are the callers who may use the handler. See [ParseTokens] and
	// [Handler.SetTokens].
	Tokens []Token
	// Administrators are the users who may change anyone's booking.
	Administrators []string
	// MaxBookings is how many bookings that are not over one user may have. The
	// default is [DefaultMaxBookings].
	MaxBookings int
	// Zone is the zone in which the page shows times to a viewer whose own is not
	// known. The default is [time.Local].
	Zone *time.Location
}

// A Handler serves one plan. It is safe for concurrent use. Make one with [New].
type Handler struct {
	store   Store
	options Options
	// users is nil if the handler has never had tokens.
	users   atomic.Pointer[usersByToken]
	ids     idIssuer
	deleted recent[reservation.ID, struct{}]

	// formKey signs the page's forms, and bookedByForm has what each of those has booked.
	formKey      []byte
	bookedByForm recent[[sha256.Size]byte, reservation.ID]
}

// New returns a handler for the plan in store.
func New(store Store, options Options) (*Handler, error) {
	if store == nil {
		return nil, errors.New("yarnhttp: the store is nil")
	}
	if options.MaxBookings < 0 {
		return nil, fmt.Errorf("yarnhttp: MaxBookings is %d, which is negative", options.MaxBookings)
	}
	options.Queue = cmp.Or(options.Queue, "default")
	options.MaxBookings = cmp.Or(options.MaxBookings, DefaultMaxBookings)
	options.Zone = cmp.Or(options.Zone, time.Local)
	options.Administrators = slices.Clone(options.Administrators)
	h := &Handler{store: store, options: options, formKey: []byte(rand.Text())}
	if len(options.Tokens) == 0 {
		return h, nil
	}
	if err := h.SetTokens(options.Tokens); err != nil {
		return nil, err
	}
	return h, nil
}

// Server returns a server for h that drops slow clients. A client has 5 seconds
// to send at most 64 KiB of headers, 15 for its whole request and 60 to take the
// reply. An idle connection is closed after 60 seconds.
func (h *Handler) Server() *http.Server { return webserver.New(h) }

// An action answers one method of one path for a known user. If it fails, it has written nothing.
type action func(h *Handler, w http.ResponseWriter, r *http.Request, user string) error

const routePrefix = "/ws/v1/cluster/reservation/"

var pageActions = map[string]action{http.MethodGet: (*Handler).page, http.MethodPost: (*Handler).actOnForm}

// routes has the actions by path and then by method.
var routes = map[string]map[string]action{
	"":                              pageActions,
	"/cluster":                      pageActions,
	routePrefix + "new-reservation": {http.MethodPost: (*Handler).newReservation},
	routePrefix + "submit":          {http.MethodPost: (*Handler).submit},
	routePrefix + "update":          {http.MethodPost: (*Handler).update},
	routePrefix + "delete":          {http.MethodPost: (*Handler).delete},
	routePrefix + "list":            {http.MethodGet: (*Handler).list},
}

// ServeHTTP answers one request.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if w == nil || r == nil || r.URL == nil {
		return
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	err := h.serve(w, r)
	switch {
	case err == nil:
	case isFromAPerson(r):
		writeFailurePage(w, r, err)
	default:
		writeError(w, err)
	}
}

var errNotMade = errors.New("the handler was not made by yarnhttp.New")

func (h *Handler) serve(w http.ResponseWriter, r *http.Request) error {
	if h == nil || h.store == nil {
		return errNotMade
	}
	user, err := h.identify(w, r)
	if err != nil {
		return err
	}
	path := strings.TrimSuffix(r.URL.Path, "/")
	actions, exists := routes[path]
	if !exists {
		return notFound.errorf("there is nothing at %.200q; the routes are under %s", r.URL.Path, routePrefix)
	}
	method := r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	act, isAllowed := actions[method]
	if !isAllowed {
		allowed := strings.Join(slices.Sorted(maps.Keys(actions)), ", ")
		w.Header().Set("Allow", allowed)
		return notAllowed.errorf("this route takes %s", allowed)
	}
	if method == http.MethodPost && webserver.CheckOrigin(r) != nil {
		return forbidden.errorf("a page from another origin may not change the calendar")
	}
	if strings.HasPrefix(path, routePrefix) && acceptsOnlyXML(r) {
		return notAcceptable.errorf("only JSON is served; accept application/json")
	}
	return act(h, w, r, user)
}
