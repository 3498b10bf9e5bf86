package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// These cases are small enough to work out on paper. Package cases also holds
// the model to every answer recorded from Mesos.

const (
	cpu      = `name: "cpus" type: SCALAR scalar {value: 1} `
	disk     = `name: "disk" type: SCALAR scalar {value: 64} `
	toDB     = `reservations {type: DYNAMIC role: "db"} `
	volume   = disk + `disk {persistence {id: "v"} volume {mode: RW container_path: "data"}} `
	shared   = volume + `shared {} `
	labelled = `reservations {type: DYNAMIC role: "db" principal: "ops" labels {labels {key: "a" value: "b"} labels {key: "c"}}} `
)

func resource(text string) *pb.Resource { return read(text, &pb.Resource{}) }

func read[M proto.Message](text string, message M) M {
	if err := (prototext.UnmarshalOptions{AllowPartial: true}).Unmarshal([]byte(text), message); err != nil {
		panic(err)
	}
	return message
}

func bag(texts ...string) Bag {
	var resources []*pb.Resource
	for _, text := range texts {
		resources = append(resources, resource(text))
	}
	return Of(resources...)
}

// shown prints the result of a call that may fail.
func shown(result Bag, succeeds bool) string {
	if !succeeds {
		return "fails"
	}
	return Log(result.Messages()...)
}

