package bench

import (
	"fmt"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sorter"
)

const sorterAgents = 50_000

func numbered(format string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return names
}

func succeed(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func filledSorter(b *testing.B, clients, agents []string) *sorter.Sorter {
	s, size := sorter.New(), sdk.MustParseQuantities("cpus:24;mem:4096;disk:4096")
	for _, client := range clients {
		succeed(b, s.AddClient(client))
		succeed(b, s.Activate(client))
	}
	for _, agent := range agents {
		succeed(b, s.AddAgent(agent, size))
	}
	return s
}

func BenchmarkSorterLifecycle(b *testing.B) {
	clients, agents := numbered("c%04d", 1000), numbered("a%05d", sorterAgents)
	text := "cpus:16;mem:2014;disk:1024;" + portSpans(31000)
	allocated, released := sdk.MustParse(text), sdk.MustParse(text)
	for b.Loop() {
		s := filledSorter(b, clients, agents)
		for i, agent := range agents {
			succeed(b, s.Allocate(clients[i%len(clients)], agent, allocated))
		}
		if n := len(s.Order()); n != len(clients) {
			b.Fatalf("%d clients in the order", n)
		}
		for i, agent := range agents {
			succeed(b, s.Release(clients[i%len(clients)], agent, released))
		}
		for _, agent := range agents {
			succeed(b, s.RemoveAgent(agent))
		}
		for _, client := range clients {
			succeed(b, s.RemoveClient(client))
		}
	}
}

func BenchmarkSorterPick(b *testing.B) {
	agents, task := numbered("a%05d", sorterAgents), sdk.MustParse(small)
	pick := func(clients int, weigh bool) func(*testing.B) {
		return func(b *testing.B) {
			names := numbered("c%06d", clients)
			s := filledSorter(b, names, agents)
			for i := 0; weigh && i < clients; i++ {
				succeed(b, s.SetWeight(names[i], 1+float64(i)/100))
			}
			s.First()
			for i := 0; b.Loop(); i++ {
				client, _ := s.First()
				succeed(b, s.Allocate(client, agents[i%len(agents)], task))
			}
		}
	}
	b.Run("1000", pick(1000, false))
	b.Run("100000", pick(100_000, false))
	b.Run("weighted", pick(1000, true)) // so that the turns do not just go round
}
