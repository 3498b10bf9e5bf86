package mutants

var runnerBugs = []bug{
	{"a run that supports nothing passes", "conformance/report.go", "total.Unsupported == total.total()", "total.total() == 0", "Verdicts"},
	{"a known failure never goes stale", "conformance/known.go", "&& !k.used[entry] &&", "&& k.used == nil &&", "Verdicts"},
	{"shrinking stops after one step", "conformance/shrink.go", "failure, shrunk = tried, true", "failure = tried", "RareFaults"},
	{"a list never has a shared volume", "conformance/internal/draw/resource.go", "most = 5", "most = 0", "RareFaults"},
	{"any error is the right answer", "conformance/internal/cases/case.go", "c.Want.failed() == reply.failed()", "reply.failed()", "./conformance/internal/cases Judge"},
}
