package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"
)

const (
	// maxRedirects is how many are followed in a row. One is enough for a master,
	// and a proxy may add another.
	maxRedirects = 5

	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

// An attempt does its job on one master. Its error says what the search does next:
// it follows a redirect, stops at an answer, and otherwise asks the next master.
type attempt func(master endpoint) error

// An answer is an error that ends a search, since no other master would do better.
type answer struct{ err error }

func (a *answer) Error() string { return a.err.Error() }

// isAnswer reports whether err is the leader's own word on a request that is safe
// to repeat, and not a sign that another master should be asked.
func isAnswer(err error) bool {
	var refusal *StatusError
	if !errors.As(err, &refusal) {
		return errors.Is(err, errTooLarge)
	}
	switch refusal.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return false
	}
	return true
}

// stopAtAnswer is the outcome of an attempt whose request is safe to repeat, and
// which every leader knows. A master that is starting has no routes yet, so its 404
// is no answer.
func stopAtAnswer(err error) error {
	if isAnswer(err) && statusOf(err) != http.StatusNotFound {
		return &answer{err}
	}
	return err
}

// statusOf returns the status of a refusal, and 0 for any other error.
func statusOf(err error) int {
	var refusal *StatusError
	if errors.As(err, &refusal) {
		return refusal.Status
	}
	return 0
}

// search makes an attempt on one master after another, until one succeeds or answers.
func (c *Client) search(ctx context.Context, try attempt) error {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		current := round{client: c, try: try}
		isOver, err := current.run(ctx)
		if isOver {
			return err
		}

		failed := fmt.Errorf("%w: %w", ErrNoLeader, current.failures)
		if !slices.ContainsFunc(current.failures, mayHeal) {
			return &verdict{failed, !errors.Is(failed, ErrBadReply)}
		}
		left := c.patience() - time.Since(start)
		if left <= 0 {
			return &verdict{failed, false}
		}
		// The jitter keeps all of a cluster's clients from meeting a new leader at once.
		select {
		case <-time.After(min(pause/2+rand.N(pause), left)):
		case <-ctx.Done():
		case <-c.life.Done():
			return ErrClosed
		}
		if ctx.Err() != nil {
			return temporaryf("%w: %w", context.Cause(ctx), failed)
		}
	}
}

func (c *Client) patience() time.Duration {
	if c.hasReached.Load() {
		return cmp.Or(c.options.Patience, 30*time.Second)
	}
	return cmp.Or(c.options.Patience, 2*time.Second)
}

// noteContact takes the outcome of asking a master or the finder.
func (c *Client) noteContact(err error) {
	if !isDialFailure(err) {
		c.hasReached.Store(true)
	}
}

// mayHeal reports whether a master that failed so is worth asking again.
func mayHeal(err error) bool {
	var network *networkError
	if errors.As(err, &network) {
		return !network.isMisconfigured()
	}
	var decided *verdict
	if errors.As(err, &decided) {
		return !decided.isPermanent
	}
	// A finder may be refused as well.
	return !errors.Is(err, ErrBadReply) && !errors.Is(err, ErrForbidden) && !errors.Is(err, ErrUnauthenticated)
}

// A round asks each master at most once.
type round struct {
	client   *Client
	try      attempt
	named    []endpoint
	asked    []endpoint
	failures failures
}

func (r *round) run(ctx context.Context) (isOver bool, err error) {
	finding, cancel := context.WithTimeout(ctx, r.client.options.Timeout)
	candidates, named, err := r.client.masters.candidates(finding)
	cancel()
	if err != nil {
		r.client.noteContact(err)
		r.failures = append(r.failures, err)
		return false, nil
	}
	r.named = named
	for _, master := range candidates {
		if isOver, err := r.ask(ctx, master); isOver {
			return true, err
		}
	}
	if len(r.failures) == 0 {
		r.failures = append(r.failures, errors.New("the masters redirect to each other"))
	}
	return false, nil
}

// ask makes the attempt on a master, and on those that it redirects to.
func (r *round) ask(ctx context.Context, master endpoint) (isOver bool, err error) {
	c := r.client
	for redirects := 0; !slices.Contains(r.asked, master); redirects++ {
		r.asked = append(r.asked, master)
		err := r.try(master)
		c.noteContact(err)

		var answered *answer
		var next *redirect
		switch {
		case err == nil:
			if c.masters.noteLeader(master) {
				c.options.Logger.InfoContext(ctx, "found the leading master", "master", master.String())
			}
			return true, nil
		case errors.As(err, &answered):
			return true, answered.err
		case ctx.Err() != nil:
			return true, err
		case !errors.As(err, &next):
			c.masters.noteFailure(master)
			c.options.Logger.DebugContext(ctx, "a master failed", "error", err)
		case redirects == maxRedirects:
			err = fmt.Errorf("%w: %w, after %d other redirects", ErrBadReply, next, redirects)
		case !c.identity.mayVisit(next.to, r.named):
			err = permanentf("%w: %w", next, ErrUntrusted)
		default:
			master = next.to
			continue
		}
		r.failures = append(r.failures, err)
	}
	return false, nil
}
