package main

import "time"

func init() {
	const ms = time.Millisecond
	timed := func(name, bench string, against ...reference) row {
		return row{name: name, bench: "Allocator/" + bench, against: against}
	}
	mesos := func(took time.Duration, times float64) reference { return stated("Mesos", took, times) }
	memory := func(cluster string, against ...reference) row {
		return row{name: cluster + ": peak memory", bench: "Allocator/" + cluster + "/memory", unit: "MiB", against: against}
	}
	mesosMiB := func(peak, times float64) reference {
		return reference{name: "Mesos (stated)", stated: peak, atLeast: times}
	}
	tenfold := func(bench string) reference {
		return reference{name: "nested", bench: "Allocator/nested/" + bench, inverse: true, atMost: 15}
	}
	afterAQuarter := []reference{{name: "1,000 s", bench: "AllocatorRefusals/1000s", inverse: true, atMost: 1.5}}
	// The first cycles of flat and nested have been timed beside Mesos on one
	// machine. The manual quotes those ratios, which a stated baseline would overstate.
	tables = append(tables, table{"allocator", []row{
		{name: "steady: cycle", bench: "AllocatorSteady/cycle"},
		{name: "steady: cycle and all the answers", bench: "AllocatorSteady/second"},
		{name: "refusals: cycle after 4,000 s", bench: "AllocatorRefusals/4000s", against: afterAQuarter},
		{name: "refusals: heap after 4,000 s", bench: "AllocatorRefusals/4000s", unit: "KiB"},
		timed("flat: add 1,000 agents", "flat/add", mesos(300*ms, 0)),
		timed("flat: first cycle", "flat/first"),
		timed("flat: later cycle", "flat/later", mesos(35*ms, 15)),
		memory("flat", mesosMiB(136, 0)),
		timed("quota: add 5,000 agents", "quota/add", mesos(8200*ms, 0)),
		timed("quota: first cycle", "quota/first", mesos(2700*ms, 100)),
		timed("quota: later cycle", "quota/later", mesos(2700*ms, 100)),
		timed("quota: idle cycle", "quota/idle"),
		memory("quota", mesosMiB(2857, 0)),
		timed("nested: add 10,000 agents", "nested/add", mesos(19200*ms, 200)),
		timed("nested: first cycle", "nested/first"),
		timed("nested: later cycle", "nested/later", mesos(1100*ms, 30)),
		timed("nested: idle cycle", "nested/idle"),
		timed("nested: decline 10,000 offers", "nested/decline"),
		memory("nested"),
		timed("varied: later cycle", "varied/later"),
		timed("filtered: steady cycle", "filtered/steady", mesos(1100*ms, 500)),
		timed("filtered: cycle after a framework's update", "filtered/woken"),
		memory("filtered", mesosMiB(795, 0)),
		timed("huge: add 100,000 agents", "huge/add", tenfold("add")),
		timed("huge: first cycle", "huge/first", tenfold("first")),
		timed("huge: later cycle", "huge/later", tenfold("later")),
		memory("huge", reference{name: "1 GiB", stated: 1024, atLeast: 1}),
	}})
}
