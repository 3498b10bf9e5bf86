package sdk

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot/allot/internal/syntax/text"
)

// wantedLabels is the labels that a need asks a reservation to have. It is
// sorted by key, holds each key once, and is never written.
type wantedLabels []wantedLabel

type wantedLabel struct{ key, value string }

func newWantedLabels(values map[string]string) wantedLabels {
	if len(values) == 0 {
		return nil
	}
	labels := make(wantedLabels, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		labels = append(labels, wantedLabel{key, values[key]})
	}
	return labels
}

// public returns the labels as a new map, or nil if there are none.
func (labels wantedLabels) public() map[string]string {
	if len(labels) == 0 {
		return nil
	}
	values := make(map[string]string, len(labels))
	for _, label := range labels {
		values[label.key] = label.value
	}
	return values
}

// areOn reports whether the last reservation of k has all the labels.
func (labels wantedLabels) areOn(k *kind) bool {
	for _, label := range labels {
		if !k.hasLabel(label.key, label.value) {
			return false
		}
	}
	return true
}

// include reports whether all of the others are among the labels.
func (labels wantedLabels) include(others wantedLabels) bool {
	for _, other := range others {
		if !slices.Contains(labels, other) {
			return false
		}
	}
	return true
}

func compareWantedLabels(a, b wantedLabels) int {
	return slices.CompareFunc(a, b, func(x, y wantedLabel) int {
		return cmp.Or(strings.Compare(x.key, y.key), strings.Compare(x.value, y.value))
	})
}

// parseLabelsOrMode reads "labels: {k: v}" or "mode: ro" into n, if one of them
// comes next, and reports whether it did.
func parseLabelsOrMode(s *text.Scanner, n *Need) bool {
	at := s.Offset()
	switch {
	case s.TakeSpaced("labels:"), strings.HasPrefix(s.Rest(), "labels:{") && s.Take("labels:"):
		if n.Labels == nil {
			n.Labels = map[string]string{}
		}
		for _, label := range parseLabels(s).Labels {
			if _, repeated := n.Labels[label.GetKey()]; repeated {
				s.Fail(at, fmt.Errorf("the label %.80q is given twice", label.GetKey()))
			}
			n.Labels[strings.Clone(label.GetKey())] = strings.Clone(label.GetValue())
		}
	case s.TakeSpaced("mode:"), n.Volume != "" && s.Take("mode:"):
		if !s.Take("ro") {
			s.Fail(at, errors.New(`the only mode is "ro"; leave it out to mount a volume as it is offered`))
		}
		n.ReadOnly = true
	default:
		return false
	}
	return true
}

// appendLabelsAndMode appends what parseLabelsOrMode reads, in parentheses.
func (s selector) appendLabelsAndMode(b []byte) []byte {
	if len(s.labels) > 0 {
		b = append(b, "(labels: {"...)
		b = text.AppendList(b, s.labels, ", ", func(b []byte, label wantedLabel) []byte {
			b = text.AppendWord(b, label.key)
			return appendOptional(b, ": ", unlessEmpty(label.value))
		})
		b = append(b, "})"...)
	}
	if s.readOnly {
		b = append(b, "(mode: ro)"...)
	}
	return b
}

// MayTake reports whether a task that asks for r may be given a resource, as far as
// labels go. A reservation with labels is some task's own, so it is only for a request
// that names those labels or that volume. [Offer.Fit] does not hold to this by itself:
// pass it as [Policy].Allow.
func (r Request) MayTake(resource Resource) bool {
	if !resource.IsLabelled() {
		return true
	}
	for i := range r.needs {
		n := &r.needs[i]
		isSpecific := len(n.labels) > 0 || n.disk.volume != ""
		if isSpecific && n.name == resource.Name() && n.disk.volume == resource.VolumeID() && n.labels.areOn(resource.meta()) {
			return true
		}
	}
	return false
}
