// Framework keeps a shop running: web servers across zones, a gang of trainers in
// one rack, and a database that keeps its data. It runs against a master in memory
// or, with -master, a real one. docs/frameworks.md walks through it.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"slices"

	"github.com/allot/allot/client"
	"github.com/allot/allot/framework"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

func tasks() []placement.Task {
	web := placement.Task{
		ID: "web", Command: "./serve", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1"),
		Constraints: placement.MustParseConstraints("zone:GROUP_BY:3"),
	}
	train := placement.Task{
		ID: "train", Command: "./train", Request: sdk.MustParseRequest("cpus:5; mem:8Gi"),
		Gang: "train", Constraints: placement.MustParseConstraints("rack:CLUSTER"), Priority: 1,
	}
	db := placement.Task{
		ID: "db", Command: "./db --dir data", Request: sdk.MustParseRequest("cpus:2; mem:4Gi"),
		Volumes: []placement.Volume{{Path: "data", Size: 10240}},
	}
	return slices.Concat(web.Times(3), train.Times(2), []placement.Task{db})
}

// runOn keeps the tasks running on a real cluster, until the context ends.
func runOn(ctx context.Context, address string) error {
	master, err := client.New(address, client.Options{})
	if err != nil {
		return err
	}
	defer master.Close()
	return framework.Run(ctx, framework.Config{
		Client:    master,
		Framework: sdk.NewFrameworkInfo("shop", "shop"),
		Store:     placement.FileStore("shop.json"),
	}, tasks()...)
}

func main() {
	address := flag.String("master", "", "run on the master at this `address`, and not in memory")
	flag.Parse()
	if *address == "" {
		runInMemory()
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	check(runOn(ctx, *address))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
