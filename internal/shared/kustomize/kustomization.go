package kustomize

import (
	"crypto/sha256"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/release"
)

type digest = [sha256.Size]byte

// Kustomization is one kustomization with everything that it names. The top layer of a
// build is its plan. A layer with Err still lists all that could be found.
type Kustomization struct {
	// Dir is the folder in the repository. File is its kustomization file, or
	// empty where Flux generates one.
	Dir, File string
	// Resources are the resources, then the components.
	Resources []Resource
	// Inputs are the patches and other files that the kustomization names.
	Inputs []Input
	Err    *Error

	// name is the folder in the artifact.
	name   string
	file   PathInfo
	parsed *kustomizationFile
	// fields is written, with the fields of the Spec merged in for a top layer.
	fields  *types.Kustomization
	plugins []plugin
	inline  string
	gaps    []release.Gap
	remotes []Remote
	// reachesRemote is set when this layer or one below it has remotes.
	reachesRemote bool
	digest        digest
	// depth counts the layers from this one down.
	depth int
}

// Resource is one resource or component: a file, or a further layer.
type Resource struct {
	// Reference is the entry as it is written.
	Reference     string
	File          PathInfo
	Kustomization *Kustomization
	Component     bool
}

// Input is a file that a kustomization reads for something other than its objects.
type Input struct {
	Reference string
	File      PathInfo
}

// plugin is an item of generators, transformers or validators: inline text, a
// file, or a kustomization that builds the configurations.
type plugin struct {
	Resource
	list pluginList
}

type pluginList int

const (
	generators pluginList = iota
	transformers
	validators
)

// Location returns where the layer's file writes a value, or else the file alone.
func (l *Kustomization) Location(value string) release.Location {
	if value == "" {
		return release.Location{Path: l.File}
	}
	line, column, end := l.parsed.position(value)
	return release.Location{Path: l.File, Line: line, Column: column, EndColumn: end}
}

// TargetedPatches returns the layer's patches that have a target.
func (l *Kustomization) TargetedPatches() []types.Patch {
	var targeted []types.Patch
	for _, list := range [][]types.Patch{l.fields.Patches, l.fields.PatchesJson6902} {
		for _, patch := range list {
			if patch.Target != nil {
				targeted = append(targeted, patch)
			}
		}
	}
	return targeted
}

// Equal reports whether two plans, of any trees, give the same build.
func (l *Kustomization) Equal(other *Kustomization) bool {
	return other != nil && l.digest == other.digest
}

// IsComponent reports whether the layer is a Component.
func (l *Kustomization) IsComponent() bool { return l.fields.Kind == types.ComponentKind }

// Walk visits this layer and each below it once.
func (l *Kustomization) Walk(visit func(*Kustomization)) {
	seen := map[*Kustomization]bool{}
	var walk func(*Kustomization)
	walk = func(kust *Kustomization) {
		if kust == nil || seen[kust] {
			return
		}
		seen[kust] = true
		visit(kust)
		for _, entry := range kust.Resources {
			walk(entry.Kustomization)
		}
		for _, p := range kust.plugins {
			walk(p.Kustomization)
		}
	}
	walk(l)
}

// Paths calls visit with the path of every file that the build reads.
func (l *Kustomization) Paths(visit func(path string)) {
	l.files(func(file PathInfo) { visit(file.Path) })
}

func (l *Kustomization) files(visit func(PathInfo)) {
	l.Walk(func(kust *Kustomization) {
		if kust.File != "" {
			visit(kust.file)
		}
		for _, entry := range kust.Resources {
			if entry.Kustomization == nil {
				visit(entry.File)
			}
		}
		for _, input := range kust.Inputs {
			visit(input.File)
		}
	})
}

// ReadsAny reports whether the build reads a file of the repository that passes a test.
func (l *Kustomization) ReadsAny(is func(path string) bool) bool {
	found := false
	l.Paths(func(read string) { found = found || is(read) })
	return found
}

// setDigest sets the digest, which covers all that the build's result depends on.
func (l *Kustomization) setDigest(own string) {
	text := append(make([]byte, 0, 512), own...)
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(append(text, 0), part...)
		}
	}
	addEntry := func(entry Resource) {
		add(entry.Reference, entry.File.Path, entry.File.ID)
		if entry.Kustomization != nil {
			text = append(text, entry.Kustomization.digest[:]...)
			l.depth, l.reachesRemote = max(l.depth, entry.Kustomization.depth+1), l.reachesRemote || entry.Kustomization.reachesRemote
		}
	}
	l.reachesRemote = len(l.remotes) > 0
	add(l.Dir, l.File)
	for _, entry := range l.Resources {
		addEntry(entry)
	}
	for _, p := range l.plugins {
		addEntry(p.Resource)
	}
	for _, input := range l.Inputs {
		add(input.Reference, input.File.Path, input.File.ID)
	}
	for _, gap := range l.gaps {
		add(gap.Reason)
	}
	if l.Err != nil {
		add(l.Err.Error())
	}
	l.digest = sha256.Sum256(text)
}
