// Package mesosjson reads and writes protobuf messages as Mesos spells them in
// JSON. Package jsondoc reads the JSON itself, and words the errors.
//
// protojson does not serve: it quotes 64-bit integers, which mesos-go refuses,
// knows a field by one version's name only, and cannot say what it skipped.
package mesosjson

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// A trail follows a walk through a message, and lists what was skipped on the way.
type trail struct {
	path    jsondoc.Path
	skipped []string
}

func (t *trail) enter(step jsondoc.Step) { t.path = append(t.path, step) }
func (t *trail) leave()                  { t.path = t.path[:len(t.path)-1] }

// skip notes that the value at the end of the path is left out.
func (t *trail) skip() { t.skipped = append(t.skipped, t.path.String()) }

var errTooDeep = fmt.Errorf("messages nest past the limit of %d", jsondoc.MaxMessageDepth)

func missingField(field protoreflect.FieldDescriptor) error {
	return fmt.Errorf("%s lacks the required field %q", field.ContainingMessage().Name(), field.Name())
}
