// Package cases defines the suites of the conformance protocol: the fields of a
// request and of its answer, the answer that the slow model gives, how a reply
// is judged, and how each is shown to a person. It uses nothing of the SDKs.
package cases

import "slices"

// A Suite is one sort of question.
type Suite struct {
	Name string

	recordings    []recording
	input, answer []field
	solve         func(*reader) Object
}

// HasModel reports whether the slow model answers the suite, so that cases can be generated and shrunk.
func (s *Suite) HasModel() bool { return s.solve != nil }

// A field is one key of a request or of an answer.
type field struct {
	name string
	valueType
}

var result = field{"result", resourcesType}

// Suites lists every suite, in the order in which they run.
var Suites = []*Suite{
	{
		Name: "algebra", recordings: inResources("algebra"), solve: solveAlgebra,
		input:  []field{{"a", resourcesType}, {"b", resourcesType}},
		answer: []field{{"sum", resourcesType}, {"difference", resourcesType}, {"contains", boolType}, {"equal", boolType}},
	},
	{
		Name: "validate", recordings: inResources("validate"), solve: solveValidate,
		input:  []field{{"resource", resourceType}},
		answer: []field{{"valid", boolType}},
	},
	{
		Name: "parse", recordings: inResources("parse"), solve: solveParse,
		input:  []field{{"text", textType}, {"default_role", textType}},
		answer: []field{result, {"agent_flag", boolType}},
	},
	{
		Name: "format", recordings: inResources("format"), solve: solveFormat,
		input:  []field{{"a", resourcesType}},
		answer: []field{{"text", textType}},
	},
	{
		Name: "select", recordings: inResources("select"), solve: solveSelect,
		input:  []field{{"a", resourcesType}, {"which", textType}, {"role", textType}},
		answer: []field{result},
	},
	{
		Name: "push_reservation", recordings: inResources("push_reservation"), solve: solvePush,
		input:  []field{{"a", resourcesType}, {"reservation", reservationType}},
		answer: []field{result},
	},
	{
		Name: "apply", recordings: inResources("apply"), solve: solveApply,
		input:  []field{{"a", resourcesType}, {"operation", operationType}},
		answer: []field{result},
	},
	{
		Name: "shrink", recordings: inResources("shrink"), solve: solveShrink,
		input:  []field{{"resource", resourceType}, {"to", numberType}},
		answer: []field{{"result", resourceType}},
	},
	{
		Name: "convert", recordings: inResources("convert"), solve: solveConvert,
		input:  []field{{"resource", resourceType}},
		answer: []field{{"current", formattedType}, {"endpoint", formattedType}, {"legacy", formattedType}},
	},
	{
		Name: "find", recordings: inResources("find"), solve: solveFind,
		input:  []field{{"a", resourcesType}, {"b", resourcesType}},
		answer: []field{{"found", boolType}},
	},
	{
		Name: "quantities_of", recordings: inResources("quantities_of"), solve: solveQuantitiesOf,
		input:  []field{{"a", resourcesType}, {"quantities", textType}},
		answer: []field{{"all", amountsType}, {"scalars", amountsType}, {"contains", boolType}},
	},
	{
		Name: "quantities", recordings: inResources("quantities"), solve: solveQuantities,
		input: []field{{"a", textType}, {"b", textType}},
		answer: []field{
			{"sum", amountsType}, {"difference", amountsType}, {"contains", boolType}, {"equal", boolType}, {"text", textType},
		},
	},
	{
		Name: "limits", recordings: inResources("limits"), solve: solveLimits,
		input:  []field{{"a", textType}, {"b", textType}, {"quantities", textType}},
		answer: []field{{"contains", boolType}, {"equal", boolType}, {"allows", boolType}, {"remaining", amountsType}},
	},
	{
		Name: wire, recordings: inResources(wire), solve: solveWire,
		input: []field{{"message", textType}, {"bytes", textType}, {v0Bytes, textType}},
	},
	{
		Name: "capabilities", solve: solveCapabilities,
		input:  []field{{"of", textType}, {"capabilities", capabilitiesType}},
		answer: []field{{"has", namesType}, {"written", capabilitiesType}},
	},
	acceptSuite,
}

// Named returns the suite of that name, or nil.
func Named(name string) *Suite {
	index := slices.IndexFunc(Suites, func(suite *Suite) bool { return suite.Name == name })
	if index < 0 {
		return nil
	}
	return Suites[index]
}
