// Package sdk does exact arithmetic on Mesos resources.
//
// There is one such package for each version of the protocol, with the same
// API; [Protocol] says which this is. Messages come from the matching package
// pb, under gen/.
//
// [Resources] is the central type. Get one from text with [Parse], from
// messages with [FromProto], or from a [Builder], which [Scalar], [Ranges] and
// [Set] start. [ParseOffers] reads offers in JSON, and [Resources.Apply]
// predicts what an operation such as [ReserveOp] will do. [ResourceQuantities]
// and [ResourceLimits] are amounts by name, without metadata.
//
// [Offer.Fit] finds what a task should take from an offer to meet a [Request],
// or says why it cannot. [Checker.Check] tries operations by a master's rules,
// and [ConvertMessage] carries messages to and from another Go binding.
//
// Amounts are whole numbers of thousandths inside, so 0.1 + 0.2 is 0.3. Memory
// and disk are in megabytes.
//
// Unless a type says otherwise, its values are immutable and safe to share
// between goroutines, and its zero value is empty. Nothing keeps or changes a
// caller's message. The package never logs, and only Must functions panic.
package sdk
