package yarnhttp

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/allot/allot/internal/system/webserver"
	"github.com/allot/allot/sdk/v1/reservation"
)

// Anonymous is the user of a request that names none, when there are no tokens.
const Anonymous = "anonymous"

const (
	maxUserBytes = 256
	// userCookie is the cookie in which YARN's clients expect their user to be remembered.
	userCookie = "hadoop.auth"
)

// identify returns the user of a request.
func (h *Handler) identify(w http.ResponseWriter, r *http.Request) (string, error) {
	if users := h.users.Load(); users != nil {
		user, isKnown := users.lookUp(tokenOf(r))
		if !isKnown {
			// Basic makes a browser ask for the token, as a password.
			w.Header().Add("WWW-Authenticate", `Bearer realm="allot"`)
			w.Header().Add("WWW-Authenticate", `Basic realm="allot", charset="UTF-8"`)
			return "", unauthorized.errorf("a known token is needed, in the header Authorization: Bearer TOKEN")
		}
		return user, nil
	}
	if !webserver.IsLocal(r) {
		return "", unauthorized.errorf("this server has no tokens, so it answers only on a loopback address")
	}
	if err := webserver.CheckHost(r); err != nil {
		return "", forbidden.errorf("without tokens, %v", err)
	}
	return claimedUser(w, r)
}

// tokenOf returns a request's bearer token, or else its password.
func tokenOf(r *http.Request) string {
	if _, password, isBasic := r.BasicAuth(); isBasic {
		return password
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// claimedUser returns the user that a request says it has.
func claimedUser(w http.ResponseWriter, r *http.Request) (string, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return "", badRequest.errorf("the query is malformed: %v", err)
	}
	user := query.Get("user.name")
	isRemembered := user == ""
	if isRemembered {
		user = rememberedUser(r)
	}
	if err := checkUserName(user); err != nil {
		return "", badRequest.errorf("%v", err)
	}
	// A link on another site must not decide whom the page's forms then book for.
	if !isRemembered && webserver.CheckOrigin(r) == nil {
		value := url.Values{"u": {user}}.Encode()
		http.SetCookie(w, &http.Cookie{Name: userCookie, Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	return user, nil
}

func rememberedUser(r *http.Request) string {
	cookie, err := r.Cookie(userCookie)
	if err != nil {
		return Anonymous
	}
	fields, err := url.ParseQuery(cookie.Value)
	if err != nil || fields.Get("u") == "" {
		return Anonymous
	}
	return fields.Get("u")
}

// mayChange reports whether a user is the booking's owner or an administrator.
func (h *Handler) mayChange(user string, booking reservation.Booking) bool {
	return user == booking.User() || slices.Contains(h.options.Administrators, user)
}
