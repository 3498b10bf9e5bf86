package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// A fitReport is the answer of "allot fit" for offers, and its JSON.
type fitReport struct {
	Fits    bool                   `json:"fits"`
	Offered sdk.ResourceQuantities `json:"offered"`
	Offers  []offerFit             `json:"offers"`
	// Together has the offers of one agent and role that fit only if they are accepted in one call.
	Together []offerFit `json:"together"`
}

type offerFit struct {
	ID string `json:"id"`
	// IDs is set for offers that are taken together.
	IDs         []string               `json:"ids,omitempty"`
	AgentID     string                 `json:"agent_id"`
	Hostname    string                 `json:"hostname"`
	Role        string                 `json:"role"`
	Maintenance *cluster.Window        `json:"maintenance,omitempty"`
	Offered     sdk.ResourceQuantities `json:"offered"`
	Fits        bool                   `json:"fits"`
	Taken       output.Spelling        `json:"taken"`
	Picked      map[string][]uint64    `json:"picked"`
	Remaining   sdk.ResourceQuantities `json:"remaining"`
	Shortfalls  []fitShortfall         `json:"shortfalls"`
}

type fitShortfall struct {
	Name       string                   `json:"name"`
	Wanted     float64                  `json:"wanted"`
	Available  float64                  `json:"available"`
	OutOfReach map[sdk.Obstacle]float64 `json:"out_of_reach"`
	Text       string                   `json:"text"`
}

func fitOffers(a *cli.App, file input.File, query cluster.Query) error {
	offers, err := chosenOffers(a, file, query)
	if err != nil {
		return err
	}
	report, err := newFitReport(offers, query.Task)
	if err != nil {
		return file.Wrap(err)
	}
	if a.WantsJSON {
		err = a.Out.JSON(report)
	} else {
		report.print(a.Out)
	}
	return cmp.Or(err, output.Only(!report.Fits, cli.ErrNo))
}

// chosenOffers reads the offers of a file, but for those that the constraints leave out.
func chosenOffers(a *cli.App, file input.File, query cluster.Query) ([]sdk.Offer, error) {
	if len(file.Data) > input.MaxMessageMiB<<20 {
		return nil, file.Wrap(fmt.Errorf("it is no dump, and is past the limit of %d MiB for offers", input.MaxMessageMiB))
	}
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	messages, err := load.OffersIn(a, text)
	if err != nil {
		return nil, err
	}
	switch {
	case query.Role != "":
		return nil, cli.UsageErrorf("--role is for a dump; an offer has its role already")
	case query.Framework != "":
		return nil, cli.UsageErrorf("--framework is for a dump; an offer has its framework already")
	case query.Count > 1:
		return nil, cli.UsageErrorf("--count is for a dump; to put several tasks on offers, use 'allot place --offers'")
	}
	isLost, err := cluster.Matching(query.Without...)
	if err != nil {
		return nil, cli.UsageErrorf("--without: %w", err)
	}
	var offers []sdk.Offer
	var agents []placement.Agent
	for _, message := range messages {
		offer, err := sdk.OfferFromProto(message)
		if err != nil {
			return nil, file.Wrap(err)
		}
		agent := placement.AgentOf(offer)
		agents = append(agents, agent)
		if query.Where.Allow(agent) && !isLost(agent) {
			offers = append(offers, offer)
		}
	}
	unknownField := cluster.CheckFields(slices.Values(agents), query.Where, slices.Concat(query.Without...))
	return offers, cmp.Or(unknownField, refuseAttributes(offers, query.Task))
}

// refuseAttributes refuses a need for what the offers have only as an attribute.
func refuseAttributes(offers []sdk.Offer, task sdk.Request) error {
	var c cluster.Cluster
	for _, offer := range offers {
		c.Agents = append(c.Agents, cluster.Agent{Attributes: offer.Attributes(), Total: offer.Resources()})
	}
	if err := c.CheckNames(task); err != nil {
		return fmt.Errorf("NEED: %w", err)
	}
	return nil
}

