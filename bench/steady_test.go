package bench

// A cluster that is shaped like a real one: no two agents are alike, quota
// binds, tasks come and go, and frameworks decline what they do not use.

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

const (
	topLevelRoles = 20
	longestTask   = 60 // in seconds
)

// A busyWorkload says how large a busy cluster is, and how its frameworks answer.
type busyWorkload struct {
	agents, frameworks int
	// One offer in launchOneIn is tried for a task.
	launchOneIn int
	// refuse is for how long the rest of each offer is declined.
	refuse time.Duration
	// sizes is how many sizes of task there are.
	sizes int
}

var (
	steadyWorkload   = busyWorkload{agents: 5000, frameworks: 300, launchOneIn: 3, refuse: 5 * time.Second, sizes: 200}
	refusalsWorkload = busyWorkload{agents: 100, frameworks: 5, launchOneIn: 1, refuse: 24 * time.Hour, sizes: 50}
)

// BenchmarkAllocatorSteady times a second in a cluster that has run for long
// enough that tasks end as fast as they start.
func BenchmarkAllocatorSteady(b *testing.B) {
	b.Run("cycle", func(b *testing.B) {
		cluster := steadyWorkload.start(b)
		cluster.run(longestTask)
		made := 0
		for b.Loop() {
			b.StopTimer()
			cluster.tick()
			b.StartTimer()
			offers := cluster.allocator.Allocate()
			b.StopTimer()
			made += len(offers)
			cluster.answer(offers)
			b.StartTimer()
		}
		b.ReportMetric(float64(made)/float64(b.N), "offers/op")
	})
	// This adds the frameworks' part: fitting, launching, declining and releasing.
	b.Run("second", func(b *testing.B) {
		cluster := steadyWorkload.start(b)
		cluster.run(longestTask)
		for b.Loop() {
			cluster.run(1)
		}
	})
}

// BenchmarkAllocatorRefusals shows whether filters pile up. It reports the time
// of a cycle in the last quarter, and the live heap, after some time and after four times as long.
func BenchmarkAllocatorRefusals(b *testing.B) {
	for _, age := range []int{1000, 4000} {
		b.Run(fmt.Sprintf("%ds", age), func(b *testing.B) {
			timedCycles := age / 4
			var inCycles time.Duration
			var heap float64
			for b.Loop() {
				before := liveKiB()
				cluster := refusalsWorkload.start(b)
				cluster.run(age - timedCycles)
				for range timedCycles {
					cluster.tick()
					began := time.Now()
					offers := cluster.allocator.Allocate()
					inCycles += time.Since(began)
					cluster.answer(offers)
				}
				heap = liveKiB() - before
				runtime.KeepAlive(cluster)
			}
			b.ReportMetric(float64(inCycles)/float64(b.N*timedCycles), "ns/op")
			b.ReportMetric(heap, "KiB")
		})
	}
}

func liveKiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1024
}

// A busyCluster is an allocator, with the clock and the frameworks that drive it.
type busyCluster struct {
	busyWorkload
	b         *testing.B
	allocator *allocator.Allocator
	random    *rand.Rand
	second    int
	requests  []sdk.Request
	// ending has the running tasks, by the second in which they end.
	ending map[int][]runningTask
}

type runningTask struct {
	framework, agent string
	resources        sdk.Resources
}

func (w busyWorkload) start(b *testing.B) *busyCluster {
	cluster := &busyCluster{busyWorkload: w, b: b, random: rand.New(rand.NewPCG(3, 4)), ending: map[int][]runningTask{}}
	options := allocator.MesosDefaults()
	options.Now = func() time.Time { return time.Unix(int64(cluster.second), 0) }
	options.Shuffle = rand.New(rand.NewPCG(1, 2)).Shuffle
	var err error
	cluster.allocator, err = allocator.New(options)
	succeed(b, err)

	roles := cluster.addFrameworks()
	cluster.addAgents(roles)
	cluster.setQuotas()
	for range w.sizes {
		cpus := 0.25 * float64(1+cluster.random.IntN(8))
		mem := 128 * (1 + cluster.random.IntN(32))
		disk := 100 * (1 + cluster.random.IntN(100))
		cluster.requests = append(cluster.requests, sdk.MustParseRequest(fmt.Sprintf("cpus:%v;mem:%d;disk:%d;ports:1", cpus, mem, disk)))
	}
	return cluster
}

