package simulation

import (
	"slices"

	"github.com/allot/allot/internal/quantity"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// A Report is the state in which a run ended. Its JSON is the command's.
type Report struct {
	Rounds int `json:"rounds"`
	// Settled is false if the run was stopped while things could still change.
	Settled bool `json:"settled"`
	Agents  int  `json:"agents"`

	Total sdk.ResourceQuantities `json:"total"`
	Used  sdk.ResourceQuantities `json:"used"`
	Free  sdk.ResourceQuantities `json:"free"`

	Frameworks []FrameworkReport `json:"frameworks"`
	Roles      []RoleReport      `json:"roles"`
}

// A FrameworkReport is what one framework ended up with.
type FrameworkReport struct {
	Name     string                 `json:"name"`
	Role     string                 `json:"role"`
	Running  int                    `json:"running"`
	Finished int                    `json:"finished"`
	Waiting  *int                   `json:"waiting"` // nil if its tasks never run out
	Holds    sdk.ResourceQuantities `json:"holds"`
	Share    float64                `json:"share"`
	Reasons  []Reason               `json:"reasons"`
}

// A RoleReport is what a role and those below it ended up with.
type RoleReport struct {
	Name       string                 `json:"name"`
	Weight     float64                `json:"weight"`
	Holds      sdk.ResourceQuantities `json:"holds"`
	Share      float64                `json:"share"` // not divided by the weight
	Guarantees sdk.ResourceQuantities `json:"guarantees"`
	Limits     sdk.ResourceLimits     `json:"limits"`
	Consumed   sdk.ResourceQuantities `json:"consumed"`
}

func (s *Simulation) report(rounds int, settled bool) (*Report, error) {
	r := &Report{Rounds: rounds, Settled: settled, Agents: len(s.agents)}
	classes, err := s.classify()
	if err != nil {
		return nil, err
	}
	for _, c := range classes {
		r.Total, r.Free = r.Total.Add(c.total), r.Free.Add(c.free)
	}
	r.Used = r.Total.Sub(r.Free)
	reasons := map[*Framework][]Reason{} // players of one item wait for the same reasons
	for _, p := range s.players {
		f := FrameworkReport{p.name, p.role, p.launched - p.finished, p.finished, nil, p.holds, s.share(p.holds), []Reason{}}
		if waiting := p.waiting(); p.Tasks != nil {
			f.Waiting = &waiting
		}
		if p.waiting() > 0 && reasons[p.Framework] == nil {
			if reasons[p.Framework], err = s.reasons(p, classes); err != nil {
				return nil, err
			}
		}
		if p.waiting() > 0 {
			f.Reasons = reasons[p.Framework]
		}
		r.Frameworks = append(r.Frameworks, f)
	}
	for _, role := range s.allocator.Roles() {
		r.Roles = append(r.Roles, RoleReport{role.Role, role.Weight, role.Held, s.share(role.Held), role.Guarantees, role.Limits, role.Consumed})
	}
	return r, nil
}

// hasRoom reports whether a waiting task could be placed.
func (r *Report) hasRoom() bool {
	return slices.ContainsFunc(r.Frameworks, func(f FrameworkReport) bool {
		return slices.ContainsFunc(f.Reasons, func(reason Reason) bool { return reason.Rule == allocator.Eligible })
	})
}

// share returns the dominant share of some holdings.
func (s *Simulation) share(holds sdk.ResourceQuantities) float64 {
	amounts, basis := quantity.Vector(holds), quantity.Vector(s.allocator.Total())
	basis = basis.Without(s.scenario.FairnessExclude)
	return amounts.LargestRatio(&basis)
}
