package master

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/system/webserver"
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
	server := handler.Server()
	if err := announceMaster(a, listener.Addr(), webserver.URL(server, listener)); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- webserver.Serve(ctx, server, listener)
	}()
	handler.Run(ctx)
	return <-served
}

// announceMaster prints the URL, and warns if other machines can reach it.
func announceMaster(a *cli.App, address net.Addr, url string) error {
	if tcp, isTCP := address.(*net.TCPAddr); !isTCP || !tcp.IP.IsLoopback() {
		a.Warn("%v is not a loopback address, and this master has no authentication: whoever can reach it can act as any framework", address)
	}
	if a.WantsJSON {
		a.Out.Linef(`{"url": %q}`, url)
	} else {
		a.Out.Linef("%s", url)
	}
	a.Log.Line(output.Faint.Text("This master is a test tool, with no authentication. Nothing is executed."))
	return a.Flush()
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
