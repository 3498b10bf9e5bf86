package master

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// serveMaster runs a master in real time, until ctx is done.
func serveMaster(ctx context.Context, a *cli.App, master *mastertest.Master, address string, log *masterLog) error {
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{OnError: log.httpError})
	if err != nil {
		return err
	}
	if address == "" {
		return cli.UsageErrorf("--listen needs an address, such as 127.0.0.1:5050")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	if err := announceMaster(a, listener.Addr()); err != nil {
		return err
	}

	server := &http.Server{Handler: masterRoutes(handler, log), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 10 * time.Minute}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- server.Serve(listener)
	}()
	handler.Run(ctx)

	// Streams end in good order, unless their clients have stopped reading.
	handler.Close()
	grace, endGrace := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer endGrace()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// announceMaster prints the URL, and warns if other machines can reach it.
func announceMaster(a *cli.App, address net.Addr) error {
	if tcp, isTCP := address.(*net.TCPAddr); !isTCP || !tcp.IP.IsLoopback() {
		a.Warn("%v is not a loopback address, and this master has no authentication: whoever can reach it can act as any framework", address)
	}
	url := "http://" + address.String()
	if a.WantsJSON {
		a.Out.Linef(`{"url": %q}`, url)
	} else {
		a.Out.Linef("%s", url)
	}
	a.Log.Line(output.Faint.Textf("Serving %s as a test tool, with no authentication. Nothing is executed.", masterhttp.Path))
	return a.Flush()
}

// masterRoutes serves the scheduler API on both paths that Mesos has for it.
func masterRoutes(handler http.Handler, log *masterLog) http.Handler {
	routes := http.NewServeMux()
	routes.Handle(masterhttp.Path, handler)
	routes.Handle("/master"+masterhttp.Path, handler)
	routes.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		log.httpError(fmt.Errorf("404 Not Found: %.80q", request.URL.Path))
		http.Error(w, "this master serves only "+masterhttp.Path, http.StatusNotFound)
	})
	return routes
}

// A masterLog prints a line for each thing that goes wrong. It is safe for concurrent use.
type masterLog struct {
	mutex   sync.Mutex
	printer *output.Printer
}

func (log *masterLog) refusal(refusal mastertest.Refusal) {
	log.print(refusal.Time, output.Yellow.Text("refused "), refusal.Error())
}

func (log *masterLog) httpError(err error) {
	log.print(time.Now(), output.Yellow.Text("http "), err.Error())
}

func (log *masterLog) incident(incident mastertest.Incident) {
	log.mutex.Lock()
	defer log.mutex.Unlock()
	log.printer.Linef("%v", incident)
}

func (log *masterLog) print(when time.Time, kind output.Cell, text string) {
	log.mutex.Lock()
	defer log.mutex.Unlock()
	log.printer.Line(output.Text(when.Format("15:04:05.000 ")), kind, output.Text(text))
}
