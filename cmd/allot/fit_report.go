package main

import (
	"errors"

	"github.com/allot/allot/cmd/allot/internal/output"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// A fitReport is the answer of "allot fit", and its JSON.
type fitReport struct {
	Fits    bool                   `json:"fits"`
	Offered sdk.ResourceQuantities `json:"offered"`
	Offers  []offerFit             `json:"offers"`
}

type offerFit struct {
	ID         string                 `json:"id"`
	AgentID    string                 `json:"agent_id"`
	Hostname   string                 `json:"hostname"`
	Role       string                 `json:"role"`
	Offered    sdk.ResourceQuantities `json:"offered"`
	Fits       bool                   `json:"fits"`
	Taken      spelling               `json:"taken"`
	Picked     map[string][]uint64    `json:"picked"`
	Remaining  sdk.ResourceQuantities `json:"remaining"`
	Shortfalls []fitShortfall         `json:"shortfalls"`
}

type fitShortfall struct {
	Name       string                   `json:"name"`
	Wanted     float64                  `json:"wanted"`
	Available  float64                  `json:"available"`
	OutOfReach map[sdk.Obstacle]float64 `json:"out_of_reach"`
	Text       string                   `json:"text"`
}

func fitOffers(offers []*pb.Offer, request sdk.Request) (fitReport, error) {
	report := fitReport{Offers: make([]offerFit, len(offers))}
	var offered sdk.ResourceQuantities
	for i, offer := range offers {
		result, err := fitOffer(offer, request)
		if err != nil {
			return report, err
		}
		report.Offers[i], report.Fits = result, report.Fits || result.Fits
		offered = offered.Add(result.Offered)
	}
	report.Offered = offered
	return report, nil
}

func fitOffer(m *pb.Offer, request sdk.Request) (offerFit, error) {
	offer, err := sdk.OfferFromProto(m)
	if err != nil {
		return offerFit{}, err
	}
	fit, err := offer.Fit(request)
	result := offerFit{
		ID: m.GetId().GetValue(), AgentID: sdk.AgentOf(m).GetValue(), Hostname: m.GetHostname(), Role: offer.Role(),
		Offered: cluster.Count(offer.Resources()), Remaining: cluster.Count(fit.Remaining.Resources()),
		Fits: err == nil, Taken: spellOut(fit.Taken), Picked: map[string][]uint64{}, Shortfalls: []fitShortfall{},
	}
	for name := range result.Taken.Quantities.All() {
		if picked := fit.Picked(name); len(picked) > 0 {
			result.Picked[name] = picked
		}
	}
	short := new(sdk.FitError)
	if !errors.As(err, &short) {
		return result, err
	}
	for _, s := range short.Shortfalls {
		if s.OutOfReach == nil {
			s.OutOfReach = map[sdk.Obstacle]float64{}
		}
		result.Shortfalls = append(result.Shortfalls, fitShortfall{s.Need.Name, s.Wanted, s.Available, s.OutOfReach, s.String()})
	}
	return result, nil
}

func (r fitReport) print(out *output.Printer) {
	fits := 0
	for _, offer := range r.Offers {
		if offer.print(out); offer.Fits {
			fits++
		}
		out.Line()
	}
	out.Line(output.Bold.Textf("Fits %d of %s", fits, output.Count(len(r.Offers), "offer")),
		output.Text(only(!r.Offered.IsEmpty(), ". On offer: "+r.Offered.String())))
}

func (o offerFit) print(out *output.Printer) {
	answer := output.Red.Text("does not fit")
	if o.Fits {
		answer = output.Green.Text("fits")
	}
	out.Line(output.Bold.Text(o.Hostname+": "), answer, output.Faint.Textf("  (offer %s%s)", o.ID, only(o.Role != "", " to "+o.Role)))
	for _, s := range o.Shortfalls {
		out.Linef("  %s", s.Text)
	}
	if !o.Fits {
		return
	}
	label := "takes"
	for resource := range o.Taken.Resources.Unallocate().All() { // the heading has the role
		out.Linef("  %-6s  %s", label, resource)
		label = ""
	}
	out.Linef("  leaves  %s", o.Remaining)
}
