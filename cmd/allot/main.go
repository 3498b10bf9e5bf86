// Allot does exact arithmetic on Mesos resources, fits tasks to offers, sums up
// cluster dumps, and tries out fair shares and timed reservations.
//
// It exits 0 for yes, 1 for no and 2 for bad input. Run "allot help" for its
// commands, or read docs/command.md.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/allot/allot/cmd/allot/internal/cli"
)

func main() {
	// A write to a closed pipe then fails like any other, with exit code 2.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(context.Background(), groups, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
