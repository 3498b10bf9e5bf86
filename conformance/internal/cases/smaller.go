package cases

import (
	"encoding/json"
	"iter"

	"github.com/allot/allot/conformance/internal/shrink"
)

// Smaller yields cases that are a step simpler than c, each with the model's answer.
func (c Case) Smaller() iter.Seq[Case] {
	return func(yield func(Case) bool) {
		for document := range shrink.Candidates(c.document()) {
			smaller, err := c.fromDocument(document)
			// An unusual resource is apt to show another fault than the one being shrunk.
			if err != nil || smaller.unusual && !c.unusual {
				continue
			}
			smaller.ID, smaller.Protocol, smaller.derived = c.ID, c.Protocol, true
			if !yield(smaller) {
				return
			}
		}
	}
}

// document returns the JSON to shrink. Bytes have no parts to drop, so for the
// wire suite that is the message which they encode.
func (c Case) document() json.RawMessage {
	if c.Suite.Name == wire {
		return Encode(Object{wire: c.Want["v1"]})
	}
	return Encode(c.Input)
}

func (c Case) fromDocument(document json.RawMessage) (Case, error) {
	input, err := readPlain[Object](document)
	if err != nil {
		return Case{}, err
	}
	if c.Suite.Name == wire {
		message := c.emptyMessage("v1")
		if err := decodeWire(input[wire], message); err != nil {
			return Case{}, err
		}
		input, err = WireInput(message)
		if err != nil {
			return Case{}, err
		}
	}
	return c.Suite.Solve(input)
}

// ModelAgrees reports whether the slow model gives the case's own answer. Only
// then can it be trusted with the answers to smaller cases.
func (c Case) ModelAgrees() bool {
	solved, err := c.Suite.Solve(c.Input)
	return err == nil && c.Judge(solved.Want) == nil
}
