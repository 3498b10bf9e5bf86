package mutants

// These faults are ones that a scheduler has had, and only the simulation is asked to find them.
const (
	decides      = "internal/reconcile/"
	bySimulation = "./" + template + "simtest ManySeeds"
)

var simulationBugs = []bug{
	{"a volume at var/data is not refused", placement + "stateful.go", `case hasSlash && image.Name == "":`, `case hasSlash && image.Name == "?":`, bySimulation},
	{"a lost REVIVE is not repeated", decides + "decide_framework.go", "case s.isSuppressed || s.revive.isDue(now):", "case s.isSuppressed:", bySimulation},
	{"the offers of a lost ACCEPT stay held", decides + "event_launch.go", "s.declineSoon(run.Offers, now)", "s.declineSoon(nil, now)", bySimulation},
	{"a lost KILL is not repeated", decides + "decide_task.go", "\t\tif run.ask.isDue(now) {\n\t\t\tp.Kill", "\t\tif run.ask.count == 0 {\n\t\t\tp.Kill", bySimulation},
	{"a deposed scheduler acts on its old records", placement + "store.go", "current.Hash == want:", "current.Hash == want || stored != nil:", bySimulation},
	{"a crashing task is not backed off from", decides + "event_launch.go", "doubled(t.Spec.Backoff, t.Ends, t.Spec.MaxBackoff)", "t.Spec.Backoff", bySimulation},
	{"a change takes down every replica", decides + "decide_group.go", "case !t.mayStop():", "case !t.mayStop() && cause == CauseWindow:", bySimulation},
	{"a mistyped size shrinks a volume", placement + "scheduler_tasks.go", "\ttask.Attempt = 0\n", "\ttask.Attempt = 0\n\tfor i := range task.Volumes {\n\t\ttask.Volumes[i].MayShrink = true\n\t}\n", bySimulation},
	{"a claim does not count while its task is down", placement + "scheduler_census.go", "if t.KeepsClaim() && t.Claim != nil &&", "if t.KeepsClaim() && t.Claim != nil && t.Run != nil &&", bySimulation},
	{"a gang starts again without its finished member", decides + "decide_group.go", "if startsAgain && gang.count(exhausted) == 0 {", "if startsAgain && gang.count(exhausted) < 0 {", bySimulation},
	{"launch ids start over after a lost Store", decides + "session.go", "max(s.Framework.Attempts, now.UnixMilli())", "max(s.Framework.Attempts, 0)", bySimulation},
	{"a volume under a new agent id is not taken", decides + "event_claim.go", "if run != nil && run.AgentID != seen.AgentID {", "if run != nil && run.AgentID == \"\" {", bySimulation},
	{"a replaced task's reservation is forgotten", decides + "event_author.go", "\t\ts.Free(*t.Claim)\n", "\t\ts.setClaim(t, nil)\n", bySimulation},
	{"an edit runs a finished job again", decides + "event_author.go", `if t.Finished != "" && !spec.Once {`, `if t.Finished != spec.Definition {`, bySimulation},
}
