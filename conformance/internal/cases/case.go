package cases

import (
	"fmt"
	"maps"
	"strings"

	"github.com/allot/allot/conformance/internal/model"
)

// A Case is one question with its right answer.
type Case struct {
	Suite       *Suite
	ID          string
	Input, Want Object
	// Protocol is the version whose names a wire reply must use. If it is empty, either will do.
	Protocol string

	mayRefuse bool // An error is as right as Want.
	unusual   bool // The input has a resource that no cluster could hold.
	derived   bool // The input is a smaller form of the one that ID names.
}

// Solve returns the case for an input, with the slow model's answer. It is an
// error if the input breaks the suite's preconditions, so that no answer is the right one.
func (s *Suite) Solve(input Object) (Case, error) {
	if !s.HasModel() {
		return Case{}, fmt.Errorf("%s has no model", s.Name)
	}
	in := &reader{input: input}
	want := s.solve(in)
	if in.err != nil {
		return Case{}, fmt.Errorf("%s: %w", s.Name, in.err)
	}
	return Case{Suite: s, Input: input, Want: want, unusual: in.unusual}, nil
}

// Request returns the line that asks the question, without a line end.
func (c Case) Request() []byte {
	// A testee may rely on a recorded id to stand for the recorded input.
	id := c.ID
	if c.derived {
		id = "shrunk-" + id
	}
	request := Object{"suite": Encode(c.Suite.Name), "id": Encode(id)}
	maps.Copy(request, c.Input)
	if c.Suite.Name == wire && c.Protocol != "" {
		inOneVersion(request, c.Protocol)
	}
	return Encode(request)
}

// A Mismatch is one field of a reply that is wrong. Want and Got are in the log form.
type Mismatch struct{ Field, Want, Got string }

// Judge returns what is wrong with a reply, or nothing.
func (c Case) Judge(reply Object) []Mismatch {
	if c.Suite.Name == wire {
		return c.judgeWire(reply)
	}
	if c.Want.failed() || reply.failed() {
		if c.Want.failed() == reply.failed() || c.mayRefuse && reply.failed() {
			return nil
		}
		return []Mismatch{{"answer", c.Suite.showAnswer(c.Want), c.Suite.showAnswer(reply)}}
	}
	var mismatches []Mismatch
	for _, field := range c.Suite.answer {
		want, got := c.Want[field.name], reply[field.name]
		if field.optional && (got == nil || want == nil) {
			continue
		}
		if got == nil && string(want) != "null" {
			mismatches = append(mismatches, Mismatch{field.name, field.show(want), "(the reply lacks it)"})
			continue
		}
		same, fault := field.same(want, got)
		if same {
			continue
		}
		mismatch := Mismatch{field.name, field.show(want), field.show(got)}
		if fault != nil {
			mismatch.Got += fmt.Sprintf(" (%v)", fault)
		}
		mismatches = append(mismatches, mismatch)
	}
	return mismatches
}

// ShowWant prints the right answer on one line.
func (c Case) ShowWant() string { return c.Suite.showAnswer(c.Want) }

// showAnswer prints a whole answer on one line.
func (s *Suite) showAnswer(answer Object) string {
	if answer.failed() {
		return "an error"
	}
	var parts []string
	for _, line := range showFields(s.answer, answer) {
		parts = append(parts, line.Field+" "+line.Text)
	}
	if len(parts) == 0 {
		return string(Encode(answer))
	}
	return strings.Join(parts, ", ")
}

// A Line is one field of a request, in the log form.
type Line struct{ Field, Text string }

// ShowInput prints each field of the question, in the log form if that says enough.
func (c Case) ShowInput() []Line {
	lines := showFields(c.Suite.input, c.Input)
	if c.printsTwoKindsAlike() {
		for i, line := range lines {
			lines[i].Text = showJSON(c.Input[line.Field])
		}
	}
	return lines
}

// printsTwoKindsAlike reports whether the log form would hide what sets two of
// the question's resources apart, such as an empty field beside an absent one.
func (c Case) printsTwoKindsAlike() bool {
	printed := map[string]model.Bag{}
	for _, value := range c.Input {
		resources, _ := decodeResources(value) // Other fields have none.
		for _, resource := range resources {
			text, held := model.Log(resource), model.Of(resource)
			if other, seen := printed[text]; seen && !other.Equal(held) {
				return true
			}
			printed[text] = held
		}
	}
	return false
}

func showFields(fields []field, object Object) []Line {
	var lines []Line
	for _, field := range fields {
		if value, present := object[field.name]; present {
			lines = append(lines, Line{field.name, field.show(value)})
		}
	}
	return lines
}
