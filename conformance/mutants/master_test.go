package mutants

const masterDir = template + "mastertest/"

var masterBugs = []bug{
	{"a conversion leaves the agent's total alone", masterDir + "accept.go", "a.total.Sub(consumed).Add(given)", "a.total.Add(sdk.Resources{})", "RecordedAcceptCallsOnMaster"},
	{"a refused operation gives no feedback", masterDir + "operation.go", "if id == nil || isLaunch(outcome.Operation) {", "if id == nil || id.Value != nil {", "RecordedAcceptCallsOnMaster"},
	{"a task's id is free before the acknowledgement", masterDir + "accept.go", "return f.tasks[id] != nil", "return false", "RecordedConversations"},
	{"every framework is aware of partitions", masterDir + "update.go", "return pb.TaskState_TASK_LOST\n}", "return state\n}", "RecordedConversations"},
	{"later heartbeats never come", masterDir + "stream.go", "m.clock.every(heartbeatInterval, s.beat)", "nil", "RecordedConversations"},
	{"offers to a role that was left stay", masterDir + "subscribe.go", "if !slices.Contains(rolesOf(info), o.role) {", "if o.role == \"\" {", "RecordedConversations"},
	{"a group goes on without its failed member", masterDir + "process.go", "range t.group {", "range t.group[:0] {", "RecordedAgents"},
	{"a command's end outlasts its agent's restart", masterDir + "process.go", "case t.executor == nil && t.agent.process == agentStopped:", "case t.executor == nil && t.killing:", "RecordedAgents"},
	{"the default grace period is none", masterDir + "process_kill.go", "return defaultGracePeriod", "return 0", "./" + masterDir + " GracePeriods"},
	{"health checks have no grace period", masterDir + "process_check.go", "if !h.hasPassed && m.Now().Before(h.graceEnd) {", "if h.graceEnd.IsZero() {", "RecordedAgents"},
	{"a restarted agent keeps what it never read", masterDir + "agent_machine.go", "a.process = agentStopped\n\ta.inbox = nil", "a.process = agentStopped", "RecordedAgents"},
	{"an answer holds back no inverse offer", masterDir + "offer_inverse.go", "n.quietUntil = m.Now().Add(refuse)", "n.quietUntil = m.Now().Add(-refuse)", "RecordedAgents"},
	{"a new weight rescinds nothing", masterDir + "quota.go", "if f.info != nil && !f.removed &&", "if f.info != nil && f.removed &&", "RecordedAgents"},
}
