package yarnhttp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

const someID = "reservation_1800000000000_0042"

func TestLifeOfAReservation(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	id := f.newID()
	submitted := f.post("submit?user.name=ana", submitBody(id, definition(smallContainer, 4))).is(http.StatusAccepted)
	if submitted.Body.Len() > 0 {
		t.Errorf("submit answered %s", submitted.Body)
	}
	f.post("submit?user.name=ana", submitBody(id, definition(smallContainer, 4))).is(http.StatusAccepted)
	f.post("submit?user.name=ana", submitBody(id, definition(smallContainer, 5))).fails(400, "BadRequestException", id)

	listed := f.list("").is(http.StatusOK).has(id, `"user":"ana"`, `"num-containers":4`).lacks("resource-allocations")
	if got := listed.Header().Get("Content-Type"); got != "application/json; charset=utf-8" {
		t.Errorf("the listing is labelled %q", got)
	}
	f.post("update?user.name=ana", updateBody(id, definition(smallContainer, 17))).fails(400, "BadRequestException", "cpus")
	f.post("update?user.name=ana", updateBody(id, definition(smallContainer, 8))).is(http.StatusOK)
	f.list("include-resource-allocations=True").has(`"resource":{"memory":8192,"vCores":8},"startTime":1800003600000`)

	f.post("delete?user.name=ana", deleteBody(id)).is(http.StatusOK)
	f.post("delete?user.name=ana", deleteBody(id)).fails(400, "IllegalArgumentException", "already")
	f.post("update?user.name=ana", updateBody(id, definition(smallContainer, 1))).fails(400, "BadRequestException", "no booking")
	f.list("").has(`{"reservations":[]}`)
}

func TestBothDialectsAreRead(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	const quoted = `{"arrival": "1800003600000", "deadline": "1800007200000", "reservation-requests": {"reservation-request":
		{"capability": {"memory": "1024", "vCores": "1"}, "num-containers": "2", "min-concurrency": "1", "duration": "60000"}}}`
	f.post("submit", "\ufeff"+`{"reservation-submission-context": `+submitBody(someID, quoted)+"}\r\n").is(http.StatusAccepted)
	f.post("update", `{"reservation-update-context": `+updateBody(someID, definition(smallContainer, 3))+`}`).is(http.StatusOK)
	f.list("").has(`"num-containers":3`, `"user":"anonymous"`)
	f.post("delete", `{"reservation-delete-context": `+deleteBody(someID)+`}`).is(http.StatusOK)
}

func TestGPUsAreBooked(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	const withGPU = `{"memory": 1024, "vCores": 1, "resourceInformations": {"resourceInformation": [
		{"name": "memory-mb", "value": 1024, "units": "Mi", "resourceType": "COUNTABLE", "minimumAllocation": 0, "attributes": {}},
		{"name": "yarn.io/gpu", "value": 1, "units": ""}, {"name": "yarn.io/fpga", "value": 0}]}}`
	f.post("submit", submitBody(f.newID(), definition(withGPU, 3))).is(http.StatusAccepted)
	if got := f.bookings()[0].Allocations()[0].Amount.Get("gpus"); got != 3 {
		t.Errorf("booked %v gpus, want 3", got)
	}
	f.post("submit", submitBody(f.newID(), definition(withGPU, 2))).fails(400, "BadRequestException", "gpus")
	f.list("include-resource-allocations=true").has(`"name":"yarn.io/gpu"`).lacks(`"gpus"`)
}

