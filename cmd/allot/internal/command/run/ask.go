package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
)

// askTimeout leaves time for a slow Store.
const askTimeout = time.Minute

// askFor has the running scheduler of a file take an action.
func askFor(ctx context.Context, a *cli.App, file, socket, action, task string) error {
	reply, err := ask(ctx, file, socket, http.MethodPost, action+"?task="+url.QueryEscape(task))
	if err != nil {
		return err
	}
	done := strings.TrimSpace(string(reply))
	if a.WantsJSON {
		return a.Out.JSON(map[string]string{"done": done})
	}
	a.Out.Linef("%s", done)
	return nil
}

// askForStatus shows what the running scheduler of a file knows.
func askForStatus(ctx context.Context, a *cli.App, file, socket string) error {
	reply, err := ask(ctx, file, socket, http.MethodGet, "status")
	if err != nil {
		return err
	}
	var status report
	if err := json.Unmarshal(reply, &status); err != nil {
		return fmt.Errorf("read the scheduler's status: %w", err)
	}
	if a.WantsJSON {
		return a.Out.JSON(status)
	}
	status.print(a.Out)
	return nil
}

// ask sends one request to a control socket, and returns the body of the reply.
func ask(ctx context.Context, file, socket, method, route string) ([]byte, error) {
	path, err := controlSocket(file, socket)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, fmt.Errorf("found no allot run for %s, as this user on this machine: %w", file, err)
	}
	defer func() { _ = connection.Close() }()
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return connection, nil }}
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost/"+route, nil)
	if err != nil {
		return nil, err
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the scheduler did not answer: %w", err)
	}
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = errors.New(strings.TrimSpace(string(body)))
	}
	return body, err
}
