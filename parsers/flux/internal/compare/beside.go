package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// dataLoss finds the claims, CRDs and Namespaces that are deleted beside a release that stays.
func (d *clusterDiff) dataLoss(before, after *deploy.Release) *release.Effect {
	losses := d.lostBeside()[before]
	if losses == nil || d.failureMayHide {
		return nil
	}
	first := losses[max(0, slices.IndexFunc(losses, func(l *loss) bool { return l.assumes == "" }))]
	effect := &release.Effect{
		Outcome: release.DataDeleted, Cause: first.cause(), Assumes: first.assumes, Remedy: "Restore the line.",
		Detail:  cmp.Or(first.detail, "Flux no longer applies it, and so prunes it."),
		Related: []release.Related{{Location: after.Location(), Label: "the HelmRelease"}},
	}
	for _, l := range losses {
		l.addTo(effect)
	}
	return effect
}

// addPruned names all that goes beside an old release, and its Namespace.
func (d *clusterDiff) addPruned(effect *release.Effect, r *deploy.Release) {
	for _, l := range d.lostBeside()[r] {
		l.addTo(effect)
	}
	if l := d.namespaceLosses()[namespaceRef(r, release.Namespace)]; l != nil && l.detail == "" {
		l.addTo(effect)
		effect.Detail += fmt.Sprintf(" Namespace %s is pruned too, with everything in it.", r.ID.Namespace)
	}
}

// findLostBeside gives each object of base that is deleted to the releases that it belongs to.
func (d *clusterDiff) findLostBeside() map[*deploy.Release][]*loss {
	losses := slices.Concat(d.lostClaims(), d.lostCRDs(), d.lostSpareNamespaces())
	if losses == nil {
		return nil
	}
	owners := newOwners(d.base.Releases)
	lost := map[*deploy.Release][]*loss{}
	for _, l := range losses {
		releases, named := owners.of(l.object)
		if l.object.Kind == kinds.Namespace && !named {
			assumed := *l
			assumed.assumes = cmp.Or(l.assumes, "the Namespace holds something")
			l = &assumed
		}
		for _, r := range releases {
			lost[r] = append(lost[r], l)
		}
	}
	return lost
}

func (d *clusterDiff) lostClaims() []*loss {
	var losses []*loss
	for _, was := range d.base.Objects {
		if was.Kind != kinds.PVC || was.Applier().Failure() != nil {
			continue
		}
		if l := d.lossOf(was, d.inHead(was.Ref)); l != nil {
			losses = append(losses, l)
		}
	}
	return losses
}

func (d *clusterDiff) lostCRDs() []*loss {
	if d.head == nil {
		return nil
	}
	index := func(objects []*deploy.AppliedObject) map[deploy.Ref]*deploy.AppliedObject {
		byRef := map[deploy.Ref]*deploy.AppliedObject{}
		for _, object := range objects {
			byRef[object.Ref] = object
		}
		return byRef
	}
	var losses []*loss
	inHead := sync.OnceValue(func() map[deploy.Ref]*deploy.AppliedObject { return index(changedOthers(d.head, kube.CRD)) })
	for _, was := range changedOthers(d.base, kube.CRD) {
		if l := d.lossOf(was, inHead()[was.Ref]); l != nil {
			losses = append(losses, l)
		}
	}
	return losses
}

// lostSpareNamespaces are those that hold no release, and so give no namespace-deleted.
func (d *clusterDiff) lostSpareNamespaces() []*loss {
	spare := maps.Clone(d.namespaceLosses())
	for i := 0; len(spare) > 0 && i < len(d.base.Releases); i++ {
		for _, ref := range namespacesOf(d.base.Releases[i]) {
			delete(spare, ref)
		}
	}
	return sortedLosses(spare)
}
