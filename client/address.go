package client

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const (
	schedulerPath = "/api/v1/scheduler"
	operatorPath  = "/api/v1"
	// masterPath is an optional start of most paths, which a redirect always has.
	masterPath = "/master"
	masterPort = "5050"
)

// An endpoint is where one master is reached. Two are the same master if they are equal.
type endpoint struct {
	scheme string
	// host is in lower case, and has a port.
	host string
	// prefix is what a proxy wants before every path.
	prefix string
}

func (e endpoint) String() string { return e.scheme + "://" + e.hostHeader() + e.prefix }

// hostHeader leaves out the scheme's own port, as a proxy that routes by name expects.
func (e endpoint) hostHeader() string {
	return strings.TrimSuffix(e.host, ":"+schemePort(e.scheme))
}

func schemePort(scheme string) string {
	if scheme == "https" {
		return "443"
	}
	return "80"
}

// parseMasters reads a list of masters. If one of them is reached over https, all are.
func parseMasters(list string, secure bool) ([]endpoint, error) {
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(list)), "zk://") {
		return nil, errors.New("a zk:// address is for zookeeper.NewClient")
	}
	// Such an address is not quoted, and not split, since a comma may be part of a password.
	isPID := strings.HasPrefix(strings.TrimSpace(list), "master@")
	if strings.Contains(list, "@") && !isPID {
		return nil, errors.New("a master's address cannot hold credentials; give them apart from it")
	}
	secure = secure || strings.Contains(strings.ToLower(list), "https://")

	var masters []endpoint
	for address := range strings.SplitSeq(list, ",") {
		address = strings.TrimSpace(address)
		if address == "" {
			continue
		}
		master, err := parseMaster(address, secure)
		if err != nil && strings.ContainsAny(address, "@?") {
			return nil, fmt.Errorf("a master's address: %w", err)
		}
		if err != nil {
			return nil, fmt.Errorf("master %.200q: %w", address, err)
		}
		masters = append(masters, master)
	}
	if len(masters) == 0 {
		return nil, errors.New("no master is named; give the likes of host:5050")
	}
	return masters, nil
}

var errNotAnAddress = errors.New("expected host:port or a URL")

func parseMaster(address string, secure bool) (endpoint, error) {
	// Mesos's logs and /state name a master as master@host:port.
	address = strings.TrimPrefix(address, "master@")
	isURL := strings.Contains(address, "://")
	if !isURL {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.User != nil || parsed.RawQuery != "":
		return endpoint{}, errNotAnAddress
	case isURL && parsed.Scheme != "http" && parsed.Scheme != "https":
		return endpoint{}, errors.New("the scheme has to be http or https")
	case parsed.Scheme == "http" && secure:
		return endpoint{}, errors.New("it is plain http, beside TLS settings or a master that is https")
	}

	scheme := "http"
	if secure {
		scheme = "https"
	}
	port := masterPort
	if isURL {
		port = schemePort(scheme)
	}
	return newEndpoint(scheme, parsed, port)
}

func newEndpoint(scheme string, parsed *url.URL, defaultPort string) (endpoint, error) {
	hostname := strings.ToLower(parsed.Hostname())
	isBareIPv6 := strings.Contains(hostname, ":") && !strings.HasPrefix(parsed.Host, "[")
	if hostname == "" || isBareIPv6 {
		return endpoint{}, errNotAnAddress
	}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), defaultPort), 10, 16)
	if err != nil || port == 0 {
		return endpoint{}, errors.New("the port has to be from 1 to 65535")
	}
	// People paste the URL of an API as well as that of the master.
	prefix := strings.TrimRight(parsed.EscapedPath(), "/")
	for _, suffix := range []string{schedulerPath, operatorPath, masterPath} {
		prefix = strings.TrimSuffix(prefix, suffix)
	}
	return endpoint{scheme: scheme, host: net.JoinHostPort(hostname, strconv.Itoa(int(port))), prefix: prefix}, nil
}

// follow returns the master that a redirect from e names. That is as secure as e,
// whatever the location says, since older masters and proxies always say http.
func (e endpoint) follow(location string) (endpoint, error) {
	switch {
	case strings.HasPrefix(location, "//") || strings.Contains(location, "://"):
	case strings.HasPrefix(location, "/"):
		location = "//" + e.host + location
	default:
		location = "//" + location
	}
	parsed, err := url.Parse(location)
	if err != nil || parsed.Scheme != "" && parsed.Scheme != "http" && parsed.Scheme != "https" {
		return endpoint{}, errNotAnAddress
	}
	scheme := e.scheme
	if parsed.Scheme == "https" {
		scheme = "https"
	}
	return newEndpoint(scheme, parsed, schemePort(scheme))
}
