// Package role validates and relates Mesos roles, which are paths like eng/ci.
package role

import (
	"fmt"
	"strings"
)

// Any is the role of unreserved resources and the default role of a framework.
const Any = "*"

// Limits on a role, far above what clusters use. Everything that keeps a tree
// of roles does work for each ancestor, so depth has to be bounded.
const (
	MaxBytes = 4096
	MaxDepth = 100
)

// Validate reports why name is not a role.
func Validate(name string) error {
	if name == Any {
		return nil
	}
	if len(name) > MaxBytes || strings.Count(name, "/") >= MaxDepth {
		return fmt.Errorf("role %.40q... is past the limit of %d bytes or %d parts", name, MaxBytes, MaxDepth)
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case part == "":
			return fmt.Errorf("role %q has an empty part", name)
		case part == "." || part == ".." || part == Any:
			return fmt.Errorf("role %q has the part %q", name, part)
		case part[0] == '-':
			return fmt.Errorf("role %q has a part that starts with a dash", name)
		case strings.ContainsAny(part, " \t\n\v\f\r\x7f"):
			return fmt.Errorf("role %q holds white space or DEL", name)
		}
	}
	return nil
}

// Below reports whether name is a strict descendant of ancestor.
func Below(name, ancestor string) bool {
	return len(name) > len(ancestor) && name[len(ancestor)] == '/' && name[:len(ancestor)] == ancestor
}

// Within reports whether name is root or below it.
func Within(name, root string) bool { return name == root || Below(name, root) }
