package main

import (
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

var (
	freshDatabase = sdk.MustParseRequest("cpus(*):2; mem(*):2048; disk(*)[MOUNT]:40000")
	database      = sdk.MustParseRequest("cpus(shop):2; mem(shop):2048; disk(volume: db-0)")
)

// reserveDatabase returns the operations that set resources and a volume aside.
func reserveDatabase(offer sdk.Offer) ([]*pb.Offer_Operation, error) {
	fit, err := offer.Fit(freshDatabase)
	if err != nil {
		return nil, err
	}
	reserved, err := fit.Taken.PushReservation(sdk.DynamicReservation(role, principal))
	if err != nil {
		return nil, err
	}
	volume, err := fit.Disks[0].Edit().Reserve(role, principal).Volume("db-0", "data").Build()
	if err != nil {
		return nil, err
	}
	return []*pb.Offer_Operation{sdk.ReserveOp(reserved), sdk.CreateOp(volume)}, nil
}

// launchDatabase uses the volume, and makes it first if there is none yet.
func launchDatabase(offer sdk.Offer, agent *sdk.AgentID, made bool) (ops []*pb.Offer_Operation, left sdk.Offer, err error) {
	if !made {
		ops, err = reserveDatabase(offer)
		if err != nil {
			return nil, offer, err
		}
		offer, err = offer.Apply(ops...)
		if err != nil {
			return nil, offer, err
		}
	}
	fit, err := offer.Fit(database)
	if err != nil {
		return nil, offer, err
	}
	return append(ops, sdk.LaunchOp(sdk.NewTask("db", agent, fit.Taken))), fit.Remaining, nil
}
