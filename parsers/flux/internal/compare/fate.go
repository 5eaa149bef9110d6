package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
)

// fate is what becomes of an object of base that its units no longer apply. It
// mirrors prune and finalize of kustomize-controller v1.9. Every safeguard counts
// from base: one that comes with the removing commit loses the race.
type fate struct {
	deleted bool
	// why names the setting that keeps the object, as a clause.
	why string
	// assumes is set where deletion is a race between settings, or a guess.
	assumes string
}

// The marks under which an object is not applied, and those under which it is not pruned.
var (
	unapplied = [][2]string{{"kustomize.toolkit.fluxcd.io/reconcile", "disabled"}, {"kustomize.toolkit.fluxcd.io/ssa", "Ignore"}}
	unpruned  = append([][2]string{{"kustomize.toolkit.fluxcd.io/prune", "disabled"}}, unapplied...)
)

// marked returns the first mark that an object has, itself or through commonMetadata.
func marked(object *deploy.Placed, marks [][2]string) (string, bool) {
	common := object.Unit().Spec.Get("commonMetadata")
	for _, mark := range marks {
		if manifest.Marked(object.Node, mark[0], mark[1]) || manifest.Marks(common, mark[0], mark[1]) {
			return mark[0] + ": " + mark[1], true
		}
	}
	return "", false
}

func guarded(object *deploy.Placed) (fate, bool) {
	marks := unpruned
	if object.Unit().ID.Role == manifest.ResourceSet {
		marks = [][2]string{{"fluxcd.controlplane.io/prune", "disabled"}}
	}
	mark, safe := marked(object, marks)
	return fate{why: "it is marked " + mark}, safe
}

func (d *diff) fateOf(object *deploy.Placed) fate {
	f, safe := guarded(object)
	for i := 0; !safe && !f.deleted && i < len(object.Units); i++ {
		f = d.leaving(object.Units[i])
	}
	return f
}

// leaving is the fate of whatever leaves a unit of base.
func (d *diff) leaving(unit *deploy.Unit) fate {
	now := counterpart(unit, d.head)
	switch {
	case now == nil && unit.IsEntry() && d.base.Root.Kind < deploy.Inferred:
		return fate{why: "its entry point is gone, and a path that is missing prunes nothing"}
	case now == nil && unit.IsEntry():
		return fate{deleted: true}
	case now == nil:
		f := d.fateOf(unit.Object)
		if !f.deleted {
			return fate{why: "its Kustomization lives on, as " + f.why}
		}
		own := onDeletion(unit)
		own.assumes = f.assumes
		return own
	case now.Remote != unit.Remote:
		return fate{why: "a Kustomization prunes nothing in a cluster that it has left"}
	case unit.Prunes():
		return fate{deleted: true}
	case now.Prunes():
		return fate{deleted: true, assumes: "the `prune: true` of this same change takes effect first"}
	default:
		return fate{why: "the Kustomization that applied it does not prune"}
	}
}

// onDeletion is the fate of a unit's objects when its own object is deleted.
func onDeletion(unit *deploy.Unit) fate {
	switch policy := unit.Spec.Text("deletionPolicy"); {
	case unit.Suspended():
		return fate{why: "the Kustomization that applied it is suspended"}
	case policy == "Orphan":
		return fate{why: "the Kustomization that applied it has deletionPolicy: Orphan"}
	case policy == "Delete" || policy == "WaitForTermination" || unit.Prunes():
		return fate{deleted: true}
	default:
		return fate{why: "the Kustomization that applied it does not prune"}
	}
}

// race is an object that passes to another unit, and may be deleted on the way.
type race struct {
	fate
	// before and after are the object that passes: the one asked about, or a
	// Kustomization above it.
	before, after *deploy.Placed
}

// raceOf returns nil unless an object that both sides have may be deleted between them.
func (d *diff) raceOf(before, after *deploy.Placed) *race {
	if _, safe := guarded(before); safe {
		return nil
	}
	for _, unit := range before.Units {
		now := counterpart(unit, d.head)
		if unit.IsEntry() && slices.ContainsFunc(after.Units, (*deploy.Unit).IsEntry) {
			return nil
		}
		if !slices.Contains(after.Units, now) {
			continue
		}
		if now.IsEntry() || !onDeletion(unit).deleted {
			return nil
		}
		return d.raceOf(unit.Object, now.Object)
	}
	f := d.fateOf(before)
	// A Kustomization without a namespace was never accepted, and so owns nothing.
	if unit := before.Unit(); !f.deleted || !unit.IsEntry() && unit.ID.Namespace == "" {
		return nil
	}
	if d.base.Root.Folder() != d.head.Root.Folder() && (before.Unit().IsEntry() || after.Unit().IsEntry()) {
		f.assumes = "the entry point really changes, and is not just declared in another way"
	}
	return &race{f, before, after}
}
