package yarnhttp

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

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
	if len(h.users) > 0 {
		user, isKnown := h.users.lookUp(tokenOf(r))
		if !isKnown {
			// Basic makes a browser ask for the token, as a password.
			w.Header().Add("WWW-Authenticate", `Bearer realm="allot"`)
			w.Header().Add("WWW-Authenticate", `Basic realm="allot", charset="UTF-8"`)
			return "", unauthorized.errorf("a known token is needed, in the header Authorization: Bearer TOKEN")
		}
		return user, nil
	}
	if err := checkLoopback(r); err != nil {
		return "", err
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

// checkLoopback refuses a request that came to an address other than loopback,
// or under another name. A foreign page gets such a name by pointing its own at
// 127.0.0.1, and would then count as the same origin.
func checkLoopback(r *http.Request) error {
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if !isTCP {
		// The request came through a Unix socket, or from this process.
		return nil
	}
	if !local.IP.IsLoopback() {
		return unauthorized.errorf("this server has no tokens, so it answers only on a loopback address")
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	address, err := netip.ParseAddr(host)
	if host == "" || strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback() {
		return nil
	}
	return forbidden.errorf("this server has no tokens, so it answers only as localhost or a loopback address, and not as %.80q", host)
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
	if !isRemembered {
		value := url.Values{"u": {user}}.Encode()
		http.SetCookie(w, &http.Cookie{Name: userCookie, Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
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

// isCrossOrigin reports whether a browser sent the request for a page from
// elsewhere. Browsers set these headers themselves, and other clients send neither.
func isCrossOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	parsed, err := url.Parse(origin)
	return err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host)
}

// checkMayChange refuses a user who is neither the booking's owner nor an
// administrator. YARN answers a denial with status 400.
func (h *Handler) checkMayChange(user string, booking reservation.Booking) error {
	if user == booking.User() || slices.Contains(h.options.Administrators, user) {
		return nil
	}
	return badRequest.errorf("%v belongs to %q, and %q is not an administrator", booking.ID(), booking.User(), user)
}
