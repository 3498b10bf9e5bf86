package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	roles "github.com/allot/allot/internal/value/role"
)

// A Cluster is the agents, frameworks and roles of a cluster at one moment. Get
// one from dumps with [Read], [ReadFiles] or [New], or fill one in. The zero
// Cluster is empty.
//
// No method changes a Cluster, so several goroutines may use one that none writes to.
type Cluster struct {
	// Agents are sorted by hostname if they come from dumps. Their IDs differ.
	Agents []Agent
	// Frameworks are those that the master knows, connected or not.
	Frameworks []Framework
	// Roles has the weights and quota that are known, sorted by name.
	Roles []Role

	// Domain is the master's own. If it is zero, no agent counts as remote.
	Domain sdk.Domain
	// Options is how the master allocates. [New] takes it from the master's
	// flags, or else uses [allocator.MesosDefaults]. Its Region is not used.
	Options allocator.Options

	// Gaps lists what the dumps do not say.
	Gaps []Gap
	// Warnings has the first 20 things in the dumps that look wrong, and then a count of the rest.
	Warnings []string

	// roleUse is the most that each role may be using. It is nil without a list of roles.
	roleUse map[string]sdk.ResourceQuantities
	// regionUnknown says that the agents are in several regions, and the dumps do not give the master's.
	regionUnknown bool
}

// A Framework is a scheduler that is registered with the master.
type Framework struct {
	ID, Name        string
	User, Principal string
	// Roles are those that it subscribes to. It is empty if the dumps do not say.
	Roles []string
	// Suppressed are the roles for which it has asked for no offers.
	Suppressed   []string
	Capabilities sdk.FrameworkCapabilities
	// Active is false for a framework that is disconnected or deactivated.
	Active bool
	// OfferFilters has, by role, the least that it wants to be offered.
	OfferFilters map[string]*pb.OfferFilters
	// OfferConstraints says which agents it wants offers from. Nil means all.
	OfferConstraints *pb.OfferConstraints
}

// Info returns f as a new message. A framework with other than one role has MULTI_ROLE in it.
func (f Framework) Info() *pb.FrameworkInfo {
	info := &pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &f.ID}, Name: &f.Name, User: &f.User, OfferFilters: f.OfferFilters}
	if f.Principal != "" {
		info.Principal = &f.Principal
	}
	if len(f.Roles) == 1 && !f.Capabilities.MultiRole {
		info.Role = &f.Roles[0]
	} else {
		info.Roles = f.Roles
		f.Capabilities.MultiRole = true
	}
	info.Capabilities = f.Capabilities.Proto()
	return proto.CloneOf(info)
}

// A Role is the weight and quota of one role.
type Role struct {
	Name string
	// Weight is the role's claim beside its siblings'. Zero stands for the default, which is 1.
	Weight     float64
	Guarantees sdk.ResourceQuantities
	Limits     sdk.ResourceLimits
}

// HasQuota reports whether r has any guarantee or limit.
func (r Role) HasQuota() bool { return !r.Guarantees.IsEmpty() || !r.Limits.IsUnlimited() }

func (r Role) quotaConfig() *pb.QuotaConfig {
	return &pb.QuotaConfig{Role: &r.Name, Guarantees: r.Guarantees.Proto(), Limits: r.Limits.Proto()}
}

// ErrNoAgents is the error of [New] if none of the dumps lists agents.
var ErrNoAgents = errors.New("no dump lists the agents; give the master's /state, /slaves or reply to GET_STATE")

// Read parses each of the dumps as [ParseDump] does, and combines them as [New] does.
func Read(data ...[]byte) (*Cluster, error) {
	dumps := make([]*Dump, len(data))
	for i := range data {
		dump, err := ParseDump(data[i])
		if err != nil {
			return nil, fmt.Errorf("dump %d: %w", i+1, err)
		}
		dumps[i] = dump
	}
	return New(dumps...)
}

// ReadFiles is [Read] for the files at these paths.
func ReadFiles(paths ...string) (*Cluster, error) {
	dumps := make([]*Dump, len(paths))
	for i, path := range paths {
		data, err := readFile(path)
		if err != nil {
			return nil, err
		}
		dump, err := ParseDump(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		dumps[i] = dump.From(filepath.Base(path))
	}
	return New(dumps...)
}

// readFile reads no more than it takes for ParseDump to refuse a file that is too large.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return io.ReadAll(io.LimitReader(file, MaxDumpMiB<<20+1))
}

// Agent returns the agent that has this ID, or else the first that has this hostname.
func (c *Cluster) Agent(name string) (Agent, bool) {
	at := slices.IndexFunc(c.Agents, func(a Agent) bool { return a.ID == name })
	if at < 0 {
		at = slices.IndexFunc(c.Agents, func(a Agent) bool { return a.Hostname == name })
	}
	if at < 0 {
		return Agent{}, false
	}
	return c.Agents[at], true
}

// Framework returns the framework that has this ID or name. It is an error if
// there is none, or if several have the name.
func (c *Cluster) Framework(name string) (Framework, error) {
	const mostListed = 10
	var named []Framework
	var ids, others []string
	for _, f := range c.Frameworks {
		switch {
		case f.ID == name:
			return f, nil
		case f.Name == name:
			named = append(named, f)
			ids = append(ids, f.ID)
		default:
			others = append(others, strconv.Quote(cmp.Or(f.Name, f.ID)))
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return Framework{}, fmt.Errorf("%d frameworks are named %.80q; give one of their IDs: %.800s", len(ids), name, strings.Join(ids, ", "))
	case len(others) == 0:
		return Framework{}, fmt.Errorf("no framework is named %.80q, and the dumps list none; give the master's /state or reply to GET_STATE", name)
	}
	slices.Sort(others)
	if len(others) > mostListed {
		others = append(others[:mostListed], fmt.Sprintf("%d more", len(others)-mostListed))
	}
	return Framework{}, fmt.Errorf("no framework has the name or ID %.80q; the dumps list %s", name, joined(others, "and"))
}

// Role returns the role's weight and quota. A role that c does not list has the weight 1 and no quota.
func (c *Cluster) Role(name string) Role {
	role := Role{Name: name}
	if at := slices.IndexFunc(c.Roles, func(r Role) bool { return r.Name == name }); at >= 0 {
		role = c.Roles[at]
	}
	role.Weight = cmp.Or(role.Weight, 1)
	return role
}

// FreeOffers returns [Agent.Offer] for each active agent that has something free for the role.
// It leaves quota and capabilities aside, which [Cluster.Place] does not.
func (c *Cluster) FreeOffers(role string) ([]sdk.Offer, error) {
	if err := roles.Validate(cmp.Or(role, "*")); err != nil {
		return nil, err
	}
	var offers []sdk.Offer
	for _, agent := range c.Agents {
		if !agent.IsActive() {
			continue
		}
		offer, err := agent.Offer(role)
		if err != nil {
			return nil, err
		}
		if !offer.Resources().IsEmpty() {
			offers = append(offers, offer)
		}
	}
	return offers, nil
}
