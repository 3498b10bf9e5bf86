package placement

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/spans"
)

func (a avoidance) isEmpty() bool { return len(a.agents) == 0 && len(a.ports) == 0 }

// penalty is 0 for an agent that is not avoided, and rises along the list.
func (a avoidance) penalty(agentID string) int { return slices.Index(a.agents, agentID) + 1 }

// portsIn returns the avoided ports that some resources hold.
func (a avoidance) portsIn(resources sdk.Resources) sdk.Resources {
	var list []spans.Span
	for _, span := range a.ports {
		list = append(list, spans.Span(span))
	}
	avoided := &pb.Value_Ranges{}
	for _, span := range spans.Merge(list) {
		avoided.Range = append(avoided.Range, &pb.Value_Range{Begin: &span.Begin, End: &span.End})
	}
	ports := resources.Named("ports")
	others := ports
	for resource := range ports.All() {
		message := resource.Proto()
		message.Ranges = avoided
		// The message is invalid only if these ports are not ranges, and then none is avoided.
		if ofThisKind, err := sdk.FromProto(message); err == nil {
			others = others.Sub(ofThisKind)
		}
	}
	return ports.Sub(others)
}
