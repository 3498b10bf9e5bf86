package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/allot/allot/sdk/v1/placement"
)

// ErrDeposed is wrapped by the errors of a scheduler that has lost the lead, or can
// no longer be sure of it. It wraps [placement.ErrStale].
var ErrDeposed error = deposed{}

type deposed struct{}

func (deposed) Error() string { return "no longer the leading scheduler" }
func (deposed) Unwrap() error { return placement.ErrStale }

// An Election chooses one of a framework's schedulers to lead. They all give the same
// address, and no other framework may use its path. Make one with [NewElection].
type Election struct{ at *location }

// NewElection returns the election at an address such as zk://a:2181,b:2181/shop.
// It sends nothing.
func NewElection(address string, options Options) (*Election, error) {
	at, err := newLocation(address, options)
	if err != nil {
		return nil, err
	}
	return &Election{at: at}, nil
}

// Lead waits until this scheduler is elected, and calls lead with the framework's
// records. When lead returns, it resigns, and the next in line is elected at once.
// It waits through any outage of ZooKeeper, for as long as ctx lasts.
//
// If the lead is lost, or ZooKeeper has been out of reach for nearly the session
// timeout, the context that lead has ends, and so does the Store. Lead then returns
// [ErrDeposed], and can be called again to stand by. Otherwise it returns lead's error.
//
// Once another is elected no save succeeds, even in a process that was paused and has
// not yet noticed. A save that fails ends the term, since it may have been made all the
// same. The Store is safe for concurrent use.
func (e *Election) Lead(ctx context.Context, lead func(ctx context.Context, store placement.Store) error) error {
	if e == nil || e.at == nil || lead == nil {
		return errors.New("lead: it needs an election from NewElection, and a function")
	}
	won, records, err := e.campaign(ctx)
	if err != nil {
		return err
	}
	defer won.session.close()

	leading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(won.session.life, func() { stop(won.err()) })()
	go won.watchSeat()

	outcome := lead(leading, records)
	if err := won.err(); err != nil {
		return err
	}
	isUninstalled := records.removeIfEmpty()
	won.resign(isUninstalled)
	return outcome
}

// campaign stands until it has won and has read the records.
func (e *Election) campaign(ctx context.Context) (*term, *store, error) {
	var warned time.Time
	for {
		won, records, err := e.stand(ctx)
		if err == nil {
			return won, records, nil
		}
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		// A node goes missing when a leader that leaves nothing behind resigns meanwhile.
		if !isOutage(err) && !errors.Is(err, ErrDeposed) && !errors.Is(err, zk.ErrNoNode) {
			return nil, nil, fmt.Errorf("%s: %w", e.at, err)
		}
		if time.Since(warned) > time.Minute {
			warned = time.Now()
			e.at.options.Logger.WarnContext(ctx, "waiting for ZooKeeper", "address", e.at.String(), "error", err)
		}
		pause(ctx, min(time.Second, e.at.options.SessionTimeout/4))
	}
}

// stand is one try, in one session.
func (e *Election) stand(ctx context.Context) (*term, *store, error) {
	s, err := openSession(ctx, e.at)
	if err != nil {
		return nil, nil, err
	}
	keep := context.AfterFunc(ctx, s.close)
	t := &term{at: e.at, session: s}
	var records *store
	err = t.win()
	if err == nil {
		records, err = openStore(t)
	}
	if !keep() || err != nil {
		s.close()
		return nil, nil, errors.Join(err, ctx.Err())
	}
	return t, records, nil
}

// A term is one scheduler's time as the leader. It ends with its session.
type term struct {
	at      *location
	session *session
	// seat is the path of the leader's own node in the election.
	seat string
}

func (t *term) electionPath() string { return t.at.path + "/election" }
func (t *term) storePath() string    { return t.at.path + "/store" }

// acl is the access list of every node that is made.
func (t *term) acl() []zk.ACL {
	if t.at.options.User == "" {
		return zk.WorldACL(zk.PermAll)
	}
	// This stands for the session's user, and leaves it to the server to hash the password.
	return zk.AuthACL(zk.PermAll)
}

func (t *term) win() error {
	s := t.session
	// A candidate with a wrong password must make no node, since that would be closed
	// to those with the right one.
	if _, _, err := s.Get(t.storePath()); err != nil && !errors.Is(err, zk.ErrNoNode) {
		return s.explain(err)
	}
	if err := zk.NewLock(s.Conn, t.electionPath(), t.acl()).Lock(); err != nil {
		return s.explain(err)
	}
	// The lock does not say which node is its own.
	candidates, _, err := s.Children(t.electionPath())
	if err != nil {
		return s.explain(err)
	}
	for _, candidate := range candidates {
		path := t.electionPath() + "/" + candidate
		exists, stat, err := s.Exists(path)
		if err != nil {
			return s.explain(err)
		}
		if exists && stat.EphemeralOwner == s.SessionID() {
			t.seat = path
			return nil
		}
	}
	return errSeatGone
}

var errSeatGone = fmt.Errorf("%w: its node in the election is gone", ErrDeposed)

// watchSeat ends the term if its node is deleted, as an operator may do to force an election.
func (t *term) watchSeat() {
	s := t.session
	for s.life.Err() == nil {
		exists, _, changed, err := s.ExistsW(t.seat)
		switch {
		case err != nil:
			pause(s.life, 100*time.Millisecond)
		case !exists:
			s.end(errSeatGone)
		default:
			select {
			case <-changed:
			case <-s.life.Done():
			}
		}
	}
}

// err returns nil while the term lasts.
func (t *term) err() error {
	cause := context.Cause(t.session.life)
	switch {
	case cause == nil:
		return nil
	case errors.Is(cause, ErrDeposed) || errors.As(cause, new(*refusal)):
		return fmt.Errorf("%s: %w", t.at, cause)
	}
	return fmt.Errorf("%s: %w: %w", t.at, ErrDeposed, cause)
}

// A refusal is the server's no to a leader's transaction. Another term would not heal it.
type refusal struct{ error }

func (r *refusal) Unwrap() error { return r.error }

// An operation is one of the library's requests, such as a [*zk.CreateRequest].
type operation = any

// transact makes all of the changes or none, and only while the term lasts. Any error ends the term.
func (t *term) transact(changes ...operation) error {
	s := t.session
	fenced := append([]operation{&zk.CheckVersionRequest{Path: t.seat, Version: -1}}, changes...)
	err := s.persist(func(isRepeat bool) error {
		results, err := s.Multi(fenced...)
		if len(results) > 0 && errors.Is(results[0].Error, zk.ErrNoNode) {
			return errSeatGone
		}
		// Only the leader writes, so a repeat can conflict only with its own first try.
		isConflict := errors.Is(err, zk.ErrNodeExists) || errors.Is(err, zk.ErrBadVersion) || errors.Is(err, zk.ErrNoNode)
		if isRepeat && isConflict {
			return nil
		}
		return err
	})
	switch {
	case err == nil:
		return nil
	case isOutage(err) || errors.Is(err, ErrDeposed):
		s.end(err)
	default:
		s.end(&refusal{fmt.Errorf("ZooKeeper refused a change: %w", err)})
	}
	return t.err()
}

// resign gives up the seat. What it fails to do, the end of the session does, or it
// does no harm. So it is with an election in which others still stand.
func (t *term) resign(removeElection bool) {
	if t.session.Delete(t.seat, -1) == nil && removeElection {
		_ = t.session.Delete(t.electionPath(), -1)
	}
}
