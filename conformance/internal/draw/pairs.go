package draw

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/prototext"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/twin"
	pb "github.com/allot/allot/gen/v1"
)

// specimens returns a resource of each sort that a program may compare in a way of its own.
func specimens() []*pb.Resource {
	const (
		labels    = `{labels {key: "job" value: "db"} labels {key: "tier" value: "gold"}}`
		reserved  = `reservations {type: DYNAMIC role: "db/eu" principal: "ops"} `
		allocated = `allocation_info {role: "db/eu/fast/a"} `
		disk      = `name: "disk" type: SCALAR scalar {value: 64} `
		provided  = `provider_id {value: "p1"} `
		details   = `vendor: "acme" id: "d1" profile: "fast" metadata ` + labels
		volume    = `persistence {id: "v1" principal: "ops"} volume {mode: RW container_path: "data"} `
	)
	var resources []*pb.Resource
	for _, text := range []string{
		`name: "cpus" type: SCALAR scalar {value: 2} ` + allocated +
			`reservations {type: DYNAMIC role: "db/eu" principal: "ops" labels ` + labels + `} ` +
			`reservations {type: DYNAMIC role: "db/eu/fast/a" principal: "ci" labels ` + labels + `}`,
		`name: "mem" type: SCALAR scalar {value: 64}`,
		`name: "ports" type: RANGES ranges {range {begin: 1 end: 4}} ` + reserved,
		`name: "zones" type: SET set {item: ["a", "b"]} reservations {type: STATIC role: "db"}`,
		disk + reserved + `disk {source {type: PATH path {root: "/mnt/a"} ` + details + `}} ` + provided,
		disk,
		disk + `disk {source {type: MOUNT mount {root: "/mnt/a"}}}`,
		disk + `disk {source {type: BLOCK ` + details + `}} ` + provided,
		disk + `disk {source {type: RAW profile: "fast"}} ` + provided,
		disk + reserved + `disk {` + volume + `}`,
		disk + reserved + `disk {` + volume + `source {type: MOUNT mount {root: "/mnt/a"} ` + details + `}} shared {} ` + allocated,
	} {
		resource := &pb.Resource{}
		if err := prototext.Unmarshal([]byte(text), resource); err != nil {
			panic(err)
		}
		resources = append(resources, resource)
	}
	return resources
}

type pair = twin.Pair[*pb.Resource]

// allPairs has the pairs of each specimen, valid or not. Nothing may change them.
var allPairs = sync.OnceValue(func() [][]pair {
	var pairs [][]pair
	for _, specimen := range specimens() {
		pairs = append(pairs, twin.Pairs(specimen))
	}
	return pairs
})

func isValid(p pair) bool { return model.Validate(p.A) == nil && model.Validate(p.B) == nil }

// pairsWhere returns the pairs that keep accepts. For each field and change it
// returns only those of the first specimen that has any, unless everywhere says otherwise.
func pairsWhere(keep func(pair) bool, everywhere func(twin.Change) bool) []pair {
	var kept []pair
	done := map[string]bool{}
	for _, pairs := range allPairs() {
		var found []string
		for _, p := range pairs {
			key := p.Path + " " + string(p.Change)
			if (!done[key] || everywhere(p.Change)) && keep(p) {
				kept = append(kept, p)
				found = append(found, key)
			}
		}
		for _, key := range found {
			done[key] = true
		}
	}
	return kept
}

func nowhere(twin.Change) bool { return false }

var index = regexp.MustCompile(`\[\d+\]`)

// nameOf returns a name such as "reservations.principal-absent".
func nameOf(p pair) string { return fmt.Sprint(index.ReplaceAllString(p.Path, ""), "-", p.Change) }

// twins draws two valid resources that differ in one field.
func twins(t *rapid.T) []*pb.Resource {
	pairs := slices.DeleteFunc(twin.Pairs(resource(t)), func(p pair) bool { return !isValid(p) })
	chosen := pick(t, pairs...)
	return []*pb.Resource{chosen.A, chosen.B}
}
