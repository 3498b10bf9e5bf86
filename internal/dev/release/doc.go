// Package release holds the checks that make a version safe to pin: that its Go
// API and protos keep the promises of the baseline but for what CHANGELOG.md names,
// that the two SDKs match,
// and that a stranger can depend on it. They are tests, and take minutes:
//
//	go test ./internal/dev/release -release -timeout 30m
//
// With -update in place of -release, they record the present API as the baseline.
package release
