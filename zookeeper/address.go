package zookeeper

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path"
	"strconv"
	"strings"
	"time"
)

// Options are the settings of a ZooKeeper session. Printing, logging or marshalling
// them shows only the user.
type Options struct {
	// User and Password are for digest authentication, unless the address has its own.
	// An election then lets nobody else read or write the nodes that it makes. Without
	// them, whoever can reach ZooKeeper can.
	User, Password string
	// SessionTimeout is how long ZooKeeper waits for a silent process, and so how long
	// a standby waits for a leader that was killed. The default is 10 seconds. Keep it
	// within the servers' own bounds, which are 4 and 40 seconds by default.
	SessionTimeout time.Duration
	// Logger is told when ZooKeeper cannot be reached. If it is nil, nothing is logged.
	Logger *slog.Logger
}

// String returns the likes of `ZooKeeper options of "shop"`.
func (o Options) String() string { return fmt.Sprintf("ZooKeeper options of %q", o.User) }

// GoString is [Options.String].
func (o Options) GoString() string { return o.String() }

// MarshalText is [Options.String].
func (o Options) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

const scheme = "zk://"

// IsAddress reports whether text begins as the address of a ZooKeeper does.
func IsAddress(text string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), scheme)
}

// A location is a node in some ZooKeeper, and how to get there.
type location struct {
	servers []string
	path    string
	options Options
}

// String leaves out the credentials.
func (l *location) String() string { return scheme + strings.Join(l.servers, ",") + l.path }

// newLocation quotes no part of the address in its errors, since a slip may have put
// the password anywhere.
func newLocation(address string, options Options) (*location, error) {
	l, err := parseLocation(address, options)
	if err != nil {
		return nil, fmt.Errorf("ZooKeeper's address: %w; expected the likes of zk://a:2181,b:2181/path", err)
	}
	switch {
	case (l.options.User == "") != (l.options.Password == ""):
		return nil, fmt.Errorf("%s: give both a user and a password, or neither", l)
	case strings.Contains(l.options.User, ":"):
		return nil, fmt.Errorf("%s: the user's name cannot have a colon", l)
	case options.SessionTimeout != 0 && options.SessionTimeout < 100*time.Millisecond || options.SessionTimeout > time.Hour:
		return nil, fmt.Errorf("%s: the session timeout is %v, and has to be from 100ms to an hour", l, options.SessionTimeout)
	}
	l.options.SessionTimeout = cmp.Or(options.SessionTimeout, 10*time.Second)
	l.options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	return l, nil
}

func parseLocation(address string, options Options) (*location, error) {
	if !IsAddress(address) {
		return nil, errors.New("it does not begin with " + scheme)
	}
	rest := strings.TrimSpace(address)[len(scheme):]
	// As in Mesos, a password is taken as it stands, with no percent-encoding.
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		options.User, options.Password, _ = strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
	}
	servers, node, _ := strings.Cut(rest, "/")
	l := &location{path: "/" + strings.TrimRight(node, "/"), options: options}
	if l.path == "/" {
		return nil, errors.New("it has no path")
	}
	if path.Clean(l.path) != l.path {
		return nil, errors.New(`a part of its path is empty, "." or ".."`)
	}
	for server := range strings.SplitSeq(servers, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, ":") || strings.HasSuffix(server, "]") {
			server += ":2181"
		}
		host, port, err := net.SplitHostPort(server)
		number, _ := strconv.Atoi(port)
		if err != nil || host == "" || number < 1 || number > 65535 {
			return nil, fmt.Errorf("server %d is not a host and a port", len(l.servers)+1)
		}
		l.servers = append(l.servers, server)
	}
	return l, nil
}
