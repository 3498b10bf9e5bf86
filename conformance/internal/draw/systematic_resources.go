package draw

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/twin"
	pb "github.com/allot/allot/gen/v1"
)

func listOf(resources ...*pb.Resource) []*pb.Resource { return resources }

func twoLists(name string, a, b []*pb.Resource) question {
	return question{name, cases.Object{"a": cases.Encode(a), "b": cases.Encode(b)}}
}

// algebraQuestions sets each resource against its twin. As the two are of one
// size, all four answers turn on whether they are of one kind.
func algebraQuestions() []question {
	var questions []question
	for _, p := range pairsWhere(isValid, twin.Change.IsPlain) {
		questions = append(questions, twoLists(nameOf(p), listOf(p.A), listOf(p.B)))
	}
	// A program may compare in one direction only, or merge a list by other rules than a sum.
	for _, p := range pairsWhere(isValid, nowhere) {
		if p.Change.IsPlain() || p.Field.IsList() {
			questions = append(questions, twoLists(nameOf(p), listOf(p.B), listOf(p.A)), twoLists(nameOf(p), listOf(p.A, p.B), listOf(p.A)))
		}
	}
	return slices.Concat(questions, divisibilityQuestions(), valueQuestions())
}

// divisibilityQuestions adds and cuts every sort of disk.
func divisibilityQuestions() []question {
	sources := []*pb.Resource_DiskInfo_Source{nil}
	types := pb.Resource_DiskInfo_Source_UNKNOWN.Descriptor().Values()
	for i := range types.Len() {
		for _, id := range []*string{nil, proto.String(""), proto.String("d1")} {
			sources = append(sources, &pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_Type(types.Get(i).Number()).Enum(), Id: id})
		}
	}
	var questions []question
	for _, source := range sources {
		for _, persistence := range []*pb.Resource_DiskInfo_Persistence{nil, {Id: proto.String("v1")}} {
			whole, half := scalar("disk", 64), scalar("disk", 32)
			whole.Disk = &pb.Resource_DiskInfo{Source: source, Persistence: persistence}
			half.Disk = whole.Disk
			if model.Validate(whole) == nil {
				questions = append(questions, twoLists("divisible", listOf(whole), listOf(half)), twoLists("divisible", listOf(half, half), listOf(half)))
			}
		}
	}
	return questions
}

func set(name string, items ...string) *pb.Resource {
	return &pb.Resource{Name: &name, Type: pb.Value_SET.Enum(), Set: &pb.Value_Set{Item: items}}
}

func span(name string, begin, end uint64) *pb.Resource {
	spans := &pb.Value_Ranges{Range: []*pb.Value_Range{{Begin: &begin, End: &end}}}
	return &pb.Resource{Name: &name, Type: pb.Value_RANGES.Enum(), Ranges: spans}
}

// valueQuestions tries what the pairs leave alone: types, members, amounts and the role "*".
func valueQuestions() []question {
	unallocated := scalar("cpus", 1)
	questions := []question{
		twoLists("star", model.Of(unallocated).Allocate("*").Messages(), listOf(unallocated)),
		twoLists("type", listOf(scalar("slots", 1)), listOf(span("slots", 1, 1))),
		twoLists("type", listOf(span("slots", 1, 1)), listOf(set("slots", "1"))),
		twoLists("type", listOf(set("slots", "1")), listOf(scalar("slots", 1))),
		twoLists("items", listOf(set("zones", "a")), listOf(set("zones", "A"))),
		twoLists("items", listOf(set("zones", "a")), listOf(set("zones", "a "))),
		twoLists("items", listOf(set("zones", "a", "b")), listOf(set("zones", "a,b"))),
		twoLists("items", listOf(set("zones", "")), listOf(set("zones"))),
		twoLists("items", listOf(set("zones", oddNames...)), listOf(set("zones", oddNames[1:]...))),
		twoLists("spans", listOf(span("ports", 1, 2), span("ports", 3, 4)), listOf(span("ports", 1, 4))),
		twoLists("spans", listOf(span("ports", 9, 9), span("ports", 10, 100)), listOf(span("ports", 9, 10))),
		twoLists("spans", listOf(span("ports", 0, 1<<53-1)), listOf(span("ports", 1<<32, 1<<32))),
	}
	for _, amount := range oddAmounts {
		questions = append(questions, twoLists("amount", listOf(scalar("cpus", amount)), listOf(scalar("cpus", amount+0.001))))
	}
	return questions
}

