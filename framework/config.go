package framework

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// Config says what to run and where. It needs a Client, a Framework, and a Store or
// an Election.
type Config struct {
	// Client reaches the masters. It stays the caller's to close.
	Client *client.Client
	// Framework is what to subscribe with, as from [sdk.NewFrameworkInfo]. Its principal
	// is by default the client's. Give it an id only to adopt a framework whose Store
	// is lost. Its other defaults are those of [placement.Config].
	Framework *pb.FrameworkInfo

	// Store keeps the framework's id and its scheduler's records.
	Store placement.Store
	// Election, in place of a Store, chooses one of several schedulers and gives it theirs.
	Election Election

	// Options, Patience and NewIDIfRemoved are as in [placement.Config].
	Options        placement.Options
	Patience       time.Duration
	NewIDIfRemoved bool
	// OnChange, if set, is told of each change of a task once it is saved, in order.
	// It is called from Run's goroutine, and may use the [Framework].
	OnChange func(placement.Status)

	// NewScheduler, if set, makes a scheduler of the author's own, each time that this
	// process comes to lead. There are then no tasks. The scheduler may keep records in
	// the Store, under any key but "framework-id".
	NewScheduler func(placement.Store) (Scheduler, error)

	// AllowDuplicate installs the framework without asking whether the master has one of
	// the same name and role. See [DuplicateError].
	AllowDuplicate bool
	// Logger is told of subscriptions, elections and each change of a task. The default
	// is [slog.Default].
	Logger *slog.Logger
}

// An Election chooses which of a framework's schedulers leads. Package zookeeper has one.
type Election interface {
	// Lead waits until the caller is elected, and calls lead with the framework's Store
	// and a context that ends when the lead is lost. It returns an error that wraps
	// [placement.ErrStale] if the lead was lost, and otherwise lead's.
	Lead(ctx context.Context, lead func(context.Context, placement.Store) error) error
}

func (c Config) check(tasks []placement.Task) error {
	principal := c.Framework.GetPrincipal()
	switch {
	case c.Client == nil:
		return errors.New("the Config has no Client")
	case c.Framework == nil:
		return errors.New("the Config has no Framework")
	case c.Store == nil && c.Election == nil:
		return errors.New("the Config needs a Store, such as a placement.FileStore, or an Election; without one, a restart would run every task twice")
	case c.Store != nil && c.Election != nil:
		return errors.New("the Config has a Store and an Election, which brings its own")
	case principal != "" && c.Client.Principal() != "" && principal != c.Client.Principal():
		return fmt.Errorf("the Framework has the principal %.80q, but the Client has %.80q", principal, c.Client.Principal())
	case c.NewScheduler != nil && len(tasks) > 0:
		return errOwnScheduler
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.Framework = proto.CloneOf(c.Framework)
	if c.Framework.GetPrincipal() == "" && c.Client.Principal() != "" {
		c.Framework.Principal = proto.String(c.Client.Principal())
	}
	if c.Logger == nil {
		c.Logger = slog.Default()
	}
	return c
}

// forPlacement returns the configuration of a scheduler that keeps nothing.
func (c Config) forPlacement() placement.Config {
	return placement.Config{Framework: c.Framework, Options: c.Options, Patience: c.Patience, NewIDIfRemoved: c.NewIDIfRemoved}
}

// rolesOf returns a framework's roles, of which an older one has a single one.
func rolesOf(info *pb.FrameworkInfo) []string {
	if sdk.FrameworkCapabilitiesFromProto(info.GetCapabilities()...).MultiRole {
		return info.GetRoles()
	}
	return []string{info.GetRole()}
}
