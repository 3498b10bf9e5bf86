//go:build tools

package allot

// protoc-gen-go comes with the protobuf runtime, so it costs users nothing and
// always matches it. buf is pinned in tools.mod, out of their module graph.
import _ "google.golang.org/protobuf/cmd/protoc-gen-go"
