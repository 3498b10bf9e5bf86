package mutants

const masterDir = template + "mastertest/"

var masterBugs = []bug{
	{"a conversion leaves the agent's total alone", masterDir + "accept.go", "a.total.Sub(consumed).Add(given)", "a.total.Add(sdk.Resources{})", "RecordedAcceptCallsOnMaster"},
	{"a refused operation gives no feedback", masterDir + "operation.go", "if id == nil || isLaunch(outcome.Operation) {", "if id == nil || id.Value != nil {", "RecordedAcceptCallsOnMaster"},
	{"a task's id is free before the acknowledgement", masterDir + "accept.go", "return f.tasks[id] != nil", "return false", "RecordedConversations"},
	{"every framework is aware of partitions", masterDir + "update.go", "return pb.TaskState_TASK_LOST\n}", "return state\n}", "RecordedConversations"},
	{"later heartbeats never come", masterDir + "stream.go", "m.clock.every(heartbeatInterval, s.beat)", "nil", "RecordedConversations"},
	{"offers to a role that was left stay", masterDir + "subscribe.go", "if !slices.Contains(rolesOf(info), o.role) {", "if o.role == \"\" {", "RecordedConversations"},
}
