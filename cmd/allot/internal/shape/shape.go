// Package shape tells the sorts of Mesos JSON apart, so that a command that is
// given another's file can say so.
package shape

import (
	"fmt"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
)

// A Shape is a sort of file. Its value describes it.
type Shape string

// The shapes.
const (
	Unknown   Shape = ""
	Dump      Shape = "a dump of a cluster, which is for 'allot usage'"
	Offers    Shape = "offers, which are for 'allot fit'"
	Resources Shape = "an array of resources, which is for 'allot calc @FILE'"
)

var dumpKeys = []string{"slaves", "frameworks", "get_state", "get_agents", "get_roles", "get_quota"}

// Of returns the shape of v, going by its outermost keys.
func Of(v jsonview.Value) Shape {
	o, first := v.Peek(), v.First().Peek()
	has := func(key string) bool { return o.Has(key) }
	switch {
	case slices.ContainsFunc(dumpKeys, has), o.Get("subscribed").Peek().Has("get_state"), has("roles") && !has("name"):
		return Dump
	case o.Type() == "OFFERS", has("offers") && !has("name"), o.Has("framework_id", "hostname"), first.Has("framework_id", "hostname"):
		return Offers
	case first.Has("name", "type"):
		return Resources
	}
	return Unknown
}

// Refuse fails with what v is and what was expected. own is the caller's shape,
// to which it would be no help to point.
func Refuse(v jsonview.Value, own Shape, expected string) {
	found := string(Of(v))
	if found == "" || found == string(own) {
		found = v.Describe()
	}
	v.Fail(fmt.Errorf("found %s; expected %s", found, expected))
}
