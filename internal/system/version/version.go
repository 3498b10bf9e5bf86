// Package version says which release of the module a command was built from.
package version

import "runtime/debug"

// String returns the version that the Go toolchain stamped into the program, or
// "(devel)" if it stamped none.
func String() string {
	info, _ := debug.ReadBuildInfo()
	return of(info)
}

func of(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "" {
		return "(devel)"
	}
	return info.Main.Version
}
