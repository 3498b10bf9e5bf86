// Package zookeeper has the three uses that a framework has for ZooKeeper.
// [NewClient] finds the leading master. An [Election] chooses one of several copies
// of a scheduler, and gives it a Store that no deposed copy can write.
//
// An address is zk://a:2181,b:2181/path, as Mesos writes it, with user:password@
// before the servers for digest authentication. A port that is left out is 2181.
//
// # What an election keeps
//
// Under its path, "election" has an ephemeral node for each candidate. "store" holds
// the likes of {"format":1,"first":3,"next":5}, and its children 3 and 4 are then the
// log. Joined in order, they are gzip data, and within that RecordIO: "+key" followed
// by a value, or "-key" for a deletion.
//
// A save appends nodes of at most 256 KiB, and then moves "next" in one transaction,
// so it is all or nothing at any size. Each transaction also checks that the writer's
// own node in the election still exists. A log that has grown long is replaced by a
// copy of the records, in the same way.
package zookeeper
