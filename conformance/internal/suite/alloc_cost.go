package suite

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/sorter"
)

// CheckAllocatorAllocations wants a cycle over like agents to allocate nothing for each offer.
func CheckAllocatorAllocations(t *testing.T) {
	const agents = 500
	c := allocNewCluster(t)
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

// CheckSorterAllocations wants First to allocate nothing, even when it has to sort.
func CheckSorterAllocations(t *testing.T) {
	s := sorter.New()
	ok(0, s.AddAgent("n1", sdk.MustParseQuantities("cpus:1")))(t)
	for _, client := range sorterPaths {
		ok(0, errors.Join(s.AddClient(client), s.Activate(client)))(t)
	}
	if n := testing.AllocsPerRun(100, func() {
		first, _ := s.First()
		ok(0, s.Allocate(first, "n1", sdk.Resources{}))(t)
	}); n > 0 {
		t.Errorf("a pick made %v allocations", n)
	}
}

// CheckSorterIgnoresNamesWithoutTotal has a client hold what no agent has.
func CheckSorterIgnoresNamesWithoutTotal(t *testing.T) {
	s := sorter.New()
	ok(0, s.AddAgent("n1", sdk.MustParseQuantities("cpus:10;mem:100")))(t)
	for client, held := range map[string]string{"a": "cpus:2;slots:1", "b": "mem:30"} {
		ok(0, errors.Join(s.AddClient(client), s.Activate(client), s.Allocate(client, "n1", sdk.MustParse(held))))(t)
	}
	wantSame(t, "shares", []float64{0.2, 0.3}, []float64{ok(s.Share("a"))(t), ok(s.Share("b"))(t)})
	sorterWantOrder(t, "order", []string{"a", "b"}, s)
}

// CheckAllocatorAgentOrder covers the caller's own order of agents.
func CheckAllocatorAgentOrder(t *testing.T) {
	byLength := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	c := allocCluster{&allocFast{Allocator: ok(allocator.New(allocator.Options{CompareAgents: byLength}))(t)}, t}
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

// CheckAllocatorReportsConcurrently is for the race detector: reports must not
// write, even while the order and the filters are out of date.
func CheckAllocatorReportsConcurrently(t *testing.T) {
	c := allocNewCluster(t)
	c.framework("f1", "a")
	c.framework("f2", "a")
	c.agent("n1", "cpus:4;cpus(a):1")
	c.must(c.SetQuota(allocQuota("a", "cpus:2", "cpus:3")))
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
