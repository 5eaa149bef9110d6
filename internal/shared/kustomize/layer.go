package kustomize

import (
	"crypto/sha256"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/release"
)

type digest = [sha256.Size]byte

// Layer is one kustomization with everything that it names. The top layer of a
// build is its plan. A layer with Err still lists all that could be found.
type Layer struct {
	// Dir is the folder in the repository. File is its kustomization file, or
	// empty where Flux generates one.
	Dir, File string
	// Entries are the resources, then the components.
	Entries []Entry
	// Inputs are the patches and other files that the kustomization names.
	Inputs []Input
	Err    *Error

	// name is the folder in the artifact.
	name    string
	written *kustomization
	// k is written, with the fields of the Spec merged in for a top layer.
	k       *types.Kustomization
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

// Entry is one resource or component: a file, or a further layer.
type Entry struct {
	// Reference is the entry as it is written.
	Reference string
	File      artifact.Entry
	Layer     *Layer
	Component bool
}

// Input is a file that a kustomization reads for something other than its objects.
type Input struct {
	Reference string
	File      artifact.Entry
}

// plugin is an item of generators, transformers or validators: inline text, a
// file, or a kustomization that builds the configurations.
type plugin struct {
	Entry
	list pluginList
}

type pluginList int

const (
	generators pluginList = iota
	transformers
	validators
)

// Place returns where the layer's file writes a value, or else the file alone.
func (l *Layer) Place(value string) release.Location {
	if value == "" {
		return release.Location{Path: l.File}
	}
	line, column, end := l.written.place(value)
	return release.Location{Path: l.File, Line: line, Column: column, EndColumn: end}
}

// NamingPatches returns the references of the patch files that name their own targets.
func (l *Layer) NamingPatches() map[string]bool {
	naming := map[string]bool{}
	for _, patch := range l.k.Patches {
		naming[patch.Path] = patch.Target == nil
	}
	for _, patch := range l.k.PatchesStrategicMerge {
		naming[string(patch)] = true
	}
	return naming
}

// TargetedPatches returns the layer's patches that have a target.
func (l *Layer) TargetedPatches() []types.Patch {
	var targeted []types.Patch
	for _, list := range [][]types.Patch{l.k.Patches, l.k.PatchesJson6902} {
		for _, patch := range list {
			if patch.Target != nil {
				targeted = append(targeted, patch)
			}
		}
	}
	return targeted
}

// Equal reports whether two plans, of any trees, give the same build.
func (l *Layer) Equal(other *Layer) bool { return other != nil && l.digest == other.digest }

// IsComponent reports whether the layer is a Component.
func (l *Layer) IsComponent() bool { return l.k.Kind == types.ComponentKind }

// Walk visits this layer and each below it once.
func (l *Layer) Walk(visit func(*Layer)) {
	seen := map[*Layer]bool{}
	var walk func(*Layer)
	walk = func(layer *Layer) {
		if layer == nil || seen[layer] {
			return
		}
		seen[layer] = true
		visit(layer)
		for _, entry := range layer.Entries {
			walk(entry.Layer)
		}
		for _, p := range layer.plugins {
			walk(p.Layer)
		}
	}
	walk(l)
}

// Paths calls visit with every file of the repository that the build reads.
func (l *Layer) Paths(visit func(path string)) {
	l.Walk(func(layer *Layer) {
		if layer.File != "" {
			visit(layer.File)
		}
		for _, entry := range layer.Entries {
			if entry.Layer == nil {
				visit(entry.File.Path)
			}
		}
		for _, input := range layer.Inputs {
			visit(input.File.Path)
		}
	})
}

// ReadsAny reports whether the build reads a file of the repository that passes a test.
func (l *Layer) ReadsAny(is func(path string) bool) bool {
	found := false
	l.Paths(func(read string) { found = found || is(read) })
	return found
}

// seal sets the digest, which covers all that the build's result depends on.
func (l *Layer) seal(own string) {
	text := append(make([]byte, 0, 512), own...)
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(append(text, 0), part...)
		}
	}
	addEntry := func(entry Entry) {
		add(entry.Reference, entry.File.Path, entry.File.ID)
		if entry.Layer != nil {
			text = append(text, entry.Layer.digest[:]...)
			l.depth, l.reachesRemote = max(l.depth, entry.Layer.depth+1), l.reachesRemote || entry.Layer.reachesRemote
		}
	}
	l.reachesRemote = len(l.remotes) > 0
	add(l.Dir, l.File)
	for _, entry := range l.Entries {
		addEntry(entry)
	}
	for _, p := range l.plugins {
		addEntry(p.Entry)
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