func flag(text string) Bag {
	parsed, _ := Parse(text, "*")
	return parsed
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestArithmetic(t *testing.T) {
	top := fmt.Sprintf("ports:[0-%d]", uint64(math.MaxUint64))
	wantText(t, shown(flag("cpus:0.1;ports:[1-2];z:{b}").Add(flag("cpus:0.2;ports:[3-4];z:{a}")), true), "cpus:0.3; ports:[1-4]; z:{a, b}")
	wantText(t, shown(flag("cpus:1;ports:[1-9];z:{a,b}").Sub(flag("cpus:2;ports:[4-5];z:{a}")), true), "ports:[1-3, 6-9]; z:{b}")
	wantText(t, shown(bag(shared, shared, shared).Sub(bag(shared, volume)), true), "disk[v:data]<SHARED>:64<2>")
	wantText(t, bag(shared, shared, volume, volume).Quantities().String(), "disk:192")
	wantText(t, fmt.Sprint(flag(top).Quantities()["ports"] == math.MaxInt64), "true")
	wantText(t, fmt.Sprint(flag("cpus:4").Contains(flag("cpus(db):1")), flag("cpus:1;cpus:1").Equal(flag("cpus:2"))), "false true")
	wantText(t, bag(cpu+`role: "db" reservation {}`).String(), bag(cpu+toDB).String())
}

func TestParse(t *testing.T) {
	wantText(t, shown(Parse(" cpus (*) : .5 ;; mem:1e3", "db")), "cpus:0.5; mem(reservations: [(STATIC,db)]):1000")
	wantText(t, shown(Parse(`[{"name":"cpus","type":"SCALAR","scalar":{"value":2}}]`, "*")), "cpus:2")
	wantText(t, fmt.Sprint(flag("cpus(db):1").IsAgentFlag(), flag("a:1;a:{x}").IsAgentFlag(), bag(cpu+toDB).IsAgentFlag()), "true false false")
	for _, text := range []string{"cpus", "cpus:-1", "cpus:0.0004", "ports:[80,443]", "ports:[5-1]", "cpus(a/../b):1", "[1]", "["} {
		if _, valid := Parse(text, "*"); valid {
			t.Errorf("%s is valid", text)
		}
	}
}

func TestValidate(t *testing.T) {
	for text, want := range map[string]string{
		shared + labelled:                        "<nil>",
		cpu + toDB + `role: "db" reservation {}`: "<nil>",
		cpu + toDB + `role: "db"`:                "does not match its stack",
		cpu + toDB + toDB:                        "not below",
		cpu + `reservation {}`:                   "to no role",
		cpu + `role: "a b"`:                      "not a role",
		cpu + `shared {}`:                        "not a persistent volume",
		cpu + `disk {}`:                          "is not disk",
		cpu + `set {}`:                           "does not match its type",

		disk + `disk {source {type: RAW path {}}}`:                                        "has a root",
		`name: "z" type: SET set {item: ["a", "a"]}`:                                      "repeats",
		`name: "p" type: RANGES ranges {range {begin: 5 end: 9} range {begin: 1 end: 5}}`: "overlap",
	} {
		if got := fmt.Sprint(Validate(resource(text))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestChanges(t *testing.T) {
	db := resource(toDB).Reservations[0]
	mixed := bag(cpu, cpu+toDB)
	_, mountShrinks := Shrink(resource(disk+`disk {source {type: MOUNT}}`), 1)
	cut, _ := Shrink(resource(disk), 1)
	allocatable := func(one *pb.Resource) bool { return Selections["allocatable_to"](one, "dbx") }
	wantText(t, shown(bag(cpu).Push(db)), "cpus(reservations: [(DYNAMIC,db)]):1")
	wantText(t, shown(mixed.Push(db)), "fails")
	wantText(t, shown(mixed.Pop()), "fails")
	wantText(t, shown(mixed.ToUnreserved().Allocate("web").Scalars(), true), "cpus(allocated: web):2")
	wantText(t, shown(mixed.Filter(allocatable), true), "cpus:1")
	wantText(t, fmt.Sprint(Log(cut), " ", mountShrinks), "disk:1 false")
}

func TestApply(t *testing.T) {
	apply := func(held Bag, operation string) string {
		return shown(held.Apply(read(operation, &pb.Offer_Operation{})))
	}
	destroy := `type: DESTROY destroy {volumes {` + shared + `}}`
	wantText(t, apply(bag(cpu), `type: RESERVE reserve {resources {`+cpu+toDB+`}}`), "cpus(reservations: [(DYNAMIC,db)]):1")
	wantText(t, apply(bag(cpu+toDB), `type: UNRESERVE unreserve {resources {`+cpu+toDB+`}}`), "cpus:1")
	wantText(t, apply(bag(disk), `type: CREATE create {volumes {`+shared+`}}`), "disk[v:data]<SHARED>:64<1>")
	wantText(t, apply(bag(shared), destroy), "disk:64")
	wantText(t, apply(bag(shared, shared), destroy), "fails")
	wantText(t, apply(bag(volume, disk), `type: GROW_VOLUME grow_volume {volume {`+volume+`} addition {`+disk+`}}`), "disk[v:data]:128")
	wantText(t, apply(bag(volume), `type: SHRINK_VOLUME shrink_volume {volume {`+volume+`} subtract {value: 65}}`), "fails")
	wantText(t, apply(bag(cpu), `type: LAUNCH`), "fails")
}

func TestFormats(t *testing.T) {
	current, endpoint, legacy := Formats(resource(cpu + labelled))
	wantText(t, Log(current), "cpus(reservations: [(DYNAMIC,db,ops,{a: b, c})]):1")
	wantText(t, Log(legacy), "cpus(db, ops, {a: b, c}):1")
	wantText(t, fmt.Sprint(Validate(endpoint), SameFormat(endpoint, current), SameFormat(endpoint, legacy)), "<nil> false false")
	wantText(t, Log(resource(disk+`disk {source {type: MOUNT id: "i" mount {root: "/m"}}} revocable {}`)), "disk[MOUNT(,i,):/m]{REV}:64")
	wantText(t, Log(resource(`name: "cpus" type: SET scalar {value: 1}`)), "cpus:1 (type SET)")
	reordered := proto.CloneOf(current)
	slices.Reverse(reordered.Reservations[0].Labels.Labels)
	if merged := Of(current, endpoint, legacy, reordered); merged.Len() != 1 {
		t.Errorf("the spellings of one kind stay apart:\n%v", merged)
	}
}

func TestAmounts(t *testing.T) {
	used, _ := ParseQuantities("cpus:1; cpus:2; mem:0; disk:5")
	limits, _ := ParseLimits("cpus:2; mem:0")
	_, repeatIsValid := ParseLimits("cpus:1; cpus:1")
	wantText(t, used.Add(used).Sub(Amounts{"disk": 99000}).String(), "cpus:6")
	wantText(t, limits.Remaining(used).String(), "cpus:0; mem:0")
	wantText(t, fmt.Sprint(limits.Allows(used), limits.Allows(Amounts{"disk": 1}), used.Contains(Amounts{"cpus": 3000})), "false true true")
	wantText(t, fmt.Sprint(limits.ContainsLimits(Amounts{}), Amounts{}.ContainsLimits(limits), repeatIsValid), "false true false")
}
