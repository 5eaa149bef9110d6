package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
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

func pruneDisabled(object *deploy.AppliedObject) (pruning, bool) {
	mark, safe := object.Marked(object.Applier().Marks().Keep)
	return pruning{keptBecause: "it is marked " + mark.String()}, safe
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
	case applier.IsFluxd() && !applier.Prunes() && (now == nil || !now.Prunes()):
		return pruning{keptBecause: "Flux 1 runs without --sync-garbage-collection"}
	case applier.IsEntryPoint() && d.syncIsDropped():
		return pruningOfSync(d.base)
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
	// ofSync is set where it is the Kustomization of the entry point that gives way to another.
	ofSync bool
}

// mayBeSameObject reports whether two Refs differ only as long as their variables are not known.
func mayBeSameObject(a, b deploy.Ref) bool {
	return a != b && a.Kind == b.Kind && a.KubeConfig == b.KubeConfig &&
		token.Value(a.Name).Compare(token.Value(b.Name)) != release.Different &&
		token.Value(a.Namespace).Compare(token.Value(b.Namespace)) != release.Different
}

// transferOf returns nil unless an object that both sides have may be deleted between them.
func (d *clusterDiff) transferOf(before, after *deploy.AppliedObject) *transfer {
	if _, safe := pruneDisabled(before); safe {
		return nil
	}
	for _, applier := range before.Appliers {
		now := counterpart(applier, d.head)
		if applier.IsEntryPoint() && slices.ContainsFunc(after.Appliers, (*deploy.Applier).IsEntryPoint) {
			return d.transferOfSync(before, after)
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
