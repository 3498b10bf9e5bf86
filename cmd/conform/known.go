package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/internal/system/atomicfile"
)

// A knownFile is a file of known failures that has been read.
type knownFile struct {
	text    string
	entries []string
}

func readKnownFile(path string) (knownFile, error) {
	const largest = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return knownFile{}, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largest+1))
	if err != nil {
		return knownFile{}, err
	}
	if len(text) > largest {
		return knownFile{}, fmt.Errorf("%s is larger than the %d MiB that known failures may take", path, largest>>20)
	}
	entries, err := conformance.ParseKnownFailures(string(text))
	if err != nil {
		return knownFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return knownFile{string(text), entries}, nil
}

// readKnownFailures reads both files before the run, so that a fault in either costs no time.
func (call *invocation) readKnownFailures() error {
	if call.knownPath != "" {
		known, err := readKnownFile(call.knownPath)
		if err != nil {
			return fmt.Errorf("--known-failures: %w", err)
		}
		call.known = known
		call.options.KnownFailures = known.entries
	}
	_, err := call.textToUpdate()
	return err
}

// textToUpdate returns the text that --write-known-failures starts from: that of
// its own file or, where there is none yet, that of --known-failures.
func (call *invocation) textToUpdate() (string, error) {
	info, err := os.Stat(call.writeKnownPath)
	// A terminal or a pipe has nothing to keep.
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return call.known.text, nil
	}
	old, err := readKnownFile(call.writeKnownPath)
	if err != nil {
		return "", fmt.Errorf("--write-known-failures: %w", err)
	}
	return old.text, nil
}

// writeKnownFailures leaves the file alone after a run that did not finish, whose list would be short.
func (call *invocation) writeKnownFailures(found outcome) error {
	finished := found.err == nil
	if call.writeKnownPath == "" || !finished {
		return nil
	}
	// It is read again, since a run of other suites may have written it meanwhile.
	text, err := call.textToUpdate()
	if err != nil {
		return err
	}
	if text == "" {
		text = fmt.Sprintf("# These cases fail with seed %d. Remove each line once its cases pass.\n", found.Seed)
	}
	text, err = conformance.UpdateKnownFailures(text, call.options, found.Report)
	if err == nil {
		err = atomicfile.Replace(call.writeKnownPath, []byte(text), 0o666)
	}
	if err != nil {
		return fmt.Errorf("--write-known-failures: %w", err)
	}
	return nil
}
