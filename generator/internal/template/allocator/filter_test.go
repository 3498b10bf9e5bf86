package allocator

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

// The filters of an agent answer as a plain list of every refusal would.
func TestFiltersAgreeWithAPlainList(t *testing.T) {
	total, _ := inventoryOf(sdk.MustParse("cpus:4; mem:4; ports:[60-200]"))
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func() sdk.Resources {
			low := 58 + random.IntN(8)
			all := fmt.Sprintf("cpus:%d; mem:%d; cpus(a):%d; ports:[%d-%d]", 1+random.IntN(4), random.IntN(4), random.IntN(2), low, low+random.IntN(3)*70)
			return sdk.MustParse(all).Sub(sdk.MustParse(fmt.Sprintf("ports:[%[1]d-%[1]d]", 60+random.IntN(10))))
		}
		var filters agentFilters
		subs := make([]subscription, 1+seed*seed/8)
		plain := map[*subscription][]filter{}
		now := time.Unix(0, 0)
		for step := range 500 {
			now = now.Add(time.Duration(random.IntN(2)) * time.Second)
			sub := &subs[random.IntN(len(subs))]
			if random.IntN(100) == 0 {
				sub.dropFilters()
				plain[sub] = nil
			}
			added := filter{draw(), now.Add(time.Duration(1+random.IntN(80)) * time.Second)}
			filters.add(sub, added, now, total)
			plain[sub] = append(plain[sub], added)

			sub = &subs[random.IntN(len(subs))]
			offer := draw()
			got, want := now, now
			if found := filters.covering(sub, offer, now); found != nil {
				got = found.until
			}
			for _, refusal := range plain[sub] {
				if refusal.until.After(want) && refusal.refused.Contains(offer) {
					want = refusal.until
				}
			}
			if !got.Equal(want) {
				t.Fatalf("seed %d, step %d: %v is refused until %v, want %v", seed, step, offer, got, want)
			}
		}
	}
}

func TestExpiredFiltersMakeRoom(t *testing.T) {
	var filters agentFilters
	const inForce = 10
	for second := range int64(1000) {
		filters.add(new(subscription), filter{sdk.MustParse("cpus:1"), time.Unix(second+inForce, 0)}, time.Unix(second, 0), noInventory)
	}
	if got := filters.sets.len(); got > 3*inForce {
		t.Errorf("%d sets are kept for %d in force", got, inForce)
	}
}
