package main

import "time"

func init() {
	const ns, us, ms = time.Nanosecond, time.Microsecond, time.Millisecond
	// beside holds a workload against mesos-go, and against Mesos's time for it.
	beside := func(name, bench string, overPeer float64, mesos time.Duration, overMesos float64) row {
		return row{name: name, bench: bench + "/allot", against: []reference{
			peer("mesos-go", bench+"/mesos-go", overPeer), stated("Mesos", mesos, overMesos),
		}}
	}
	// besidePeer is for a workload that has been timed beside Mesos on one machine.
	// The manual quotes that ratio, which a stated baseline would overstate.
	besidePeer := func(name, bench string, overPeer float64) row {
		return row{name: name, bench: bench + "/allot", against: []reference{peer("mesos-go", bench+"/mesos-go", overPeer)}}
	}
	alone := func(name, bench string, mesos time.Duration, overMesos float64, more ...reference) row {
		return row{name: name, bench: bench, against: append([]reference{stated("Mesos", mesos, overMesos)}, more...)}
	}
	tables = append(tables, table{"arithmetic", []row{
		besidePeer("scalars: add", "Scalars/add", 60),
		beside("scalars: subtract", "Scalars/subtract", 60, 850*ns, 10),
		besidePeer("scalars: contains", "Scalars/contains", 250),
		beside("scalars: accumulate", "Accumulate", 20, 780*ns, 15),
		alone("shared: add", "Shared/add/allot", 960*ns, 10),
		alone("shared: subtract", "Shared/subtract/allot", 1090*ns, 10),
		beside("reservations: add", "Reservations/add", 1000, 146*ms, 1700),
		beside("reservations: subtract", "Reservations/subtract", 1000, 142*ms, 1700),
		beside("reservations: contains", "Reservations/contains", 5000, 141*ms, 4000),
		besidePeer("ranges: add", "Ranges/add", 40),
		beside("ranges: subtract", "Ranges/subtract", 150, 8*us, 6),
		beside("ranges: contains", "Ranges/contains", 150, 30*us, 100),
		{name: "quantities: add", bench: "Quantities/add/allot", against: []reference{
			peer("Kubernetes", "Quantities/add/kubernetes", 0), peer("Resources", "Scalars/add/allot", 0),
		}},
		alone("quantities: contains", "Quantities/contains/allot", 42*ns, 3,
			peer("Kubernetes", "Quantities/contains/kubernetes", 0), peer("Resources", "Scalars/contains/allot", 0)),
		alone("parse", "Parse/known", 209*us, 5),
		alone("parse, every kind new", "Parse/new", 209*us, 0),
		alone("from messages", "FromMessages", 2*us, 2),
	}})
}
