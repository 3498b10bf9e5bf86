package suite

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

const (
	sharedVolume = "disk(db)[v1:data]<SHARED>:64"
	mountDisk    = "disk[MOUNT:/mnt/a]:500"
)

func wantText[T interface{ String() string }](t tb, want string, got T) {
	t.Helper()
	wantSame(t, "text", want, got.String())
}

// one is the single resource that text holds.
func one(text string) sdk.Resource {
	return slices.Collect(sdk.MustParse(text).All())[0]
}

func cases(t *testing.T, table map[string]func(*testing.T)) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(table)) {
		t.Run(name, table[name])
	}
}

// CheckDifferencesFromMesos has a case for each place where the SDK does not do as Mesos does.
func CheckDifferencesFromMesos(t *testing.T) {
	parse := sdk.MustParse
	cases(t, map[string]func(*testing.T){
		"an invalid resource is an error": func(t *testing.T) {
			bad := one("mem:1").Proto()
			*bad.Scalar.Value = -1
			_, err := sdk.FromProto(one("cpus:1").Proto(), bad)
			wantError(t, "negative mem", err, "resources[1]", `"mem"`, "negative")
			wantSame(t, "is ErrInvalid", true, errors.Is(err, sdk.ErrInvalid))
		},
		"a bad pop or push is an error, and changes nothing": func(t *testing.T) {
			held := parse("cpus(db):1; mem:2")
			got, err := held.PopReservation()
			wantError(t, "pop", err, "mem:2", "not reserved")
			wantResources(t, "after the pop", held, got)
			got, err = held.PushReservation(sdk.DynamicReservation("web", ""))
			wantError(t, "push", err, "cpus", `"web" is not below "db"`)
			wantResources(t, "after the push", held, got)
		},
		"a list of ports is no range": func(t *testing.T) {
			_, err := sdk.Parse("ports:[80,443]")
			wantError(t, "parse", err, "[80-80, 443-443]")
		},
		"malformed text is refused at its position": func(t *testing.T) {
			for text, offset := range map[string]int{"cpus:1 0": 7, "cpus(a)x:1": 7, "cpus::4": 5, "ports:[-5-9]": 7, "ports:[1-20,10-5]": 12} {
				var parseErr *sdk.ParseError
				if _, err := sdk.Parse("mem:1;" + text); !errors.As(err, &parseErr) {
					t.Fatalf("%s: error %v is no ParseError", text, err)
				}
				wantSame(t, "input", text, parseErr.Input)
				wantSame(t, "offset in "+text, len("mem:1;")+offset, parseErr.Offset)
			}
		},
		"a space inside an item stays": func(t *testing.T) {
			wantSame(t, "items", []string{"a b"}, parse("zones:{a b}").Items("zones"))
		},
		"a line end is white space": func(t *testing.T) { wantText(t, "cpus:4", parse("cpus:4\n")) },
		"overlapping spans are invalid in either order": func(t *testing.T) {
			for _, spans := range [][]sdk.Span{{{Begin: 5, End: 9}, {Begin: 1, End: 6}}, {{Begin: 1, End: 6}, {Begin: 5, End: 9}}} {
				_, err := sdk.Ranges("ports", spans...).Build()
				wantError(t, "build", err, "1-6 and 5-9 overlap")
			}
		},
		"clearing allocations merges": func(t *testing.T) {
			wantText(t, "cpus:2", parse("cpus(allocated: a):1; cpus(allocated: b):1").Unallocate())
		},
		"one MOUNT disk is not two": func(t *testing.T) {
			wantSame(t, "contains", false, parse(mountDisk).Contains(parse(mountDisk+";"+mountDisk)))
		},
		"quantities sum exactly": func(t *testing.T) {
			wantSame(t, "contains", true, parse("cpus:0.1;cpus(a):0.7").Quantities().Contains(sdk.MustParseQuantities("cpus:0.8")))
		},
		"sums and counts saturate": func(t *testing.T) {
			const largest = "9223372036854775.807"
			huge := parse("mem:9e15")
			wantText(t, "mem:"+largest, huge.Add(huge))
			wantText(t, "mem:"+largest, huge.Quantities().Add(huge.Quantities()))
			wantText(t, "mem:"+largest, parse("mem:9e15; mem(a):9e15").Quantities())
			wantText(t, "disk:"+largest, parse("disk[MOUNT:/a]:9e15<2>").Quantities())
			wantText(t, "ports:"+largest, parse("ports:[0-18446744073709551615]").Quantities())
			sent := ok(sdk.FromProto(huge.Add(huge).Proto()...))(t)
			wantSame(t, "near the largest after a trip", true, math.MaxInt64-sent.Quantities().Thousandths("mem") < 4096)
		},
		"each copy is a message": func(t *testing.T) {
			two := parse(sharedVolume + "<2>")
			wantSame(t, "messages", []*pb.Resource{one(sharedVolume).Proto(), one(sharedVolume).Proto()}, two.Proto())
		},
		"less than half a thousandth is refused": func(t *testing.T) {
			_, err := sdk.Parse("cpus:0.0004")
			wantError(t, "parse", err, "0.0004")
			_, err = sdk.Scalar("cpus", 0.0004).Build()
			wantError(t, "build", err, "0.0004")
		},
	})
}

