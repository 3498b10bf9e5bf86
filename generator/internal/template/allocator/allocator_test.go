package allocator_test

import (
	"cmp"
	"fmt"
	"sync"
	"testing"

	"github.com/allot/allot/generator/internal/template/allocator"
)

// TestAllocations wants a cycle over like agents to allocate nothing for each offer.
func TestAllocations(t *testing.T) {
	const agents = 500
	c := newCluster(t)
	for i := range 50 {
		c.framework(fmt.Sprint("f", i), fmt.Sprintf("a%d/x%d", i/10, i))
	}
	for i := range agents {
		c.agent(fmt.Sprint("n", i), "cpus:4;mem:1024;ports:[1-9]")
	}
	const cycle, decline = 10, 1
	if n := testing.AllocsPerRun(3, func() { c.declineAll(c.Allocate()) }); n > cycle+agents*decline {
		t.Errorf("a cycle and %d declines made %v allocations", agents, n)
	}
}

// TestAgentOrder covers the caller's own order of agents.
func TestAgentOrder(t *testing.T) {
	byLength := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	c := newClusterWith(t, allocator.Options{CompareAgents: byLength})
	c.framework("f1", "a")
	for _, id := range []string{"n2", "n10", "n1"} {
		c.agent(id, "cpus:1")
	}
	c.offers("f1 n10 cpus:1", "f1 n1 cpus:1", "f1 n2 cpus:1")
	var agents []string
	for _, h := range ok(c.Holdings("f1"))(t) {
		agents = append(agents, h.Agent)
	}
	wantSame(t, "holdings", []string{"n1", "n10", "n2"}, agents)
}

// TestReportsConcurrently is for the race detector: reports must not
// write, even while the order and the filters are out of date.
func TestReportsConcurrently(t *testing.T) {
	c := newCluster(t)
	c.framework("f1", "a")
	c.framework("f2", "a")
	c.agent("n1", "cpus:4;cpus(a):1")
	c.must(c.SetQuota(quota("a", "cpus:2", "cpus:3")))
	c.must(c.Decline("f1", "n1", c.Allocate()[0].Resources.Unreserved(), 1))
	c.now = c.now.AddDate(1, 0, 0)
	var (
		wait   sync.WaitGroup
		states [4]string
	)
	for i := range states {
		wait.Add(1)
		go func() {
			defer wait.Done()
			states[i] = c.state()
		}()
	}
	wait.Wait()
	want := c.state()
	wantSame(t, "reports", [4]string{want, want, want, want}, states)
}
