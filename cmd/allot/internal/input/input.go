// Package input reads the files that a command line names.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Source reads files, and standard input under the name "-".
type Source struct {
	stdin  io.Reader     // It is nil once it has been read.
	inputs []fs.FileInfo // They are the regular files that must not be overwritten.
}

// NewSource returns a Source with the given standard input.
func NewSource(stdin io.Reader) *Source { return &Source{stdin: stdin} }

// Protect counts a file as an input, though the command opens it by other means.
func (s *Source) Protect(path string) { s.remember(os.Stat(path)) }

func (s *Source) remember(info fs.FileInfo, err error) {
	if err == nil && info.Mode().IsRegular() {
		s.inputs = append(s.inputs, info)
	}
}

// IsInput reports whether path leads to a file that has been read or protected,
// whether by that name, through a link or as standard input.
func (s *Source) IsInput(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(s.inputs, func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}

// A File is the whole of one input.
type File struct {
	Name string // It is the path, or "standard input".
	Data []byte
}

// Wrap puts the file's name before err, unless that is nil.
func (f File) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// Bytes reads a file as it is. One of more than limitMiB is an error.
func (s *Source) Bytes(path string, limitMiB int) (File, error) {
	f := File{Name: path}
	var err error
	switch {
	case path != "-":
		s.Protect(path)
		f.Data, err = readFile(path, limitMiB)
	case s.stdin == nil:
		f.Name = "standard input"
		err = errors.New("it can be read only once")
	default:
		f.Name = "standard input"
		if redirected, isFile := s.stdin.(*os.File); isFile {
			s.remember(redirected.Stat())
		}
		f.Data, err = readAll(s.stdin, 0, limitMiB)
		s.stdin = nil
	}
	if failed := new(fs.PathError); errors.As(err, &failed) {
		err = failed.Err // Wrap gives the path.
	}
	return f, f.Wrap(err)
}

// Text is Bytes followed by File.Text.
func (s *Source) Text(path string, limitMiB int) (File, error) {
	f, err := s.Bytes(path, limitMiB)
	if err != nil {
		return f, err
	}
	return f.Text()
}

// Text returns f as UTF-8 without a byte-order mark. It must be UTF-8, or
// UTF-16 with a mark.
func (f File) Text() (File, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.Data)
	if err == nil {
		err = checkText(text)
	}
	return File{f.Name, text}, f.Wrap(err)
}

func readFile(path string, limitMiB int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readAll(file, info.Size(), limitMiB)
}

// readAll reads r, which is known to hold at least size bytes. It reads in
// pieces, so an endless stream is refused without being copied.
func readAll(r io.Reader, size int64, limitMiB int) ([]byte, error) {
	limit := int64(limitMiB) << 20
	var pieces [][]byte
	for read := int64(0); max(size, read) <= limit; {
		piece := make([]byte, min(max(size+1, read/4, 4096), limit+1-read))
		n, err := io.ReadFull(r, piece)
		pieces = append(pieces, piece[:n])
		read += int64(n)
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(pieces) == 1:
			return pieces[0], nil
		default:
			return bytes.Join(pieces, nil), nil
		}
	}
	return nil, fmt.Errorf("it is larger than the limit of %d MiB", limitMiB)
}
