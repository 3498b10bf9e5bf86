package conformance

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// MaxLine is the length in bytes of the longest request or reply that is read from a stream.
const MaxLine = 4 << 20

// Serve answers each line of in with a line on out, until in ends. It makes a
// program for cmd/conform of a testee:
//
//	func main() {
//		if err := conformance.Serve(testee, os.Stdin, os.Stdout); err != nil {
//			log.Fatal(err)
//		}
//	}
//
// It stops with an error at a line that is not a request, or when the testee
// returns an error other than [errors.ErrUnsupported].
func Serve(testee Testee, in io.Reader, out io.Writer) error {
	if isNil(testee) || in == nil || out == nil {
		return errors.New("the testee, its input or its output is nil")
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxLine)
	number := 0
	for lines.Scan() {
		number++
		request := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(request) == 0 {
			continue
		}
		reply, err := serveLine(testee, request)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if _, err := out.Write(append(reply, '\n')); err != nil {
			return fmt.Errorf("write a reply: %w", err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", number+1, err)
	}
	return nil
}

func serveLine(testee Testee, request []byte) ([]byte, error) {
	var header struct{ Suite string }
	if err := json.Unmarshal(request, &header); err != nil {
		return nil, fmt.Errorf("the request is not a JSON object on one line: %w", err)
	}
	if header.Suite == "" {
		return nil, errors.New(`the request has no "suite"`)
	}
	reply, err := testee.Answer(header.Suite, request)
	if errors.Is(err, errors.ErrUnsupported) {
		return []byte(`{"unsupported":true}`), nil
	}
	if err != nil {
		return nil, err
	}
	var line bytes.Buffer
	if err := json.Compact(&line, reply); err != nil {
		return nil, fmt.Errorf("the reply is not JSON: %w", err)
	}
	return line.Bytes(), nil
}
