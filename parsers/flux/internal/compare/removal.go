package compare

import (
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// removal says what becomes of a release without a successor.
func (d *clusterDiff) removal(r *deploy.Release, candidates []*deploy.Release) *release.Effect {
	p := d.pruningOf(r.AppliedObject)
	effect := &release.Effect{
		Outcome: release.Orphaned, Cause: d.causes.removal(r.AppliedObject, d.base),
		Remedy: "Restore it. If it is to go, uninstall it by hand with `helm uninstall`, and delete what is left of its HelmRelease.",
	}
	if d.syncIsDropped() {
		effect.Cause = d.syncCause()
	}
	switch hiding := d.hiddenBy(r.AppliedObject); {
	case r.Refused != "":
		effect.Outcome, effect.Detail, effect.Remedy = release.UnknownOutcome, "Flux could not apply it as base declares it.", "Restore it."
	case hiding != "":
		effect.Outcome, effect.Assumes = release.UnknownOutcome, "it is not declared there"
		effect.Detail = hiding + " If the release is not there, it is uninstalled."
		effect.Remedy = "Make sure that the new content has this HelmRelease, under the same name and namespace."
	case !p.deleted:
		effect.Detail = fmt.Sprintf("It keeps running, unmanaged: its HelmRelease is not deleted, because %s.", p.keptBecause)
	case r.Suspended():
		effect.Detail = "It keeps running, unmanaged: deleting a suspended HelmRelease uninstalls nothing."
	default:
		effect.Outcome, effect.Remedy = release.Uninstalled, "Restore it."
		effect.Detail = "Flux prunes the HelmRelease and uninstalls the release."
		if d.syncIsDropped() {
			effect.Detail = fmt.Sprintf("Without a sync, the operator deletes Kustomization %s. That prunes the HelmRelease, and Flux uninstalls the release.", d.base.Sync)
		} else if r.Applier().Rendering != nil {
			effect.Detail = "Helm deletes the HelmRelease that the chart made, and Flux uninstalls the release."
		}
		effect.Successors = d.successorsOf(r)
	}
	if effect.Outcome == release.Uninstalled && d.hasOtherOwner(r) {
		effect.Detail += " Another HelmRelease has the same Helm key; it stays Ready with nothing running until it next reconciles."
	}
	effect.Detail += pair.Undecided(candidates, func(r *deploy.Release) string { return r.ID.String() })
	effect.StillDeclared = d.stillDeclared(r)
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

// hiddenBy says why head's version of an object's applier cannot be read, or is "".
func (d *clusterDiff) hiddenBy(object *deploy.AppliedObject) string {
	for applier := object.Applier(); applier != nil; applier = applier.Parent {
		switch now := counterpart(applier, d.head); {
		case now == nil && d.nowRemote(applier):
			return fmt.Sprintf("Now %s has a chart that is not in the repository.", applier)
		case now == nil:
		case now.Unreadable != "":
			return fmt.Sprintf("Now %s cannot be read: %s.", now, now.Unreadable)
		case now.Partial && !applier.Partial && now.Rendering == nil:
			return fmt.Sprintf("Now %s has content that cannot be read offline.", now)
		default:
			return ""
		}
	}
	return ""
}

// stillDeclared reports whether head has the document of a release where base had it.
func (d *clusterDiff) stillDeclared(r *deploy.Release) bool {
	name := d.pathInHead(r)
	return r.Doc != nil && kinds.Of(r.Doc.Meta).IsRelease() && source.ID(d.trees.Head, name) != "" &&
		slices.ContainsFunc(d.comparison.head.Read(name).Docs, func(doc *manifest.Doc) bool { return doc.Meta == r.Doc.Meta })
}

// successorsOf returns the objects that head newly applies in a release's namespace, or in none.
func (d *clusterDiff) successorsOf(r *deploy.Release) []release.Object {
	return slices.Concat(d.successors()[deploy.Ref{KubeConfig: r.KubeConfig, Namespace: r.Text(release.Namespace)}], d.successors()[deploy.Ref{KubeConfig: r.KubeConfig}])
}

// findSuccessors lists the objects that only head applies, by their namespace.
func (d *clusterDiff) findSuccessors() map[deploy.Ref][]release.Object {
	old := map[deploy.Ref]bool{}
	for _, object := range append(changedOthers(d.base, ""), d.base.Objects...) {
		old[object.Ref] = true
	}
	added := map[deploy.Ref][]release.Object{}
	if d.head != nil {
		for _, object := range append(changedOthers(d.head, ""), d.head.Objects...) {
			if ref := object.Ref; !old[ref] {
				in := deploy.Ref{KubeConfig: ref.KubeConfig, Namespace: ref.Namespace}
				added[in] = append(added[in], modelOf(ref))
			}
		}
	}
	return added
}
