package bench

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
)

func BenchmarkAllocator(b *testing.B) {
	b.Run("flat", flatCluster.benchmark)
	b.Run("quota", quotaCluster.benchmark)
	b.Run("nested", nestedCluster.benchmark)
	b.Run("huge", hugeCluster.benchmark)
	b.Run("varied", variedCluster.benchmark)
	// A guarantee for a role with no framework holds the whole cluster back.
	b.Run("held", func(b *testing.B) {
		a, role := flatCluster.build(b), "absent"
		succeed(b, a.SetQuota(&pb.QuotaConfig{Role: &role, Guarantees: a.Total().Proto()}))
		for b.Loop() {
			noOffers(b, a)
		}
	})
	b.Run("filtered", func(b *testing.B) {
		b.Run("steady", func(b *testing.B) {
			a := filtered(b)
			for b.Loop() {
				noOffers(b, a)
			}
		})
		// A framework that comes back has the cycle look at every filter again.
		b.Run("woken", func(b *testing.B) {
			a := filtered(b)
			succeed(b, a.AddFramework(frameworkInfo("late", "late")))
			declineAll(b, a, flatCluster.cycle(b, a), day)
			for b.Loop() {
				succeed(b, a.UpdateFramework(frameworkInfo("late", "late")))
				noOffers(b, a)
			}
		})
		b.Run("memory", peakMemory(func(b *testing.B) { filtered(b) }))
	})
}

func (c cluster) benchmark(b *testing.B) {
	b.Run("add", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			a := c.start(b)
			b.StartTimer()
			c.addAgents(b, a)
		}
	})
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			runtime.GC() // so that nothing interned is left from the last round
			a := c.build(b)
			b.StartTimer()
			c.cycle(b, a)
		}
	})
	b.Run("later", func(b *testing.B) {
		a := c.build(b)
		offers := c.cycle(b, a)
		for b.Loop() {
			b.StopTimer()
			declineAll(b, a, offers, 0)
			b.StartTimer()
			offers = c.cycle(b, a)
		}
	})
	b.Run("decline", func(b *testing.B) {
		a := c.build(b)
		for b.Loop() {
			b.StopTimer()
			offers := c.cycle(b, a)
			b.StartTimer()
			declineAll(b, a, offers, 0)
		}
	})
	b.Run("idle", func(b *testing.B) {
		a := c.build(b)
		c.cycle(b, a)
		for b.Loop() {
			noOffers(b, a)
		}
	})
	b.Run("memory", peakMemory(func(b *testing.B) {
		a := c.build(b)
		declineAll(b, a, c.cycle(b, a), 0)
		c.cycle(b, a)
		noOffers(b, a)
	}))
}

// peakMemory reports the peak resident size of a process that does nothing but
// the work. That includes this whole test binary, with the peers linked into it.
func peakMemory(work func(*testing.B)) func(*testing.B) {
	const child = "ALLOT_BENCH_CHILD"
	return func(b *testing.B) {
		if runtime.GOOS != "linux" {
			b.Skip("peak memory is read from /proc")
		}
		if os.Getenv(child) != "" {
			work(b)
			status, err := os.ReadFile("/proc/self/status")
			succeed(b, err)
			fmt.Println(string(status))
			return
		}
		var kibibytes float64
		for b.Loop() {
			pattern := "^" + strings.ReplaceAll(b.Name(), "/", "$/^") + "$"
			cmd := exec.Command(os.Args[0], "-test.run=^$", "-test.bench="+pattern, "-test.benchtime=1x", "-test.cpu=1")
			cmd.Env = append(os.Environ(), child+"=1")
			out, err := cmd.CombinedOutput()
			peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(out)
			if err != nil || peak == nil {
				b.Fatalf("%v\n%s", err, out)
			}
			kibibytes, err = strconv.ParseFloat(string(peak[1]), 64)
			succeed(b, err)
		}
		b.ReportMetric(kibibytes/1024, "MiB")
	}
}
