// Package client speaks to a Mesos master: the scheduler API with
// [Client.Subscribe], and the operator API with [Client.Call], [Client.Watch] and
// [Client.Read]. Both APIs exist only in v1 of the protocol.
//
// To run a scheduler, use package framework, which stands on this one. To find the
// masters through ZooKeeper, use package zookeeper.
//
// # Finding the leader
//
// Of a cluster's masters one leads, and the others redirect to it. A client follows
// the redirect and remembers the leader. While there is none, as during a failover,
// it goes round the masters with growing pauses, for as long as [Options.Patience].
// It never goes from https to http, and sends credentials only to masters that it
// was given, that its [Finder] names, or that are in [Options.Trusted].
//
// # Errors
//
// [IsPermanent] says whether it is of any use to try again. A master's refusal is a
// [*StatusError]. No error and no line of the log holds a secret or a token.
package client