// addFrameworks gives each framework a role that is one to three deep, and returns the roles.
func (c *busyCluster) addFrameworks() []string {
	var roles []string
	for i, id := range numbered("f%04d", c.frameworks) {
		role := fmt.Sprintf("o%d", i%topLevelRoles)
		for range c.random.IntN(3) {
			role += fmt.Sprintf("/t%d", c.random.IntN(3))
		}
		succeed(c.b, c.allocator.AddFramework(frameworkInfo(id, role)))
		roles = append(roles, role)
	}
	return roles
}

// addAgents gives every third agent a reservation for one of the roles.
func (c *busyCluster) addAgents(roles []string) {
	capabilities := sdk.AgentCapabilities{MultiRole: true, HierarchicalRole: true, ReservationRefinement: true}
	for i, id := range numbered("a%05d", c.agents) {
		cpus := 8 + c.random.IntN(57)
		mem := 1024 * (16 + c.random.IntN(241))
		disk := 1000 * (100 + c.random.IntN(1901))
		text := fmt.Sprintf("cpus:%d;mem:%d;disk:%d;ports:[31000-32000]", cpus, mem, disk)
		if i%3 == 0 {
			text += fmt.Sprintf(";cpus(%[1]s):2;mem(%[1]s):4096", roles[c.random.IntN(len(roles))])
		}
		info := &sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: sdk.MustParse(text).Proto()}
		succeed(c.b, c.allocator.AddAgent(info, capabilities, nil))
	}
}

// setQuotas guarantees each top-level role 2% of the cpus and memory, and limits it to 6%.
func (c *busyCluster) setQuotas() {
	total := c.allocator.Total()
	part := func(fraction float64) map[string]*pb.Value_Scalar {
		return map[string]*pb.Value_Scalar{
			"cpus": {Value: proto.Float64(total.Get("cpus") * fraction)},
			"mem":  {Value: proto.Float64(total.Get("mem") * fraction)},
		}
	}
	for _, role := range numbered("o%d", topLevelRoles) {
		succeed(c.b, c.allocator.SetQuota(&pb.QuotaConfig{Role: &role, Guarantees: part(0.02), Limits: part(0.06)}))
	}
}

func (c *busyCluster) run(seconds int) {
	for range seconds {
		c.tick()
		c.answer(c.allocator.Allocate())
	}
}

// tick moves the clock on by a second, and ends the tasks that are due.
func (c *busyCluster) tick() {
	c.second++
	for _, task := range c.ending[c.second] {
		succeed(c.b, c.allocator.Release(task.framework, task.agent, task.resources))
	}
	delete(c.ending, c.second)
}

func (c *busyCluster) answer(offers []allocator.Offer) {
	for _, offer := range offers {
		rest := offer.Resources
		if c.random.IntN(c.launchOneIn) == 0 {
			rest = c.launch(offer)
		}
		succeed(c.b, c.allocator.Decline(offer.Framework, offer.Agent, rest, c.refuse))
	}
}

// launch starts a task on an offer if it fits, and returns what is left.
func (c *busyCluster) launch(offer allocator.Offer) sdk.Resources {
	fitter, err := sdk.NewOffer(offer.Resources)
	succeed(c.b, err)
	fit, err := fitter.Fit(c.requests[c.random.IntN(len(c.requests))])
	if err != nil {
		return offer.Resources
	}
	succeed(c.b, c.allocator.Launch(offer.Framework, offer.Agent, fit.Taken))
	end := c.second + 1 + c.random.IntN(longestTask)
	c.ending[end] = append(c.ending[end], runningTask{offer.Framework, offer.Agent, fit.Taken})
	return fit.Remaining.Resources()
}