// oddAmounts lie half-way between two thousandths, lose one if they are cut and
// not rounded, or need more than 32 bits.
var oddAmounts = []float64{0.0625, 2.0625, 1.005, 4294967.296, 16777217, 123456789.125}

func validateQuestions() []question {
	var questions []question
	ask := func(name string, resource *pb.Resource) {
		questions = append(questions, question{name, cases.Object{"resource": cases.Encode(resource)}})
	}
	spoils := func(p pair) bool { return model.Validate(p.A) == nil && model.Validate(p.B) != nil }
	for _, p := range slices.Concat(pairsWhere(isValid, nowhere), pairsWhere(spoils, nowhere)) {
		if p.Change.IsPlain() || spoils(p) {
			ask(nameOf(p), p.B)
		}
	}
	for _, role := range []string{
		".", "..", "...", ".a", "a/.", "-a", "a-", "a/-b", "*", "a*", "*/a", "A", "é", `a\b`, "a:b",
		"a\tb", "a\nb", "a\vb", "a\fb", "a\rb", "a\x7fb", "a\x01b", "a\u00a0b",
	} {
		reserved := scalar("cpus", 1)
		reserved.Reservations = []*pb.Resource_ReservationInfo{{Type: static.Enum(), Role: &role}}
		ask("role", reserved)
	}
	return questions
}

// selectQuestions wants every field to come through each selection, and twins to stay apart.
func selectQuestions() []question {
	var questions []question
	ask := func(name, which, role string, a []*pb.Resource) {
		input := cases.Object{"a": cases.Encode(a), "which": cases.Encode(which)}
		if cases.TakesRole(which) {
			input["role"] = cases.Encode(role)
		}
		questions = append(questions, question{name, input})
	}
	reserved := model.Of(specimens()...).Filter(func(one *pb.Resource) bool { return len(one.Reservations) > 0 })
	ask("pop_reservation", "pop_reservation", "", reserved.Messages())
	for _, which := range selections {
		ask(which, which, "db/eu", specimens())
		if cases.TakesRole(which) {
			ask(which, which, "db/e", specimens())
			ask(which, which, "db/eux", specimens())
			ask(which, which, "DB/eu", specimens())
		}
	}
	for _, p := range pairsWhere(isValid, nowhere) {
		if p.Change.IsPlain() || p.Field.IsList() {
			ask(nameOf(p), "unallocate", "", listOf(p.A, p.B))
		}
	}
	return questions
}

// applyQuestions undoes the twin of what is held, which applies only if the two are of one kind.
func applyQuestions() []question {
	canUndo := func(p pair) bool {
		return isValid(p) && cases.IsUsual(p.A) && cases.IsUsual(p.B) && undoing(p.B) != nil
	}
	var questions []question
	for _, p := range pairsWhere(canUndo, nowhere) {
		if p.Change.IsPlain() || p.Field.IsList() {
			questions = append(questions, question{nameOf(p), cases.Object{"a": cases.Encode(listOf(p.A)), "operation": cases.Encode(undoing(p.B))}})
		}
	}
	return questions
}

