package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

func wantFailure(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func TestCommittedOutputIsFresh(t *testing.T) {
	if err := run("..", settings{check: true}); err != nil {
		t.Error(err)
	}
}

func TestStaleOutputFails(t *testing.T) {
	c := protosOnly(t)
	fresh := c.generated("sdk/v0/small.go")
	c.Replace("sdk/v0/small.go", "limit = 1", "limit = 2")
	c.Must(os.Remove(c.Path("sdk/v1/small.go")))
	c.Write("sdk/v1/leftover.go", "// "+header("nowhere")+"\n\npackage sdk\n")
	wantFailure(t, c.check(), "go generate", "sdk/v0/small.go", "sdk/v1/small.go", "sdk/v1/leftover.go")

	if again := c.generated("sdk/v0/small.go"); again != fresh {
		t.Errorf("the edit survived generation:\n%s", again)
	}
	c.Must(c.check())

	c.Replace(templateDir+"/small.go", "limit = 1", "limit = 2")
	wantFailure(t, c.check(), "sdk/v0/small.go", "sdk/v1/small.go")
}

func TestEmptySDKComesBack(t *testing.T) {
	c := copyModuleForBuf(t)
	c.Must(os.RemoveAll(c.Path("sdk")))
	c.Must(os.RemoveAll(c.Path(suiteV0Dir)))
	c.Must(os.Remove(c.Path(templateDir + "/capabilities_gen.go")))
	c.Must(c.regenerate())
	c.wantCommitted("sdk", suiteV0Dir, templateDir)
}

func TestBadInputStopsGeneration(t *testing.T) {
	addField := stringField("shade", 99)
	type edit = func(*descriptorpb.DescriptorProto)
	for name, bad := range map[string]struct {
		messages []string
		edit     edit
		want     []string
	}{
		"a field in one version": {[]string{"v0.Offer"}, addField, []string{"Offer.shade = 99 is only in v0", "generator/differences.go"}},
		"a renamed field": {
			[]string{"v0.Label"}, func(m *descriptorpb.DescriptorProto) { m.Field[0].Name = proto.String("name") },
			[]string{"Label.key = 1 is named name in v0"},
		},
		"another type": {
			[]string{"v1.Label"}, func(m *descriptorpb.DescriptorProto) {
				m.Field[1].Type = descriptorpb.FieldDescriptorProto_TYPE_BOOL.Enum()
			},
			[]string{"Label.value is optional bool in v1 but optional string in v0"},
		},
		"a capability in one version": {
			[]string{"v1.MasterInfo.Capability"}, addEnumValue("TIME_TRAVEL"), []string{"TIME_TRAVEL = 99 is only in v1"},
		},
		"a listed difference that is gone": {
			[]string{"v0.SlaveInfo"},
			func(m *descriptorpb.DescriptorProto) {
				m.Field = slices.DeleteFunc(m.Field, func(f *descriptorpb.FieldDescriptorProto) bool { return f.GetName() == "checkpoint" })
			},
			[]string{"SlaveInfo.checkpoint is listed as a difference but is none"},
		},
		"an unclassed field": {[]string{"v0.Resource", "v1.Resource"}, addField, []string{"Resource.shade is not classed", "generator/classes.go"}},
		"an unclassed field, deep down": {
			[]string{"v0.Resource.DiskInfo.Source", "v1.Resource.DiskInfo.Source"}, addField, []string{"Source.shade is not classed"},
		},
		"an API's field in one version": {[]string{"v1.master.Call"}, addField, []string{"master.Call.shade = 99 is only in v1"}},
		"a field that v0 must not rename": {
			[]string{"v0.master.Event.AgentRemoved"}, func(m *descriptorpb.DescriptorProto) { m.Field[0].Name = proto.String("slave_id") },
			[]string{"master.Event.AgentRemoved.agent_id = 1 is named slave_id in v0"},
		},
		"a duration that is none": {
			[]string{"v0.master.Call.DrainAgent"}, func(m *descriptorpb.DescriptorProto) { m.Field[1].TypeName = proto.String(".allot.v0.TimeInfo") },
			[]string{"max_grace_period is optional google.protobuf.Duration in v1 but optional TimeInfo in v0"},
		},
		"another default for an enum": {
			[]string{"v0.ContainerInfo"}, func(m *descriptorpb.DescriptorProto) { slices.Reverse(m.EnumType[0].Value) },
			[]string{"ContainerInfo.Type begins with DOCKER in v1 but MESOS in v0"},
		},
		"two messages with one converter": {
			[]string{"v0.Offer", "v1.Offer"},
			func(m *descriptorpb.DescriptorProto) {
				m.NestedType = append(m.NestedType, &descriptorpb.DescriptorProto{Name: proto.String("Filters")})
			},
			[]string{"Offer.Filters and OfferFilters would both have the converter OfferFiltersToV0"},
		},
		"a capability named like a method": {
			[]string{"v0.MasterInfo.Capability", "v1.MasterInfo.Capability"}, addEnumValue("PROTO"), []string{"that name is taken"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := protosOnly(t)
			for _, message := range bad.messages {
				c.editMessage(message, bad.edit)
			}
			wantFailure(t, c.regenerate(), bad.want...)
		})
	}
}

// addEnumValue returns an edit that adds a value to the first enum of a message.
func addEnumValue(name string) func(*descriptorpb.DescriptorProto) {
	return func(m *descriptorpb.DescriptorProto) {
		m.EnumType[0].Value = append(m.EnumType[0].Value, &descriptorpb.EnumValueDescriptorProto{Name: &name, Number: proto.Int32(99)})
	}
}

func TestBrokenTemplateWritesNothing(t *testing.T) {
	c := protosOnly(t)
	before := c.generated("sdk/v1/small.go")
	c.Replace(templateDir+"/small.go", "limit = 1", "limit = 2")
	c.Write(templateDir+"/unfinished.go", "package sdk\n\nfunc {")
	wantFailure(t, c.regenerate(), templateDir+"/unfinished.go:3:")
	if after := c.Read("sdk/v1/small.go"); after != before {
		t.Errorf("a failed run wrote:\n%s", after)
	}
}

func TestNewCapabilityReachesBothSDKs(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v0.SlaveInfo.Capability", addEnumValue("GPU_SLICING"))
	c.editMessage("v1.AgentInfo.Capability", addEnumValue("GPU_SLICING"))
	wantText(t, c.generated("sdk/v0/capabilities_gen.go"), "\tGPUSlicing bool", "SlaveInfo_Capability_GPU_SLICING")
	wantText(t, c.Read("sdk/v1/capabilities_gen.go"), "\tGPUSlicing bool", "AgentInfo_Capability_GPU_SLICING")
}

func TestARenamedCapabilityGivesBothSDKsOneStruct(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.MasterInfo.Capability", func(m *descriptorpb.DescriptorProto) { m.EnumType[0].Value[3].Name = proto.String("QUOTA_LIMITS") })
	addLine(t, &renamedValues, rename{v1: "QUOTA_LIMITS", v0: "QUOTA_V2"})
	wantText(t, c.generated("sdk/v0/capabilities_gen.go"), "// v0 calls it QUOTA_V2.", "\tQuotaLimits bool", "MasterInfo_Capability_QUOTA_V2:\n\t\t\tc.QuotaLimits = true")
	wantText(t, c.Read("sdk/v1/capabilities_gen.go"), "// v0 calls it QUOTA_V2.", "\tQuotaLimits bool", "MasterInfo_Capability_QUOTA_LIMITS")
}

func TestAnUnknownPackageStopsGeneration(t *testing.T) {
	for _, bad := range []struct{ name, folder, want string }{
		{"allot.v2", "v2", "does not know the version v2"},
		{"allot.v1.billing", "v1/billing", `add "billing" to apis in generator/packages.go`},
		{"acme", "acme", `does not know the package "acme"`},
		{"allot.v1.master", "v1/elsewhere", "must be " + module + "/gen/v1/master"},
	} {
		c := protosOnly(t)
		c.editDescriptors(func(set *descriptorpb.FileDescriptorSet) {
			options := &descriptorpb.FileOptions{GoPackage: proto.String(module + "/gen/" + bad.folder)}
			set.File = append(set.File, &descriptorpb.FileDescriptorProto{Name: proto.String("new.proto"), Package: &bad.name, Options: options})
		})
		written := "gen/" + bad.folder + "/new.pb.go"
		c.create(written, "package theirs\n")
		wantFailure(t, c.regenerate(), "new.proto: ", bad.want)
		wantText(t, c.Read(written), "package theirs")
	}
}

func TestTheTemplateCannotLinkAnAPIOrShadowARenamedField(t *testing.T) {
	c := protosOnly(t)
	c.Write(templateDir+"/bad.go", "package sdk\n\nimport _ \""+module+"/gen/v1/master\"\n\ntype T struct{ AgentId string }\n")
	wantFailure(t, c.regenerate(), "bad.go:3:8: the SDKs must not link", "bad.go:5:16: AgentId is also a field that v0 calls SlaveId")
}
