package calendar

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/calendar"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/internal/system/webserver"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

// calendarServeFlags are the flags of "allot calendar serve".
type calendarServeFlags struct {
	listen, tokens, certificate, key string
	options                          yarnhttp.Options
}

func (c *calendarApp) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve YARN's reservation routes, and a page to book from",
		Long: `Serve the calendar to the clients of YARN's reservation API, and to people as a
page. The first line of output is the server's URL. The other commands
keep working on the same file. With --now, the server's clock stands still.

On a loopback address a request names its own user, with ?user.name=NAME. Any
other address needs --tokens: a file with a user and a token on each line.

  ana  5f1c9d0b7e2a48c6913d7a0e4b8c2f65

A request then carries "Authorization: Bearer TOKEN", and a browser asks for the
token as a password. Only its owner or an --admin may change a booking. A change
to the file holds from the next request on.`,
		Example: `  allot calendar serve --listen 127.0.0.1:8088
  allot calendar serve --listen :8443 --tokens tokens.txt --admin ops --tls-cert cert.pem --tls-key key.pem`,
		Args: flagsOnly,
	}
	var given calendarServeFlags
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&given.listen, "listen", "127.0.0.1:8088", "the `address` to listen on; port 0 takes any that is free")
	flags.StringVar(&given.options.Queue, "queue", "default", "the `name` of the queue that is served")
	flags.StringVar(&given.tokens, "tokens", "", "the `file` of users and their tokens")
	flags.StringSliceVar(&given.options.Administrators, "admin", nil, "the `users` who may change anyone's booking")
	flags.StringVar(&given.certificate, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&given.key, "tls-key", "", "the PEM `file` of the certificate's key")
	flags.IntVar(&given.options.MaxBookings, "max-bookings", yarnhttp.DefaultMaxBookings, "the `number` of bookings, not yet over, that one user may have")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		address, err := given.check()
		if err != nil {
			return err
		}
		server, err := c.newServer(given)
		if err != nil {
			return err
		}
		if !address.IP.IsLoopback() && server.TLSConfig == nil {
			c.Warn("tokens will cross the network unencrypted; give --tls-cert and --tls-key")
		}
		return c.serve(cmd.Context(), server, address)
	}
	return cmd
}

// check returns the address to listen on, if the flags allow it.
func (f calendarServeFlags) check() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	switch {
	case err != nil:
		return nil, cli.UsageErrorf("--listen takes a host and a port, like 127.0.0.1:8088: %v", err)
	case !address.IP.IsLoopback() && f.tokens == "":
		return nil, cli.UsageErrorf("--listen %s is not a loopback address, so it needs --tokens; without them anyone could act as any user", f.listen)
	case (f.certificate == "") != (f.key == ""):
		return nil, cli.UsageErrorf("give both --tls-cert and --tls-key, or neither")
	case f.options.MaxBookings < 1:
		return nil, cli.UsageErrorf("--max-bookings must be at least 1")
	case f.options.Queue == "":
		return nil, cli.UsageErrorf("--queue needs a name")
	}
	return address, nil
}

func (c *calendarApp) newServer(given calendarServeFlags) (*http.Server, error) {
	fileOptions := calendar.Options{Patience: 20 * time.Second}
	if c.isClockStopped {
		fileOptions.Now = c.clock
	}
	file, err := c.open(fileOptions)
	if err != nil {
		return nil, err
	}
	// A calendar that cannot be read stops the server here, and not at its first request.
	if err := file.View(func(*reservation.Plan) error { return nil }); err != nil {
		return nil, err
	}

	options := given.options
	options.Zone = c.now.Location()
	if given.tokens != "" {
		options.Tokens, err = readTokens(c.In, given.tokens)
		if err != nil {
			return nil, err
		}
	}
	var logging sync.Mutex
	warn := func(err error) {
		logging.Lock()
		defer logging.Unlock()
		c.Warn("%v", err)
	}
	handler, err := yarnhttp.New(&loggedStore{file: file, warn: warn}, options)
	if err != nil {
		return nil, err
	}
	server := handler.Server()
	// A pipe cannot be read again.
	if info, err := os.Stat(given.tokens); err == nil && info.Mode().IsRegular() && given.tokens != "-" {
		server.Handler = &tokenWatcher{path: given.tokens, handler: handler, warn: warn}
	}
	if given.certificate != "" {
		pair, err := tls.LoadX509KeyPair(given.certificate, given.key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert %s and --tls-key %s: %w", given.certificate, given.key, err)
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	return server, nil
}

// serve runs the server until a signal asks it to stop, and then lets the requests under way finish.
func (c *calendarApp) serve(ctx context.Context, server *http.Server, address *net.TCPAddr) error {
	ctx, stopCatching := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stopCatching()
	// People send this to have the tokens read again, which happens without it.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // The server may have closed it.
	c.Out.Linef("%s", webserver.URL(server, listener))
	if err := c.Flush(); err != nil {
		return err
	}
	return webserver.Serve(ctx, server, listener)
}

// A loggedStore tells the operator when the file fails, as on a full disk. The
// handler tells only the client.
type loggedStore struct {
	file *calendar.File
	warn func(error)
}

func (s *loggedStore) View(read func(*reservation.Plan) error) error {
	return s.call(s.file.View, read)
}

func (s *loggedStore) Update(change func(*reservation.Plan) error) error {
	return s.call(s.file.Update, change)
}

func (s *loggedStore) call(method func(func(*reservation.Plan) error) error, use func(*reservation.Plan) error) error {
	var refusal error
	err := method(func(plan *reservation.Plan) error {
		refusal = use(plan)
		return refusal
	})
	if err != nil && refusal == nil {
		s.warn(err)
	}
	return err
}
