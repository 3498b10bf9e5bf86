package jsondoc

// The limits on JSON. Input past one of them is refused.
const (
	// MaxMessageMiB bounds the input of [Parse]: a message, a call or some offers.
	MaxMessageMiB = 128

	// MaxStreamMiB bounds the input of [ParseStream], which may be a dump of a
	// whole cluster.
	MaxStreamMiB = 1024

	// MaxDepth bounds the nesting of arrays and objects. It is encoding/json's
	// own limit, which that package enforces as it checks the syntax.
	MaxDepth = 10_000

	// MaxMessageDepth bounds the nesting of protobuf messages. Code that
	// recurses into messages enforces it.
	MaxMessageDepth = 100
)
