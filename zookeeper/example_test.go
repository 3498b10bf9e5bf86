package zookeeper_test

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/allot/allot/sdk/v1/placement"
	"github.com/allot/allot/zookeeper"
)

// schedule stands for a scheduler, which keeps its records in store and runs until ctx ends.
func schedule(ctx context.Context, _ placement.Store) error {
	<-ctx.Done()
	return nil
}

func ExampleElection_Lead() {
	ctx := context.Background()

	election, err := zookeeper.NewElection("zk://z1,z2,z3/shop", zookeeper.Options{User: "shop", Password: os.Getenv("ZK_PASSWORD")})
	if err != nil {
		log.Fatal(err)
	}
	err = election.Lead(ctx, schedule)
	for errors.Is(err, zookeeper.ErrDeposed) {
		err = election.Lead(ctx, schedule) // It stands by again.
	}
	if err != nil {
		log.Fatal(err)
	}
}
