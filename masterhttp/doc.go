// Package masterhttp serves a [mastertest.Master] as a Mesos master, so that a
// framework or an operator's tool in any language can be tested against it.
//
// It is a test tool. It has no authentication, and whoever can reach it can act as
// any framework, so serve it on a loopback address. It refuses what a browser sends for
// a page from elsewhere, and on loopback any Host but localhost or a loopback address.
//
// The APIs exist only in v1 of the protocol. Calls are POST requests in JSON or
// protobuf, and the answer to a scheduler's SUBSCRIBE is an endless stream of events in
// RecordIO: each is its length in decimal, a line feed, and its bytes.
//
//   - /api/v1/scheduler is the scheduler API.
//   - /api/v1 is the operator API, without its stream, files, logs and metrics.
//   - /state, /slaves, /flags, /quota, /weights, /maintenance/schedule,
//     /maintenance/status, /metrics/snapshot, /health and /version answer GET.
//   - A POST to /failover, which Mesos does not have, is [mastertest.Master.FailOver].
//
// As in Mesos, a path may begin with /master.
package masterhttp
