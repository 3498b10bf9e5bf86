package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	sdk "github.com/allot/allot/sdk/v1"
)

func newFitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "fit OFFERS NEED",
		Short: "Say what a task would take from each offer, or why it cannot",
		Long: `Say what a task would take from each offer, or why it cannot. The exit code is
0 if some offer fits, and 1 if none does.

OFFERS is JSON: an offer, an array of them, an OFFERS event, or a scheduler's
event stream. NEED is any of these, joined by ";":

  cpus:2                   2 cpus, from any reservations that the role may use
  ports:3                  any 3 ports
  ports:[8080-8080]        those very ports
  mem(db):512              only what is reserved for db; mem(*) is unreserved
  cpus{REV}:2              revocable cpus
  disk:100                 room on the root disk
  disk[MOUNT]:300          one MOUNT disk; also PATH, ROOT, BLOCK and RAW
  disk(profile: fast):300  one disk that has the profile
  disk(volume: v1)         an existing volume`,
		Example: `  allot fit examples/offers.json 'cpus:2;mem:1024;disk:5000;ports:3'
  allot fit offers.json 'cpus:1;ports:[8080-8080]' --json | jq '.offers[].taken.resources'`,
		Args: needArgs("OFFERS", "NEED"),
		RunE: func(_ *cobra.Command, args []string) error { return runFit(a, args[0], args[1]) },
	}
}

func runFit(a *app, path, need string) error {
	request, err := parseNeed(need)
	if err != nil {
		return err
	}
	offers, file, err := a.readOffers(path)
	if err != nil {
		return err
	}
	report, err := fitOffers(offers, request)
	if err != nil {
		return file.Wrap(err)
	}
	if a.json {
		err = a.out.JSON(report)
	} else {
		report.print(a.out)
	}
	return cmp.Or(err, only(!report.Fits, errNo))
}

func parseNeed(need string) (sdk.Request, error) {
	request, err := sdk.ParseRequest(need)
	switch {
	case strings.TrimSpace(need) == "":
		return request, usageErrorf("NEED is empty; write the likes of 'cpus:2;ports:3'")
	case err != nil && exists(need):
		return request, usageErrorf("NEED is text such as 'cpus:2;ports:3', and comes after the file; found the file %q", need)
	case err != nil:
		return request, fmt.Errorf("NEED: %w", err)
	}
	return request, nil
}
