package allocator_test

import (
	"fmt"
	"log"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func agent(id, resources string) *sdk.AgentInfo {
	return &sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: sdk.MustParse(resources).Proto()}
}

func framework(id, role string) *pb.FrameworkInfo {
	return &pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &id}, Role: &role}
}

func Example() {
	a, err := allocator.New(allocator.MesosDefaults())
	check(err)
	check(a.AddAgent(agent("n1", "cpus:8; mem:4096"), sdk.AgentCapabilities{}, nil))
	check(a.AddFramework(framework("shop", "web")))
	check(a.AddFramework(framework("etl", "data")))

	for range 2 {
		for _, offer := range a.Allocate() {
			fmt.Println(offer.Framework, "is offered", offer.Resources.Quantities())
			task, err := sdk.MustParse("cpus:2; mem:512").Allocate(offer.Role)
			check(err)
			check(a.Launch(offer.Framework, offer.Agent, task))
			check(a.Decline(offer.Framework, offer.Agent, offer.Resources.Sub(task), 0))
		}
	}
	for _, role := range a.Roles() {
		fmt.Println(role.Role, role.Share)
	}
	// Output:
	// etl is offered cpus:8; mem:4096
	// shop is offered cpus:6; mem:3584
	// data 0.25
	// web 0.25
}

// A guarantee is held back even for a role that has no framework yet.
func ExampleAllocator_SetQuota() {
	var a allocator.Allocator
	check(a.AddAgent(agent("n1", "cpus:8; mem:4096"), sdk.AgentCapabilities{}, nil))
	check(a.AddFramework(framework("etl", "data")))
	check(a.SetQuota(&pb.QuotaConfig{Role: proto.String("web"), Guarantees: sdk.MustParseQuantities("cpus:3").Proto()}))

	fmt.Println(a.Allocate()[0].Resources.Quantities())
	fmt.Println(a.Explain("etl", "data", "n1"))
	fmt.Println(a.SetQuota(&pb.QuotaConfig{Role: proto.String("web/eu")}))
	// Output:
	// cpus:5; mem:4096
	// what is free is held back for quota guarantees that are not met <nil>
	// set quota of role "web/eu": only a top-level role, such as "web", can have quota, unless nested quota is on
}

func ExampleAllocator_Explain() {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	a, err := allocator.New(allocator.Options{Now: func() time.Time { return now }})
	check(err)
	check(a.AddAgent(agent("n1", "cpus:8"), sdk.AgentCapabilities{}, nil))
	check(a.AddAgent(agent("n2", "cpus:8; gpus:1"), sdk.AgentCapabilities{}, nil))
	check(a.AddFramework(framework("shop", "web")))
	check(a.Decline("shop", "n1", a.Allocate()[0].Resources, time.Minute))

	for _, id := range []string{"n1", "n2"} {
		why, err := a.Explain("shop", "web", id)
		check(err)
		fmt.Printf("%s: %s: %v\n", id, why.Rule, why)
	}
	// Output:
	// n1: filter: the framework has declined these resources until 2030-01-01T12:01:00Z
	// n2: capability: the framework lacks the capability GPU_RESOURCES
}

// A reservation outlasts the offer, so other roles no longer get those cpus.
func ExampleAllocator_Apply() {
	var a allocator.Allocator
	check(a.AddAgent(agent("n1", "cpus:8"), sdk.AgentCapabilities{}, nil))
	check(a.AddFramework(framework("pg", "db")))
	offer := a.Allocate()[0]

	reserve := sdk.ReserveOp(sdk.Of(sdk.Scalar("cpus", 3).Reserve("db", "ops").Allocate("db").MustBuild()))
	converted, err := a.Apply("pg", "n1", offer.Resources, reserve)
	check(err)
	check(a.Decline("pg", "n1", converted, 0))

	status, err := a.Agent("n1")
	check(err)
	fmt.Println(status.Free)
	// Output:
	// cpus:5; cpus(reservations: [(DYNAMIC,db,ops)]):3
}
