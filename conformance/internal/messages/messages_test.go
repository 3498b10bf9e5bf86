package messages

import "testing"

func TestNew(t *testing.T) {
	for _, test := range []struct {
		version, name, want string
		inMesos             bool
	}{
		{"v0", "AgentInfo.Capability", "allot.v0.SlaveInfo.Capability", true},
		{"v1", "Call", "allot.v1.Call", true},
		{"v0", "executor.Call", "allot.v0.executor.Call", true},
		{"v1", "agent.Response.ReadFile", "allot.v1.agent.Response.ReadFile", true},
		{"v1", "agent.Call.UpdateContainerMemoryLimit", "allot.v1.agent.Call.UpdateContainerMemoryLimit", false},
		{"v1", "PlanSnapshot", "allot.v1.PlanSnapshot", false},
	} {
		descriptor := New(test.version, test.name).ProtoReflect().Descriptor()
		if string(descriptor.FullName()) != test.want || InMesos(descriptor) != test.inMesos {
			t.Errorf("%+v: got %s, and InMesos says %v", test, descriptor.FullName(), InMesos(descriptor))
		}
	}
	if got := New("v0", "APIResult"); got != nil {
		t.Errorf("v0 has %T", got)
	}
}
