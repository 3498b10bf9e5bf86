// Package placement decides which of many tasks go on which of many offers.
//
// [Place] is the one call. It takes the offers, the tasks that wait and those that
// run, and returns the ACCEPT calls, the offers to decline, and a [Reason] for each
// task that is left over. A [Task] may have [Constraints], belong to a gang, run
// under an executor, or keep its resources and volumes from one run to the next.
//
// A [Scheduler] calls Place for a framework that only wants its tasks kept
// running, restarted and rolled out. It turns each event from the master into the calls
// that answer it, and remembers in a [Store] what has to outlast a restart.
//
// The package sends nothing, never logs, and starts no goroutine.
package placement
