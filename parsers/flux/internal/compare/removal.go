package compare

import (
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// removal says what becomes of a release without a successor.
func (d *clusterDiff) removal(r *deploy.Release, candidates []*deploy.Release) *release.Effect {
	f := d.pruningOf(r.AppliedObject)
	effect := &release.Effect{
		Outcome: release.Orphaned, Cause: d.locator().Removal(r.AppliedObject, d.base),
		Remedy: "Restore it. If it is to go, uninstall it by hand with `helm uninstall`, and delete what is left of its HelmRelease.",
	}
	switch hiding := d.hiddenBy(r); {
	case r.Refused != "":
		effect.Outcome, effect.Detail, effect.Remedy = release.UnknownOutcome, "Flux could not apply it as base declares it.", "Restore it."
	case hiding != "":
		effect.Outcome, effect.Assumes = release.UnknownOutcome, "it is not declared there"
		effect.Detail = hiding + " If the release is not there, it is uninstalled."
		effect.Remedy = "Make sure that the new content has this HelmRelease, under the same name and namespace."
	case !f.deleted:
		effect.Detail = fmt.Sprintf("It keeps running, unmanaged: its HelmRelease is not deleted, because %s.", f.keptBecause)
	case r.Suspended():
		effect.Detail = "It keeps running, unmanaged: deleting a suspended HelmRelease uninstalls nothing."
	default:
		effect.Outcome, effect.Remedy = release.Uninstalled, "Restore it."
		effect.Detail = "Flux prunes the HelmRelease and uninstalls the release. Volumes that the chart made are deleted."
	}
	if effect.Outcome == release.Uninstalled && d.hasOtherOwner(r) {
		effect.Detail += " Another HelmRelease has the same Helm key; it stays Ready with nothing running until it next reconciles."
	}
	if len(candidates) > 0 {
		var names []string
		for _, candidate := range candidates {
			names = append(names, candidate.ID.String())
		}
		effect.Detail += fmt.Sprintf(" It may live on as %s, but no single successor is certain.", strings.Join(names, " or "))
	}
	d.addPruned(effect, r)
	effect.Related = d.referencesTo(r)
	return effect
}

// hasOtherOwner reports whether head has another owner of a removed release.
func (d *clusterDiff) hasOtherOwner(r *deploy.Release) bool {
	if d.keys == nil && d.head != nil {
		d.keys = map[storageKey]bool{}
		for _, other := range d.head.Releases {
			key, valid := helmKey(other)
			d.keys[key] = d.keys[key] || valid
		}
	}
	key, _ := helmKey(r)
	return d.keys[key]
}

// hiddenBy says how head has put a release's place out of sight, or is "".
func (d *clusterDiff) hiddenBy(r *deploy.Release) string {
	for applier := r.Applier(); applier != nil; applier = applier.Parent {
		switch now := counterpart(applier, d.head); {
		case now == nil:
		case now.Unreadable != "":
			return fmt.Sprintf("Now %s cannot be read: %s.", now, now.Unreadable)
		case now.Partial && !applier.Partial:
			return fmt.Sprintf("Now %s has content that cannot be read offline.", now)
		default:
			return ""
		}
	}
	return ""
}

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
	diffOf := deploy.Ref{KubeConfig: after.Ref.KubeConfig, Role: manifest.Namespace, Name: after.Ref.Namespace}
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
			r := d.transferOf(was, is)
			if r == nil {
				continue
			}
			effect.Cause, effect.Assumes = d.locator().Handover(r.before, r.after, d.base, d.head), r.assumes
			if counterpart(r.before.Applier(), d.head) != nil {
				// One that is deleted always acts first; between two that stay, the new one mostly does.
				effect.Assumes = "the old Kustomization acts first"
			}
			effect.Detail = fmt.Sprintf("Namespace %s passes to another Kustomization. Unless that claims it in time, the old one prunes it with everything in it.", ref)
		} else if d.prunedNamespace(ref) == nil || d.failureMayHide {
			continue
		} else {
			effect.Cause, effect.Assumes = d.locator().Removal(was, d.base), d.pruningOf(was).assumes
			if now := counterpart(was.Applier(), d.head); now != nil && (now.Unreadable != "" || now.Partial && !was.Applier().Partial) {
				effect.Assumes = "the content that cannot be read offline does not hold the Namespace"
			}
		}
		effect.Related = []release.Related{{Location: after.Location(), Label: "the HelmRelease"}}
		return effect
	}
	return nil
}

// addPruned names the claims and the Namespace that go beside an old release.
func (d *clusterDiff) addPruned(effect *release.Effect, r *deploy.Release) {
	if d.pvcs == nil {
		d.pvcs = d.prunedPVCs()
	}
	name := r.Text(release.Name)
	for _, pvc := range d.pvcs[r.Applier()] {
		// In a unit of many releases, only its name tells whose a claim is.
		if pvc.Namespace == r.Text(release.Namespace) && (r.Applier().Releases == 1 || strings.Contains(pvc.Name, name) || strings.Contains(pvc.Name, r.Name)) {
			effect.Pruned = append(effect.Pruned, pvc)
		}
	}
	if ref := namespaceRef(r, release.Namespace); d.prunedNamespace(ref) != nil {
		effect.Pruned = append(effect.Pruned, release.Object{Kind: "Namespace", Name: ref.String(), Fate: release.Pruned})
		effect.Detail += fmt.Sprintf(" Namespace %s is pruned too, with everything in it.", r.ID.Namespace)
	}
}

func (d *clusterDiff) prunedPVCs() map[*deploy.Applier][]release.Object {
	pvcs := map[*deploy.Applier][]release.Object{}
	for _, object := range d.base.Objects {
		if object.Role == manifest.PVC && (d.head == nil || d.head.Find(object.Ref) == nil) && d.pruningOf(object).deleted {
			complete, _ := object.Complete()
			pvcs[object.Applier()] = append(pvcs[object.Applier()], release.Object{
				Kind: object.Kind, Namespace: object.Namespace, Name: deploy.Ref{Name: object.Name}.String(), Fate: release.Pruned,
				Size: deploy.Ref{Name: complete.Text("spec", "resources", "requests", "storage")}.String(),
			})
		}
	}
	return pvcs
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
		effect.Fixes = setFields(after, "store the release in its target namespace", setting{[]string{"storageNamespace"}, target})
	}
	return effect
}
