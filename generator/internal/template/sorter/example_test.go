package sorter_test

import (
	"fmt"
	"log"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/sorter"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// The example of the paper that introduced dominant resource fairness: whoever
// is first places one task, until none fits.
func Example() {
	free := sdk.MustParse("cpus:9; mem:18432")
	tasks := map[string]sdk.Resources{"A": sdk.MustParse("cpus:1; mem:4096"), "B": sdk.MustParse("cpus:3; mem:1024")}

	s := sorter.New()
	check(s.AddAgent("n1", free.ScalarQuantities()))
	for client := range tasks {
		check(s.AddClient(client))
		check(s.Activate(client))
	}
	for client, ok := s.First(); ok; client, ok = s.First() {
		if !free.Contains(tasks[client]) {
			check(s.Deactivate(client))
			continue
		}
		free = free.Sub(tasks[client])
		check(s.Allocate(client, "n1", tasks[client]))
		share, _ := s.Share(client)
		fmt.Printf("%s %.2f\n", client, share)
	}
	// Output:
	// A 0.22
	// B 0.33
	// A 0.44
	// B 0.67
	// A 0.67
}

// A client that holds nothing still waits while its team holds much.
func ExampleSorter_Order() {
	s := sorter.New()
	check(s.AddAgent("n1", sdk.MustParseQuantities("cpus:10")))
	for _, client := range []string{"eng/ci", "eng/web", "ops"} {
		check(s.AddClient(client))
		check(s.Activate(client))
	}
	check(s.Allocate("eng/ci", "n1", sdk.MustParse("cpus:4")))
	check(s.Allocate("ops", "n1", sdk.MustParse("cpus:3")))
	fmt.Println(s.Order())

	check(s.SetWeight("eng", 2))
	fmt.Println(s.Order())
	// Output:
	// [ops eng/web eng/ci]
	// [eng/web eng/ci ops]
}

// Each holder of a shared volume pays for it in full, and their parent once.
func ExampleSorter_Allocated() {
	volume := sdk.MustParse("disk(db)[v1:data]<SHARED>:64")
	s := sorter.New()
	check(s.AddAgent("n1", volume.ScalarQuantities()))
	for _, client := range []string{"db/a", "db/b"} {
		check(s.AddClient(client))
		check(s.Allocate(client, "n1", volume))
	}
	fmt.Println(s.Allocated("db/a"))
	fmt.Println(s.Allocated("db"))
	// Output:
	// disk:64 <nil>
	// disk:64 <nil>
}
