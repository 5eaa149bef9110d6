package compare

import (
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// removal says what becomes of a release without a successor.
func (d *clusterDiff) removal(r *deploy.Release, candidates []*deploy.Release) *release.Effect {
	p := d.pruningOf(r.AppliedObject)
	effect := &release.Effect{
		Outcome: release.Orphaned, Cause: d.causes.removal(r.AppliedObject, d.base),
		Remedy: "Restore it. If it is to go, uninstall it by hand with `helm uninstall`, and delete what is left of its HelmRelease.",
	}
	switch hiding := d.hiddenBy(r); {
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

// hiddenBy says why head's version of a release's applier cannot be read, or is "".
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
