package masterhttp

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/system/webserver"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// Path is where a master serves the scheduler API.
const Path = "/api/v1/scheduler"

const streamIDHeader = "Mesos-Stream-Id"

// A route answers one path. If it fails, it has written nothing.
type route struct {
	method string
	serve  func(*Handler, http.ResponseWriter, *http.Request) error
}

var routes = map[string]route{
	Path:        {http.MethodPost, (*Handler).serveScheduler},
	"/api/v1":   {http.MethodPost, (*Handler).serveOperator},
	"/failover": {http.MethodPost, (*Handler).serveFailOver},

	"/state":                endpoint(stateDocument),
	"/slaves":               endpoint(agentsDocument),
	"/flags":                endpoint(flagsDocument),
	"/quota":                endpoint(quotaDocument),
	"/weights":              endpoint(weightsDocument),
	"/maintenance/schedule": endpoint(scheduleDocument),
	"/maintenance/status":   endpoint(maintenanceDocument),
	"/metrics/snapshot":     endpoint(metricsDocument),
	"/version":              endpoint(versionDocument),
	"/health":               {http.MethodGet, (*Handler).serveHealth},
}

func routeOf(request *http.Request) (route, bool) {
	found, exists := routes[strings.TrimPrefix(request.URL.Path, "/master")]
	return found, exists
}

// ServeHTTP answers one request, with the status that Mesos gives. For a SUBSCRIBE it
// returns only when the stream has ended. A POST to a path that a master does not have
// is a scheduler's call, so that a test can serve that API wherever it likes.
func (h *Handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	found, exists := routeOf(request)
	if !exists && request.Method == http.MethodPost {
		found = routes[Path]
	}
	h.serve(w, request, found)
}

// Server returns a server for h that has only a master's own paths, and that drops a
// client which stalls. A client has 5 seconds to send at most 64 KiB of headers, and
// an idle connection is closed after 60 seconds. To shut it down closes h.
func (h *Handler) Server() *http.Server {
	server := webserver.New(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		found, _ := routeOf(request)
		h.serve(w, request, found)
	}))
	server.RegisterOnShutdown(h.Close)
	return server
}

func (h *Handler) serve(w http.ResponseWriter, request *http.Request, found route) {
	h.setUp.Do(h.fillDefaults)
	err := webserver.Check(request)
	switch {
	case err != nil:
		err = &requestError{http.StatusForbidden, err}
	case found.serve == nil:
		err = refusef(http.StatusNotFound, "this master has nothing at %.80q", request.URL.Path)
	case request.Method != found.method:
		w.Header().Set("Allow", found.method)
		err = refusef(http.StatusMethodNotAllowed, "the method is %.80q, and has to be %s", request.Method, found.method)
	default:
		err = found.serve(h, w, request)
	}
	if err != nil {
		h.refuse(w, err)
	}
}

// refuse sends plain text, which a browser is told not to take for anything else.
func (h *Handler) refuse(w http.ResponseWriter, err error) {
	// The master reports its own refusals of a scheduler's calls.
	var refusal mastertest.Refusal
	if errors.As(err, &refusal) {
		http.Error(w, refusal.Err.Error(), refusal.Status)
		return
	}
	status := http.StatusInternalServerError
	var badRequest *requestError
	var badCall mastertest.OperatorError
	switch {
	case errors.As(err, &badRequest):
		status = badRequest.status
	case errors.As(err, &badCall):
		status = badCall.Status
	}
	h.report(fmt.Errorf("%d %s: %w", status, http.StatusText(status), err))
	http.Error(w, err.Error(), status)
}

func (h *Handler) serveScheduler(w http.ResponseWriter, request *http.Request) error {
	call := &pb.Call{}
	if err := h.readCall(w, request, call); err != nil {
		return err
	}
	if call.GetType() == pb.Call_SUBSCRIBE {
		return h.serveSubscribe(w, request, call)
	}
	err := h.use(func(master *mastertest.Master) error { return master.Call(request.Header.Get(streamIDHeader), call) })
	if err != nil {
		return err
	}
	if call.GetType() == pb.Call_UPDATE_FRAMEWORK {
		w.WriteHeader(http.StatusOK)
	} else {
		w.WriteHeader(http.StatusAccepted)
	}
	return nil
}

func (h *Handler) serveFailOver(http.ResponseWriter, *http.Request) error {
	return h.use(func(master *mastertest.Master) error {
		master.FailOver()
		return nil
	})
}

func (h *Handler) serveHealth(http.ResponseWriter, *http.Request) error {
	return h.use(func(*mastertest.Master) error { return nil })
}

// reply sends a whole body. A client that does not take it has only itself to tell.
func (h *Handler) reply(w http.ResponseWriter, encoding mediaType, body []byte) {
	w.Header().Set("Content-Type", string(encoding))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = h.write(w, body)
}