func TestFailuresHaveYARNsStatusAndChangeNothing(t *testing.T) {
	good := submitBody(someID, definition(smallContainer, 1))
	edited := func(before, after string) string { return strings.Replace(good, before, after, 1) }
	for name, c := range map[string]struct {
		route, body     string
		status          int
		exception, part string
	}{
		"no body":        {"submit", "", 400, "BadRequestException", "no body"},
		"not JSON":       {"submit", "{", 400, "BadRequestException", "line 1"},
		"no id":          {"delete", "{}", 400, "BadRequestException", "no reservation-id"},
		"zero id":        {"submit", edited(someID, "reservation_0_0"), 400, "BadRequestException", "zero"},
		"no definition":  {"submit", deleteBody(someID), 400, "BadRequestException", "no reservation-definition"},
		"no stage":       {"submit", submitBody(someID, "{}"), 400, "BadRequestException", "no reservation-request"},
		"no queue":       {"submit", edited(`"queue": "default",`, ""), 400, "BadRequestException", "no queue"},
		"other queue":    {"submit", edited("default", "night"), 400, "BadRequestException", "not reservable"},
		"long name":      {"submit", edited("index", strings.Repeat("n", 1025)), 400, "BadRequestException", "1024 bytes"},
		"negative size":  {"submit", edited("1024", "-1"), 400, "BadRequestException", "negative"},
		"never accepted": {"delete", deleteBody(someID), 400, "BadRequestException", "no booking"},
		"id of letters":  {"delete", deleteBody("reservation_1_x"), 400, "NumberFormatException", "reservation_1_x"},
		"id of 2 parts":  {"submit", edited(someID, "reservation_1"), 404, "IOException", "reservation_1"},
		"wrapped bad id": {"delete", `{"reservation-delete-context": ` + deleteBody("job_1_2") + `}`, 404, "IOException", "job_1_2"},
		"interpreter":    {"submit", edited(`interpreter": 1`, `interpreter": 4`), 500, "ArrayIndexOutOfBoundsException", "from 0 to 3"},
		"no capability":  {"submit", edited(`"capability": `+smallContainer+",", ""), 500, "NullPointerException", "no capability"},
		"large body":     {"submit", good + strings.Repeat(" ", 1<<20), 413, "WebApplicationException", "1 MiB"},
		"wrong method":   {"list", "", 405, "WebApplicationException", "GET"},
		"unknown route":  {"move", good, 404, "NotFoundException", "move"},
		"bad user":       {"submit?user.name=a%0Ab", good, 400, "BadRequestException", "control"},
		"bad query":      {"submit?user.name=%zz", good, 400, "BadRequestException", "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, yarnhttp.Options{})
			f.post(c.route, c.body).fails(c.status, c.exception, c.part)
			if booked := f.bookings(); len(booked) > 0 {
				t.Errorf("booked %v", booked)
			}
		})
	}
}

func TestBodyOfUnknownLengthIsBounded(t *testing.T) {
	request := newRequest(http.MethodPost, routes+"submit", strings.Repeat(" ", 2<<20))
	request.ContentLength = -1
	newFixture(t, yarnhttp.Options{}).send(request).fails(413, "WebApplicationException", "1 MiB")
}

func TestOnlyJSONIsServed(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	f.post("delete", "<a/>", "Content-Type", "application/xml").fails(415, "WebApplicationException", "application/json")
	f.post("new-reservation", "", "Accept", "application/xml").fails(406, "WebApplicationException", "JSON")
	f.post("new-reservation", "", "Accept", "application/xml, */*").is(http.StatusOK)
}

func TestList(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Queue: "night"})
	f.post("submit", strings.Replace(submitBody(someID, definition(smallContainer, 1)), "default", "root.night", 1)).is(http.StatusAccepted)
	const arrival, deadline int64 = nowMS + hourMS, nowMS + 2*hourMS
	for query, isListed := range map[string]bool{
		"start-time=-5&end-time=-5":                 true,
		"end-time=9223372036854775807":              true,
		"end-time=0":                                false,
		fmt.Sprint("end-time=", arrival):            true,
		fmt.Sprint("end-time=", arrival-1):          false,
		fmt.Sprint("start-time=", deadline-1):       true,
		fmt.Sprint("start-time=", deadline):         false,
		"end-time=1&reservation-id=" + someID:       true,
		"reservation-id=reservation_1800000000_001": false,
	} {
		body := f.list("queue=night&" + query).is(http.StatusOK).Body.String()
		if strings.Contains(body, someID) != isListed {
			t.Errorf("%s: got %s", query, body)
		}
	}
	f.list("").fails(400, "BadRequestException", `has the queue "night"`)
	f.list("queue=night&start-time=2&end-time=1").fails(400, "BadRequestException", "before")
	f.list("queue=night&start-time=noon").fails(400, "BadRequestException", "milliseconds")
	f.list("queue=night&include-resource-allocations=1").fails(400, "BadRequestException", "true or false")
	f.list("queue=night&reservation-id=17").fails(404, "IOException", "17")
}

