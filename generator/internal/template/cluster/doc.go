// Package cluster answers an operator's questions about a real cluster: what is
// used, what else would fit, why a framework gets no offers, and what a change
// would do.
//
// Its input is dumps, which are the JSON replies of a Mesos master or agent.
// Several combine, as /state does with /slaves, /quota, /weights and
// /maintenance/schedule. [Read] and [ReadFiles] make a [Cluster] of them, and
// [Summarize] adds up their figures as they stand.
//
// No dump says everything. /state, for one, says how much of an agent is used,
// but not from which reservations. Whatever is missing is listed in
// [Cluster.Gaps], along with how the answers treat it and which dump has it.
//
// Time and memory grow in proportion to the dumps. Nothing here opens a
// connection: fetch the dumps with any HTTP client.
package cluster
