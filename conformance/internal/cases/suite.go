// Package cases defines the suites of the conformance protocol: the fields of a
// request and of its answer, the answer that the slow model gives, how a reply
// is judged, and how each is shown to a person. It uses nothing of the SDKs.
package cases

import "slices"

// A Suite is one sort of question.
type Suite struct {
	Name string
	// Recorded says that answers were recorded from Mesos for it.
	Recorded bool

	input, answer []field
	solve         func(*reader) Object
}

// A field is one key of a request or of an answer.
type field struct {
	name string
	valueType
}

var result = field{"result", resourcesType}

// Suites lists every suite, in the order in which they run.
var Suites = []*Suite{
	{
		Name: "algebra", Recorded: true, solve: solveAlgebra,
		input:  []field{{"a", resourcesType}, {"b", resourcesType}},
		answer: []field{{"sum", resourcesType}, {"difference", resourcesType}, {"contains", boolType}, {"equal", boolType}},
	},
	{
		Name: "validate", Recorded: true, solve: solveValidate,
		input:  []field{{"resource", resourceType}},
		answer: []field{{"valid", boolType}},
	},
	{
		Name: "parse", Recorded: true, solve: solveParse,
		input:  []field{{"text", textType}, {"default_role", textType}},
		answer: []field{result, {"agent_flag", boolType}},
	},
	{
		Name: "format", Recorded: true, solve: solveFormat,
		input:  []field{{"a", resourcesType}},
		answer: []field{{"text", textType}},
	},
	{
		Name: "select", Recorded: true, solve: solveSelect,
		input:  []field{{"a", resourcesType}, {"which", textType}, {"role", textType}},
		answer: []field{result},
	},
	{
		Name: "push_reservation", Recorded: true, solve: solvePush,
		input:  []field{{"a", resourcesType}, {"reservation", reservationType}},
		answer: []field{result},
	},
	{
		Name: "apply", Recorded: true, solve: solveApply,
		input:  []field{{"a", resourcesType}, {"operation", operationType}},
		answer: []field{result},
	},
	{
		Name: "shrink", Recorded: true, solve: solveShrink,
		input:  []field{{"resource", resourceType}, {"to", numberType}},
		answer: []field{{"result", resourceType}},
	},
	{
		Name: "convert", Recorded: true, solve: solveConvert,
		input:  []field{{"resource", resourceType}},
		answer: []field{{"current", formattedType}, {"endpoint", formattedType}, {"legacy", formattedType}},
	},
	{
		Name: "find", Recorded: true, solve: solveFind,
		input:  []field{{"a", resourcesType}, {"b", resourcesType}},
		answer: []field{{"found", boolType}},
	},
	{
		Name: "quantities_of", Recorded: true, solve: solveQuantitiesOf,
		input:  []field{{"a", resourcesType}, {"quantities", textType}},
		answer: []field{{"all", amountsType}, {"scalars", amountsType}, {"contains", boolType}},
	},
	{
		Name: "quantities", Recorded: true, solve: solveQuantities,
		input: []field{{"a", textType}, {"b", textType}},
		answer: []field{
			{"sum", amountsType}, {"difference", amountsType}, {"contains", boolType}, {"equal", boolType}, {"text", textType},
		},
	},
	{
		Name: "limits", Recorded: true, solve: solveLimits,
		input:  []field{{"a", textType}, {"b", textType}, {"quantities", textType}},
		answer: []field{{"contains", boolType}, {"equal", boolType}, {"allows", boolType}, {"remaining", amountsType}},
	},
	{
		Name: wire, Recorded: true, solve: solveWire,
		input: []field{{"message", textType}, {"bytes", textType}},
	},
	{
		Name: "capabilities", solve: solveCapabilities,
		input:  []field{{"of", textType}, {"capabilities", capabilitiesType}},
		answer: []field{{"has", namesType}, {"written", capabilitiesType}},
	},
}

// Named returns the suite of that name, or nil.
func Named(name string) *Suite {
	index := slices.IndexFunc(Suites, func(suite *Suite) bool { return suite.Name == name })
	if index < 0 {
		return nil
	}
	return Suites[index]
}
