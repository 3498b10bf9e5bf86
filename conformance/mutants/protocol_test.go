package mutants

var protocolBugs = []bug{
	// The messages.
	{"a grace period keeps its bytes", "internal/wire/versions/rewrite.go", "case IsDuration(field):", "case IsDuration(field) && len(data) == 0:", "./conformance/protocol GracePeriod"},
	{"every Call is one message", "internal/wire/versions/versions.go", `if apiMessages[lastPart+"."+outer] {`, `if apiMessages[outer] {`, "./conformance/protocol CallsOfTwoAPIs"},
	{"a master refuses a negative count", "internal/wire/mesosjson/cast.go", "return uint64(signed), true", "return uint64(signed), false", "RecordedLaunches"},

	// The checker.
	{"a health check needs its type in a LAUNCH", template + "operation_check_health.go", "case check == nil || isSet(check.Type):", "case check == nil || !isSet(check.Type):", "RecordedLaunches"},
	{"a volume may have no origin", template + "operation_check_container.go", "case origins != 1:", "case origins > 1:", "RecordedLaunches"},
	{"a secret may hold a null byte", template + "operation_check_container.go", "GetData(), 0) >= 0", "GetData(), 1) >= 0", "RecordedLaunches"},
	{"executors may differ in their user", template + "operation_check_equal.go", "a.GetUser() == b.GetUser() &&", "", "./sdk/v1 ExecutorsAreCompared"},
}
