//go:build !(darwin || dragonfly || freebsd || linux || netbsd || openbsd || windows)

package recordfile

import "os"

// lockFile only opens the file, since the standard library has no lock for this
// system. A [Guard] then refuses every second writer but one that comes at the same instant.
func lockFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, private)
}
