package mutants

const cluster = template + "cluster/"

var clusterBugs = []bug{
	{"a flat dump's doubt is ignored", cluster + "bounds.go", "charges.move(not(usable), usable)", "_ = usable", "./sdk/v1/cluster HasBounds"},
	{"the upper bound is the lower", cluster + "bounds.go", "charges.move(usable, not(usable))", "_ = usable", "./sdk/v1/cluster HasBounds"},
	{"an inactive agent takes tasks", cluster + "capacity.go", "if !agent.IsActive() {", `if agent.ID == "" {`, "./sdk/v1/cluster Capacity"},
	{"old quota has no limit", cluster + "dump_roles.go", "len(configs) == 0 &&", "len(configs) < 0 &&", "./sdk/v1/cluster OldQuota"},
	{"a task leaves its volume behind", cluster + "simulate_lost.go", "if resource.IsPersistentVolume() {", "if resource.IsShared() {", "./sdk/v1/cluster WithAVolume"},
}
