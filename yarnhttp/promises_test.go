package yarnhttp_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func startsAfter(hours int64) string { return fmt.Sprintf(`"startTime":%d`, nowMS+hours*hourMS) }

func TestWhatAnOutageTookIsNotListedAsAllocated(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	daily := strings.Replace(definition(smallContainer, 4), "{", `{"recurrence-expression": "86400000",`, 1)
	f.post("submit", submitBody(someID, daily)).is(http.StatusAccepted)
	evicted := f.newID()
	f.post("submit", submitBody(evicted, definition(smallContainer, 4))).is(http.StatusAccepted)
	_, _, err := f.plan.AddOutage(reservation.Outage{End: time.UnixMilli(nowMS + 5*hourMS), Less: sdk.MustParseQuantities("cpus:16")})
	f.must(err)

	f.list("include-resource-allocations=true").has(startsAfter(25)).lacks(startsAfter(1)).lacks(evicted)
	f.post("delete", deleteBody(evicted)).fails(http.StatusBadRequest, "BadRequestException", "evicted on")
}

func TestARepeatInAZoneIsListedAsItStandsAndKeepsItsZone(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	f := newFixture(t, yarnhttp.Options{})
	f.must(err)
	now := time.UnixMilli(nowMS)
	f.plan, err = reservation.New(reservation.Config{Capacity: sdk.MustParseQuantities("cpus:16; mem:65536"), Now: func() time.Time { return now }})
	f.must(err)
	f.handler, err = yarnhttp.New(yarnhttp.InMemory(f.plan), yarnhttp.Options{})
	f.must(err)
	daily := strings.Replace(definition(smallContainer, 4), "{", `{"recurrence-expression": "86400000",`, 1)
	var local reservation.Definition
	f.must(local.UnmarshalJSON([]byte(daily)))
	local.Zone = berlin
	id := f.plan.NewID()
	_, err = f.plan.Submit(id, yarnhttp.Anonymous, local)
	f.must(err)

	f.post("update", updateBody(id.String(), strings.Replace(daily, "index", "renamed", 1))).is(http.StatusOK)
	now = now.Add(100 * 24 * time.Hour)
	f.list("include-resource-allocations=true").has("renamed", startsAfter(100*24))
}

func TestSomeoneElsesIDIsNoRetry(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	body := submitBody(someID, definition(smallContainer, 4))
	f.post("submit?user.name=ana", body).is(http.StatusAccepted)
	f.post("submit?user.name=ben", body).fails(http.StatusBadRequest, "BadRequestException", `belongs to "ana"`)
	f.post("submit?user.name=ana", body).is(http.StatusAccepted)
}

func TestTokensCanBeReplaced(t *testing.T) {
	const first, second = "0123456789abcdef", "fedcba9876543210"
	f := newFixture(t, yarnhttp.Options{Tokens: []yarnhttp.Token{{User: "ana", Secret: first}}})
	f.must(f.handler.SetTokens([]yarnhttp.Token{{User: "ben", Secret: second}}))
	f.get("/", "Authorization", "Bearer "+first).explains(http.StatusUnauthorized, "as the password")
	if f.handler.SetTokens([]yarnhttp.Token{{User: "cy", Secret: "short"}}) == nil {
		t.Error("a short token was taken")
	}
	f.get("/", "Authorization", "Bearer "+second).is(http.StatusOK).has("Signed in as <b><bdi>ben")
	f.must(f.handler.SetTokens(nil))
	f.list("user.name=ana").is(http.StatusUnauthorized)
}

func TestAHandlerThatNewDidNotMakeFailsWithoutAPanic(t *testing.T) {
	for _, handler := range []*yarnhttp.Handler{nil, {}} {
		f := fixture{t: t, handler: handler}
		f.list("").fails(http.StatusInternalServerError, "IOException", "not made by")
		f.get("/").explains(http.StatusInternalServerError, "not made by")
		handler.ServeHTTP(nil, nil)
		if handler.Server() == nil || handler.SetTokens(nil) == nil {
			t.Error("it has no server, or takes tokens")
		}
	}
}
