package main

import "time"

func init() {
	// The suite's recordings hold these totals for YARN's default planner.
	more := func(yarn, times float64) []reference {
		return []reference{{name: "YARN (recorded)", stated: yarn, inverse: true, atLeast: times}}
	}
	tables = append(tables, table{"plan", []row{
		{name: "six streams of 300", bench: "Plan/streams", unit: "admitted", against: more(1090, 1.06)},
		{name: "the memory that they book", bench: "Plan/streams", unit: "GiB-hours", against: more(11487, 1)},
		{name: "the time that they take", bench: "Plan/streams", against: []reference{stated("YARN", 286*time.Millisecond, 0)}},
		{name: "1,000 submissions", bench: "Plan/1000", against: []reference{stated("YARN", 298*time.Millisecond, 10)}},
		{name: "10,000 at the same density", bench: "Plan/10000", against: []reference{
			{name: "1,000", bench: "Plan/1000", inverse: true, atMost: 15},
		}},
		{name: "a million gangs in a window of 100 years", bench: "Plan/gangs/1000000", against: []reference{
			{name: "1,000 gangs", bench: "Plan/gangs/1000", inverse: true},
		}},
		{name: "crowded: 10,000", bench: "PlanCrowded/10000", against: []reference{
			{name: "1,000", bench: "PlanCrowded/1000", inverse: true, atMost: 25},
		}},
		{name: "recurring: 3,000", bench: "PlanRecurring/3000", against: []reference{
			{name: "300", bench: "PlanRecurring/300", inverse: true, atMost: 25},
		}},
		{name: "roomy", bench: "PlanRoomy", unit: "admitted", against: []reference{{name: "all", stated: 600, inverse: true, atLeast: 1}}},
		{name: "roomy: the time that they take", bench: "PlanRoomy"},
	}})
}
