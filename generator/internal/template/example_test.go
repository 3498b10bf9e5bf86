package sdk_test

import (
	"errors"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func Example() {
	offered := sdk.MustParse("cpus:4; mem:8192; ports:[31000-32000]")
	task := sdk.MustParse("cpus:0.5; mem:128; ports:[31080-31080]")
	fmt.Println(offered.Contains(task))
	fmt.Println(offered.Sub(task))
	// Output:
	// true
	// cpus:3.5; mem:8064; ports:[31000-31079, 31081-32000]
}

func ExampleParse() {
	_, err := sdk.Parse("cpus:2;ports:[9-1]")
	fmt.Println(err)
	// Output: parse "ports:[9-1]": range begins at 9, after its end 1 (at offset 14)
}

func ExampleResources_Add() {
	sum := sdk.MustParse("cpus:0.1").Add(sdk.MustParse("cpus:0.2"))
	fmt.Println(sum, sum.Equal(sdk.MustParse("cpus:0.3")))
	// Output: cpus:0.3 true
}

// Reserved and unreserved cpus are different kinds, so plain Sub would take nothing.
func ExampleResources_SubChecked() {
	_, err := sdk.MustParse("cpus:4").SubChecked(sdk.MustParse("cpus(db):1"))
	var missing *sdk.MissingError
	if errors.As(err, &missing) {
		fmt.Println(missing.Missing)
	}
	// Output: cpus(reservations: [(STATIC,db)]):1
}

// Copies of a shared volume are counted, and its size counts once.
func ExampleResources_Count() {
	volume := sdk.Scalar("disk", 64).Reserve("db", "ops").Volume("v1", "data").Shared().MustBuild()
	held := sdk.Of(volume, volume, volume)
	fmt.Println(held.Count(volume), held.Quantities())
	// Output: 3 disk:64
}

func ExampleResources_Apply() {
	disk := sdk.Scalar("disk", 64).Reserve("db", "ops")
	held, err := sdk.MustParse("disk:100").Apply(
		sdk.ReserveOp(sdk.Of(disk.MustBuild())),
		sdk.CreateOp(disk.Volume("v1", "data").MustBuild()),
	)
	fmt.Println(held, err)
	// Output: disk:36; disk(reservations: [(DYNAMIC,db,ops)])[v1:data]:64 <nil>
}

// What tasks hold has an allocation role, and an agent's total has none.
func ExampleResources_Unallocate() {
	total, used := sdk.MustParse("cpus:8"), sdk.MustParse("cpus(allocated: db):2; cpus(allocated: web):1")
	fmt.Println(total.Sub(used))
	fmt.Println(total.Sub(used.Unallocate()))
	// Output:
	// cpus:8
	// cpus:5
}

func ExampleAccumulator() {
	var used sdk.Accumulator
	task := sdk.MustParse("cpus:0.1; mem:32")
	for range 1000 {
		used.Add(task)
	}
	fmt.Println(used.Resources())
	// Output: cpus:100; mem:32000
}

// A name that is absent from limits is unlimited. Absent from quantities, it is zero.
func ExampleResourceLimits_Allows() {
	use := sdk.MustParseQuantities("cpus:9; mem:50")
	fmt.Println(sdk.MustParseLimits("mem:100").Allows(use))
	fmt.Println(sdk.MustParseQuantities("mem:100").Contains(use))
	// Output:
	// true
	// false
}

func ExampleConvertFormat() {
	cpus := sdk.Scalar("cpus", 1).Reserve("db", "ops").MustBuild()
	legacy, err := sdk.ConvertFormat(cpus.Proto(), sdk.LegacyFormat)
	fmt.Println(legacy.GetRole(), legacy.GetReservation().GetPrincipal(), len(legacy.GetReservations()), err)
	// Output: db ops 0 <nil>
}

// Either version's name for the agent is read.
func ExampleParseOffers() {
	offers, err := sdk.ParseOffers([]byte(`{
		"id": {"value": "o1"}, "framework_id": {"value": "f1"}, "slave_id": {"value": "a1"}, "hostname": "h",
		"resources": [{"name": "cpus", "type": "SCALAR", "scalar": {"value": 2}, "role": "*"}]}`))
	if err != nil {
		fmt.Println(err)
		return
	}
	offered, err := sdk.FromProto(offers[0].GetResources()...)
	fmt.Println(sdk.AgentOf(offers[0]).GetValue(), offered, err)
	// Output: a1 cpus:2 <nil>
}

func ExampleFrameworkCapabilities() {
	info := &pb.FrameworkInfo{Capabilities: sdk.FrameworkCapabilities{MultiRole: true, SharedResources: true}.Proto()}
	capabilities := sdk.FrameworkCapabilitiesFromProto(info.GetCapabilities()...)
	fmt.Println(capabilities.SharedResources, capabilities.GPUResources)
	// Output: true false
}
