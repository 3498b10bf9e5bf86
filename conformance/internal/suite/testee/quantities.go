package testee

import (
	"errors"
	"maps"

	sdk "github.com/allot/allot/sdk/v1"
)

type quantitiesOfRequest struct {
	A          sdk.Resources
	Quantities string
}

type quantitiesOfReply struct {
	All      map[string]float64 `json:"all"`
	Scalars  map[string]float64 `json:"scalars"`
	Contains bool               `json:"contains"`
}

func quantitiesOf(in quantitiesOfRequest) (quantitiesOfReply, error) {
	wanted, err := sdk.ParseQuantities(in.Quantities)
	return quantitiesOfReply{
		All:      maps.Collect(in.A.Quantities().All()),
		Scalars:  maps.Collect(in.A.ScalarQuantities().All()),
		Contains: in.A.Quantities().Contains(wanted),
	}, err
}

type texts struct{ A, B, Quantities string }

type quantitiesReply struct {
	Sum        map[string]float64 `json:"sum"`
	Difference map[string]float64 `json:"difference"`
	Contains   bool               `json:"contains"`
	Equal      bool               `json:"equal"`
	Text       string             `json:"text"`
}

func quantities(in texts) (quantitiesReply, error) {
	a, errA := sdk.ParseQuantities(in.A)
	b, errB := sdk.ParseQuantities(in.B)
	return quantitiesReply{
		Sum:        maps.Collect(a.Add(b).All()),
		Difference: maps.Collect(a.Sub(b).All()),
		Contains:   a.Contains(b),
		Equal:      a.Equal(b),
		Text:       a.String(),
	}, errors.Join(errA, errB)
}

type limitsReply struct {
	Contains  bool               `json:"contains"`
	Equal     bool               `json:"equal"`
	Allows    bool               `json:"allows"`
	Remaining map[string]float64 `json:"remaining"`
}

func limits(in texts) (limitsReply, error) {
	a, errA := sdk.ParseLimits(in.A)
	b, errB := sdk.ParseLimits(in.B)
	used, errUsed := sdk.ParseQuantities(in.Quantities)
	return limitsReply{
		Contains:  a.Contains(b),
		Equal:     a.Equal(b),
		Allows:    a.Allows(used),
		Remaining: maps.Collect(a.Sub(used).All()),
	}, errors.Join(errA, errB, errUsed)
}
