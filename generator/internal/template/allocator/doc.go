// Package allocator decides which framework is offered what, as Mesos's
// hierarchical DRF allocator does. Use it inside a scheduler, or to learn what
// a cluster would do.
//
// Tell an [Allocator] about agents, frameworks, weights and quota, and call
// [Allocator.Allocate] for offers. Nothing happens between calls: there is no
// goroutine and no timer, and [Options] supplies the clock and any randomness,
// so a run can be repeated.
//
// An offer is held by its framework, and counts toward its share, until it is
// given back. What tasks are to use goes to [Allocator.Launch], and later to
// [Allocator.Release]; the rest goes to [Allocator.Decline].
// [Allocator.Explain] says why a framework gets no offer from an agent.
//
// Agents and frameworks go by the values of their IDs. Resources that a
// framework holds name their role, as [sdk.Resources.Allocate] has them do.
//
// A call that returns an error has changed nothing. No call keeps or changes a
// message, slice or map that it is given.
package allocator

// To read the code, begin with cycle.go, which has the policy. The files named
// shortcuts*.go only make it fast. The rest keeps the state that events change.
