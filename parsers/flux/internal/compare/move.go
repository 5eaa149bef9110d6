package compare

import (
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/yamledit"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

const (
	reinstalls = "Flux uninstalls the old release and installs a new one."
	leaves     = "Flux installs a second release, and the old one keeps running"
)

// move says what Flux does when a release's identity differs.
func (d *clusterDiff) move(ch *change) *release.Effect {
	before, after := ch.before, ch.after
	effect := &release.Effect{Outcome: release.Orphaned, Remedy: remedy(ch)}
	switch {
	case ch.Converted:
		effect.Detail = "helm-controller does not find the release that helm-operator made. It installs a second one, and the old one stays behind."
	case before.Ref != after.Ref:
		d.replaceObject(ch, effect)
	case ch.Differs.Has(release.Cluster):
		effect.Detail = "Flux does not record which cluster a release is in. It installs in the new one, and uninstalls nothing from the old one."
	case before.IsOperator():
		effect.Detail = "helm-operator installs a second release, and the old one keeps running."
	default:
		d.editObject(ch, effect)
	}
	effect.Detail += waitsFor(before, after)
	if effect.Outcome == release.Reinstalled {
		effect.Detail += d.missingNamespace(before, after)
	}
	d.addPruned(effect, before)
	effect.Related = append(effect.Related, release.Related{Location: after.Location(), Label: "the HelmRelease"})
	effect.Related = append(effect.Related, d.referencesTo(before)...)
	effect.Fixes = d.pin(ch)
	return effect
}

// waitsFor returns the sentences that say why Flux does not act on a release yet, each after a space.
func waitsFor(before, after *deploy.Release) (text string) {
	applier := after.Applier()
	if after.Suspended() {
		text += " This happens when the HelmRelease is resumed."
	}
	if applier.Suspended() && applier.Rendering == nil {
		text += fmt.Sprintf(" This happens when %s is resumed.", applier)
	}
	if _, ignored := after.Marked(applier.Marks().Skip); ignored {
		text += " This happens when the HelmRelease is no longer marked to be left alone."
	} else if _, once := after.Marked(applier.Marks().Once); once && before.Ref == after.Ref {
		text += " This happens when the HelmRelease is no longer marked to be applied only once."
	}
	return text
}

// keepsName corrects a reinstall under the same Helm key, for the HelmRelease that does the uninstall.
// It mirrors availableName of Helm v3.22: a record that is kept blocks an install without replace.
func keepsName(effect *release.Effect, uninstaller, before, after *deploy.Release) {
	was, _ := helmKey(before)
	is, _ := helmKey(after)
	if effect.Outcome == release.Reinstalled && was == is && uninstaller.Spec().True("uninstall", "keepHistory") && !after.Spec().True("install", "replace") {
		effect.Outcome = release.Missing
		effect.Detail += " With uninstall.keepHistory and without install.replace, the name stays in use, so the install fails."
	}
}

// replaceObject is for a HelmRelease that gives way to another.
func (d *clusterDiff) replaceObject(ch *change, effect *release.Effect) {
	switch p := d.pruningOf(ch.before.AppliedObject); {
	case d.head.Find(ch.before.Ref) != nil:
		effect.Outcome, effect.Detail = release.Reinstalled, reinstalls
	case !p.deleted:
		effect.Detail = fmt.Sprintf("%s: the old HelmRelease is not deleted, because %s.", leaves, p.keptBecause)
	case ch.before.Suspended():
		effect.Detail = leaves + ": deleting a suspended HelmRelease uninstalls nothing."
	case p.assumes != "":
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "Pruning is switched on by this same change. If that takes effect first, the old release is uninstalled; if not, both run."
	default:
		effect.Outcome, effect.Detail = release.Reinstalled, "The old HelmRelease is pruned. "+reinstalls
		keepsName(effect, ch.before, ch.before, ch.after)
	}
}

// editObject is for a HelmRelease that stays, where the controller's version decides.
func (d *clusterDiff) editObject(ch *change, effect *release.Effect) {
	switch was, is := d.base.Version, d.head.Version; {
	case is.Orphans():
		effect.Detail = "Up to Flux 2.1 the old identity is not recorded. " + leaves + "."
	case is.Reinstalls() && !was.Orphans():
		effect.Outcome, effect.Detail = release.Reinstalled, reinstalls
		if effect.Strands = ch.Differs.Has(release.Namespace); effect.Strands {
			effect.Detail += " Objects whose templates name no namespace stay behind in the old one."
		}
		keepsName(effect, ch.after, ch.before, ch.after)
	case is.Reinstalls():
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "Flux is upgraded in the same change. The old controller would orphan the release, and the new one reinstall it; either may act first."
	default:
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "The old release is orphaned up to Flux 2.1, and reinstalled from 2.2. Set flux.version in .helmguard.yaml to be told which."
	}
}

func remedy(ch *change) string {
	before, identity := ch.before, ch.Differs&release.IdentityFields
	switch {
	case ch.Converted:
		return "Set releaseName, targetNamespace and storageNamespace to what helm-operator used, and stop helm-operator before this is merged."
	case identity.Has(release.Cluster):
		return "Restore the line. To move the release, remove it in one change and add it to the other cluster in the next."
	case before.Ref != ch.after.Ref && !before.Suspended() && !before.IsOperator():
		return "Restore the line. To move or rename only the object, suspend the HelmRelease in an earlier change; then move it, " +
			"with releaseName, targetNamespace and storageNamespace set to the old values."
	case identity == release.Name:
		return "Restore the line, or set spec.releaseName to the old name."
	case identity == release.StorageNamespace:
		return "Restore the line, or set spec.storageNamespace to the old namespace."
	default:
		return "Restore the line. A release cannot change its namespace."
	}
}

// chartSwap mirrors ReleaseTargetChanged of helm-controller v1.6.
func (d *clusterDiff) chartSwap(ch *change) *release.Effect {
	after, version := ch.after, d.head.Version
	inPlace := after.Spec().Text("upgrade", "chartNameChangeStrategy") == "InPlaceUpdate" && version.MayUpdateInPlace()
	if !ch.Differs.Has(release.Chart) || ch.before.Ref != after.Ref || after.IsOperator() || version.Orphans() || inPlace {
		return nil
	}
	effect := &release.Effect{
		Outcome: release.Reinstalled, Detail: "A chart with another name is not an upgrade. " + reinstalls,
		Remedy: "Restore the line. On Flux 2.9 or later, spec.upgrade.chartNameChangeStrategy: InPlaceUpdate makes it an upgrade.",
	}
	if !version.Reinstalls() {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "Up to Flux 2.1 this is an upgrade. From 2.2 the release is uninstalled and installed again."
	}
	keepsName(effect, after, ch.before, after)
	effect.Detail += waitsFor(ch.before, after)
	d.addPruned(effect, ch.before)
	if version.UpdatesInPlace() {
		effect.Fixes = d.setFields(after, "upgrade to the other chart in place", yamledit.Setting{Path: []string{"upgrade", "chartNameChangeStrategy"}, Value: "InPlaceUpdate"})
	}
	return effect
}
