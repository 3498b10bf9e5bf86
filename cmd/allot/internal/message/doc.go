// Package message reads the files that hold Mesos's messages.
//
// A [Batch] is messages of any type, in either protocol version, with a list of
// the fields that were lost on the way. [Offers] and [Resources] read those two
// in every spelling that masters, agents and frameworks print.
package message
