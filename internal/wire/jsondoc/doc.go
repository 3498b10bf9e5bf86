// Package jsondoc is the one reader of JSON, for the SDKs and the command. It
// imports only the standard library.
//
// [Parse] and [ParseStream] check the syntax once. A [Value] is then just a
// place in the input, and only what is asked for is copied or decoded. That
// suits a dump of hundreds of megabytes in which a few keys matter.
//
// # Errors
//
// Every error is an [*Error], which gives the line, the column and the path:
//
//	line 2, column 24: slaves[1].resources.cpus: the number -1 is negative
//
// As with bufio.Scanner, reading does not return errors. The input keeps the
// first one, whether this package found it or the caller reported it with
// [Value.Fail]. From then on arrays and objects read as empty, so loops end. The
// caller asks [Value.Err] when it is done, and before it acts on what it read.
//
// # Cost
//
// Walking depth first with [Value.Members] and [Value.Items] reads each byte
// once. [Value.Object] passes over all of an object to list its members, so it
// reads a byte once more for each level above it. Nothing is indexed, and the
// memory needed beside the input is what the caller keeps.
//
// The values of one input share its state, so they are for one goroutine. They
// refer to the caller's bytes, which must not change meanwhile. An Error does not.
package jsondoc
