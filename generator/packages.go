package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// apis are the packages that each version has below its main one, such as
// allot.v1.master in gen/v1/master. The SDKs do not link them.
var apis = []string{"agent", "executor", "master"}

// splitPackage returns the version and the API of a package such as
// allot.v1.master. The API of a main package is empty, and so is the version of
// a package that is not this module's.
func splitPackage(name protoreflect.FullName) (version, api string) {
	rest, isOurs := strings.CutPrefix(string(name), "allot.")
	if !isOurs {
		return "", ""
	}
	version, api, _ = strings.Cut(rest, ".")
	return version, api
}

// checkPackages finds every file that is in a package that the generator does
// not know, or that buf would write to another folder than the package's.
func checkPackages(files []*protogen.File) error {
	var faults []error
	for _, file := range files {
		if err := checkPackage(file); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", file.Desc.Path(), err))
		}
	}
	return errors.Join(faults...)
}

func checkPackage(file *protogen.File) error {
	name := file.Desc.Package()
	version, api := splitPackage(name)
	switch {
	case name == "google.protobuf":
		// These come with the protobuf runtime, and buf writes nothing for them.
		return nil
	case version == "":
		return fmt.Errorf("the generator does not know the package %q: put the file in allot.v0 and allot.v1", name)
	case version != "v0" && version != "v1":
		return fmt.Errorf("the generator does not know the version %s: it pairs v0 with v1, so take any other out of buf.yaml", version)
	case api != "" && !slices.Contains(apis, api):
		return fmt.Errorf("the generator does not know the package %s: add %q to apis in generator/packages.go, in both versions' protos", name, api)
	}
	if want := goPackage(version, api); string(file.GoImportPath) != want {
		return fmt.Errorf("the go_package of package %s must be %s, not %s", name, want, string(file.GoImportPath))
	}
	return nil
}

// goPackage returns the import path of the messages of one package.
func goPackage(version, api string) string {
	return strings.TrimSuffix(module+"/gen/"+version+"/"+api, "/")
}

// apiOf returns the API that a descriptor belongs to, or "" for the main package.
func apiOf(d protoreflect.Descriptor) string {
	_, api := splitPackage(d.ParentFile().Package())
	return api
}

// localName is a descriptor's name within its version, such as Offer or
// master.Call. One of neither version keeps its full name.
func localName(d protoreflect.Descriptor) string {
	version, _ := splitPackage(d.ParentFile().Package())
	return strings.TrimPrefix(string(d.FullName()), "allot."+version+".")
}

// v1Name is the local name that a message or enum of either version has in v1.
func v1Name(d protoreflect.Descriptor) string {
	name := localName(d)
	if version, _ := splitPackage(d.ParentFile().Package()); version != "v0" {
		return name
	}
	for _, renamed := range renamedMessages {
		if isWithin(name, renamed.v0) {
			return renamed.v1 + name[len(renamed.v0):]
		}
	}
	return name
}

// isWithin reports whether name is outer, or is nested in it.
func isWithin(name, outer string) bool {
	return name == outer || strings.HasPrefix(name, outer+".")
}
