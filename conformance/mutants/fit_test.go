package mutants

var fitBugs = []bug{
	{"the unreserved goes first", template + "fit_offer_index.go", "int(b.depth - a.depth)", "int(a.depth - b.depth)", "FitOrder"},
	{"the unreserved wins a policy's tie", template + "fit_general.go", "int(b.depth - a.depth)", "int(a.depth - b.depth)", "FitOrder"},
	{"a shared volume is used up", template + "fit_general.go", "c.ordinary || !left.kind.isShared()", "c.ordinary || left.kind != nil", "FitAgainstBruteForce"},
	{"revocable resources are taken unasked", template + "fit_general.go", "k.isRevocable() && !n.revocable:", "k.isRevocable() && n.oneDisk:", "FitAgainstBruteForce"},
	{"another role's reservation is taken", template + "fit_general.go", "case !c.allocatable:", "case !c.allocatable && n.oneDisk:", "FitSaysWhyNot"},
	{"a port is taken twice", template + "fit_general_members.go", "i+1 < len(needs)", "i < 0", "Fit"},
	{"a MOUNT disk is cut", template + "fit_general_disks.go", "if disk.IsDivisible() {", "if !disk.IsShared() {", "FitAgainstBruteForce"},
	{"v1 alone picks a port too many", "sdk/v1/fit_quick.go", "list[1].Begin + count - 1", "list[1].Begin + count", "FitIsTheSameByEitherWay"},
	{"a large offer gives a port twice", template + "fit_large.go", "piece.Begin += p.part", "_ = p.part", "./sdk/v1 LargeOffers"},
	{"a shared volume is resized", template + "operation_check_resize.go", "if volume.IsShared() {", "if volume.IsEmpty() {", "RecordedAcceptCalls"},
	{"a resized volume is used at once", template + "operation_check_resize.go", "call.remaining.Sub(step.given)", "call.remaining.Sub(step.consumed)", "RecordedAcceptCalls"},
	{"a group has one task id twice", template + "operation_check_launch.go", "seen[task.id()] = true", "seen[task.id()] = false", "RecordedAbortsAreRefused"},
	{"an offer forgets that a volume is in use", template + "operation_offer.go", "call.volumes.use(history.inUse)", "call.volumes.learn(history.inUse)", "./sdk/v1 OfferApplyHasTheMastersRules"},
}