func TestBookingsOfOneUserAreLimited(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{MaxBookings: 2})
	small := definition(smallContainer, 1)
	f.post("submit?user.name=ana", submitBody(f.newID(), small)).is(http.StatusAccepted)
	f.post("submit?user.name=ana", submitBody(someID, small)).is(http.StatusAccepted)
	f.post("submit?user.name=ana", submitBody(f.newID(), small)).fails(400, "BadRequestException", "the limit is 2")

	f.post("submit?user.name=ana", submitBody(someID, small)).is(http.StatusAccepted)
	f.post("update?user.name=ana", updateBody(someID, definition(smallContainer, 2))).is(http.StatusOK)
	f.post("submit?user.name=ben", submitBody(f.newID(), small)).is(http.StatusAccepted)
}

func TestIDsAreNeverIssuedTwice(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	seen := map[string]bool{}
	for range 20 {
		seen[f.newID()] = true
	}
	// A client guesses an id that the handler has taken from the plan, but not yet given out.
	const guessed = "reservation_1800000000000_0022"
	f.post("submit", submitBody(guessed, definition(smallContainer, 1))).is(http.StatusAccepted)
	seen[guessed] = true
	for range 20 {
		seen[f.newID()] = true
		seen[f.plan.NewID().String()] = true
	}
	if len(seen) != 61 {
		t.Errorf("%d ids are distinct, want 61", len(seen))
	}
}

type brokenStore struct{}

func (brokenStore) View(func(*reservation.Plan) error) error   { return errors.New("no disk") }
func (brokenStore) Update(func(*reservation.Plan) error) error { return errors.New("no disk") }

func TestFailureOfTheStoreIsNotAcknowledged(t *testing.T) {
	handler, err := yarnhttp.New(brokenStore{}, yarnhttp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{t: t, handler: handler}
	f.post("new-reservation", "").fails(500, "IOException", "no disk")
	f.post("submit", submitBody(someID, definition(smallContainer, 1))).fails(500, "IOException", "no disk")
	f.list("").fails(500, "IOException", "no disk")
}

func TestNewRefusesBadArguments(t *testing.T) {
	if _, err := yarnhttp.New(yarnhttp.InMemory(nil), yarnhttp.Options{}); err == nil {
		t.Error("a nil plan was accepted")
	}
	for _, options := range []yarnhttp.Options{{MaxBookings: -1}, {Tokens: []yarnhttp.Token{{User: "ana"}}}} {
		if _, err := yarnhttp.New(brokenStore{}, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
	fixture{t: t, handler: &yarnhttp.Handler{}}.list("").fails(500, "IOException", "yarnhttp.New")
}

// FuzzRoutes checks that any body and query get YARN's kind of answer, and that
// only an accepted submission books.
func FuzzRoutes(f *testing.F) {
	f.Add(submitBody(someID, definition(smallContainer, 2)), "user.name=ana&include-resource-allocations=true")
	f.Add(`{"reservation-delete-context": `+deleteBody("reservation_1_x")+`}`, "start-time=9223372036854775807&to=%2B1d")
	f.Fuzz(func(t *testing.T, body, query string) {
		fixture := newFixture(t, yarnhttp.Options{})
		send := func(method, path string) reply {
			request := newRequest(method, path, body)
			request.URL.RawQuery = query
			return fixture.send(request)
		}
		submitted := send(http.MethodPost, routes+"submit")
		if isAccepted := submitted.Code == http.StatusAccepted; isAccepted != (len(fixture.bookings()) == 1) {
			t.Fatalf("status %d, with the bookings %v", submitted.Code, fixture.bookings())
		}
		send(http.MethodGet, "/")
		for _, answer := range []reply{send(http.MethodGet, routes+"list"), send(http.MethodPost, routes+"update"), send(http.MethodPost, routes+"delete")} {
			if !json.Valid(answer.Body.Bytes()) {
				t.Errorf("status %d, with a body that is not JSON: %s", answer.Code, answer.Body)
			}
		}
	})
}
