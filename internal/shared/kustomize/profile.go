package kustomize

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
)

// Profile says what one tool needs of its builds. The builder leaves the rest out
// wherever that cannot change the result.
type Profile struct {
	// Tool names the tool in messages, and Command is how its users run a build.
	Tool, Command string
	// RunsCommand is set for a tool that runs `kustomize build`. That reads the top file strictly, and may have
	// helmCharts and other plugins enabled. They never run here: the build lacks what they make.
	RunsCommand bool
	// Kinds are the kinds of objects that can affect a release.
	Kinds []Kind
	// ValuesKey is the key in a release's spec that holds its chart's values.
	ValuesKey string
	// ReleaseFields are the fields of a release's spec that the tool reads from an identity
	// build. Of a field that lists fields of its own, it reads no others.
	ReleaseFields map[string][]string
}

// Kind is a kind of object that a tool needs.
type Kind struct {
	// API is the apiVersion up to its slash.
	API, Kind string
	// Name, if set, is that of the only such object that is needed. An identity build does not patch it.
	Name string
	// Own is set for the tool's own kinds, whose spec is always built. Release is set for those of them that declare a release.
	Own, Release bool
	// IdentityFields are the paths that decide the identity of a release.
	IdentityFields [][]string
}

// KindOf returns the kind of an object, or the zero Kind if the tool does not need it.
func (p *Profile) KindOf(meta manifest.Meta) Kind {
	api, _, _ := strings.Cut(meta.APIVersion, "/")
	for i := range p.Kinds {
		if k := &p.Kinds[i]; k.Kind == meta.Kind && k.API == api && (k.Name == "" || k.Name == meta.Name) {
			return *k
		}
	}
	return Kind{}
}

func (p *Profile) needs(meta manifest.Meta) bool { return p.KindOf(meta).Kind != "" }

// patched reports whether an identity build applies the patches for the kind.
func (k Kind) patched() bool { return k.Kind != "" && k.Name == "" }

// valuesPath returns where a release has its chart's values, and nil for any other object.
func (p *Profile) valuesPath(meta manifest.Meta) []string {
	if !p.KindOf(meta).Release {
		return nil
	}
	return []string{"spec", p.ValuesKey}
}
