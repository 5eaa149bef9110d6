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
func (d *diff) removal(r *deploy.Release, candidates []*deploy.Release) *release.Effect {
	f := d.fateOf(r.Placed)
	effect := &release.Effect{
		Outcome: release.Orphaned, Cause: d.locator().Removal(r.Placed, d.base),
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
		effect.Detail = fmt.Sprintf("It keeps running, unmanaged: its HelmRelease is not deleted, because %s.", f.why)
	case r.Suspended():
		effect.Detail = "It keeps running, unmanaged: deleting a suspended HelmRelease uninstalls nothing."
	default:
		effect.Outcome, effect.Remedy = release.Uninstalled, "Restore it."
		effect.Detail = "Flux prunes the HelmRelease and uninstalls the release. Volumes that the chart made are deleted."
	}
	if effect.Outcome == release.Uninstalled && d.hasTwin(r) {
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

// hasTwin reports whether head has another owner of a removed release.
func (d *diff) hasTwin(r *deploy.Release) bool {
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
func (d *diff) hiddenBy(r *deploy.Release) string {
	for unit := r.Unit(); unit != nil; unit = unit.Parent {
		switch now := counterpart(unit, d.head); {
		case now == nil:
		case now.Opaque != "":
			return fmt.Sprintf("Now %s cannot be read: %s.", now, now.Opaque)
		case now.Partial && !unit.Partial:
			return fmt.Sprintf("Now %s has content that cannot be read offline.", now)
		default:
			return ""
		}
	}
	return ""
}

// prunedNamespace returns a Namespace of base that head deletes for good, or nil.
func (d *diff) prunedNamespace(ref deploy.Ref) *deploy.Placed {
	namespace := d.base.Find(ref)
	if namespace == nil || isPermanent(ref.Name) || d.head == nil || d.head.Find(ref) != nil ||
		failsIn(namespace.Unit(), d.head) || !d.fateOf(namespace).deleted {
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
func (d *diff) namespaceLoss(before, after *deploy.Release) *release.Effect {
	home := deploy.Ref{Remote: after.Ref.Remote, Role: manifest.Namespace, Name: after.Ref.Namespace}
	for _, ref := range []deploy.Ref{namespaceRef(before, release.Namespace), namespaceRef(before, release.StorageNamespace), home} {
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
			r := d.raceOf(was, is)
			if r == nil {
				continue
			}
			effect.Cause, effect.Assumes = d.locator().Handover(r.before, r.after, d.base, d.head), r.assumes
			if counterpart(r.before.Unit(), d.head) != nil {
				// One that is deleted always acts first; between two that stay, the new one mostly does.
				effect.Assumes = "the old Kustomization acts first"
			}
			effect.Detail = fmt.Sprintf("Namespace %s passes to another Kustomization. Unless that claims it in time, the old one prunes it with everything in it.", ref)
		} else if d.prunedNamespace(ref) == nil || d.unsettled {
			continue
		} else {
			effect.Cause, effect.Assumes = d.locator().Removal(was, d.base), d.fateOf(was).assumes
			if now := counterpart(was.Unit(), d.head); now != nil && (now.Opaque != "" || now.Partial && !was.Unit().Partial) {
				effect.Assumes = "the content that cannot be read offline does not hold the Namespace"
			}
		}
		effect.Related = []release.Related{{Location: after.Place(), Label: "the HelmRelease"}}
		return effect
	}
	return nil
}

// addPruned names the claims and the Namespace that go beside an old release.
func (d *diff) addPruned(effect *release.Effect, r *deploy.Release) {
	if d.claims == nil {
		d.claims = d.prunedClaims()
	}
	name := r.Text(release.Name)
	for _, claim := range d.claims[r.Unit()] {
		// In a unit of many releases, only its name tells whose a claim is.
		if claim.Namespace == r.Text(release.Namespace) && (r.Unit().Releases == 1 || strings.Contains(claim.Name, name) || strings.Contains(claim.Name, r.Name)) {
			effect.Pruned = append(effect.Pruned, claim)
		}
	}
	if ref := namespaceRef(r, release.Namespace); d.prunedNamespace(ref) != nil {
		effect.Pruned = append(effect.Pruned, release.Object{Kind: "Namespace", Name: ref.String(), Fate: release.Pruned})
		effect.Detail += fmt.Sprintf(" Namespace %s is pruned too, with everything in it.", r.ID.Namespace)
	}
}

func (d *diff) prunedClaims() map[*deploy.Unit][]release.Object {
	claims := map[*deploy.Unit][]release.Object{}
	for _, object := range d.base.Objects {
		if object.Role == manifest.Claim && (d.head == nil || d.head.Find(object.Ref) == nil) && d.fateOf(object).deleted {
			whole, _ := object.Whole()
			claims[object.Unit()] = append(claims[object.Unit()], release.Object{
				Kind: object.Kind, Namespace: object.Namespace, Name: deploy.Ref{Name: object.Name}.String(), Fate: release.Pruned,
				Size: deploy.Ref{Name: whole.Text("spec", "resources", "requests", "storage")}.String(),
			})
		}
	}
	return claims
}

// isGiven reports whether head sees to it that a namespace exists.
func (d *diff) isGiven(ref deploy.Ref) bool {
	if d.given == nil {
		d.given = map[deploy.Ref]bool{}
		for _, r := range d.head.Releases {
			if r.Spec().True("install", "createNamespace") && r.Spec().Text("targetNamespace") != "" {
				d.given[namespaceRef(r, release.Namespace)] = true
			}
		}
		// A namespace that a release of base lives in must be there already.
		for i := 0; d.base != nil && i < len(d.base.Releases); i++ {
			d.given[namespaceRef(d.base.Releases[i], release.Namespace)] = true
		}
	}
	return ref.Name == "default" || ref.Name == "kube-system" || d.given[ref] || d.head.Find(ref) != nil
}

// storageMissing checks a release that is new in a cluster which its own kubeConfig names.
func (d *diff) storageMissing(before, after *deploy.Release) *release.Effect {
	isRemote := after.Remote != after.Ref.Remote
	if _, known := after.ID.StorageNamespace.Text(); !known || !isRemote || before != nil && before.Remote == after.Remote {
		return nil
	}
	if d.isGiven(namespaceRef(after, release.StorageNamespace)) {
		return nil
	}
	at := after.Place("spec", "kubeConfig")
	if after.Doc != nil && after.Doc.Get("spec", "storageNamespace").Exists() {
		at = after.Place("spec", "storageNamespace")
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
