// Package reconcile decides what a scheduler does. It knows no protocol, reads no
// clock, and does no I/O.
//
// A [State] has what is wanted and what is recorded. Its owner takes three steps for
// each event:
//
//  1. It records the event (event_*.go). That decides nothing.
//  2. It calls [State.Settle]. That files what has changed under the facts that now
//     hold of it (facts.go), asks [Decide] what to do (decide*.go), and records the
//     answer (apply.go), until nothing is left to do.
//  3. It stores what [State.Flush] returns, and then sends the [Orders].
//
// Decide is the only place where a task is stopped, a reservation is given up, or the
// master is asked for anything. It looks only at what has changed or is due. Which
// offer a task gets is not decided here: [State.Waiting] says what is to start.
package reconcile
