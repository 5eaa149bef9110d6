package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/yamledit"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

const fluxNamespace = "flux-system"

// findNamespaceLosses returns the Namespaces of base that head deletes.
func (d *clusterDiff) findNamespaceLosses() map[deploy.Ref]*loss {
	losses := map[deploy.Ref]*loss{}
	for i := 0; d.base != nil && d.head != nil && i < len(d.base.Objects); i++ {
		was := d.base.Objects[i]
		if was.Kind != kinds.Namespace || kube.Undeletable(was.Name) || was.Applier().Failure() != nil {
			continue
		}
		l := d.lossOf(was, d.head.Find(was.Ref))
		if l == nil || was.Name == fluxNamespace && d.operatorTakesOver() {
			continue
		}
		if was.Name == fluxNamespace && l.detail == "" && d.fluxLeaves() {
			l.assumes = "nothing else has taken over the installation of Flux"
		}
		losses[was.Ref] = l
	}
	return losses
}

// operatorTakesOver reports whether the Flux Operator newly installs Flux. It marks Flux's own objects not to be pruned.
func (d *clusterDiff) operatorTakesOver() bool {
	return d.head.Root.Kind == deploy.Instance && d.base.Root.Kind != deploy.Instance || hasKind(d.head, kinds.FluxInstance) && !hasKind(d.base, kinds.FluxInstance)
}

// fluxLeaves reports whether Flux's controllers or its entry point leave the repository, as when another tool installs it from now on.
func (d *clusterDiff) fluxLeaves() bool {
	sync := deploy.Ref{Kind: kinds.Kustomization, Namespace: fluxNamespace, Name: fluxNamespace}
	return hasKind(d.base, kinds.Controller) && !hasKind(d.head, kinds.Controller) || d.base.Find(sync) != nil && d.head.Find(sync) == nil
}

func hasKind(c *deploy.Cluster, kind kinds.Kind) bool {
	return slices.ContainsFunc(c.Objects, func(object *deploy.AppliedObject) bool { return object.Kind == kind })
}

// namespacesOf returns the Namespaces without which a release does not last.
func namespacesOf(r *deploy.Release) []deploy.Ref {
	return append([]deploy.Ref{namespaceRef(r, release.Namespace), namespaceRef(r, release.StorageNamespace)}, r.OwnerNamespaces()...)
}

// namespaceLoss finds a Namespace that is deleted under a release that stays.
func (d *clusterDiff) namespaceLoss(after *deploy.Release) *release.Effect {
	if len(d.namespaceLosses()) == 0 {
		return nil
	}
	for _, ref := range namespacesOf(after) {
		if l := d.namespaceLosses()[ref]; l != nil && (l.detail != "" || !d.failureMayHide) {
			effect := l.namespaceEffect()
			effect.Related = []release.Related{{Location: after.Location(), Label: "the HelmRelease"}}
			return effect
		}
	}
	return nil
}

func (l *loss) namespaceEffect() *release.Effect {
	return &release.Effect{
		Outcome: release.Missing, Cause: l.cause(), Assumes: l.assumes, Pruned: []release.Object{l.model()},
		Detail: cmp.Or(l.detail, fmt.Sprintf("Flux prunes Namespace %s.", l.object.Ref)) + " Everything in it is deleted, volumes too, and nothing installs the release again.",
		Remedy: fmt.Sprintf("Keep the Namespace. To stop managing it, first annotate it %s in an earlier change.", l.object.Applier().Marks().Keep[0]),
	}
}

// deletedNamespaces lists those of the root's own cluster, where other tools may have releases.
func (d *clusterDiff) deletedNamespaces() []release.DeletedNamespace {
	var deleted []release.DeletedNamespace
	for _, l := range sortedLosses(d.namespaceLosses()) {
		if ref, root := l.object.Ref, d.base.Root.Name; ref.KubeConfig == "" && !d.failureMayHide {
			effect := l.namespaceEffect()
			effect.Cause = d.blame(effect.Cause, d.base, l.object.Applier())
			deleted = append(deleted, release.DeletedNamespace{Name: ref.String(), Tool: release.Flux, Root: root, Cluster: release.Known(root), Effect: *effect})
		}
	}
	return deleted
}

func sortedLosses(losses map[deploy.Ref]*loss) []*loss {
	return slices.SortedFunc(maps.Values(losses), func(a, b *loss) int {
		return cmp.Or(cmp.Compare(a.object.Ref.KubeConfig, b.object.Ref.KubeConfig), cmp.Compare(a.object.Name, b.object.Name))
	})
}

// namespaceExists reports whether head sees to it that a namespace exists.
func (d *clusterDiff) namespaceExists(ref deploy.Ref) bool {
	if d.existing == nil {
		d.existing = map[deploy.Ref]bool{}
		for _, r := range d.head.Releases {
			if r.Spec().True("install", "createNamespace") && r.Spec().Text("targetNamespace") != "" {
				d.existing[namespaceRef(r, release.Namespace)] = true
			}
		}
		// A namespace that a release of base lives in must be there already.
		for i := 0; d.base != nil && i < len(d.base.Releases); i++ {
			d.existing[namespaceRef(d.base.Releases[i], release.Namespace)] = true
		}
	}
	return ref.Name == "default" || ref.Name == "kube-system" || d.existing[ref] || d.head.Find(ref) != nil
}

// storageMissing checks a release that is new in a cluster which its own kubeConfig names.
func (d *clusterDiff) storageMissing(before, after *deploy.Release) *release.Effect {
	isRemote := after.KubeConfig != after.Ref.KubeConfig
	if _, known := after.ID.StorageNamespace.Text(); !known || !isRemote || after.Cluster.Root.Kind == deploy.Umbrella || before != nil && before.KubeConfig == after.KubeConfig {
		return nil
	}
	if d.namespaceExists(namespaceRef(after, release.StorageNamespace)) {
		return nil
	}
	at := after.Location("spec", "kubeConfig")
	if after.Doc != nil && after.Doc.Get("spec", "storageNamespace").Exists() {
		at = after.Location("spec", "storageNamespace")
	}
	effect := &release.Effect{
		Outcome: release.Fails, Cause: at,
		Detail: "Unless it was made by hand, the install fails: createNamespace creates only the target namespace.",
		Remedy: "Set spec.storageNamespace to the target namespace, or create the namespace with a Kustomization that has the same kubeConfig.",
	}
	if target := after.Spec().Text("targetNamespace"); target != "" && before == nil && !after.Spec().Get("storageNamespace").Exists() {
		effect.Fixes = d.setFields(after, "store the release in its target namespace", yamledit.Setting{Path: []string{"storageNamespace"}, Value: target})
	}
	return effect
}

// missingNamespace warns where the repository makes the old namespace and not the new one.
func (d *clusterDiff) missingNamespace(before, after *deploy.Release) string {
	for _, field := range []release.Field{release.Namespace, release.StorageNamespace} {
		was, is := namespaceRef(before, field), namespaceRef(after, field)
		if was != is && d.base.Find(was) != nil && !d.namespaceExists(is) {
			return fmt.Sprintf(" Nothing here creates namespace %s; where it is missing, the install then fails (createNamespace makes only a targetNamespace).", after.Value(field))
		}
	}
	return ""
}

func namespaceRef(r *deploy.Release, field release.Field) deploy.Ref {
	return deploy.Ref{KubeConfig: r.KubeConfig, Kind: kinds.Namespace, Name: r.Text(field)}
}
