// Package simtest runs a [placement.Scheduler] through random histories on a
// [mastertest.Master], and checks after every step what has to hold. One seed decides
// the author's changes, and the faults of tasks, agents, the master, the network, the
// Store and the scheduler itself, which has a stale twin. A history that breaks a
// [Rule] is shrunk to a short one.
//
// To try your own tasks:
//
//	func TestShop(t *testing.T) {
//		simtest.Check(t, simtest.Config{Tasks: tasks()})
//	}
//
// Nothing is executed and no real time passes, so an hour of history takes some
// milliseconds. The same Config and seed always give the same history.
package simtest

// A plan (plan.go) is all that a seed decides. A world (world.go) plays it: the steps
// are in step*.go, and driver.go is the program around the scheduler. A ledger
// (ledger.go) notes what was asked, sent and heard, and rules_*.go judge by that and by
// what is really on the machines. None of it reads the scheduler's records.
