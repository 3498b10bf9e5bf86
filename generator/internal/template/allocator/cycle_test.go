package allocator_test

import (
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

// TestLacksMesosDefects tries what makes Mesos abort or go wrong.
func TestLacksMesosDefects(t *testing.T) {
	runCases(t, map[string]func(*cluster){
		"a weight on a ranked inner role": func(c *cluster) {
			c.framework("f1", "a/x")
			c.framework("f2", "b")
			c.agent("n1", "cpus:4")
			c.agent("n2", "cpus:3")
			c.offers("f1 n1 cpus:4", "f2 n2 cpus:3")
			c.agent("n3", "cpus:1")
			c.declineAll(c.offers("f2 n3 cpus:1"))
			c.must(c.SetWeight("a", 2))
			c.offers("f1 n3 cpus:1")
		},
		"an inactive framework revives or gains a role": func(c *cluster) {
			c.must(c.SetQuota(quota("b", "cpus:1", "")))
			c.agent("n1", "cpus:4")
			c.framework("f1", "a")
			c.must(c.DeactivateFramework("f1"))
			c.must(c.Revive("f1"))
			c.offers()
			c.must(c.UpdateFramework(frameworkInfo("f1", "a b")))
			c.offers()
			c.must(c.ActivateFramework("f1"))
			c.offers("f1 n1 cpus:4")
		},
		"limits on a nested role": func(c *cluster) {
			c.agent("n1", "cpus:4")
			c.framework("f1", "a/x")
			wantError(c.t, "quota", c.SetQuota(quota("a/x", "", "cpus:1")), `"a/x"`, "top-level")
			c.offers("f1 n1 cpus:4")
		},
		"a framework goes with tasks and offers, then its agent": func(c *cluster) {
			c.agent("n1", "cpus:4")
			c.framework("f1", "a")
			offer := c.offers("f1 n1 cpus:4")[0]
			c.must(c.Launch("f1", "n1", c.under("a", "cpus:1")))
			c.must(c.RemoveFramework("f1"))
			c.must(c.Decline("f1", "n1", offer.Resources, time.Hour))
			c.framework("f2", "a")
			c.offers("f2 n1 cpus:4")
			c.must(c.RemoveAgent("n1"))
			c.wantHeld("{}")
		},
	})
}

// TestQuota covers trimmed offers, and what is odd in Mesos's rules.
func TestQuota(t *testing.T) {
	runCases(t, map[string]func(*cluster){
		"a limit trims an offer, but never a MOUNT disk": func(c *cluster) {
			c.must(c.SetQuota(quota("a", "", "cpus:2;disk:100")))
			c.framework("f1", "a")
			c.agent("n1", "cpus:6;mem:600;disk[MOUNT:/m]:500")
			c.offers("f1 n1 cpus:2;mem:600")
		},
		"the largest amounts are cut exactly": func(c *cluster) {
			c.must(c.SetQuota(quota("a", "", "bytes:999999999999.997")))
			c.framework("f1", "a")
			c.agent("n1", "bytes:1e12")
			c.offers("f1 n1 bytes:999999999999.997")
		},
		"a role is served again once it is below its limit": func(c *cluster) {
			c.must(c.SetQuota(quota("a", "", "cpus:4")))
			c.framework("f1", "a")
			c.agent("n1", "cpus:4")
			c.agent("n2", "cpus:4")
			offers := c.offers("f1 n1 cpus:4")
			c.offers()
			c.declineAll(offers)
			c.offers("f1 n1 cpus:4")
			c.must(c.SetQuota(quota("a", "", "")))
			c.offers("f1 n2 cpus:4")
		},
		"a role at its limit takes a smaller minimum": func(c *cluster) {
			c.must(c.SetQuota(quota("a", "", "cpus:1")))
			c.must(c.AddFramework(withMinimum(frameworkInfo("f1", "a"), "cpus:2")))
			c.agent("n1", "cpus:4")
			c.offers()
			c.must(c.UpdateFramework(frameworkInfo("f1", "a")))
			c.offers("f1 n1 cpus:1")
		},
		"quota is not inherited, and counts from the next cycle": func(c *cluster) {
			c.must(c.SetQuota(quota("a", "", "cpus:2")))
			c.framework("f1", "a/x")
			c.agent("n1", "cpus:4")
			c.agent("n2", "cpus:4")
			c.must(c.DeactivateAgent("n2"))
			c.declineAll(c.offers("f1 n1 cpus:4"))
			c.must(c.ActivateAgent("n2"))
			c.framework("f2", "a")
			c.must(c.Suppress("f2"))
			c.offers("f1 n1 cpus:4", "f1 n2 cpus:4")
			c.must(c.Revive("f2"))
			c.must(c.Suppress("f1"))
			c.agent("n3", "cpus:4")
			c.offers()
		},
		"a shared volume is offered to all, and twice if both stages grant it": func(c *cluster) {
			c.must(c.SetQuota(quota("a", "cpus:1", "")))
			c.framework("f1", "a", "SHARED_RESOURCES")
			c.framework("f2", "a", "SHARED_RESOURCES")
			c.agent("n1", "cpus:1;"+sharedVolume)
			c.offers("f1 n1 cpus:1;"+sharedVolume+"<2>", "f2 n1 "+sharedVolume)
			c.wantHeld("cpus:1; disk:64")
		},
	})
}

const (
	sharedVolume = "disk(a)[v1:data]<SHARED>:64"
	volume       = "disk(a)[v2:data]:40"
)

// TestVolumes covers destroying, growing and shrinking volumes.
func TestVolumes(t *testing.T) {
	one := func(r sdk.Resources) (only sdk.Resource) {
		for only = range r.All() {
			break
		}
		return only
	}
	runCases(t, map[string]func(*cluster){
		"a shared volume outlasts its last other holder": func(c *cluster) {
			c.framework("f1", "a", "SHARED_RESOURCES")
			c.framework("f2", "a/x", "SHARED_RESOURCES")
			c.agent("n1", sharedVolume)
			offers, mine := c.offers("f1 n1 "+sharedVolume, "f2 n1 "+sharedVolume), c.under("a", sharedVolume)
			c.wantHeld("disk:128")
			destroy := func() error {
				_, err := c.Apply("f1", "n1", mine, sdk.DestroyOp(one(mine)))
				return err
			}
			wantError(c.t, "offered to another", destroy(), "another copy")
			c.declineAll(offers[1:])
			c.must(c.AddShared("f1", "n1", mine))
			c.must(c.Launch("f1", "n1", mine))
			wantError(c.t, "used by a task", destroy(), "another copy")
			c.must(c.Release("f1", "n1", mine))
			wantError(c.t, "by an operator", c.ApplyToFree("n1", sdk.DestroyOp(one(mine.Unallocate()))), "another copy")
			c.wantTotal(sharedVolume)
			c.must(destroy())
			c.wantTotal("disk(a):64")
			c.wantHeld("disk:64")
			c.offers()
		},
		"a volume grows, shrinks and goes": func(c *cluster) {
			c.framework("f1", "a")
			c.agent("n1", "disk(a):60;"+volume)
			held := c.Allocate()[0].Resources
			held = ok(c.Apply("f1", "n1", held, sdk.GrowVolumeOp(one(held.PersistentVolumes()), 50)))(c.t)
			c.wantTotal("disk(a):10;disk(a)[v2:data]:90")
			wantResources(c.t, "still on offer", c.under("a", "disk(a):10"), held)
			held = held.Add(c.offers("f1 n1 disk(a)[v2:data]:90")[0].Resources)
			_, err := c.Apply("f1", "n1", held, sdk.ShrinkVolumeOp(one(held.PersistentVolumes()), 1), sdk.GrowVolumeOp(one(held.PersistentVolumes()), 1))
			wantError(c.t, "the second of two operations", err, "GROW_VOLUME")
			held = ok(c.Apply("f1", "n1", held, sdk.ShrinkVolumeOp(one(held.PersistentVolumes()), 70)))(c.t)
			c.wantTotal("disk(a):80;disk(a)[v2:data]:20")
			c.wantHeld("disk:10")
			held = held.Add(c.offers("f1 n1 disk(a):70;disk(a)[v2:data]:20")[0].Resources)
			destroy := sdk.DestroyOp(one(held.PersistentVolumes().Unallocate()))
			wantError(c.t, "while on offer", c.ApplyToFree("n1", destroy), "missing")
			c.must(c.Decline("f1", "n1", held, 0))
			c.must(c.ApplyToFree("n1", destroy))
			c.offers("f1 n1 disk(a):100")
		},
		"a shared volume cannot be created twice": func(c *cluster) {
			c.framework("f1", "a")
			c.agent("n1", "disk(a):64;"+sharedVolume)
			_, err := c.Apply("f1", "n1", c.offers("f1 n1 disk(a):64")[0].Resources, sdk.CreateOp(one(c.under("a", sharedVolume))))
			wantError(c.t, "create", err, "v1")
		},
		"equal volumes keep their own mount points": func(c *cluster) {
			c.framework("f1", "a")
			c.agent("n1", "disk(a)[v2:here]:40")
			c.agent("n2", "disk(a)[v2:there]:40")
			c.offers("f1 n1 disk(a)[v2:here]:40", "f1 n2 disk(a)[v2:there]:40")
		},
	})
}
