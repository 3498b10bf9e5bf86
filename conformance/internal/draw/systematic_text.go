package draw

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/conformance/internal/cases"
	pb "github.com/allot/allot/gen/v1"
)

// oddNames come in another order by locale, by number, without case, by UTF-16
// or with their amounts attached than they do by bytes. Some are alike but for
// case or an accent's encoding, and two mean something to a JavaScript object.
var oddNames = []string{
	"b", "B", "a", "_a", "a-b", "a.b", "a_b", "a10", "a9", "ab", "10", "9", "z",
	"\u00e9", "e\u0301", "\uff5e", "\U0001f600", "constructor", "__proto__",
}

// oddNumbers are valid, though a reader of JSON, of integers or of octal may think otherwise.
var oddNumbers = []string{"+2", ".5", "5.", "010", "1E3", "1e+3", "1e-3", "2.50000", "0.0", "0.0006"}

// notNumbers begin with a number, or are one to the reader of some language.
var notNumbers = []string{
	"1x", "1.5x", "1 x", "1f", "1d", "1L", "1Gi", "500m", "1%", "1e", "1e+", "1.2.3", "1,5", "1-2", "1/2", "1:2",
	"x1", "0x10", "", ".", "+", "--1", "+-1", "-0.001", "inf", "Infinity", "NaN", "1e999", "true", "null",
}

// A namedText is a list of amounts, valid or not, that the flag form could also hold.
type namedText struct{ name, text string }

func amountsTexts() []namedText {
	var texts []namedText
	var entries []string
	for i, name := range oddNames {
		entries = append(entries, fmt.Sprint(name, ":", i+1))
	}
	texts = append(texts, namedText{"names", strings.Join(entries, ";")})
	for _, number := range oddNumbers {
		texts = append(texts, namedText{"number", "a:" + number})
	}
	for _, amount := range oddAmounts {
		texts = append(texts, namedText{"number", "a:" + string(cases.Encode(amount))})
	}
	for _, number := range notNumbers {
		texts = append(texts, namedText{"malformed", "a:" + number})
	}
	for _, text := range []string{"a", "a=1", "a 1", "a:1,b:2", "a:1 b:2", "a:1;b"} {
		texts = append(texts, namedText{"malformed", text})
	}
	for _, text := range []string{" a : 1 ; b : 2 ", "a:1;", ";a:1;;b:2", "a:1;a:1", "a:0;a:1", "a:0.0006;a:0.0006"} {
		texts = append(texts, namedText{"entries", text})
	}
	return texts
}

// inEachPlace puts each text in each of a request's fields in turn, beside plain
// ones that are large enough for any amount to show in what remains.
func inEachPlace(fields ...string) []question {
	var questions []question
	for _, text := range amountsTexts() {
		for _, place := range fields {
			input := cases.Object{}
			for _, field := range fields {
				input[field] = cases.Encode("a:200000000;b:2")
			}
			input[place] = cases.Encode(text.text)
			questions = append(questions, question{text.name, input})
		}
	}
	return questions
}

func quantitiesQuestions() []question { return inEachPlace("a", "b") }

func limitsQuestions() []question { return inEachPlace("a", "b", "quantities") }

func parseQuestions() []question {
	flag := func(text string) cases.Object {
		return cases.Object{"text": cases.Encode(text), "default_role": cases.Encode("*")}
	}
	questions := forSpecimens(func(specimen *pb.Resource) cases.Object { return flag(string(cases.Encode(listOf(specimen)))) })
	for _, text := range amountsTexts() {
		questions = append(questions, question{text.name, flag(text.text)})
	}
	for _, text := range []string{"a:[1-2x]", "a:[1x-2]", "a:[1-2]x", "a:[1.5-2]", "a:[1-]", "a:[1-2-3]", "a:{b", "a(db:1"} {
		questions = append(questions, question{"malformed", flag(text)})
	}
	for _, text := range []string{"a:[9-10]", "a:[010-011]", "a:[1-5,3-9]", "a:{b,B}", "a(db):1;a(DB):1"} {
		questions = append(questions, question{"entries", flag(text)})
	}
	return questions
}

var owners = []string{"framework", "agent", "master"}

// strangeCapabilities returns names that an owner does not have: those of the
// others, one from a newer Mesos, and near misses of its own.
func strangeCapabilities(owner string) []string {
	own := cases.CapabilityNames(owner)
	names := []string{"UNKNOWN", "", "FROM_A_NEWER_MESOS", strings.ToLower(own[0]), own[0] + "_2", own[0][:len(own[0])-1]}
	for _, other := range owners {
		for _, name := range cases.CapabilityNames(other) {
			if !slices.Contains(own, name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// capabilitiesQuestions has each capability alone, so that a program must know them all, and no others.
func capabilitiesQuestions() []question {
	var questions []question
	for _, owner := range owners {
		own := cases.CapabilityNames(owner)
		for _, name := range own {
			questions = append(questions, question{owner + "." + name, capabilitiesOf(owner, name)})
		}
		for _, name := range strangeCapabilities(owner) {
			questions = append(questions, question{owner + "-unknown", capabilitiesOf(owner, name, own[len(own)-1])})
		}
		questions = append(questions,
			question{owner + "-none", capabilitiesOf(owner)},
			question{owner + "-repeated", capabilitiesOf(owner, slices.Concat(own, own)...)},
		)
	}
	return questions
}

func capabilitiesOf(owner string, names ...string) cases.Object {
	capabilities := []cases.Capability{}
	for _, name := range names {
		capabilities = append(capabilities, cases.Capability{Type: name})
	}
	return cases.Object{"of": cases.Encode(owner), "capabilities": cases.Encode(capabilities)}
}
