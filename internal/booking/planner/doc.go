// Package planner admits timed reservations. It is the whole of the SDKs'
// package reservation, other than its messages, its Go times and its lock.
// Times are Unix milliseconds, and amounts are thousandths.
//
// A [Planner] keeps the bookings and the outages, and sums them in timelines: one
// for everyone, and one for each user if users have limits. Its invariant is that
// no booking holds a resource while that is past a limit, from the time at which
// the limits were set. Five types do the rest, each with one job:
//
//   - A search (search*.go) finds a placement for one request, or says why there
//     is none. It reads the room, and hands that and a draft to the next three.
//   - A placer (place*.go) builds a placement in the quick ways.
//   - An exhaustion (exhaust.go) tries every placement of a small request.
//   - A settler (settle.go) moves a placement away from the busiest times.
//   - A repair (repair*.go) moves, cuts short and evicts bookings when there is less
//     capacity. What it does goes into their history (history.go).
//
// The limits are in limits*.go: a roomReader works out what capacity and a user's
// peak leave, an averageLimit judges runs on trial, and an audit checks bookings
// that are in the plan already. An evicted booking stays among them as a record,
// and holds only the time that it has had.
package planner
