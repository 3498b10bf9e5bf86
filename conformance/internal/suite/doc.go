// Package suite holds the conformance checks, each written once against v1.
//
// The generator stamps a twin of this package for v0, and makes every function
// named Check... a test with a subtest for each version. What no protocol
// touches, such as the slow models, lives in the packages beside this one.
package suite
