// Package atomicfile writes a file so that nobody ever sees a part of it, even
// if the machine stops meanwhile. It uses no library, since the SDKs import it.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives the file at path a new content, or leaves the old one whole.
// A file that exists keeps its mode, and a new one gets the given mode. It
// writes through a symbolic link, and straight to a device or a pipe.
func Replace(path string, data []byte, mode fs.FileMode) error {
	old, missing := os.Stat(path)
	if missing == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	}
	return publish(path, os.Rename, func(draft string) error {
		file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		if missing == nil {
			// A file system that has no modes refuses this, and has none to keep.
			_ = file.Chmod(old.Mode())
		}
		_, err = file.Write(data)
		return cmp.Or(err, file.Sync(), file.Close())
	})
}

// Create has write make and sync a file under another name, and then gives it
// the name path. It fails with [fs.ErrExist] if another process took that first.
func Create(path string, write func(draft string) error) error {
	return publish(path, os.Link, write)
}

// publish has a draft written beside the file, and then named.
func publish(path string, name func(draft, target string) error, write func(draft string) error) error {
	target, err := Target(path)
	if err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%.8s.tmp", target, rand.Text())
	defer os.Remove(draft) //nolint:errcheck // It may have been renamed, or never made.
	if err := write(draft); err != nil {
		return failureOf(path, err)
	}
	if err := name(draft, target); err != nil {
		return failureOf(path, err)
	}
	// Some systems cannot sync a folder, and keep its entries by other means.
	if folder, err := os.Open(filepath.Dir(target)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

// Target returns the file that path names once symbolic links are followed.
// That file need not exist yet.
func Target(path string) (string, error) {
	const mostLinks = 40
	target := path
	for range mostLinks {
		next, notLink := os.Readlink(target)
		if notLink != nil {
			return target, nil //nolint:nilerr // What is no link is the file itself.
		}
		if !filepath.IsAbs(next) {
			// The link's own folder may be reached through links, which ".." must not undo.
			folder, err := filepath.EvalSymlinks(filepath.Dir(target))
			if err != nil {
				return "", err
			}
			next = filepath.Join(folder, next)
		}
		target = next
	}
	return "", &fs.PathError{Op: "write", Path: path, Err: errors.New("too many levels of symbolic links")}
}

// failureOf names the file in an error that named its draft.
func failureOf(path string, err error) error {
	var pathError *fs.PathError
	var linkError *os.LinkError
	switch {
	case errors.As(err, &pathError):
		return &fs.PathError{Op: "write", Path: path, Err: pathError.Err}
	case errors.As(err, &linkError):
		return &fs.PathError{Op: "write", Path: path, Err: linkError.Err}
	}
	return err
}
