package main

import "time"

func init() {
	tables = append(tables, table{"sorter", []row{
		{name: "lifecycle", bench: "SorterLifecycle", against: []reference{stated("Mesos", 3900*time.Millisecond, 30)}},
		{name: "pick", bench: "SorterPick/1000", against: []reference{stated("Mesos", 18*time.Microsecond, 20)}},
		{name: "pick, every weight different", bench: "SorterPick/weighted"},
		{name: "pick among 100,000 clients", bench: "SorterPick/100000", against: []reference{
			{name: "1,000 clients", bench: "SorterPick/1000", inverse: true},
		}},
	}})
}
