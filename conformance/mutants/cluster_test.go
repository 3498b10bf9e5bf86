package mutants

const cluster = template + "cluster/"

var clusterBugs = []bug{
	{"a flat dump's doubt is ignored", cluster + "bounds.go", "a.recharge(not(usable), usable)", "_ = usable", "./sdk/v1/cluster HasBounds"},
	{"the upper bound is the lower", cluster + "bounds.go", "a.recharge(usable, not(usable))", "_ = usable", "./sdk/v1/cluster HasBounds"},
	{"an inactive agent takes tasks", cluster + "capacity_agents.go", "if !agent.IsActive() {", `if agent.ID == "" {`, "./sdk/v1/cluster Capacity"},
	{"old quota has no limit", cluster + "dump_roles.go", "len(configs) == 0 &&", "len(configs) < 0 &&", "./sdk/v1/cluster OldQuota"},
	{"a task leaves its volume behind", cluster + "move.go", "case resource.IsPersistentVolume():", "case resource.IsShared():", "./sdk/v1/cluster WithAVolume"},
	{"a task moves to an agent without its port", cluster + "move.go", "case m.isAnyPort(span, agents):", "case agents > 0:", "./sdk/v1/cluster ByOneRule"},
	{"quota does not lower the count", cluster + "capacity_quota.go", "if spending.isWithin(budget) {", "if spending.tasks >= 0 {", "./sdk/v1/cluster Agree"},
	{"what is in doubt is free", cluster + "doubt.go", "a.Unattributed = a.Unattributed.Add(resources.NonShared())", "", "./sdk/v1/cluster NeverFree"},
	{"a batch has an agent that took its tasks", cluster + "drain.go", "if h.tookIn == batch {", "if h.tookIn < 0 {", "./sdk/v1/cluster CarriedOut"},
}
