//go:build darwin || dragonfly || freebsd || linux || netbsd || openbsd

package recordfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// lockFile returns a file that nobody else can lock until it is closed.
func lockFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, private)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, errors.Join(&fs.PathError{Op: "lock", Path: path, Err: err}, file.Close())
		}
	}
}
