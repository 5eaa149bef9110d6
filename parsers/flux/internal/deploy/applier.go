package deploy

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/resourceset"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// Applier is something that applies objects and prunes them: a Flux
// Kustomization, a ResourceSet, a release whose chart makes HelmReleases, or the entry point of a cluster.
type Applier struct {
	// ID is the Ref of its object. An entry point has none, so that entry points
	// pair however they are declared; that of a loose manifest has the file's name.
	ID Ref
	// Object is nil for an entry point that is not in the repository.
	Object *AppliedObject
	// Parent is nil for an entry point.
	Parent *Applier
	Spec   yamlnode.Node
	// KubeConfig is where its objects go.
	KubeConfig string
	// Plan is nil for a ResourceSet, and for content that is elsewhere.
	Plan *kustomize.Kustomization
	// Rendering is set for a chart.
	Rendering *Rendering
	// Variables are the objects that it takes variables, values or inputs from.
	Variables []*AppliedObject
	// Err is why it applies nothing. Unreadable is why its objects cannot be known.
	Err        *source.Error
	Unreadable string
	// Partial is set when some of its objects may come from elsewhere.
	Partial bool
	// Releases counts those that it is first to apply.
	Releases int

	// undeclared is set for an entry point whose Kustomization is not known.
	undeclared bool
	// fluxd is set for one that stands for Flux 1, and keepsAll if that collects no garbage.
	fluxd, keepsAll bool
	// confidence is set for an entry point.
	confidence release.Confidence
	vars       *subst.Vars
	// absent names the sources of variables that are not in the repository.
	absent []string
	// invalidVariable is set if a variable has a name that Flux refuses.
	invalidVariable *source.Error
	result          *applyResult
	// complete holds the objects of the complete build, once they are needed.
	complete        map[manifest.Meta]*Object
	builtCompletely bool
	depth           int
}

// newApplier returns the applier that an object declares.
func newApplier(object *AppliedObject) *Applier {
	spec, parent := object.Node.Get("spec"), object.Applier()
	return &Applier{ID: object.Ref, Object: object, Parent: parent, Spec: spec, KubeConfig: kubeConfigOf(object.Ref, spec), depth: parent.depth + 1}
}

// Confidence says how sure it is that the applier's entry point is applied.
func (u *Applier) Confidence() release.Confidence {
	if u.Parent != nil {
		return u.Parent.Confidence()
	}
	return u.confidence
}

// IsAssumed reports whether the applier stands for a Kustomization that is not in the repository.
func (u *Applier) IsAssumed() bool { return u.undeclared }

// Noun is what a sentence calls the applier.
func (u *Applier) Noun() string {
	if u.Rendering != nil {
		return "release"
	}
	return string(cmp.Or(u.ID.Kind, kinds.Kustomization))
}

// IsFluxd reports whether the applier stands for Flux 1.
func (u *Applier) IsFluxd() bool { return u.fluxd }

// IsEntryPoint reports whether the applier starts its cluster.
func (u *Applier) IsEntryPoint() bool { return u.Parent == nil }

// Prunes reports whether the applier deletes what leaves its build.
func (u *Applier) Prunes() bool {
	return u.undeclared && !u.keepsAll || u.Rendering != nil || u.ID.Kind == kinds.ResourceSet || u.Spec.True("prune")
}

// Suspended reports whether the applier does nothing for now.
func (u *Applier) Suspended() bool {
	if u.ID.Kind == kinds.ResourceSet {
		return u.Object.isAnnotated(Mark{resourceset.Reconcile, "disabled"})
	}
	return u.Spec.True("suspend")
}

// Forces reports whether the applier deletes any object in order to change an immutable field.
func (u *Applier) Forces() bool {
	if u.ID.Kind == kinds.ResourceSet {
		return u.Object.isAnnotated(operatorMarks.Force[0])
	}
	return u.Spec.True("force")
}

// Failure returns the applier, at or above this one, whose content is not known.
func (u *Applier) Failure() *Applier {
	var outermost *Applier
	for at := u; at != nil; at = at.Parent {
		if at.Err != nil {
			outermost = at
		}
	}
	return outermost
}

// Owner names the applier as findings do.
func (u *Applier) Owner() string { return u.name("/", "Kustomization/") }

// String names the applier in a sentence.
func (u *Applier) String() string { return u.name(" ", "the entry point ") }

func (u *Applier) name(separator, entryPoint string) string {
	if u.Object != nil {
		return string(u.Object.Ref.Kind) + separator + u.Object.Ref.String()
	}
	if u.Rendering != nil {
		return "chart" + separator + u.Rendering.Dir
	}
	return cmp.Or(u.ID.Name, entryPoint+u.Plan.Dir)
}

func buildSpec(spec yamlnode.Node) kustomize.Spec {
	s := kustomize.Spec{
		Path: spec.Text("path"), TargetNamespace: spec.Text("targetNamespace"),
		NamePrefix: spec.Text("namePrefix"), NameSuffix: spec.Text("nameSuffix"),
		Components: spec.Texts("components"), IgnoreMissingComponents: spec.True("ignoreMissingComponents"),
		Patches: patchesOf(spec.Items("patches")), JSONPatches: patchesOf(spec.Items("patchesJson6902")),
	}
	for _, patch := range spec.Items("patchesStrategicMerge") {
		s.MergePatches = append(s.MergePatches, types.PatchStrategicMerge(patch.Flow()))
	}
	return s
}

func patchesOf(items []yamlnode.Node) []types.Patch {
	var patches []types.Patch
	for _, item := range items {
		patch := types.Patch{Patch: cmp.Or(item.Text("patch"), item.Get("patch").Flow())}
		if target := item.Get("target"); target.Exists() {
			patch.Target = &types.Selector{
				ResId: resid.ResId{
					Gvk:  resid.Gvk{Group: target.Text("group"), Version: target.Text("version"), Kind: target.Text("kind")},
					Name: target.Text("name"), Namespace: target.Text("namespace"),
				},
				LabelSelector: target.Text("labelSelector"), AnnotationSelector: target.Text("annotationSelector"),
			}
		}
		patches = append(patches, patch)
	}
	return patches
}
