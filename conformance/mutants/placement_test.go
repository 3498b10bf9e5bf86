package mutants

const placement = template + "placement/"

var placementBugs = []bug{
	{"part of a gang stays", placement + "gang.go", "\t\t\tp.journal.takeBack(mark)\n\t\t\treturn false", "\t\t\t_ = mark\n\t\t\treturn false", "Place(IsLegal|FindsSmallGangs)"},
	{"the search tries one agent for each task", placement + "search.go", "if s.budget <= 0 {\n\t\t\t\treturn false", "if s.budget != 0 {\n\t\t\t\treturn false", "PlaceFindsSmallGangs"},
	{"a larger priority goes first", placement + "place_level.go", "append(levels, byPriority[priority])", "slices.Insert(levels, 0, byPriority[priority])", "PlacePrioritiesAreStrict"},
	{"room that is given back is not found again", "internal/place/packing/index.go", "\tb.entries = slices.Insert(b.entries, position, entry)\n\tb.most.raise(x.free[entry.ID])", "\tb.entries = slices.Insert(b.entries, position, entry)", "./internal/place/packing Index"},
	{"maintenance is ignored", placement + "filter.go", "case !terms.allowMaintenance &&", "case terms.allowMaintenance &&", "PlaceIsLegal"},
	{"a query misses what has changed", "internal/place/packing/query.go", "x.updated[len(x.updated)-missed:]", "x.updated[len(x.updated):]", "./internal/place/packing Index"},
	{"gangs of any size are alike", placement + "gang_class.go", "key = binary.AppendVarint(key, amount)", "_ = amount", "./sdk/v1/placement NoRackHoldsIt"},
	{"racks with the same amounts are alike", placement + "partition.go", "uniform = isUniform(of, s)", "uniform = true", "./sdk/v1/placement RackThatDiffers"},
	{"gangs are taken as they come", "internal/place/packing/gangs.go", "m.costOf(gang) / m.worth[i]", "float64(len(gang) * i)", "./sdk/v1/placement GangsAreChosen"},

	// Stateful tasks.
	{"a missing volume is made anew", placement + "stateful_fit.go", "slices.Contains(r.claim.Volumes, volume.name())", "len(r.claim.Volumes) < 0", "./sdk/v1/placement AMissingVolume"},
	{"another framework's reservation is taken", placement + "stateful_find.go", "resources.Labelled(OwnerLabel, owner).All()", "resources.All()", "./sdk/v1/placement AnotherFrameworks"},
	{"a claim whose launch was dropped is kept", "internal/reconcile/event_claim.go", "|| t.doubt.refused {\n\t\ts.setClaim(t, nil)", "|| t.doubt.refused {\n\t\ts.setClaim(t, t.Claim)", "./sdk/v1/placement ALostAcceptIsNever"},
}
