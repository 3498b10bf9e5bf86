package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/allot/allot/conformance/internal/recorded"
)

// A recording is a file of answers from Mesos.
type recording struct {
	name string
	// read returns the case that one line holds, or errLeftOut.
	read func(s *Suite, line Object) (Case, error)
}

// errLeftOut marks a recorded answer that no testee should be held to.
var errLeftOut = errors.New("the case is left out")

func inResources(name string) []recording { return []recording{{"resources/" + name, readAnswer}} }

// Recorded returns the suite's cases in a folder of recordings. A file that is absent has none.
func (s *Suite) Recorded(folder fs.FS) ([]Case, error) {
	var all []Case
	for _, file := range s.recordings {
		lines, err := recorded.Read[Object](folder, file.name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for i, line := range lines {
			one, err := file.read(s, line)
			if errors.Is(err, errLeftOut) {
				continue
			}
			if err != nil {
				return nil, fmt.Errorf("%s, line %d: %w", file.name, i+1, err)
			}
			all = append(all, one)
		}
	}
	return all, nil
}

// IsRecordedIn reports whether a folder lacks none of the suite's recordings.
func (s *Suite) IsRecordedIn(folder fs.FS) bool {
	for _, file := range s.recordings {
		if !recorded.Exists(folder, file.name) {
			return false
		}
	}
	return true
}

// readQuestion returns a line's id and input.
func readQuestion(s *Suite, line Object) (Case, error) {
	question := Case{Suite: s, Input: Object{}}
	if err := json.Unmarshal(line["id"], &question.ID); err != nil {
		return Case{}, fmt.Errorf("read its id: %w", err)
	}
	for _, field := range s.input {
		if value, present := line[field.name]; present {
			question.Input[field.name] = value
		}
	}
	return question, nil
}

func readAnswer(s *Suite, line Object) (Case, error) {
	question, err := readQuestion(s, line)
	if err != nil {
		return Case{}, err
	}
	if s.Name == wire {
		question.Want = Object{"v0": line["v0"], "v1": line["v1"]}
	} else if err := json.Unmarshal(line["want"], &question.Want); err != nil {
		return Case{}, fmt.Errorf("read its answer: %w", err)
	}
	return question, nil
}
