package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// pruning is what becomes of an object of base that its appliers no longer apply. It
// mirrors prune and finalize of kustomize-controller v1.9. Every safeguard counts
// from base: one that comes with the removing commit loses the race.
type pruning struct {
	deleted bool
	// keptBecause names the setting that keeps the object, as a clause.
	keptBecause string
	// assumes is set where deletion is a race between settings, or a guess.
	assumes string
}

// The labels or annotations under which an object is not applied, and those under which it is not pruned.
var (
	stopsApply = [][2]string{{"kustomize.toolkit.fluxcd.io/reconcile", "disabled"}, {"kustomize.toolkit.fluxcd.io/ssa", "Ignore"}}
	stopsPrune = append([][2]string{{"kustomize.toolkit.fluxcd.io/prune", "disabled"}}, stopsApply...)
)

// findMetadata returns the first of the labels or annotations that an object has, itself or through commonMetadata.
func findMetadata(object *deploy.AppliedObject, entries [][2]string) (string, bool) {
	common := object.Applier().Spec.Get("commonMetadata")
	for _, entry := range entries {
		if manifest.HasLabelOrAnnotation(object.Node.Get("metadata"), entry[0], entry[1]) || manifest.HasLabelOrAnnotation(common, entry[0], entry[1]) {
			return entry[0] + ": " + entry[1], true
		}
	}
	return "", false
}

func pruneDisabled(object *deploy.AppliedObject) (pruning, bool) {
	entries := stopsPrune
	if object.Applier().ID.Kind == kinds.ResourceSet {
		entries = [][2]string{{"fluxcd.controlplane.io/prune", "disabled"}}
	}
	if object.Applier().Rendering != nil {
		entries = [][2]string{{"helm.sh/resource-policy", "keep"}}
	}
	entry, safe := findMetadata(object, entries)
	return pruning{keptBecause: "it is marked " + entry}, safe
}

func (d *clusterDiff) pruningOf(object *deploy.AppliedObject) pruning {
	p, safe := pruneDisabled(object)
	for i := 0; !safe && !p.deleted && i < len(object.Appliers); i++ {
		p = d.pruningBy(object.Appliers[i])
	}
	return p
}

// pruningBy says what becomes of whatever leaves an applier of base.
func (d *clusterDiff) pruningBy(applier *deploy.Applier) pruning {
	now := counterpart(applier, d.head)
	switch {
	case now == nil && applier.IsEntryPoint() && d.base.Root.IsDeclared():
		return pruning{keptBecause: "its entry point is gone, and a path that is missing prunes nothing"}
	case now == nil && applier.IsEntryPoint(), applier.Rendering != nil && d.inHead(applier.ID) != nil:
		return pruning{deleted: true}
	case now == nil:
		p := d.pruningOf(applier.Object)
		if !p.deleted {
			return pruning{keptBecause: "its " + applier.Noun() + " lives on, as " + p.keptBecause}
		}
		own := onDeletion(applier)
		own.assumes = p.assumes
		return own
	case now.KubeConfig != applier.KubeConfig:
		return pruning{keptBecause: "a Kustomization prunes nothing in a cluster that it has left"}
	case applier.Prunes():
		return pruning{deleted: true}
	case now.Prunes():
		return pruning{deleted: true, assumes: "the `prune: true` of this same change takes effect first"}
	default:
		return pruning{keptBecause: "the Kustomization that applied it does not prune"}
	}
}

// onDeletion says what becomes of an applier's objects when its own object is deleted.
func onDeletion(applier *deploy.Applier) pruning {
	switch policy := applier.Spec.Text("deletionPolicy"); {
	case applier.Suspended():
		return pruning{keptBecause: "the " + applier.Noun() + " that applied it is suspended"}
	case policy == "Orphan":
		return pruning{keptBecause: "the Kustomization that applied it has deletionPolicy: Orphan"}
	case policy == "Delete" || policy == "WaitForTermination" || applier.Prunes():
		return pruning{deleted: true}
	default:
		return pruning{keptBecause: "the Kustomization that applied it does not prune"}
	}
}

// transfer is an object that passes to another applier, and may be deleted on the way.
type transfer struct {
	pruning
	// before and after are the object that passes: the one asked about, or a
	// Kustomization above it.
	before, after *deploy.AppliedObject
	// respelled holds both appliers, where they may be one under a variable that is not known.
	respelled [2]deploy.Ref
}

// mayBeSameObject reports whether two Refs differ only as long as their variables are not known.
func mayBeSameObject(a, b deploy.Ref) bool {
	return a != b && a.Kind == b.Kind && a.KubeConfig == b.KubeConfig &&
		subst.Value(a.Name).Compare(subst.Value(b.Name)) != release.Different &&
		subst.Value(a.Namespace).Compare(subst.Value(b.Namespace)) != release.Different
}

// transferOf returns nil unless an object that both sides have may be deleted between them.
func (d *clusterDiff) transferOf(before, after *deploy.AppliedObject) *transfer {
	if _, safe := pruneDisabled(before); safe {
		return nil
	}
	for _, applier := range before.Appliers {
		now := counterpart(applier, d.head)
		if applier.IsEntryPoint() && slices.ContainsFunc(after.Appliers, (*deploy.Applier).IsEntryPoint) {
			return nil
		}
		if !slices.Contains(after.Appliers, now) {
			continue
		}
		if now.IsEntryPoint() || !onDeletion(applier).deleted {
			return nil
		}
		return d.transferOf(applier.Object, now.Object)
	}
	p := d.pruningOf(before)
	// A Kustomization without a namespace was never accepted, and so owns nothing.
	if applier := before.Applier(); !p.deleted || !applier.IsEntryPoint() && applier.ID.Namespace == "" {
		return nil
	}
	if d.base.Root.Folder() != d.head.Root.Folder() && (before.Applier().IsEntryPoint() || after.Applier().IsEntryPoint()) {
		p.assumes = "the entry point really changes, and is not just declared in another way"
	}
	if was := before.Applier(); was.IsAssumed() {
		p.assumes = cmp.Or(p.assumes, "whatever applies "+was.Plan.Dir+" prunes")
	}
	t := &transfer{pruning: p, before: before, after: after}
	if was, is := before.Applier().ID, after.Applier().ID; counterpart(before.Applier(), d.head) == nil && mayBeSameObject(was, is) {
		t.respelled, t.assumes = [2]deploy.Ref{was, is}, fmt.Sprintf("%s is not %s", is, was)
	}
	return t
}
