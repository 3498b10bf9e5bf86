package main

func Example() {
	main()
	// Output:
	// cpus:2; mem:1024; ports:[31000-31000, 31002-31002]
	// does not fit: cpus: wanted 2, available 1.9
}