// undoing returns the operation that destroys a volume or ends a dynamic reservation, or nil.
func undoing(resource *pb.Resource) *pb.Offer_Operation {
	stack := resource.Reservations
	switch {
	case len(stack) == 0 || stack[len(stack)-1].GetType() != dynamic || resource.Revocable != nil:
		return nil
	case resource.GetDisk().GetPersistence() != nil:
		return &pb.Offer_Operation{Type: pb.Offer_Operation_DESTROY.Enum(), Destroy: &pb.Offer_Operation_Destroy{Volumes: listOf(resource)}}
	}
	return &pb.Offer_Operation{Type: pb.Offer_Operation_UNRESERVE.Enum(), Unreserve: &pb.Offer_Operation_Unreserve{Resources: listOf(resource)}}
}

// repeatedLabels returns labels, in order, that a map would merge and a locale would sort otherwise.
func repeatedLabels() *pb.Labels {
	labels := &pb.Labels{}
	for _, label := range [][2]string{{"Z", "1"}, {"k", "1"}, {"k", "1"}, {"k", "2"}} {
		labels.Labels = append(labels.Labels, &pb.Label{Key: &label[0], Value: &label[1]})
	}
	return labels
}

// forSpecimens asks about each specimen, one with repeated labels and one with
// empty fields, so that an answer must keep them all. input returns nil to pass one over.
func forSpecimens(input func(*pb.Resource) cases.Object) []question {
	labelled := scalar("gpus", 2)
	labelled.Reservations = []*pb.Resource_ReservationInfo{{Type: dynamic.Enum(), Role: proto.String("db"), Labels: repeatedLabels()}}
	hollow := scalar("disk", 64)
	hollow.Disk = &pb.Resource_DiskInfo{}
	hollow.Reservations = []*pb.Resource_ReservationInfo{{Type: dynamic.Enum(), Role: proto.String("db"), Principal: proto.String(""), Labels: &pb.Labels{}}}
	var questions []question
	for _, specimen := range append(specimens(), labelled, hollow) {
		if asked := input(specimen); asked != nil {
			questions = append(questions, question{"fields", asked})
		}
	}
	return questions
}

func pushQuestions() []question {
	reservation := &pb.Resource_ReservationInfo{
		Type: dynamic.Enum(), Role: proto.String("db/eu/fast/a/b"), Principal: proto.String(""), Labels: repeatedLabels(),
	}
	return forSpecimens(func(specimen *pb.Resource) cases.Object {
		return cases.Object{"a": cases.Encode(listOf(specimen)), "reservation": cases.Encode(reservation)}
	})
}

func shrinkQuestions() []question {
	return forSpecimens(func(specimen *pb.Resource) cases.Object {
		if specimen.Scalar == nil {
			return nil
		}
		return cases.Object{"resource": cases.Encode(specimen), "to": cases.Encode(1)}
	})
}

func convertQuestions() []question {
	return forSpecimens(func(specimen *pb.Resource) cases.Object { return cases.Object{"resource": cases.Encode(specimen)} })
}

func formatQuestions() []question {
	questions := forSpecimens(func(specimen *pb.Resource) cases.Object {
		if !cases.IsUsual(specimen) {
			return nil
		}
		// Mesos prints neither of these.
		specimen.ProviderId = nil
		if source := specimen.GetDisk().GetSource(); source != nil {
			source.Metadata = nil
		}
		return cases.Object{"a": cases.Encode(listOf(specimen))}
	})
	items := set("zones", slices.Sorted(slices.Values(oddNames))...)
	questions = append(questions, question{"items", cases.Object{"a": cases.Encode(listOf(items))}})
	for _, amount := range oddAmounts {
		questions = append(questions, question{"amount", cases.Object{"a": cases.Encode(listOf(scalar("mem", amount)))}})
	}
	return questions
}

func quantitiesOfQuestions() []question {
	questions := forSpecimens(func(specimen *pb.Resource) cases.Object {
		return cases.Object{"a": cases.Encode(listOf(specimen, specimen)), "quantities": cases.Encode("disk:65")}
	})
	var named []*pb.Resource
	for i, name := range oddNames {
		named = append(named, scalar(name, float64(i+1)))
	}
	return append(questions, question{"names", cases.Object{"a": cases.Encode(named), "quantities": cases.Encode("A:1")}})
}
