package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/placing"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/framework"
	"github.com/allot/allot/sdk/v1/placement"
)

// A followedFile is the file of tasks, and what it said at the start.
type followedFile struct {
	path  string
	first *placing.Scenario
	// reloading keeps an older content from overtaking a newer one.
	reloading sync.Mutex
	// refusal is why the last reload changed nothing, or nil.
	refusal atomic.Pointer[string]
}

// follow reads the file for the first time.
func follow(a *cli.App, path string) (*followedFile, []placement.Task, error) {
	if path == "-" {
		return nil, nil, cli.UsageErrorf("FILE is read again on SIGHUP, so it cannot be standard input")
	}
	read, tasks, err := readFile(a.In, path)
	if err != nil {
		return nil, nil, err
	}
	return &followedFile{path: path, first: read}, tasks, nil
}

func readFile(source *input.Source, path string) (*placing.Scenario, []placement.Task, error) {
	read := &placing.Scenario{}
	file, err := scenario.Read(source, path, read)
	if err != nil {
		return nil, nil, err
	}
	tasks, err := read.TasksToRun()
	return read, tasks, file.Wrap(err)
}

// reread returns the tasks that the file has now, if the rest of it is as it was.
func (f *followedFile) reread() ([]placement.Task, error) {
	read, tasks, err := readFile(input.NewSource(nil), f.path)
	if err != nil {
		return nil, err
	}
	hasNewRole := slices.ContainsFunc(read.Roles(), func(role string) bool { return !slices.Contains(f.first.Roles(), role) })
	if read.Name != f.first.Name || read.Options() != f.first.Options() || hasNewRole {
		return nil, fmt.Errorf("%s: %w", f.path, errNeedsRestart)
	}
	return tasks, nil
}

var errNeedsRestart = errors.New("another name, strategy or region, or a new role, needs a restart of allot run")

// reloadOn follows the file at each signal, until the context ends.
func (s *service) reloadOn(ctx context.Context, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			s.reload()
		}
	}
}

// A rereading election has the file read again at the start of each term. A standby that
// was sent no SIGHUP would otherwise take the tasks back to the version that it started with.
type rereading struct {
	framework.Election
	service *service
}

func (r rereading) Lead(ctx context.Context, lead func(context.Context, placement.Store) error) error {
	return r.Election.Lead(ctx, func(ctx context.Context, store placement.Store) error {
		r.service.reload()
		return lead(ctx, store)
	})
}

func (s *service) reload() {
	s.file.reloading.Lock()
	defer s.file.reloading.Unlock()
	tasks, err := s.file.reread()
	if err == nil {
		err = s.framework.SetTasks(tasks...)
	}
	if err != nil {
		refusal := err.Error()
		s.file.refusal.Store(&refusal)
		s.logger.Error("the file is refused, and nothing has changed", "error", err)
		return
	}
	s.file.refusal.Store(nil)
	s.logger.Info("read the file again", "tasks", len(tasks))
}
