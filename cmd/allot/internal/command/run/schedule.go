package run

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/allot/allot/client"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/framework"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/placement"
	"github.com/allot/allot/zookeeper"
)

// A service is a running framework and the file that it follows.
type service struct {
	framework *framework.Framework
	file      *followedFile
	logger    *slog.Logger
}

// schedule runs the framework of a file until it is interrupted or uninstalled.
func schedule(ctx context.Context, a *cli.App, path string, given *flags) error {
	if given.master == "" || given.state == "" || given.state == "-" {
		return cli.UsageErrorf("give the cluster with --master ADDRESS, and a place for the records with --state FILE or --state zk://...")
	}
	// A SIGHUP that comes early must not end the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()

	s := &service{logger: newLogger(a)}
	file, tasks, err := follow(a, path)
	if err != nil {
		return err
	}
	s.file = file
	config, err := given.config(file, s.logger)
	if err != nil {
		return err
	}
	defer config.Client.Close()
	if config.Election != nil {
		config.Election = rereading{config.Election, s}
	}
	s.framework, err = framework.New(config, tasks...)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if given.uninstall {
		if err := s.framework.Uninstall(); err != nil {
			return err
		}
	}

	err = s.run(ctx, a, given, hangups)
	if err == nil && given.uninstall && ctx.Err() != nil {
		return errors.New("interrupted before the uninstall was done; run it again")
	}
	return inTermsOfFlags(err, given)
}

// run runs the framework, and beside it the servers and the reloads.
func (s *service) run(ctx context.Context, a *cli.App, given *flags, hangups <-chan os.Signal) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	start := func(helper func()) {
		helpers.Add(1)
		go func() {
			defer helpers.Done()
			helper()
		}()
	}

	servers, err := s.listen(ctx, a, given)
	if err != nil {
		return err
	}
	for _, server := range servers {
		start(func() { server.serve(ctx, s.logger) })
	}
	if err := a.Flush(); err != nil {
		return err
	}
	start(func() { s.reloadOn(ctx, hangups) })
	return s.framework.Run(ctx)
}

func (given *flags) config(file *followedFile, logger *slog.Logger) (framework.Config, error) {
	config := framework.Config{
		Framework:      file.first.FrameworkInfo(),
		Options:        file.first.Options(),
		NewIDIfRemoved: given.newID,
		AllowDuplicate: given.allowDuplicate,
		Logger:         logger,
	}
	if given.adopt != "" {
		config.Framework.Id = &pb.FrameworkID{Value: &given.adopt}
	}
	var err error
	if zookeeper.IsAddress(given.state) {
		config.Election, err = given.credentials.Election(given.state, logger)
	} else {
		config.Store = placement.FileStore(given.state)
	}
	if err != nil {
		return config, fmt.Errorf("--state: %w", err)
	}
	config.Client, err = given.credentials.Client(given.master, client.Options{Logger: logger})
	return config, err
}

// inTermsOfFlags gives the way out of an error as this command's user can take it.
func inTermsOfFlags(err error, given *flags) error {
	var duplicate *framework.DuplicateError
	switch {
	case errors.As(err, &duplicate):
		return fmt.Errorf("the master already has a framework named %.80q in the role %.80q, but there are no records in --state; "+
			"give the --state that it was run with or, if that is lost, add --adopt %s", duplicate.Name, duplicate.Role, duplicate.ID)
	case errors.Is(err, placement.ErrRemoved) && !given.newID:
		return fmt.Errorf("%w; to go on under a new id, on the old volumes, add --new-id-if-removed", err)
	}
	return err
}

func newLogger(a *cli.App) *slog.Logger {
	if a.WantsJSON {
		return slog.New(slog.NewJSONHandler(logWriter{a.Log}, nil))
	}
	return slog.New(slog.NewTextHandler(logWriter{a.Log}, nil))
}

// A logWriter takes lines in which package slog has escaped the users' text.
type logWriter struct{ log *output.Printer }

func (w logWriter) Write(line []byte) (int, error) {
	w.log.Raw(line)
	return len(line), nil
}
