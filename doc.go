// Package allot is the root of a module for cluster resources, and holds no
// code. Import one of the two SDKs, which have the same API:
//
//   - [github.com/allot/allot/sdk/v1] for Mesos's v1 HTTP APIs
//   - [github.com/allot/allot/sdk/v0] for the older, unversioned protocol
//
// Running go generate here rebuilds gen/ from proto/, then sdk/ from the template.
package allot

//go:generate go tool -modfile=tools.mod buf lint
//go:generate go tool -modfile=tools.mod buf generate
//go:generate go tool -modfile=tools.mod buf build --as-file-descriptor-set --output gen/descriptors.binpb
//go:generate go run ./generator -after-buf
