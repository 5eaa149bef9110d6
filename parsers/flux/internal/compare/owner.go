package compare

import (
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// addHandover says what Flux does when a release stays and its owner does not.
func (d *clusterDiff) addHandover(ch *change) {
	before, after := ch.before, ch.after
	if ch.Converted {
		ch.Handover = &release.Effect{
			Outcome: release.NoOutcome, Harmless: true, Cause: after.Location("apiVersion"),
			Summary: fmt.Sprintf("Release %s moves from helm-operator to helm-controller.", before.ID),
			Detail:  "helm-controller adopts the release. A helm-operator that is still running would uninstall it when the old object goes.",
			Remedy:  "Stop helm-operator before this is merged.",
		}
		return
	}
	t := d.transferOfRelease(before, after)
	if t == nil {
		return
	}
	effect := &release.Effect{
		Outcome: release.Reinstalled, Assumes: t.assumes, Cause: d.causeOfTransfer(t),
		Related: append([]release.Related{{Location: after.Location(), Label: "the HelmRelease"}}, d.referencesTo(before)...),
	}
	if was, is := t.respelled[0], t.respelled[1]; was != is {
		effect.Outcome, effect.Assumes, effect.Remedy = release.UnknownOutcome, "", giveVariable
		effect.Detail = fmt.Sprintf("%s %s becomes %s. If that is another object, the old one is deleted, and the release is uninstalled.", was.Kind, was, is)
		ch.Doubt = effect
		return
	}
	effect.Summary, effect.Race = d.summarize(t, before, after), before.Ref == after.Ref
	if effect.Detail, effect.Remedy = t.describe(before, after); t.ofSync {
		d.describeSync(effect, before)
	}
	keepsName(effect, before, before, after)
	if after.Suspended() && effect.Outcome != release.Fails {
		effect.Outcome = release.Missing
		effect.Detail += " The new HelmRelease is suspended, so nothing installs the release again."
	}
	d.addPruned(effect, before)
	ch.Handover = effect
}

// transferOfRelease returns nil unless the HelmRelease of base may be deleted, and so uninstall a release that stays.
func (d *clusterDiff) transferOfRelease(before, after *deploy.Release) *transfer {
	switch {
	case before.Suspended():
		return nil
	case before.Ref == after.Ref:
		return d.transferOf(before.AppliedObject, after.AppliedObject)
	}
	t := &transfer{pruning: d.pruningOf(before.AppliedObject), before: before.AppliedObject, after: after.AppliedObject}
	if !t.deleted || d.head.Find(before.Ref) != nil {
		return nil
	}
	if mayBeSameObject(before.Ref, after.Ref) {
		t.respelled = [2]deploy.Ref{before.Ref, after.Ref}
	}
	return t
}

func (t *transfer) describe(before, after *deploy.Release) (detail, remedy string) {
	switch {
	case before.Ref != after.Ref:
		return "The old HelmRelease is pruned, and uninstalls the release by name. The new one then installs it from scratch.",
			"Restore the line. To rename or move the object, first set `suspend: true` under its `spec` in an earlier change."
	case t.before.Applier().Rendering != nil:
		detail = "Helm deletes what a chart no longer makes, whoever else applies it. Deleting a HelmRelease uninstalls its release."
		remedy = "In an earlier change, annotate the object in the chart with helm.sh/resource-policy: keep, and let that be deployed. Then move it."
	case t.before.Applier().ID.Kind == kinds.ResourceSet:
		detail = "The old ResourceSet deletes what it applied unless the new owner takes it over first, and nothing orders the two. Deleting a HelmRelease uninstalls its release."
		remedy = fmt.Sprintf("In an earlier change, annotate the %s in the ResourceSet with %s. Then move it.", t.before.Kind, t.before.Applier().Marks().Keep[0])
	default:
		detail = "The old Kustomization deletes what it applied unless the new one takes it over first, and nothing orders the two. " +
			"Deleting a HelmRelease uninstalls its release."
		remedy = "Take three changes: set prune: false on the old Kustomization (and deletionPolicy: Orphan, if it is deleted), then move, then switch pruning on."
	}
	return detail, remedy
}

// summarize says which object is renamed or moved.
func (d *clusterDiff) summarize(t *transfer, before, after *deploy.Release) string {
	was, is := t.before.Applier(), t.after.Applier()
	switch {
	case before.Ref != after.Ref:
		return fmt.Sprintf("%s, so Flux uninstalls release %s.", renaming(before.Ref, after.Ref), before.ID)
	case was.Object != nil && is.Object != nil && was.ID.Kind == is.ID.Kind && counterpart(was, d.head) == nil && counterpart(is, d.base) == nil:
		return mayUninstall(renaming(was.Object.Ref, is.Object.Ref), before)
	case t.before != before.AppliedObject:
		return mayUninstall(fmt.Sprintf("%s %s moves from %s to %s", t.before.Kind, t.before.Ref, was, is), before)
	default:
		return fmt.Sprintf("Release %s moves from %s to %s, so Flux may uninstall it.", before.ID, was, is)
	}
}

func mayUninstall(cause string, r *deploy.Release) string {
	return fmt.Sprintf("%s, so Flux may uninstall release %s.", cause, r.ID)
}

func renaming(was, is deploy.Ref) string {
	if was.Namespace == is.Namespace && was.Name != is.Name {
		return fmt.Sprintf("%s %s is renamed to %s", was.Kind, token.Show(was.Name), token.Show(is.Name))
	}
	return fmt.Sprintf("%s %s becomes %s", was.Kind, was, is)
}

type storageKey struct {
	kubeConfig    string
	storage, name release.Value
}

func helmKey(r *deploy.Release) (storageKey, bool) {
	return storageKey{r.KubeConfig, r.ID.StorageNamespace, r.ID.Name}, r.Refused == "" && !r.IsOperator()
}

// collisions maps each release that newly shares its Helm key to the other owner. An old object that
// head no longer declares, and that Flux does not delete, is still an owner, even against its own successor.
func (d *clusterDiff) collisions(pairs []releasePair) map[*deploy.Release]*deploy.Release {
	pairs = slices.Clone(pairs)
	var remaining []*deploy.Release
	for i, p := range pairs {
		if r := p.Before; r != nil && d.head != nil && d.head.Find(r.Ref) == nil && !r.Suspended() && !d.pruningOf(r.AppliedObject).deleted {
			remaining, pairs[i].Before = append(remaining, r), nil
		}
	}
	return pair.Collisions(pairs, remaining, helmKey)
}

func collision(newcomer, holder *deploy.Release) *release.Effect {
	if holder == nil || holder.Ref == newcomer.Ref {
		return nil
	}
	related := release.Related{Location: holder.Location(), Label: "HelmRelease " + holder.Ref.String() + " has the same name and storage namespace"}
	detail := "Both HelmReleases keep upgrading or reinstalling over each other, and deleting either uninstalls the release."
	if holder.Cluster != newcomer.Cluster {
		related.Location.InBase = true
		detail = "The old HelmRelease is not pruned, so it stays an owner. " + detail
	}
	return &release.Effect{
		Outcome: release.UnknownOutcome, Detail: detail, Cause: ownLocation(newcomer, release.Name), Related: []release.Related{related},
		Remedy: "Give the newcomer another releaseName or storageNamespace, or suspend the other HelmRelease in an earlier change and then delete it.",
	}
}
