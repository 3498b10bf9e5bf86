package allocator

import (
	"math/bits"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
)

// A sketch stands for some resources in a few bytes, so that most of the filters
// that do not cover an offer are passed over without being read.
//
// It never hides a filter that does. If some resources contain others, then each of
// their sums is at least as large, which rounding keeps. And of any fixed ports, they
// lack none that the others have.
type sketch struct {
	cpus, mem, disk, gpus float32
	// lacking has a bit for each port that is missing, by the port's last six bits.
	lacking uint64
}

// mayContain is false only if the resources do not contain the other's.
func (s *sketch) mayContain(other *sketch) bool {
	return s.lacking&^other.lacking == 0 && s.disk >= other.disk && s.mem >= other.mem && s.cpus >= other.cpus && s.gpus >= other.gpus
}

// A sketcher makes sketches that can be compared with each other.
type sketcher struct {
	// ports are those of which a sketch says whether they are missing.
	ports sdk.Resources
}

func newSketcher(example sdk.Resources) sketcher {
	return sketcher{ports: example.Sub(example.Scalars())}
}

func (s *sketcher) sketch(resources sdk.Resources) sketch {
	sums := quantity.Vector(resources.ScalarQuantities())
	made := sketch{
		cpus: float32(sums.Get("cpus")),
		mem:  float32(sums.Get("mem")),
		disk: float32(sums.Get("disk")),
		gpus: float32(sums.Get("gpus")),
	}
	for missing := range s.ports.Sub(resources).All() {
		for _, span := range missing.Spans() {
			made.lacking |= bitsOf(span)
		}
	}
	return made
}

// bitsOf has a bit for each number of a span, by the number's last six bits.
func bitsOf(span sdk.Span) uint64 {
	const all = ^uint64(0)
	run := all >> (63 - min(span.End-span.Begin, 63))
	return bits.RotateLeft64(run, int(span.Begin%64))
}
