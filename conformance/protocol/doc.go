// Package protocol has only tests. They hold the messages of both versions to
// Mesos's, and send each through every encoding and converter.
//
// In testdata, mesos.jsonl.gz lists the names, numbers and types of Apache Mesos
// 1.12's protocol, one message or enum a line. clusterd.jsonl.gz lists, in the
// same way, what Clusterd adds.
package protocol
