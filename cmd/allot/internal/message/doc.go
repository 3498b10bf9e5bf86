// Package message reads the files that hold Mesos's messages.
//
// A [Batch] is messages of any type, in either protocol version, with a list of
// the fields that were lost on the way. [Offers] reads a file of offers, and
// [ResourcesInText] finds resources in a log.
package message
