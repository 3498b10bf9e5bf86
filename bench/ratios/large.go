package main

func init() {
	tenfold := func(name, bench string) row {
		return row{name: name + " 50,000 reservations", bench: "Large/" + bench + "/50000", against: []reference{
			{name: "5,000", bench: "Large/" + bench + "/5000", inverse: true, atMost: 15},
		}}
	}
	tables = append(tables, table{"large", []row{
		tenfold("parse", "parse"), tenfold("print", "print"), tenfold("add", "add"), tenfold("compare", "contains"),
		tenfold("read messages of", "fromProto"), tenfold("write messages of", "proto"),
	}})
}
