package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// pairAcrossBases pairs releases that move from one base to another, in a repository without an entry
// point. A base is a part that clusters pick, and no cluster itself; but one for another stage is.
func (c *comparison) pairAcrossBases(diffs []*clusterDiff) {
	if c.base.HasEntryPoint || c.head.HasEntryPoint {
		return
	}
	var removed, added []*deploy.Release
	diffOf := map[*deploy.Release]*clusterDiff{}
	for _, d := range diffs {
		for _, ch := range d.changes {
			if ch.after == nil && isBase(ch.before) {
				removed, diffOf[ch.before] = append(removed, ch.before), d
			} else if ch.before == nil && isBase(ch.after) {
				added, diffOf[ch.after] = append(added, ch.after), d
			}
		}
	}
	paired := map[*deploy.Release]bool{}
	for _, p := range pairReleases(removed, added) {
		from, to := diffOf[p.Before], diffOf[p.After]
		if from == nil || to == nil || from == to || layout.OtherStages(layout.Words(from.base.Root.Folder()), layout.Words(to.head.Root.Folder())) {
			continue
		}
		// Overlays pick from shared files: one that drops an app says nothing of one that takes it up.
		if from.head != nil && from.stillDeclared(p.Before) && p.After.Cluster.Root.Kind != deploy.Loose {
			continue
		}
		paired[p.Before], paired[p.After] = true, true
		to.addFromBase(from, p)
	}
	dropPaired(diffs, paired)
}

func isBase(r *deploy.Release) bool {
	root := r.Cluster.Root
	return r.Applier().Confidence() == release.Inferred && root.Kind != deploy.Umbrella && !root.InClusters()
}

// addFromBase adds the change of a release that another base had.
func (d *clusterDiff) addFromBase(from *clusterDiff, p releasePair) {
	across := diffAsBuilt(d.comparison, from.base, d.head, d.causes)
	ch := change{before: p.Before, after: p.After, Change: release.Change{PairedBy: p.By}}
	across.compareRelease(&ch)
	// What else the two bases apply says nothing of each other, and neither is known to have a Kustomization of its own.
	if ch.NamespaceLoss, ch.DataLoss = nil, nil; p.Before.Ref == p.After.Ref {
		ch.Handover = nil
	}
	for _, effect := range ch.Effects() {
		effect.Pruned = nil
	}
	if ch.Move != nil && p.Before.Ref != p.After.Ref && ch.Move.Outcome == release.Reinstalled {
		ch.Move.Detail = reinstalls
	}
	var assumes string
	// A kustomization that is new around a file may only spell out what a Kustomization elsewhere did.
	if sameDocument(p.Before, p.After) && (from.base.Root.Kind == deploy.Loose || d.head.Root.Kind == deploy.Loose) {
		assumes = changedElsewhere
	} else if from.head != nil && d.base != nil && len(from.head.Releases) > 0 {
		assumes = "both bases are applied to the same cluster"
	}
	ch.assume(assumes)
	if u := across.updateOf(&ch); u != nil {
		u.Assumes = assumes
		d.updates = append(d.updates, update{u, p.After})
	}
	if ch.reportable() {
		ch.Before, ch.After = across.model(p.Before, true), across.model(p.After, false)
		d.changes = append(d.changes, ch)
	}
	d.secrets = slices.Concat(d.secrets, across.secrets)
}