func newFitReport(offers []sdk.Offer, task sdk.Request) (fitReport, error) {
	report := fitReport{Offers: []offerFit{}, Together: []offerFit{}}
	for _, offer := range offers {
		result, err := fitOffer(offer, task)
		if err != nil {
			return report, err
		}
		report.Offers = append(report.Offers, result)
		report.Offered = report.Offered.Add(result.Offered)
		report.Fits = report.Fits || result.Fits
	}
	for _, merged := range mergeMisfits(offers, report.Offers) {
		result, err := fitOffer(merged, task)
		if err == nil && result.Fits {
			result.IDs = merged.IDs()
			report.Together = append(report.Together, result)
			report.Fits = true
		}
	}
	return report, nil
}

// mergeMisfits merges the offers of each agent and role of which none fits alone.
func mergeMisfits(offers []sdk.Offer, results []offerFit) []sdk.Offer {
	groupOf := func(offer sdk.Offer) [3]string { return [3]string{offer.AgentID(), offer.FrameworkID(), offer.Role()} }
	hasFit := map[[3]string]bool{}
	for i, offer := range offers {
		hasFit[groupOf(offer)] = hasFit[groupOf(offer)] || results[i].Fits
	}
	var misfits []sdk.Offer
	isListed := map[string]bool{}
	for _, offer := range offers {
		if !hasFit[groupOf(offer)] && !isListed[offer.ID()] {
			misfits = append(misfits, offer)
		}
		isListed[offer.ID()] = true
	}
	// No id repeats, so this cannot fail.
	groups, _ := sdk.GroupOffers(misfits...)
	return slices.DeleteFunc(groups, func(group sdk.Offer) bool { return len(group.IDs()) < 2 })
}

func fitOffer(offer sdk.Offer, task sdk.Request) (offerFit, error) {
	if !offer.Resources().Filter(sdk.Resource.IsLabelled).IsEmpty() {
		offer = offer.WithPolicy(sdk.Policy{Allow: task.MayTake})
	}
	fit, err := offer.Fit(task)
	result := offerFit{
		ID: offer.ID(), AgentID: offer.AgentID(), Hostname: offer.Hostname(), Role: offer.Role(),
		Offered: cluster.Count(offer.Resources()), Remaining: cluster.Count(fit.Remaining.Resources()),
		Fits: err == nil, Taken: output.SpellOut(fit.Taken), Picked: map[string][]uint64{}, Shortfalls: []fitShortfall{},
	}
	if window := offer.Unavailability(); !window.IsZero() {
		result.Maintenance = &cluster.Window{Start: window.Start, End: window.End}
	}
	for name := range result.Taken.Quantities.All() {
		if picked := fit.Picked(name); len(picked) > 0 {
			result.Picked[name] = picked
		}
	}
	var short *sdk.FitError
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
	for _, offer := range slices.Concat(r.Offers, r.Together) {
		offer.print(out)
		out.Line()
	}
	fits := 0
	for _, offer := range r.Offers {
		if offer.Fits {
			fits++
		}
	}
	together := output.Only(len(r.Together) > 0, ", and "+output.Count(len(r.Together), "group")+" of offers taken together")
	out.Line(output.Bold.Textf("Fits %d of %s%s", fits, output.Count(len(r.Offers), "offer"), together),
		output.Text(output.Only(!r.Offered.IsEmpty(), ". On offer: "+r.Offered.String())))
}

func (o offerFit) print(out *output.Printer) {
	answer, source := output.Red.Text("does not fit"), "offer "+o.ID
	switch {
	case len(o.IDs) > 0:
		answer, source = output.Green.Text("fits if these are accepted together"), "offers "+strings.Join(o.IDs, ", ")
	case o.Fits:
		answer = output.Green.Text("fits")
	}
	out.Line(output.Bold.Text(cmp.Or(o.Hostname, o.AgentID)+": "), answer, output.Faint.Textf("  (%s%s)", source, output.Only(o.Role != "", " to "+o.Role)))
	for _, shortfall := range o.Shortfalls {
		out.Linef("  %s", shortfall.Text)
	}
	if !o.Fits {
		return
	}
	label := "takes"
	// The heading has the role.
	for resource := range o.Taken.Resources.Unallocate().All() {
		out.Linef("  %-6s  %s", label, resource)
		label = ""
	}
	out.Linef("  leaves  %s", o.Remaining)
	if o.Maintenance != nil {
		out.Line(output.Yellow.Textf("  but the agent goes into maintenance %v", o.Maintenance))
	}
}
