package main

func Example() {
	main()
	// Output:
	// launch batch@n1:31000
	// launch batch@n1:31001
	// launch batch@n2:31000
	// batch waits: what is free is held back for quota guarantees that are not met
	// launch report@n2:31001
	// batch waits: what is free is below the minimum for an offer (mem:6144; ports:[31002-32000])
}
