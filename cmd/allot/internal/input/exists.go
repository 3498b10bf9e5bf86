package input

import (
	"os"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// MaxMessageMiB is the SDK's own limit on the text or JSON that it reads.
const MaxMessageMiB = jsondoc.MaxMessageMiB

// Exists reports whether there is a file at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
