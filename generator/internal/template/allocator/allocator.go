package allocator

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/drf"
	"github.com/allot/allot/internal/fair/quota"
	"github.com/allot/allot/internal/fair/sharing"
)

var (
	// ErrNotFound is wrapped by the error for an agent or framework that the
	// allocator does not have.
	ErrNotFound = errors.New("not found")
	// ErrExists is wrapped by the error for adding an agent or framework twice.
	ErrExists = errors.New("already exists")

	errNoID = errors.New("it has no ID")
)

// Options configures an [Allocator]. The zero value has no minimum and no
// interval, and visits agents in order of ID. [MesosDefaults] has the defaults
// of a master instead.
//
// The functions are called from the Allocator's methods, and must not call them.
type Options struct {
	// Now is the clock by which filters expire. It should not go backwards. If
	// nil, it is [time.Now].
	Now func() time.Time
	// CompareAgents is the order, by ID, in which a cycle visits agents. If
	// it is nil or returns zero, IDs compare as bytes.
	CompareAgents func(a, b string) int
	// Shuffle, if not nil, permutes that order, once for each of a cycle's two
	// stages. Mesos does so at random: for the same, give the Shuffle method of
	// a [math/rand/v2.Rand].
	Shuffle func(n int, swap func(i, j int))

	// Interval is the least time for which a filter lasts, like Mesos's
	// --allocation_interval. Make it the time between cycles.
	Interval time.Duration
	// Minimum lists alternatives, of which an offer must reach one in full,
	// like --min_allocatable_resources. An empty list accepts anything. A
	// framework's offer_filters replace it, role by role.
	Minimum []sdk.ResourceQuantities
	// FairnessExclude lists resource names that count toward no share, like
	// --fair_sharing_excluded_resource_names.
	FairnessExclude []string
	// Region is the allocator's own. An agent in another one is offered only
	// to frameworks with the REGION_AWARE capability. While Region is empty,
	// that goes for every agent that has a domain: see [RegionUnset].
	Region string
	// OfferGPUsToAll offers agents that have gpus also to frameworks without
	// the GPU_RESOURCES capability, like --filter_gpu_resources=false.
	OfferGPUsToAll bool
	// NestedQuota lets any role have quota, and makes a role's quota bind and
	// serve all the roles below it. Mesos has no such option. If all frameworks
	// and quota are in top-level roles, it changes nothing. See [Allocator.SetQuota].
	NestedQuota bool
}

// MesosDefaults returns the options of a master that was given no flags: an
// interval of one second, and a minimum of 0.01 cpus or 32 MB of memory.
func MesosDefaults() Options {
	return Options{
		Interval: time.Second,
		Minimum:  []sdk.ResourceQuantities{sdk.MustParseQuantities("cpus:0.01"), sdk.MustParseQuantities("mem:32")},
	}
}

// An Allocator keeps a cluster's agents, frameworks and roles, and who holds what.
//
// The zero Allocator is empty and has the zero [Options]. An Allocator must not
// be copied once used. The methods that only report ([Allocator.Explain],
// [Allocator.Agent], [Allocator.Agents], [Allocator.Holdings], [Allocator.Role],
// [Allocator.Roles], [Allocator.Room], [Allocator.Preview], [Allocator.Headroom] and
// [Allocator.Total]) may run at the same time as each other, as under a [sync.RWMutex].
// Every other call needs the Allocator to itself. What any call returns is the caller's,
// and is safe to share.
type Allocator struct {
	options Options
	// minimum is that of the options.
	minimum minimum

	agents     map[string]*agent
	agentList  agentList
	frameworks map[string]*framework
	// tree has the roles in fair order, and below each role its subscriptions.
	tree   drf.Tree[*subscription]
	ledger quota.Ledger
	// sharedCopies says who pays for which shared volumes.
	sharedCopies sharing.Copies[payer, sdk.Resources, sdk.Resource]
	// lastInventory is shared by agents that are added in a row with one total.
	lastInventory *inventory
	// spareHoldings are not in use. Most offers make a holding that ends a moment later.
	spareHoldings []*holding

	// cycle is the latest cycle. The next one reuses its memory.
	cycle     cycle
	shortcuts shortcuts
	recent    recentOffers
	// withoutShortcuts makes cycles try everything. Only tests set it.
	withoutShortcuts bool
}

type node = drf.Node[*subscription]

// New returns an Allocator with no agents or frameworks. A negative interval is an error.
func New(options Options) (*Allocator, error) {
	if options.Interval < 0 {
		return nil, fmt.Errorf("new allocator: the interval %v is negative", options.Interval)
	}
	a := &Allocator{options: options, minimum: minimumOf(options.Minimum)}
	a.tree.Excluded = slices.Clone(options.FairnessExclude)
	a.ledger.Nested = options.NestedQuota
	// The slices are the caller's, and have been copied.
	a.options.Minimum, a.options.FairnessExclude = nil, nil
	return a, nil
}

func (a *Allocator) now() time.Time {
	if a.options.Now == nil {
		return time.Now()
	}
	return a.options.Now()
}

func notFound(what, id string) error { return fmt.Errorf("%s %.80q: %w", what, id, ErrNotFound) }

// failed says which event err, which may be nil, is about.
func failed(event, subject string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %.80q: %w", event, subject, err)
}

// put stores in a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func sortedKeys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil // This saves the cost of an iterator.
	}
	return slices.Sorted(maps.Keys(m))
}
