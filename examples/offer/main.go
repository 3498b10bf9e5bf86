// Offer walks through resource arithmetic on an offer in Mesos's JSON: it
// subtracts a task, reserves disk, creates a shared volume, uses it twice, and
// sees DESTROY refused while a copy is held.
//
//	go run ./examples/offer [FILE]
//
// FILE holds one offer, a list or an OFFERS event. Without it, the example
// reads the offer.json beside it.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"

	sdk "github.com/allot/allot/sdk/v1" // or sdk/v0
)

//go:embed offer.json
var builtIn []byte

var (
	task  = sdk.MustParseRequest("cpus:0.5; mem:128")
	space = sdk.MustParseRequest("disk(*):64")
)

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "offer:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, args []string) error {
	data, err := readInput(args)
	if err != nil {
		return err
	}
	messages, err := sdk.ParseOffers(data)
	if err != nil {
		return err
	}
	if len(messages) == 0 {
		return errors.New("the file holds no offer")
	}
	for _, message := range messages {
		fmt.Fprintf(w, "offer %q from %q\n", message.GetId().GetValue(), message.GetHostname())
		offer, err := sdk.OfferFromProto(message)
		if err != nil {
			return err
		}
		err = subtractTask(w, offer)
		if errors.As(err, new(*sdk.FitError)) {
			show(w, "stops here", err)
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readInput(args []string) ([]byte, error) {
	switch len(args) {
	case 0:
		return builtIn, nil
	case 1:
		return os.ReadFile(args[0])
	}
	return nil, errors.New("give at most one file")
}

func subtractTask(w io.Writer, offer sdk.Offer) error {
	show(w, "offered", offer.Resources().Unallocate())
	fit, err := offer.Fit(task)
	if err != nil {
		return err
	}
	show(w, "a task takes", fit.Taken.Unallocate())
	show(w, "which leaves", offer.Resources().Sub(fit.Taken).Unallocate())

	disk, err := fit.Remaining.Fit(space)
	if err != nil {
		return err
	}
	role := offer.Role()
	if role == "" || role == "*" {
		role = "db"
	}
	return shareVolume(w, disk.Taken.Unallocate(), role)
}

func shareVolume(w io.Writer, held sdk.Resources, role string) error {
	disk := sdk.Scalar("disk", 64).Reserve(role, "ops")
	reserved, errReserved := disk.Build()
	volume, errVolume := disk.Volume("cache", "data").Shared().Build()
	if err := errors.Join(errReserved, errVolume); err != nil {
		return err
	}
	held, err := held.Apply(sdk.ReserveOp(sdk.Of(reserved)), sdk.CreateOp(volume))
	if err != nil {
		return err
	}
	show(w, "RESERVE", reserved)
	show(w, "CREATE", held)

	twice := held.Add(sdk.Of(volume))
	show(w, "used twice", fmt.Sprintf("%d copies, and still %v", twice.Count(volume), twice.Quantities()))
	_, refusal := twice.Apply(sdk.DestroyOp(volume))
	show(w, "refused", refusal)

	freed, err := twice.Sub(sdk.Of(volume)).Apply(sdk.DestroyOp(volume))
	if err != nil {
		return err
	}
	show(w, "DESTROY of one", freed)
	return nil
}

func show[T any](w io.Writer, step string, v T) { fmt.Fprintf(w, "  %-15s %v\n", step, v) }
