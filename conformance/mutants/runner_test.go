package mutants

var runnerBugs = []bug{
	{"a run that supports nothing passes", "conformance/report.go", "total.Unsupported == total.total()", "total.total() == 0", "Verdicts"},
	{"a known failure never goes stale", "conformance/known.go", "|| k.used[entry] {", "|| k.used != nil {", "Verdicts"},
	{"shrinking stops after one step", "conformance/shrink.go", "failure, shrunk = tried, true", "failure = tried", "RareFaults"},
	{"a list never has a shared volume", "conformance/internal/draw/resource.go", "most = 5", "most = 0", "RareFaults"},
	{"a named suite may be declined", "conformance/run.go", "Required: len(r.options.Suites) > 0", "Required: false", "Verdicts"},
	{"a run leaves out the systematic cases", "conformance/source.go", "draw.Systematic(suite, o.Case)", `draw.Systematic(suite, "none")`, "SDKsPassGenerated"},
	{"no pair has an empty field", "conformance/internal/twin/twin.go", "absent.pair(field, Empty,", "present.pair(field, Empty,", "WrongPrograms"},
	{"lines of cases that did not run are lost", "conformance/known.go", "(ranGenerated || !generated)", "(ranGenerated || generated)", "UpdateKnownFailures"},
	{"any error is the right answer", "conformance/internal/cases/case.go", "c.Want.failed() == reply.failed()", "reply.failed()", "./conformance/internal/cases Judge"},
}
