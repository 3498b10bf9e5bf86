// Package masterhttp serves a [mastertest.Master] as Mesos's scheduler API, so that
// a framework in any language can be tested against it.
//
// It is a test tool. It has no authentication, and whoever can reach it can act as
// any framework, so serve it on a loopback address.
//
// The API exists only in v1 of the protocol. Calls are POST requests in JSON or
// protobuf, and the answer to SUBSCRIBE is an endless stream of events in RecordIO:
// each is its length in decimal, a line feed, and its bytes.
package masterhttp
