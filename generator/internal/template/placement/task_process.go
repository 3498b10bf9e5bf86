package placement

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// An Image is the container that a task runs in.
type Image struct {
	// Name is that of a Docker image, such as "nginx:1.27".
	Name string `json:"name,omitempty"`
	// Docker has Docker's containerizer run it, in place of Mesos's own. A group cannot use it.
	Docker bool `json:"docker,omitempty"`
	// Network is empty or "host" for the agent's own. Anything else names a network to
	// join, into which the task's ports are mapped. Docker knows "bridge" and "none".
	Network string `json:"network,omitempty"`
	// Pull fetches the image for each start, even if the agent has one of that name.
	Pull bool `json:"pull,omitempty"`
}

func (i Image) hasOwnNetwork() bool { return i.Network != "" && i.Network != "host" }

// A Secret is the value of an environment variable that is not to be shown. It has a
// Name or a Value. Printing it never shows the Value.
type Secret struct {
	// Name and Key refer to a secret in the cluster's store, for which the agents need a module.
	Name string `json:"name,omitempty"`
	Key  string `json:"key,omitempty"`
	// Value is the secret itself.
	Value string `json:"value,omitempty"`
}

// String returns the likes of "secret db/password", or "secret value".
func (s Secret) String() string { return "secret " + cmp.Or(s.Name, "value") }

// GoString is String, so that %#v shows no Value either.
func (s Secret) GoString() string { return s.String() }

// A File is something that the agent fetches into the sandbox.
type File struct {
	// URI is where it is: a URL, or a path on the agent.
	URI string `json:"uri"`
	// Name is its path within the sandbox. The default is the last part of the URI.
	Name string `json:"name,omitempty"`
	// Executable lets it be run, and Extract unpacks it. It cannot have both.
	Executable bool `json:"executable,omitempty"`
	Extract    bool `json:"extract,omitempty"`
	// Cache lets the agent use a copy that it has fetched before.
	Cache bool `json:"cache,omitempty"`
}

// A Port describes one of the ports that a task takes from its agent.
type Port struct {
	// Name, if set, also gives the port to the command in a variable: "admin-api" is
	// in PORT_ADMIN_API. It may have letters, digits, "-" and "_".
	Name string `json:"name,omitempty"`
	// Container is the port that it is mapped to in the network of the task's [Image].
	// The default is the same number.
	Container int `json:"container,omitempty"`
	// Protocol is "tcp", which is the default, or "udp".
	Protocol string `json:"protocol,omitempty"`
}

func (p Port) variable() string {
	return "PORT_" + strings.ToUpper(strings.ReplaceAll(p.Name, "-", "_"))
}

// An Endpoint is a port that a launched task has.
type Endpoint struct {
	// Name is that of its [Port], if it has one.
	Name string `json:"name,omitempty"`
	// Host is its number on the agent, and Container its number where the task listens.
	Host      int `json:"host"`
	Container int `json:"container"`
}

// String returns the likes of "http:31000".
func (e Endpoint) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d", e.Name, e.Host), ":")
}

// A HealthCheck has one of HTTP, TCP and Command. The zero value checks nothing.
type HealthCheck struct {
	// HTTP is a path to GET, such as "/health". A status from 200 to 399 passes.
	HTTP string `json:"http,omitempty"`
	// HTTPS makes that request over TLS.
	HTTPS bool `json:"https,omitempty"`
	// TCP passes if the port takes a connection.
	TCP bool `json:"tcp,omitempty"`
	// Command is a shell command, which passes if it exits with 0. It has the task's Env and ports.
	Command string `json:"command,omitempty"`
	// Port names the [Port] for HTTP or TCP. The default is the first.
	Port string `json:"port,omitempty"`

	// Delay is the time before the first check, and Interval that between two. Timeout
	// limits each. Zero means Mesos's own 15, 10 and 20 seconds.
	Delay    time.Duration `json:"delay,omitempty"`
	Interval time.Duration `json:"interval,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	// Grace is for how long after the start failures do not count, until a check has
	// passed. Zero means 10 seconds.
	Grace time.Duration `json:"grace,omitempty"`
	// Failures is how many in a row make the agent kill the task. Zero means 3.
	Failures int `json:"failures,omitempty"`
}

// A RestartPolicy says when a [Scheduler] starts a task again.
type RestartPolicy struct {
	// Backoff is the wait after a task has ended. It doubles with each further end, up
	// to MaxBackoff, and starts over once the task has been healthy for ten minutes.
	// Zero means a second and five minutes.
	Backoff, MaxBackoff time.Duration
	// Attempts, if above zero, is after how many failures in a row the task stays in
	// [StateFailed]. For a task with Once it limits the launches that may have run.
	Attempts int
	// StartTimeout is how long a launch may take to run before it is killed and tried
	// again. Zero means ten minutes.
	StartTimeout time.Duration
	// UnreachableAfter is how long the task may be unreachable before it is started
	// elsewhere. A stateful task waits for its agent, and only its gang is stopped.
	UnreachableAfter time.Duration
}

// A RolloutPolicy says how a [Scheduler] replaces the tasks of an app that are out of
// date, or that have to leave an agent. With the zero value it stops one at a time,
// and only while all the others serve. A task serves if it runs and is not unhealthy,
// and has passed its health check if it has one.
type RolloutPolicy struct {
	// Floor is how many of the app's tasks have to go on serving. Zero means all but
	// one, or all if there is a Surge. A negative number means none, which replaces
	// them all at once.
	Floor int
	// Surge is for how many tasks the new launch may start before the old one is
	// stopped. It does not apply to stateful tasks, gangs, groups or tasks with Once.
	Surge int
	// HealthyFor is how long a new launch has to serve before it counts. Zero means ten
	// seconds, and a negative time means none.
	HealthyFor time.Duration
	// Revert takes the app back to its last good version if a task of the new one fails
	// three times, or has not come up within its StartTimeout. Without it, the rollout
	// stops there until that task does come up.
	Revert bool
}
