package main

import (
	"fmt"
	"io/fs"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

// A protocol is one version's messages and enums. Both maps are keyed by the
// name that v1 uses, such as Offer or master.Call, so one lookup serves both versions.
type protocol struct {
	version  string
	messages map[string]*protogen.Message
	enums    map[string]*protogen.Enum
	// files has the paths of the protos, and of what buf writes for them under gen/.
	files []string
}

// A schema is the two protocols, checked against each other.
type schema struct {
	v0, v1  *protocol
	goNames goNames
}

// goNames maps v1's Go names to v0's, where they differ. It has those of the
// main package alone, since that is all that the template may use.
type goNames struct {
	// declared has the types and constants, which follow "pb." in code.
	declared map[string]string
	// members has the fields and getters.
	members map[string]string
}

func loadSchema(tree fs.FS) (*schema, error) {
	data, err := fs.ReadFile(tree, descriptors)
	if err != nil {
		return nil, fmt.Errorf("%w; run go generate ./... in the module's root", err)
	}
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(data, &set); err != nil {
		return nil, fmt.Errorf("%s: %w", descriptors, err)
	}
	plugin, err := protogen.Options{}.New(&pluginpb.CodeGeneratorRequest{ProtoFile: set.GetFile()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", descriptors, err)
	}
	if err := checkPackages(plugin.Files); err != nil {
		return nil, err
	}
	s := &schema{v0: newProtocol("v0", plugin), v1: newProtocol("v1", plugin)}
	s.goNames, err = pair(s.v0, s.v1)
	if err != nil {
		return nil, err
	}
	if err := checkClasses(s); err != nil {
		return nil, err
	}
	if err := checkCapabilities(s.v1); err != nil {
		return nil, err
	}
	if err := checkConverterNames(s); err != nil {
		return nil, err
	}
	return s, nil
}

func newProtocol(version string, plugin *protogen.Plugin) *protocol {
	p := &protocol{version: version, messages: map[string]*protogen.Message{}, enums: map[string]*protogen.Enum{}}
	for _, file := range plugin.Files {
		if own, _ := splitPackage(file.Desc.Package()); own != version {
			continue
		}
		path := strings.TrimPrefix(file.GeneratedFilenamePrefix, module+"/") + ".pb.go"
		p.files = append(p.files, "proto/"+version+"/"+file.Desc.Path(), path)
		p.add(file.Messages, file.Enums)
	}
	return p
}

func (p *protocol) add(messages []*protogen.Message, enums []*protogen.Enum) {
	for _, e := range enums {
		p.enums[v1Name(e.Desc)] = e
	}
	for _, m := range messages {
		p.messages[v1Name(m.Desc)] = m
		p.add(m.Messages, m.Enums)
	}
}
