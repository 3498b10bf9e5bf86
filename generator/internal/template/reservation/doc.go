// Package reservation books resources ahead of time, as YARN's reservation
// system does. A user asks for containers between an arrival and a deadline,
// and learns at once whether the cluster can promise them.
//
// A [Definition] says what is wanted. [Plan.Submit] answers with a [Booking] or
// a [Refusal]. A plan never promises more than its capacity or a user's limits
// allow, and admitting one request never moves another. [Plan.AddOutage] takes
// capacity away for a time, and [Plan.SetEnd] extends a booking or cuts it short.
// [Plan.Save] lets the bookings outlive the process, and [Plan.Transact] keeps
// them in a store one by one. Package bridge puts them into effect in an allocator.
//
// A plan counts in milliseconds. It rounds an arrival or a duration up to one,
// and a deadline down, and the times that it returns are in UTC.
//
// The Proto methods and the FromProto functions convert to and from YARN's
// messages, and [MarshalREST] and [UnmarshalREST] convert those to and from the
// JSON of its REST API. YARN's memory is mem, and its cores are cpus.
package reservation
