package compare

import (
	"fmt"

	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// syncIsDropped reports whether head keeps the FluxInstance of base, without its sync.
func (d *clusterDiff) syncIsDropped() bool {
	return d.base != nil && (d.head == nil || d.head.Root.Kind != deploy.Instance) && d.comparison.head.DropsSync(d.base.Root)
}

// pruningOfSync says what becomes of an entry point's objects when its Kustomization is no longer wanted.
func pruningOfSync(c *deploy.Cluster) pruning {
	entry := c.Appliers[0]
	if mark, kept := c.SyncIsKept(); kept {
		return pruning{keptBecause: "the Kustomization that applied it is marked " + mark.String()}
	}
	if c.Root.Kind != deploy.Instance && !entry.Prunes() {
		return pruning{keptBecause: "the Kustomization that applied it does not prune"}
	}
	return onDeletion(entry)
}

// transferOfSync is transferOf for an object that both entry points apply. Their Kustomization is
// deleted if it gets another name, or passes from the operator to the repository.
func (d *clusterDiff) transferOfSync(before, after *deploy.AppliedObject) *transfer {
	was, is := d.base, d.head
	renamed := was.Sync.Name != is.Sync.Name && was.Sync.Namespace == is.Sync.Namespace && was.Root.Folder() == is.Root.Folder() && is.Find(was.Sync) == nil
	if was.Sync.Name == "" || is.Sync.Name == "" || !renamed && !d.syncIsDropped() {
		return nil
	}
	t := &transfer{pruning: pruningOfSync(was), before: before, after: after, ofSync: true}
	if was.Root.Kind != is.Root.Kind {
		t.assumes = fmt.Sprintf("Kustomization %s is not suspended by hand first", was.Sync)
	}
	if !t.deleted {
		return nil
	}
	return t
}

// syncIsRefused reports whether a FluxInstance's sync has a name on both sides, which then cannot change.
func (d *clusterDiff) syncIsRefused() bool { return d.base.Root.NamesSync && d.head.Root.NamesSync }

// describeSync is for a transfer between the Kustomizations of two entry points.
func (d *clusterDiff) describeSync(effect *release.Effect, r *deploy.Release) {
	was := d.base
	effect.Summary = mayUninstall(renaming(was.Sync, d.head.Sync), r)
	if d.syncIsDropped() {
		effect.Summary = mayUninstall("The FluxInstance loses its sync", r)
	}
	if d.syncIsRefused() {
		effect.Outcome, effect.Race, effect.Remedy = release.Fails, false, "Restore the line."
		effect.Summary = fmt.Sprintf("The FluxInstance's sync is renamed from %s to %s.", was.Sync.Name, d.head.Sync.Name)
		effect.Detail = "The name of a FluxInstance's sync cannot change once it is set, so the API server refuses the FluxInstance."
		return
	}
	effect.Detail = fmt.Sprintf("Kustomization %s, which applies the whole cluster, is deleted. It prunes all that its successor has not taken over by then, "+
		"and deleting a HelmRelease uninstalls its release.", was.Sync)
	effect.Remedy = "Restore the line. To replace that Kustomization, first give it `deletionPolicy: Orphan` in an earlier change"
	if was.Root.Kind == deploy.Instance {
		effect.Remedy += ", by a patch under the FluxInstance's kustomize.patches"
	}
	effect.Remedy += "."
}

// syncCause returns the line that renames or drops the Kustomization of the entry point.
func (d *clusterDiff) syncCause() release.Location {
	if d.head != nil && d.causes.Edited(d.head.Root.SyncAt) {
		return d.head.Root.SyncAt
	}
	return d.causes.InHead(d.base.Root.SyncAt)
}

// causeOfTransfer returns the line that gives an object to another applier.
func (d *clusterDiff) causeOfTransfer(t *transfer) release.Location {
	if t.ofSync {
		return d.syncCause()
	}
	return d.causes.handover(t.before, t.after, d.base, d.head)
}
