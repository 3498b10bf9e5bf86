// Package bench holds benchmarks and interop tests beside peers. It is a module
// of its own, so that the peers never reach the SDK's users.
//
// go run ./ratios runs the benchmarks and prints each beside its target.
package bench
