// Package mastertest is a Mesos master in memory, to test a framework against, as
// net/http/httptest is for HTTP. It makes offers with package allocator and judges
// calls with [sdk.Checker]. It runs no task.
//
// A test makes a [Master], adds agents, and subscribes a framework, which gives it
// a [Stream]. It sends calls with [Stream.Send], and either reads [Stream.Events]
// or hands them to a scheduler with [Stream.OnEvent]. It also plays the cluster:
// see [Master.FinishTask], [Master.LoseAgent], [Master.DrainAgent] and their like,
// or [Master.StartChaos] for all of that at random. Agents and executors do by
// themselves what real ones do: they check health, honor grace periods, kill the rest
// of a group and repeat updates. [Options].OnLaunch says what a task's command does.
//
// There is no goroutine, and time passes only in [Master.Advance], so the same
// calls always give the same events. Where a real master drops something in
// silence, [Master.Refusals] says why. [Master.Leftovers] says what a framework
// has left behind.
//
// Agents, frameworks and tasks go by the values of their ids. No call keeps or
// changes a message that it is given, and every message that is returned is the
// caller's.
package mastertest
