package yarnhttp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

const (
	routes = "/ws/v1/cluster/reservation/"
	nowMS  = 1_800_000_000_000
	hourMS = 3_600_000
)

// A fixture is a handler on a plan whose clock stands still.
type fixture struct {
	t       testing.TB
	plan    *reservation.Plan
	handler *yarnhttp.Handler
}

func newFixture(t testing.TB, options yarnhttp.Options) fixture {
	t.Helper()
	plan, err := reservation.New(reservation.Config{
		Capacity: sdk.MustParseQuantities("cpus:16; mem:65536; gpus:4"),
		Now:      func() time.Time { return time.UnixMilli(nowMS) },
	})
	if err != nil {
		t.Fatal(err)
	}
	handler, err := yarnhttp.New(yarnhttp.InMemory(plan), options)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, plan, handler}
}

type reply struct {
	t testing.TB
	*httptest.ResponseRecorder
}

// newRequest makes a request with JSON in it. Headers are names and values in turn.
func newRequest(method, target, body string, headers ...string) *http.Request {
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

func (f fixture) send(request *http.Request) reply {
	recorder := httptest.NewRecorder()
	f.handler.ServeHTTP(recorder, request)
	return reply{f.t, recorder}
}

func (f fixture) post(route, body string, headers ...string) reply {
	return f.send(newRequest(http.MethodPost, routes+route, body, headers...))
}

func (f fixture) list(query string) reply {
	return f.send(newRequest(http.MethodGet, routes+"list?"+query, ""))
}

func (f fixture) newID() string {
	f.t.Helper()
	var body map[string]string
	if err := json.Unmarshal(f.post("new-reservation", "").is(http.StatusOK).Body.Bytes(), &body); err != nil {
		f.t.Fatal(err)
	}
	return body["reservation-id"]
}

func (f fixture) bookings() []reservation.Booking { return f.plan.List(time.Time{}, time.Time{}) }

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.Code != status {
		r.t.Fatalf("status %d, want %d: %s", r.Code, status, r.Body)
	}
	return r
}

func (r reply) has(parts ...string) reply {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Body.String(), part) {
			r.t.Errorf("the body lacks %q: %s", part, r.Body)
		}
	}
	return r
}

func (r reply) lacks(part string) reply {
	r.t.Helper()
	if strings.Contains(r.Body.String(), part) {
		r.t.Errorf("the body has %q: %s", part, r.Body)
	}
	return r
}

// fails checks for YARN's error body, with part in its message.
func (r reply) fails(status int, exception, part string) {
	r.t.Helper()
	var body map[string]map[string]string
	if err := json.Unmarshal(r.is(status).Body.Bytes(), &body); err != nil {
		r.t.Fatalf("%v: %s", err, r.Body)
	}
	remote := body["RemoteException"]
	if remote["exception"] != exception || !strings.HasSuffix(remote["javaClassName"], "."+exception) || !strings.Contains(remote["message"], part) {
		r.t.Errorf("got %s, want a %s about %q", r.Body, exception, part)
	}
}

const smallContainer = `{"memory": 1024, "vCores": 1}`

// definition asks for one gang for an hour, in the window from hour 1 to hour 2.
func definition(capability string, containers int) string {
	return fmt.Sprintf(`{"arrival": %d, "deadline": %d, "reservation-name": "index", "reservation-requests": {
		"reservation-request-interpreter": 1,
		"reservation-request": [{"capability": %s, "num-containers": %d, "min-concurrency": %[4]d, "duration": %d}]}}`,
		int64(nowMS+hourMS), int64(nowMS+2*hourMS), capability, containers, hourMS)
}

func submitBody(id, definition string) string {
	return fmt.Sprintf(`{"queue": "default", "reservation-id": %q, "reservation-definition": %s}`, id, definition)
}

func updateBody(id, definition string) string {
	return fmt.Sprintf(`{"reservation-id": %q, "reservation-definition": %s}`, id, definition)
}

func deleteBody(id string) string { return fmt.Sprintf(`{"reservation-id": %q}`, id) }
