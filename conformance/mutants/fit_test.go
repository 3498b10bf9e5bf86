package mutants

var fitBugs = []bug{
	{"the unreserved goes first", template + "offer_layout.go", "int(b.depth - a.depth)", "int(a.depth - b.depth)", "FitOrder"},
	{"the unreserved wins a policy's tie", template + "fitting.go", "int(b.depth - a.depth)", "int(a.depth - b.depth)", "FitOrder"},
	{"a shared volume is used up", template + "fitting.go", "c.plain || !e.kind.isShared()", "c.plain || e.kind != nil", "FitAgainstBruteForce"},
	{"revocable resources are taken unasked", template + "fitting.go", "k.isRevocable() && !n.revocable:", "k.isRevocable() && n.oneDisk:", "FitAgainstBruteForce"},
	{"another role's reservation is taken", template + "fitting.go", ", !c.reached:", ":", "FitSaysWhyNot"},
	{"a port is taken twice", template + "fitting_members.go", "i+1 < len(needs)", "i < 0", "Fit"},
	{"a MOUNT disk is cut", template + "fitting_disks.go", "if disk.IsDivisible() {", "if !disk.IsShared() {", "FitAgainstBruteForce"},
	{"v1 alone picks a port too many", "sdk/v1/fitting_quick.go", "list[1].Begin + count - 1", "list[1].Begin + count", "FitIsTheSameByEitherWay"},
	{"a shared volume is resized", template + "check_rules.go", "case volume.IsShared():", "case volume.IsShared() && by < 0:", "CheckerVolumes"},
}
