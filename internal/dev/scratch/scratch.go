// Package scratch gives tests a copy of this module to change and run commands in.
package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Dir is a folder that belongs to one test, which fails if a file there
// cannot be read or written.
type Dir struct {
	T    *testing.T
	Root string
	// Env is added to the environment of commands.
	Env []string
}

// New returns an empty folder.
func New(t *testing.T) Dir { return Dir{T: t, Root: t.TempDir()} }

// Copy returns a folder with all that d holds, but for git's own files.
func (d Dir) Copy() Dir {
	d.T.Helper()
	copied := New(d.T)
	entries, err := os.ReadDir(d.Root)
	d.Must(err)
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name == ".git":
			continue
		case entry.IsDir():
			d.Must(os.CopyFS(copied.Path(name), os.DirFS(d.Path(name))))
		default:
			copied.Write(name, d.Read(name))
		}
	}
	return copied
}

// Must fails the test on an error.
func (d Dir) Must(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}

// Path returns where the file with a slash-separated name is.
func (d Dir) Path(name string) string { return filepath.Join(d.Root, name) }

// Read returns a file's text.
func (d Dir) Read(name string) string {
	d.T.Helper()
	data, err := os.ReadFile(d.Path(name))
	d.Must(err)
	return string(data)
}

// Write sets a file's text.
func (d Dir) Write(name, text string) {
	d.T.Helper()
	d.Must(os.WriteFile(d.Path(name), []byte(text), 0o600))
}

// Replace changes text that occurs once in a file.
func (d Dir) Replace(name, old, text string) {
	d.T.Helper()
	before := d.Read(name)
	if n := strings.Count(before, old); n != 1 {
		d.T.Fatalf("%s has %q %d times, not once", name, old, n)
	}
	d.Write(name, strings.Replace(before, old, text, 1))
}

// Try runs a command, and returns all that it printed.
func (d Dir) Try(name string, args ...string) (string, error) {
	out, err := d.command(name, args).CombinedOutput()
	return string(out), err
}

// Run runs a command that must succeed, and returns its standard output.
func (d Dir) Run(name string, args ...string) string {
	d.T.Helper()
	var stderr strings.Builder
	cmd := d.command(name, args)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		d.T.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func (d Dir) command(name string, args []string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = d.Root
	cmd.Env = append(cmd.Environ(), d.Env...)
	return cmd
}
