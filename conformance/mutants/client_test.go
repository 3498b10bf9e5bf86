package mutants

func init() { groups["client"] = clientBugs }

var clientBugs = []bug{
	{"a redirect falls to http", "client/address.go", "scheme := e.scheme\n", "scheme := \"http\"\n", "./client TestFollow"},
	{"credentials follow any redirect", "client/credentials.go", "if id.authorization == \"\" {", "if id.authorization != \"-\" {", "./client CredentialsGoOnly"},
	{"a change that may have arrived is repeated", "client/operator.go", "if isAnswer(err) || errors.Is(err, ErrUncertain) {", "if isAnswer(err) && !errors.Is(err, ErrUncertain) {", "./client AReadIsRepeated"},
	{"a takeover is missed behind a refusal", "client/subscription.go", "s.stream.awaitError(errorPatience)", "s.stream.awaitError(0)", "./client OutrunsATakeover"},
	{"a leader that was started again is read", "client/leader.go", "after.GetId() != before.GetId()", "after == nil", "./client ReadStartsOver"},
	{"a deposed scheduler saves", "zookeeper/election.go", "Path: t.seat, Version: -1}}", "Path: t.electionPath(), Version: -1}}", "./zookeeper TheFenceAlone"},
	{"an unfinished save stays in the way", "zookeeper/store.go", " || number >= s.head.Next)", ")", "./zookeeper CutShort"},
}
