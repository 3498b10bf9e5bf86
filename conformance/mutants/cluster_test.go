package mutants

const cluster = template + "cluster/"

var clusterBugs = []bug{
	{"a flat dump's doubt is ignored", cluster + "bounds.go", "charges.move(not(usable), usable)", "_ = usable", "./sdk/v1/cluster HasBounds"},
	{"the upper bound is the lower", cluster + "bounds.go", "charges.move(usable, not(usable))", "_ = usable", "./sdk/v1/cluster HasBounds"},
}
