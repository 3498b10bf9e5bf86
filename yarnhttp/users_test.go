package yarnhttp_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/yarnhttp"
)

var tokens = []yarnhttp.Token{
	{User: "ana", Secret: "ana-0123456789abcdef"},
	{User: "ben", Secret: "ben-0123456789abcdef"},
}

func TestOnlyOwnerOrAdministratorChangesABooking(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Administrators: []string{"ops"}})
	f.post("submit?user.name=ana", submitBody(someID, definition(smallContainer, 1))).is(http.StatusAccepted)
	for _, query := range []string{"?user.name=ben", ""} {
		f.post("update"+query, updateBody(someID, definition(smallContainer, 2))).fails(400, "BadRequestException", `belongs to "ana"`)
		f.post("delete"+query, deleteBody(someID)).fails(400, "BadRequestException", `belongs to "ana"`)
	}
	f.list("").has(`"num-containers":1`)

	f.post("update?user.name=ops", updateBody(someID, definition(smallContainer, 2))).is(http.StatusOK)
	f.list("").has(`"num-containers":2`, `"user":"ana"`)
	f.post("delete?user.name=ops", deleteBody(someID)).is(http.StatusOK)
}

func TestCookieRemembersTheUser(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	cookie, _, _ := strings.Cut(f.list("user.name=Zo%C3%AB").Header().Get("Set-Cookie"), ";")
	f.post("submit", submitBody(someID, definition(smallContainer, 1)), "Cookie", cookie).is(http.StatusAccepted)
	if user := f.bookings()[0].User(); user != "Zoë" {
		t.Errorf("the user is %q", user)
	}
}

func TestTokensDecideTheUser(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Tokens: tokens})
	body := submitBody(someID, definition(smallContainer, 1))
	for _, authorization := range []string{"", "Bearer ", "Bearer ana-0123456789abcdeF", "Token " + tokens[0].Secret} {
		f.post("submit?user.name=ana", body, "Authorization", authorization).fails(401, "AuthorizationException", "token")
	}
	f.list("").fails(401, "AuthorizationException", "token")
	f.get("/").explains(401, "token")

	f.post("submit?user.name=ben", body, "Authorization", "bearer "+tokens[0].Secret).is(http.StatusAccepted)
	request := newRequest(http.MethodPost, routes+"delete?user.name=ana", deleteBody(someID), "Cookie", "hadoop.auth=u=ana")
	request.SetBasicAuth("ana", tokens[1].Secret)
	f.send(request).fails(400, "BadRequestException", `belongs to "ana", and "ben" is not`)
}

func TestPagesFromElsewhereCannotBook(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	body := submitBody(someID, definition(smallContainer, 1))
	for _, header := range [][]string{
		{"Origin", "https://elsewhere.example"}, {"Origin", "null"}, {"Origin", "http://example.com:81"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		f.post("submit", body, header...).fails(403, "ForbiddenException", "another origin")
		f.post("new-reservation", "", header...).is(http.StatusForbidden)
	}
	f.post("submit", body, "Content-Type", "text/plain").is(http.StatusUnsupportedMediaType)
	if booked := f.bookings(); len(booked) > 0 {
		t.Errorf("booked %v", booked)
	}
	f.post("submit", body, "Origin", "http://example.com", "Sec-Fetch-Site", "same-origin").is(http.StatusAccepted)
}

// The requests say which address they came to, and no socket is opened.
func TestWithoutTokensOnlyLoopbackIsServed(t *testing.T) {
	for _, c := range []struct {
		address, host string
		tokens        []yarnhttp.Token
		want          int
	}{
		{"127.0.0.1", "127.0.0.1:8088", nil, http.StatusOK},
		{"127.0.0.1", "LOCALHOST", nil, http.StatusOK},
		{"::1", "[::1]:8088", nil, http.StatusOK},
		{"127.0.0.1", "rebound.example:8088", nil, http.StatusForbidden},
		{"192.0.2.1", "localhost", nil, http.StatusUnauthorized},
		{"192.0.2.1", "calendar.example", tokens, http.StatusOK},
	} {
		request := newRequest(http.MethodGet, routes+"list", "", "Authorization", "Bearer "+tokens[0].Secret)
		request.Host = c.host
		local := &net.TCPAddr{IP: net.ParseIP(c.address), Port: 8088}
		request = request.WithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, local))
		if got := newFixture(t, yarnhttp.Options{Tokens: c.tokens}).send(request).Code; got != c.want {
			t.Errorf("%+v: status %d", c, got)
		}
	}
}

const tokenFile = "\ufeff# The team.\r\n\r\n ana\tana-0123456789abcdef\r\nben  ben-0123456789abcdef # until May"

func TestParseTokens(t *testing.T) {
	if got, err := yarnhttp.ParseTokens(tokenFile); err != nil || !slices.Equal(got, tokens) {
		t.Errorf("got %v, %v", got, err)
	}
	const secret = "0123456789abcdef"
	for text, want := range map[string]string{
		"# nobody\n":                         "no tokens",
		"\nana," + secret:                    "line 2: expected two words",
		"ana: " + secret:                     "line 1: write the user",
		secret + " ana":                      "line 1: a token needs at least 16",
		"ana é" + secret:                     "ASCII",
		"ana " + secret + "\nben " + secret:  "line 2: the same token",
		"ana " + secret + "\rben 1" + secret: "line 1: expected two words",
	} {
		_, err := yarnhttp.ParseTokens(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: got %v, want an error with %q and no secret", text, err, want)
		}
	}
}

// FuzzParseTokens checks that whatever is read is accepted by New, and reads back the same.
func FuzzParseTokens(f *testing.F) {
	f.Add(tokenFile)
	f.Fuzz(func(t *testing.T, text string) {
		read, err := yarnhttp.ParseTokens(text)
		if err != nil {
			return
		}
		if _, err := yarnhttp.New(brokenStore{}, yarnhttp.Options{Tokens: read}); err != nil {
			t.Error(err)
		}
		var written strings.Builder
		for _, token := range read {
			fmt.Fprintf(&written, "\n%s %s", token.User, token.Secret)
		}
		if again, err := yarnhttp.ParseTokens(written.String()); err != nil || !slices.Equal(again, read) {
			t.Errorf("%q reads back as %q, %v", read, again, err)
		}
	})
}
