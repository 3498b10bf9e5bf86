// First fits a task to an offer, and says why a second does not fit.
package main

import (
	"fmt"
	"log"

	sdk "github.com/allot/allot/sdk/v1" // or sdk/v0
)

func main() {
	agent := sdk.MustParse("cpus:4; mem:8192; ports:[31000-32000]")
	free := agent.Sub(sdk.MustParse("cpus:0.1; ports:[31001-31001]"))

	offer, err := sdk.NewOffer(free)
	if err != nil {
		log.Fatal(err)
	}
	task := sdk.MustParseRequest("cpus:2; mem:1024; ports:2")
	fit, err := offer.Fit(task)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Taken) // cpus:2; mem:1024; ports:[31000-31000, 31002-31002]

	_, err = fit.Remaining.Fit(task)
	fmt.Println(err) // does not fit: cpus: wanted 2, available 1.9
}
