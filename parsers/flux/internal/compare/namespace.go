package compare

import (
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// prunedNamespace returns a Namespace of base that head deletes for good, or nil.
func (d *clusterDiff) prunedNamespace(ref deploy.Ref) *deploy.AppliedObject {
	namespace := d.base.Find(ref)
	if namespace == nil || isPermanent(ref.Name) || d.head == nil || d.head.Find(ref) != nil ||
		failsIn(namespace.Applier(), d.head) || !d.pruningOf(namespace).deleted {
		return nil
	}
	return namespace
}

// isPermanent names the namespaces that cannot be deleted, and Flux's own,
// which leaves the repository when the operator takes Flux over.
func isPermanent(namespace string) bool {
	return kube.Undeletable(namespace) || namespace == "flux-system"
}

// namespaceLoss finds a Namespace that is deleted under a release that stays.
func (d *clusterDiff) namespaceLoss(before, after *deploy.Release) *release.Effect {
	diffOf := deploy.Ref{KubeConfig: after.Ref.KubeConfig, Kind: kinds.Namespace, Name: after.Ref.Namespace}
	for _, ref := range []deploy.Ref{namespaceRef(before, release.Namespace), namespaceRef(before, release.StorageNamespace), diffOf} {
		was := d.base.Find(ref)
		if was == nil || isPermanent(ref.Name) {
			continue
		}
		effect := &release.Effect{
			Outcome: release.Missing,
			Detail:  fmt.Sprintf("Flux prunes Namespace %s. Everything in it is deleted, volumes too, and nothing installs the release again.", ref),
			Remedy:  "Keep the Namespace. To stop managing it, first annotate it kustomize.toolkit.fluxcd.io/prune: disabled in an earlier change.",
			Pruned:  []release.Object{{Kind: "Namespace", Name: ref.String(), Fate: release.Pruned}},
		}
		if is := d.head.Find(ref); is != nil {
			t := d.transferOf(was, is)
			if t == nil {
				continue
			}
			effect.Cause, effect.Assumes = d.causes.handover(t.before, t.after, d.base, d.head), t.assumes
			if counterpart(t.before.Applier(), d.head) != nil {
				// One that is deleted always acts first; between two that stay, the new one mostly does.
				effect.Assumes = "the old Kustomization acts first"
			}
			effect.Detail = fmt.Sprintf("Namespace %s passes to another Kustomization. Unless that claims it in time, the old one prunes it with everything in it.", ref)
		} else if d.prunedNamespace(ref) == nil || d.failureMayHide {
			continue
		} else {
			effect.Cause, effect.Assumes = d.causes.removal(was, d.base), d.pruningOf(was).assumes
			if now := counterpart(was.Applier(), d.head); now != nil && (now.Unreadable != "" || now.Partial && !was.Applier().Partial) {
				effect.Assumes = "the content that cannot be read offline does not hold the Namespace"
			}
		}
		effect.Related = []release.Related{{Location: after.Location(), Label: "the HelmRelease"}}
		return effect
	}
	return nil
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
	if _, known := after.ID.StorageNamespace.Text(); !known || !isRemote || before != nil && before.KubeConfig == after.KubeConfig {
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
		effect.Fixes = d.setFields(after, "store the release in its target namespace", setting{[]string{"storageNamespace"}, target})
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
