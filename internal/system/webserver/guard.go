package webserver

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Guard answers 403 to a request that fails [CheckHost] or [CheckOrigin], and
// passes the others to next.
func Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := Check(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Check is [CheckHost] and then [CheckOrigin].
func Check(r *http.Request) error {
	if err := CheckHost(r); err != nil {
		return err
	}
	return CheckOrigin(r)
}

// IsLocal reports whether a request came to a loopback address, through a Unix
// socket, or from this process.
func IsLocal(r *http.Request) bool {
	local, isTCP := localAddress(r)
	return !isTCP || local.IP.IsLoopback()
}

func localAddress(r *http.Request) (address *net.TCPAddr, isTCP bool) {
	address, isTCP = r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return address, isTCP
}

// CheckHost refuses a request that came to a loopback address under a name other
// than localhost. A foreign page gets such a name by pointing its own at
// 127.0.0.1, and would then count as the same origin.
//
// A request that came to any other address passes, since the names of that
// address are not known here.
func CheckHost(r *http.Request) error {
	local, isTCP := localAddress(r)
	if !isTCP || !local.IP.IsLoopback() {
		return nil
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	address, err := netip.ParseAddr(host)
	// A connection to the unspecified address, as in http://0.0.0.0, arrives on loopback.
	isOwnAddress := err == nil && (address.IsLoopback() || address.IsUnspecified())
	if host == "" || strings.EqualFold(host, "localhost") || isOwnAddress {
		return nil
	}
	return fmt.Errorf("this server answers only as localhost or a loopback address, and not as %.80q", host)
}

var errCrossOrigin = errors.New("a page from another origin may not use this server")

// CheckOrigin refuses a request that a browser sent for a page from elsewhere.
// Browsers set the headers that it reads themselves, and other clients send neither.
func CheckOrigin(r *http.Request) error {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return errCrossOrigin
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host) {
		return errCrossOrigin
	}
	return nil
}
