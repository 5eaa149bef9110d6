package kustomize

import (
	"crypto/sha256"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

type digest = [sha256.Size]byte

// Kustomization is one kustomization with everything that it names. The top
// one of a build is its plan. One with Err still lists all that could be found.
type Kustomization struct {
	// Dir is the folder in the repository. File is its kustomization file, or
	// empty where the tool generates one.
	Dir, File string
	// Resources are the resources, then the components.
	Resources []Resource
	// Inputs are the patches and other files that the kustomization names.
	Inputs []Input
	Err    *source.Error

	// name is the folder in the view.
	name   string
	file   PathInfo
	parsed *kustomizationFile
	// fields are those of the file, with the Spec merged in at the top.
	fields  *types.Kustomization
	plugins []plugin
	charts  []Chart
	inline  string
	gaps    []release.Gap
	remotes []Remote
	named   []Named
	// reachesNamed is set when this kustomization or one below it names a source.
	reachesNamed bool
	// reachesRemote is set when this kustomization or one below it has remotes.
	reachesRemote bool
	digest        digest
	// laxConfigurations is set where unknown keys in its transformer configurations are ignored.
	laxConfigurations bool
	// depth counts the kustomizations from this one down.
	depth int
}

// Resource is one resource or component: a file, or a further kustomization.
type Resource struct {
	// Reference is as the kustomization writes it.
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

// Location returns where the kustomization's file writes a value, or else the file alone.
func (kust *Kustomization) Location(value string) release.Location {
	at := release.Location{Path: kust.File}
	if value == "" || kust.parsed == nil {
		return at
	}
	if node := kust.parsed.scalars()[value]; node.Node != nil {
		firstLine, _, _ := strings.Cut(node.Value, "\n")
		at.Line, at.Column, at.EndColumn = node.Line, node.Column, node.Column+utf8.RuneCountInString(firstLine)
	}
	return at
}

// TargetedPatches returns the kustomization's patches that have a target.
func (kust *Kustomization) TargetedPatches() []types.Patch {
	var targeted []types.Patch
	for _, list := range [][]types.Patch{kust.fields.Patches, kust.fields.PatchesJson6902} {
		for _, patch := range list {
			if patch.Target != nil {
				targeted = append(targeted, patch)
			}
		}
	}
	return targeted
}

// Equal reports whether two plans, of any trees, give the same build.
func (kust *Kustomization) Equal(other *Kustomization) bool {
	return other != nil && kust.digest == other.digest
}

// IsComponent reports whether the kustomization is a Component.
func (kust *Kustomization) IsComponent() bool { return kust.fields.Kind == types.ComponentKind }

// Walk visits this kustomization and each below it once.
func (kust *Kustomization) Walk(visit func(*Kustomization)) {
	seen := map[*Kustomization]bool{}
	var walk func(*Kustomization)
	walk = func(below *Kustomization) {
		if below == nil || seen[below] {
			return
		}
		seen[below] = true
		visit(below)
		for _, resource := range below.Resources {
			walk(resource.Kustomization)
		}
		for _, p := range below.plugins {
			walk(p.Kustomization)
		}
	}
	walk(kust)
}

// Paths calls visit with the path of every file that the build reads.
func (kust *Kustomization) Paths(visit func(path string)) {
	kust.files(func(file PathInfo) {
		visit(file.Path)
		for i := 1; i < len(file.merged); i++ {
			visit(file.merged[i].Path)
		}
	})
}

func (kust *Kustomization) files(visit func(PathInfo)) {
	kust.Walk(func(below *Kustomization) {
		if below.File != "" {
			visit(below.file)
		}
		for _, resource := range below.Resources {
			if resource.Kustomization == nil {
				visit(resource.File)
			}
		}
		for _, input := range below.Inputs {
			visit(input.File)
		}
	})
}

// ReadsAny reports whether the build reads a file of the repository that passes a test.
func (kust *Kustomization) ReadsAny(is func(path string) bool) bool {
	found := false
	kust.Paths(func(read string) { found = found || is(read) })
	return found
}

// setDigest sets the digest, which covers all that the build's result depends on.
func (kust *Kustomization) setDigest(own string) {
	text := append(make([]byte, 0, 512), own...)
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(append(text, 0), part...)
		}
	}
	addResource := func(resource Resource) {
		add(resource.Reference, resource.File.Path, resource.File.ID)
		if resource.Kustomization != nil {
			text = append(text, resource.Kustomization.digest[:]...)
			kust.depth, kust.reachesRemote = max(kust.depth, resource.Kustomization.depth+1), kust.reachesRemote || resource.Kustomization.reachesRemote
			kust.reachesNamed = kust.reachesNamed || resource.Kustomization.reachesNamed
		}
	}
	kust.reachesRemote, kust.reachesNamed = len(kust.remotes) > 0, len(kust.named) > 0
	add(kust.Dir, kust.File)
	for _, resource := range kust.Resources {
		addResource(resource)
	}
	for _, p := range kust.plugins {
		addResource(p.Resource)
	}
	for _, input := range kust.Inputs {
		add(input.Reference, input.File.Path, input.File.ID)
	}
	for _, gap := range kust.gaps {
		add(gap.Reason)
	}
	if kust.Err != nil {
		add(kust.Err.Error())
	}
	kust.digest = sha256.Sum256(text)
}

// Key is equal only for plans that are [Kustomization.Equal].
func (kust *Kustomization) Key() string { return string(kust.digest[:]) }
