// Package cluster answers an operator's questions about a real cluster: what is
// used, what else would fit and where, why a framework gets no offers, what a change
// would do, how agents can go down for patching, and which reservations are idle.
//
// Its input is dumps, which are the JSON replies of a Mesos master or agent.
// Several combine, as /state does with /slaves, /quota, /weights and
// /maintenance/schedule, and with the bodies that would change those. [Read] and
// [ReadFiles] make a [Cluster] of them, and [Summarize] adds up their figures as they
// stand. [Fetch] gets them from a live master, through a client that the caller gives.
//
// The answers agree with each other, since the allocator decides what a framework is
// offered and how much room its role has, and [sdk.Offer.Fit] what a task takes.
//
// No dump says everything. /state, for one, says how much of an agent is used,
// but not from which reservations. What is unknown never counts as free, and is
// listed in [Cluster.Gaps], along with the dump that has it.
//
// Time and memory grow in proportion to the dumps.
package cluster
