package main

func Example() {
	main()
	// Output:
	// capacity: cpus:8; mem:16384
	// 08:00 guarantees: map[] short: {}
	// launch batch@n1:31000
	// launch batch@n1:31001
	// launch batch@n2:31000
	// launch batch@n2:31001
	// batch waits: what is free is reserved for other roles (cpus(reservations: [(STATIC,db)]):2)
	// 08:45 guarantees: map[report:cpus:4; mem:2048] short: cpus:4
	// kill the tasks of batch on n1
	// batch waits: what is free is held back for quota guarantees that are not met
	// 09:00 guarantees: map[report:cpus:4; mem:2048] short: {}
	// launch report@n1:31000
	// launch report@n1:31001
	// batch waits: what is free is reserved for other roles (cpus(reservations: [(STATIC,db)]):2)
}
