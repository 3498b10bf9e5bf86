package allocator_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

var (
	flatRoles   = []string{"a", "b", "c", "*"}
	nestedRoles = []string{"a", "b", "c", "a/x", "a/y", "a/x/p", "b/x"}
)

func TestShortcutsChangeNoDecision(t *testing.T) {
	for seed := range uint64(300) {
		nested := seed%2 == 1
		quick := newHistory(t, seed, nestedRoles, nested)
		exhaustive := newHistory(t, seed, nestedRoles, nested)
		exhaustive.DisableShortcuts()
		wantSameHistory(t, seed, exhaustive, quick)
	}
}

func TestNestedQuotaChangesNothingForTopLevelRoles(t *testing.T) {
	for seed := range uint64(100) {
		wantSameHistory(t, seed, newHistory(t, seed, flatRoles, false), newHistory(t, seed, flatRoles, true))
	}
}

func wantSameHistory(t *testing.T, seed uint64, want, got *history) {
	t.Helper()
	for step := range 80 {
		if wanted, outcome := want.step(), got.step(); wanted != outcome {
			t.Fatalf("seed %d, step %d:\n got %s\nwant %s", seed, step, outcome, wanted)
		}
	}
}

// A history is an allocator to which random events happen, not all of them valid.
// Two with one seed see the same events for as long as they decide alike.
type history struct {
	*cluster
	random *rand.Rand
	roles  []string
}

const historyAgents, historyFrameworks = 5, 6

func newHistory(t *testing.T, seed uint64, roles []string, nested bool) *history {
	h := &history{random: rand.New(rand.NewPCG(seed, 1)), roles: roles}
	options := allocator.Options{Interval: time.Second, NestedQuota: nested, Shuffle: rand.New(rand.NewPCG(seed, 2)).Shuffle}
	if minimum := h.pick("", "cpus:0.01", "cpus:2", "cpus:1;mem:512"); minimum != "" {
		options.Minimum = []sdk.ResourceQuantities{sdk.MustParseQuantities(minimum)}
	}
	h.cluster = newClusterWith(t, options)
	for i := range historyAgents {
		h.must(h.AddAgent(h.drawAgent(fmt.Sprint("n", i)), modernAgent, nil))
	}
	for i := range historyFrameworks {
		h.must(h.AddFramework(h.drawFramework(fmt.Sprint("f", i))))
	}
	return h
}

func (h *history) pick(from ...string) string { return from[h.random.IntN(len(from))] }

func (h *history) drawTotal() string {
	owner := h.pick(h.roles[:len(h.roles)-1]...)
	return h.pick("cpus:4;mem:1024", "cpus:8;mem:2048", "cpus:0.7;mem:20") + h.pick("", "", ";gpus:2", ";cpus{REV}:2",
		";disk[MOUNT:/m]:200", ";cpus("+owner+"):2;mem("+owner+"):512", ";disk("+owner+")[v:data]<SHARED>:64")
}

func (h *history) drawAgent(id string) *sdk.AgentInfo {
	return onRack(agentInfo(id, h.drawTotal()), h.pick("r1", "r2"))
}

func (h *history) drawFramework(id string) *pb.FrameworkInfo {
	capabilities := h.pick("", "GPU_RESOURCES", "GPU_RESOURCES SHARED_RESOURCES REVOCABLE_RESOURCES")
	info := frameworkInfo(id, h.pick(h.roles...), strings.Fields(capabilities)...)
	if minimum := h.pick("", "", "", "mem:16", "cpus:3"); minimum != "" {
		withMinimum(info, minimum)
	}
	return info
}

// step brings about one event and a cycle, and returns all that came of them.
func (h *history) step() string {
	var err error
	if h.random.IntN(2) == 0 {
		err = h.changeFramework(fmt.Sprint("f", h.random.IntN(historyFrameworks)))
	} else {
		err = h.changeCluster(fmt.Sprint("n", h.random.IntN(historyAgents)))
	}
	offers := h.Allocate()
	for _, offer := range offers {
		h.answer(offer)
	}
	return fmt.Sprint(err != nil, offers)
}

func (h *history) answer(offer allocator.Offer) {
	rest := offer.Resources
	if task := h.under(offer.Role, "cpus:1;mem:256"); rest.Contains(task) && h.random.IntN(3) == 0 {
		h.must(h.Launch(offer.Framework, offer.Agent, task))
		rest = rest.Sub(task)
	}
	if h.random.IntN(6) > 0 {
		refuse := []time.Duration{0, 2 * time.Second, time.Minute, time.Hour}[h.random.IntN(4)]
		h.must(h.Decline(offer.Framework, offer.Agent, rest, refuse))
	}
}

func (h *history) changeFramework(id string) error {
	switch h.random.IntN(12) {
	case 0:
		return h.UpdateFramework(h.drawFramework(id))
	case 1:
		return h.Suppress(id)
	case 2, 3:
		return h.Revive(id)
	case 4:
		return h.DeactivateFramework(id)
	case 5, 6:
		return h.ActivateFramework(id)
	case 7:
		h.must(h.RemoveFramework(id))
		return h.AddFramework(h.drawFramework(id))
	case 8:
		onOneRack := group(rack + `"text_equals": {"value": "r1"}}}`)
		return h.SetOfferConstraints(id, constraintsOf(h.t, h.pick(h.roles...), onOneRack))
	case 9:
		return h.SetOfferConstraints(id, allocator.OfferConstraints{})
	}
	for _, held := range ok(h.Holdings(id))(h.t) {
		h.must(h.Release(id, held.Agent, held.Launched))
		h.must(h.Decline(id, held.Agent, held.Offered, 0))
	}
	return nil
}

func (h *history) changeCluster(agent string) error {
	switch h.random.IntN(14) {
	case 0:
		return h.UpdateAgent(h.drawAgent(agent), modernAgent)
	case 1:
		return h.SetAgentTotal(agent, sdk.MustParse(h.drawTotal()))
	case 2:
		h.must(h.RemoveAgent(agent))
		return h.AddAgent(h.drawAgent(agent), modernAgent, nil)
	case 3:
		return h.DeactivateAgent(agent)
	case 4:
		return h.StartMaintenance(agent)
	case 5, 6:
		h.must(h.StopMaintenance(agent))
		return h.ActivateAgent(agent)
	case 7:
		return h.SetWeight(h.pick(h.roles...), float64(1+h.random.IntN(3)))
	case 8, 9, 10, 11:
		guarantees := h.pick("", "", "cpus:2", "cpus:5;mem:1500", "cpus:40")
		return h.SetQuota(quota(h.pick(h.roles...), guarantees, h.pick("", "cpus:6;mem:1500", "cpus:2;mem:600", "cpus:5")))
	}
	h.now = h.now.Add([]time.Duration{2 * time.Second, time.Minute}[h.random.IntN(2)])
	return nil
}
