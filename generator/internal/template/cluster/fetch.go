package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// fetched lists what [Fetch] reads, and whether a count could be too high without it.
// The two lists of agents come last and together, so that little happens between them.
var fetched = []struct {
	path       string
	isRequired bool
}{
	{"/weights", false}, {"/maintenance/schedule", false}, {"/maintenance/status", false}, {"/metrics/snapshot", false},
	{"/quota", true}, {"/state", true}, {"/slaves", true},
}

// Fetch reads all that the answers need from a live master, for [New] or [Summarize].
// get returns the body of a GET of a path such as "/state". It must ask one leader that
// has recovered, as the Get method of package client's Leader does.
//
// It is an error if /state, /slaves or /quota cannot be had. Any other
// endpoint that fails is left out with a warning.
func Fetch(ctx context.Context, get func(ctx context.Context, path string) ([]byte, error)) ([]*Dump, error) {
	bodies := make([][]byte, len(fetched))
	failures := make([]error, len(fetched))
	for i, endpoint := range fetched {
		bodies[i], failures[i] = get(ctx, endpoint.path)
		if failures[i] != nil && (endpoint.isRequired || ctx.Err() != nil) {
			return nil, failures[i]
		}
	}
	dumps := make([]*Dump, len(fetched))
	for i, endpoint := range fetched {
		dump, err := ParseDump(bodies[i])
		err = cmp.Or(failures[i], err)
		switch {
		case errors.Is(err, ErrRecovering):
			// This leader has recovered, so the cluster really is empty.
			dump = &Dump{kind: MasterState, says: saysAgents | saysAllAgents | saysFrameworks | saysTasks}
		case err != nil && endpoint.isRequired:
			return nil, fmt.Errorf("%s: %w", endpoint.path, err)
		case err != nil:
			dump = &Dump{}
			dump.warnings.add("left out %s: %v", endpoint.path, err)
		}
		dumps[i] = dump.From(endpoint.path)
	}
	return dumps, nil
}
