package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// sumsPath lists what buf read and wrote when it last ran, with a digest of each
// file. That is how a run without buf can tell that gen/ is out of date.
const sumsPath = "gen/buf.sum"

// sums has the digests of files, by path.
type sums map[string]string

// sumBufFiles digests the protos, buf's plugin settings, and all that buf writes.
func sumBufFiles(tree fs.FS) (sums, error) {
	paths, err := listFiles(tree, "proto", "gen")
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !isProto(path) && !isMessages(path) })
	found := sums{}
	for _, path := range append(paths, "buf.gen.yaml", descriptors) {
		data, err := fs.ReadFile(tree, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if path != descriptors {
			data = withLineFeeds(data)
		}
		found[path] = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	return found, nil
}

func isProto(path string) bool {
	return strings.HasPrefix(path, "proto/") && strings.HasSuffix(path, ".proto")
}
func isMessages(path string) bool {
	return strings.HasPrefix(path, "gen/") && strings.HasSuffix(path, ".pb.go")
}

// withLineFeeds undoes what git does to line ends in a checkout on Windows.
func withLineFeeds(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func (s sums) file() file {
	var lines []string
	for _, path := range sortedKeys(s) {
		lines = append(lines, s[path]+" "+path)
	}
	return listFile("what buf read and wrote", lines)
}

// checkUnchanged is an error unless s is what the last run after buf recorded.
func (s sums) checkUnchanged(tree fs.FS) error {
	lines, err := readList(tree, sumsPath)
	if err != nil {
		return err
	}
	recorded := sums{}
	for _, line := range lines {
		sum, path, _ := strings.Cut(line, " ")
		recorded[path] = sum
	}
	both := maps.Clone(s)
	maps.Copy(both, recorded)
	changed := slices.DeleteFunc(sortedKeys(both), func(path string) bool { return s[path] == recorded[path] })
	if len(changed) > 0 {
		return fmt.Errorf("these files are not as buf last saw or left them; run go generate ./...\n\t%s", strings.Join(changed, "\n\t"))
	}
	return nil
}

// checkAccountedFor finds every proto that buf did not build, and every file of
// messages that no proto accounts for. The generator did not write those, so it
// does not remove them.
func (s sums) checkAccountedFor(protocols ...*protocol) error {
	var built []string
	for _, p := range protocols {
		built = append(built, p.files...)
	}
	var faults []error
	for _, path := range sortedKeys(s) {
		switch {
		case slices.Contains(built, path):
		case isProto(path):
			faults = append(faults, fmt.Errorf("%s is in no version that the generator knows: it pairs proto/v0 with proto/v1", path))
		case isMessages(path):
			faults = append(faults, fmt.Errorf("%s comes from no proto of v0 or v1: delete it, or move it out of gen/", path))
		}
	}
	return errors.Join(faults...)
}
