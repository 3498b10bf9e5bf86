// Package shape tells the sorts of Mesos JSON apart, so that a command that is
// given another's file can say so.
package shape

import (
	"slices"

	"github.com/allot/allot/internal/wire/jsondoc"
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

// Of returns the shape of value, going by its outermost keys.
func Of(value jsondoc.Value) Shape {
	object := value.MaybeObject()
	first := value.First().MaybeObject()
	switch {
	case isDump(object):
		return Dump
	case isOffer(object), isOffer(first), holdsOffers(object), first.Get("offer").IsObject():
		return Offers
	case first.Has("name", "type"):
		return Resources
	}
	return Unknown
}

var dumpKeys = []string{"slaves", "frameworks", "get_state", "get_agents", "get_roles", "get_quota"}

func isDump(object jsondoc.Object) bool {
	hasDumpKey := slices.ContainsFunc(dumpKeys, func(key string) bool { return object.Has(key) })
	isOperatorStream := object.Get("subscribed").MaybeObject().Has("get_state")
	isRoleList := object.Has("roles") && !object.Has("name") // A framework has roles too.
	return hasDumpKey || isOperatorStream || isRoleList
}

func isOffer(object jsondoc.Object) bool {
	if object.Has("framework_id", "hostname") {
		return true
	}
	// A master's /state gives an offer no hostname, and Marathon gives it no
	// framework. A task has the same keys, and a name besides.
	hasAgent := object.Has("agent_id") || object.Has("slave_id")
	return hasAgent && object.Has("id", "resources") && !object.Has("name")
}

func holdsOffers(object jsondoc.Object) bool {
	isEvent := object.Type() == "OFFERS" || object.Has("offers") && !object.Has("name")
	isMarathonQueue := object.Get("queue").IsArray() || object.Has("last_unused_offers") || object.Get("offer").IsObject()
	return isEvent || isMarathonQueue
}

// Refuse fails value with what it is and what was expected. own is the caller's
// shape, to which it would be no help to point.
func Refuse(value jsondoc.Value, own Shape, expected string) {
	found := string(Of(value))
	if found == "" || found == string(own) {
		found = value.Describe()
	}
	value.Failf("found %s; expected %s", found, expected)
}
