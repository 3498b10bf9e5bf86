// Package mutants shows that the tests can fail. It plants each listed bug in a
// copy of the module, regenerates, and wants a test to catch it:
//
//	go test ./conformance/mutants -mutants -v -timeout 0
//
// General mutation tools do not serve here. They rerun the tests of the package
// that they changed, and a bug in the template reaches the suite only through
// the generator.
package mutants
