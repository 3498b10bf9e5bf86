package mutants

var coreBugs = []bug{
	// Shared counts.
	{"the first copy counts two", template + "value_resource.go", "value{n: 1}", "value{n: 2}", "SharedVolumeLaws"},
	{"every copy counts as disk", template + "value_quantities.go", "case e.kind.isShared():", "case e.kind.isShared() && e.n == 1:", "SharedVolumeLaws"},
	{"copies of a MOUNT disk count once", template + "value_quantities.go", "return size * e.n", "return size", "StateMachine$"},
	{"a volume in use is destroyed", template + "operation_apply.go", "step.destroys && !step.consumed.IsEmpty()", "step.destroys && step.consumed.IsEmpty()", "KnownFaults"},
	{"v0 alone sends one message for all copies", "sdk/v0/value_resources.go", "for range e.copies() {", "for range 1 {", "AlgebraLaws"},
	{"v1 alone keeps an entry at zero", "sdk/v1/value_arithmetic.go", "r.number(i) <= o.number(j)", "r.number(i) < o.number(j)", "SharedVolumeLaws"},

	// Identity.
	{"a reservation's labels are not identity", "generator/classes.go", `{"principal", identity}, {"labels", identity}`, `{"principal", identity}, {"labels", carried}`, "IdentityOfEveryField"},
	{"a volume's creator is identity", "generator/classes.go", `{"principal", carried}`, `{"principal", identity}`, "WhatTravels"},
	{"the order of labels matters", "generator/key.go", `name == "Labels"`, `name == "Label_"`, "IdentityOfEveryField"},
	{"size is not identity", template + "value_kind.go", "b = v.appendKey(b)", "_ = v.appendKey(b)", "SharedVolumeLaws"},
	{"every RAW disk is divisible", template + "value_kind.go", "return source.Id != nil", "return false", "IdentityOfEveryField"},
	{"a zero byte ends a key", "internal/value/key/key.go", "s[i] == 0 {", "s[i] == 0 && i < 0 {", "./internal/value/key Sort"},
	{"a role is below its prefix", "internal/value/role/role.go", `== '/'`, `!= 0`, "RecordedSelect"},
	{"a caller's message is kept", template + "value_kind.go", "info = proto.CloneOf(info)", "", "NothingIsShared"},

	// Numbers and members.
	{"amounts round down", "internal/value/fixed/fixed.go", "math.Round(f * One)", "math.Floor(f * One)", "Recorded(Algebra|Validate)"},
	{"sums wrap", "internal/value/fixed/fixed.go", "int64(min(uint64(a)+uint64(b), Max))", "a + b", "DifferencesFromMesos"},
	{"touching spans stay apart", "internal/value/spans/spans.go", " || next.Begin-1 == s.End", "", "AlgebraLaws"},
	{"a cut ends with its first span", "internal/value/spans/spans.go", "continue nextSpan //", "j++\ncontinue nextSpan //", "StateMachine$"},
	{"a sum forgets the sum before it", template + "value_arithmetic.go", "number := r.number(i)", "number := mine[i].n", "HistoryDoesNotShow"},
	{"the accumulator's index goes stale", template + "value_accumulator.go", "a.index[a.entries[last].kind.key] = i", "_ = last", "StateMachine$"},

	// Text, formats and generation.
	{"a stack is flattened", template + "message_format.go", "if len(m.Reservations) > 1 {\n\t\treturn fmt", "if len(m.Reservations) > 9 {\n\t\treturn fmt", "Formats"},
	{"the provider is not printed", template + "text_print.go", "if m.ProviderId != nil {", "if m.ProviderId != nil && m.Disk == nil {", "RoundTrips"},
	{"v0 does not read agent_id", "internal/wire/mesosjson/decode.go", "versions.OtherFieldName(snakeCase(key))", "snakeCase(key)", "OffersInJSON"},
	{"converters drop unknown fields", "internal/wire/recode/recode.go", "UnmarshalOptions{AllowPartial: true}", "UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}", "ConvertersLoseNothing"},
	{"a capability is not read", "generator/capabilities.go", `.Op("=").True())`, `.Op("=").Lit(value.Desc.Name() != "TASK_KILLING_STATE"))`, "^TestCapabilities$"},
	{"kinds are never forgotten", "internal/value/intern/intern.go", "runtime.AddCleanup(v, t.forget, key)", "runtime.KeepAlive(v)", "LabelsComeAndGo/v1"},
}
