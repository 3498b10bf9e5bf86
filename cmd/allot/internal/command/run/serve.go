package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/internal/system/webserver"
)

// A server is routes, and where they are served.
type server struct {
	routes   http.Handler
	listener net.Listener
}

func (s server) serve(ctx context.Context, logger *slog.Logger) {
	if err := webserver.Serve(ctx, webserver.New(s.routes), s.listener); err != nil {
		logger.Error("a server has stopped", "address", s.listener.Addr(), "error", err)
	}
}

// listen opens the address of --listen, if there is one, and the control socket.
func (s *service) listen(ctx context.Context, a *cli.App, given *flags) ([]server, error) {
	var servers []server
	if given.listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", withHost(given.listen))
		if err != nil {
			return nil, fmt.Errorf("--listen: %w", err)
		}
		servers = append(servers, server{webserver.Guard(s.readingRoutes()), listener})
		a.Out.Linef("%s", webserver.URL(&http.Server{}, listener))
	}

	listener, err := listenForControl(ctx, s.file.path, given.control)
	switch {
	case err == nil:
		servers = append(servers, server{s.controlRoutes(), listener})
	case given.control == "":
		// The tasks matter more than the socket that nobody asked for.
		s.logger.Warn("--status and the like cannot reach this scheduler; give it a socket with --control", "error", err)
	default:
		for _, opened := range servers {
			_ = opened.listener.Close()
		}
		return nil, fmt.Errorf("--control: %w", err)
	}
	return servers, nil
}

// withHost puts an address that is only a port on loopback.
func withHost(address string) string {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return address
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}

// readingRoutes are those that change nothing, and so need no authentication.
func (s *service) readingRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.report()) // It fails only if the client has gone.
	})
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(s.report().metrics())
	})
	routes.Handle("GET /{$}", http.RedirectHandler("/status", http.StatusFound))
	return routes
}
