// Package kustomize runs kustomize in process, and traces each object back to its file.
//
// A build is planned first: every file that the kustomizations name is found in
// a [View]. kustomize then gets a copy of that plan in memory, under made-up
// names. It so never sees a URL or a path out of the tree, and equal content
// under other names is built once.
package kustomize

import (
	"encoding/json"
	"runtime"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// The limits of one build.
const (
	maxDepth   = 100
	maxObjects = 200_000
	// maxRepeats counts each further inclusion of a kustomization that the build already has.
	maxRepeats = 20_000
)

// Spec says what to build, and what the tool adds to the top kustomization.
type Spec struct {
	// Path is a folder of the view.
	Path string
	// Files, if any, are built in place of the folder's own content.
	Files []string
	// Inline, if set, is built in place of the folder's own content.
	Inline                                  string
	TargetNamespace, NamePrefix, NameSuffix string
	Components                              []string
	IgnoreMissingComponents                 bool
	Patches, JSONPatches                    []types.Patch
	MergePatches                            []types.PatchStrategicMerge
}

// key is equal only for equal Specs.
func (s *Spec) key() string {
	// Nothing in a Spec is beyond JSON.
	text, _ := json.Marshal(s)
	return string(text)
}

// Output is the result of a build. It is shared, and never changed.
type Output struct {
	Objects []*Object
	Gaps    []release.Gap
	Err     *source.Error
	// LacksFields is set for an identity build that left out patches to fields of releases.
	LacksFields bool
	// Secrets are the values that a replacement may have copied out of a Secret.
	Secrets []string
}

// Builder plans and builds, and remembers both. All but Age is safe for concurrent use.
type Builder struct {
	Files manifest.Cache
	// Full turns off the savings: kustomize gets every object in full and at once.
	Full bool

	profile            *Profile
	kustomizationFiles memo.Map[fileKey, *kustomizationFile]
	outputs            memo.Map[digest, *Output]
	identities         memo.Map[digest, *Output]
	batches            memo.Map[digest, *batchResult]
	printed            memo.Map[printKey, printed]
	feeds              memo.Map[*Kustomization, *feeds]
	sharer             sharer
	// slots bounds the runs of kustomize at one time.
	slots chan struct{}
}

// NewBuilder returns a Builder for one tool.
func NewBuilder(profile *Profile) *Builder {
	return &Builder{profile: profile, sharer: sharer{nodes: map[string]shared{}}, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Age forgets what has not been used since the call before.
func (b *Builder) Age() {
	b.Files.Age()
	b.kustomizationFiles.Age()
	b.outputs.Age()
	b.identities.Age()
	b.batches.Age()
	b.printed.Age()
	b.feeds.Age()
	b.sharer.nodes = map[string]shared{}
}

// Build returns the objects of a plan.
func (b *Builder) Build(plan *Kustomization) *Output {
	return b.outputs.Get(plan.digest, func() *Output { return b.build(expand(b, plan, false)) })
}

// BuildIdentities is a quicker Build that gives only the objects of the profile's kinds. It may
// succeed where Build fails, but never fails where that succeeds.
func (b *Builder) BuildIdentities(plan *Kustomization) *Output {
	return b.identities.Get(plan.digest, func() *Output {
		if built := b.outputs.Peek(plan.digest); built != nil && built.Err == nil {
			return built
		}
		if b.Full {
			// A failure that the change does not touch must not hide what an identity build shows.
			if built := b.Build(plan); built.Err == nil {
				return built
			}
			return NewBuilder(b.profile).BuildIdentities(plan)
		}
		if x := expand(b, plan, true); x.canOmit() {
			if output := b.build(x); output.Err == nil {
				output.LacksFields = x.lacksFields
				return output
			}
		}
		return b.Build(plan)
	})
}

func (b *Builder) build(x *expansion) *Output {
	if x.err != nil {
		return &Output{Err: x.err}
	}
	output := x.run(false)
	if output.Err.Invalid() && x.partial {
		// The missing target or source may be in a remote base.
		if output = x.run(true); output.Err != nil {
			output.Err.Unreadable = true
		}
	}
	output.Gaps, output.Secrets = x.gaps, x.copiedSecrets(output.Objects)
	return output
}