// CheckKnownFaults has a case for each fault in resource arithmetic that users
// of other systems have met.
func CheckKnownFaults(t *testing.T) {
	parse, quantities, limits := sdk.MustParse, sdk.MustParseQuantities, sdk.MustParseLimits
	volume := parse(sharedVolume)
	cases(t, map[string]func(*testing.T){
		"shared volumes have no count": func(t *testing.T) {
			wantSame(t, "copies", 2, volume.Add(volume).Count(one(sharedVolume)))
			wantText(t, "disk:64", volume.Add(volume).Quantities())
			wantSame(t, "copies left", 1, volume.Add(volume).Sub(volume).Count(one(sharedVolume)))
			wantText(t, "{}", volume.Add(volume).Sub(volume).Sub(volume))
		},
		"a volume in use is destroyed": func(t *testing.T) {
			got, err := volume.Add(volume).Apply(sdk.DestroyOp(one(sharedVolume)))
			wantError(t, "destroy", err, "DESTROY", "another copy", "v1:data")
			wantResources(t, "after the refusal", volume.Add(volume), got)
			wantResources(t, "one copy", parse("disk(db):64"), ok(volume.Apply(sdk.DestroyOp(one(sharedVolume))))(t))
		},
		"reserved resources pass for unreserved": func(t *testing.T) {
			wantSame(t, "contains", false, parse("cpus(db, ops, {id: a}):1; cpus(db, ops, {id: b}):1").Contains(parse("cpus:1")))
		},
		"only the first range counts": func(t *testing.T) {
			ports := parse("ports:[100-101, 200-202]")
			wantText(t, "ports:5", ports.Quantities())
			wantText(t, "ports:[100-101, 200-200, 202-202]", ports.Sub(parse("ports:[201-201]")))
		},
		"a MOUNT disk is split": func(t *testing.T) { wantText(t, mountDisk, parse(mountDisk).Sub(parse("disk[MOUNT:/mnt/a]:300"))) },
		"a zero is sent":        func(t *testing.T) { wantSame(t, "messages", parse("mem:8").Proto(), parse("cpus:0;mem:8").Proto()) },
		"floats drift": func(t *testing.T) {
			left := parse("cpus:0.7")
			for range 7 {
				left = left.Sub(parse("cpus:0.1"))
			}
			wantText(t, "{}", left)
			wantSame(t, "0.3 equals 0.1+0.2", true, parse("cpus:0.3").Equal(parse("cpus:0.1").Add(parse("cpus:0.2"))))
		},
		"fixed point overflows": func(t *testing.T) {
			_, err := sdk.Parse("mem:1e17")
			wantError(t, "parse", err, "1e17")
			sum := quantities("mem:6e15").Add(quantities("mem:6e15"))
			wantSame(t, "a large limit allows the sum", false, limits("mem:9e15").Allows(sum))
		},
		"subtracting too much panics": func(t *testing.T) {
			capacity, use := quantities("cpus:8;gpus:1"), quantities("cpus:3;gpus:2")
			wantText(t, "cpus:5", capacity.Sub(use))
			wantText(t, "gpus:1", use.Sub(capacity))
		},
		"a missing limit is zero": func(t *testing.T) {
			use := quantities("cpus:9;mem:50")
			got := []bool{limits("mem:100").Allows(use), limits("cpus:0;mem:100").Allows(use), quantities("mem:100").Contains(use)}
			wantSame(t, "allowed", []bool{true, false, false}, got)
			_, limited := limits("mem:100").Sub(quantities("cpus:9")).Get("cpus")
			wantSame(t, "cpus are limited", false, limited)
		},
	})
}
