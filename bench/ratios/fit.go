package main

func init() {
	tables = append(tables, table{"fit", []row{
		{name: "2 cpus, 1 GB and 3 ports from 10 entries", bench: "Fit/fits/allot", against: []reference{
			peer("mesos-go's Find", "Fit/fits/mesos-go", 0),
			{name: "a small add", bench: "Scalars/add/allot", inverse: true, atMost: 5},
		}},
		{name: "the same with NewOffer, which an offer pays once", bench: "Fit/first", against: []reference{
			peer("mesos-go's Find", "Fit/fits/mesos-go", 0),
			{name: "a small add", bench: "Scalars/add/allot", inverse: true},
		}},
		{name: "the same with too little memory", bench: "Fit/short/allot", against: []reference{
			peer("mesos-go's Find", "Fit/short/mesos-go", 0),
		}},
		{name: "half of 50,000 reservations", bench: "FitLarge/50000", against: []reference{
			{name: "half of 5,000", bench: "FitLarge/5000", inverse: true, atMost: 15},
		}},
	}})
}
