package compare

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamledit"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// objectsOf says what becomes of a release's old objects, once its Application no longer renders them.
func (d *diff) objectsOf(r *deploy.Release) *release.Effect {
	return d.effectOf(r.Application, d.leaving(r.Application, nil, 0))
}

// effectOf words the fate of an Application's objects.
func (d *diff) effectOf(was *deploy.Owner, f fate) *release.Effect {
	effect := &release.Effect{Outcome: []release.Outcome{kept: release.Orphaned, byHand: release.UnknownOutcome, deleted: release.Uninstalled}[f.state], ByPrune: !f.cascaded}
	if is := d.other[was]; is != nil && !f.cascaded {
		effect.Detail = []string{
			kept: "The old objects keep running, since ", byHand: "Whether the old objects are pruned is left to a person, since ", deleted: "The old objects are deleted, since ",
		}[f.state] + ownWords(f.why, is) + "."
		return effect
	}
	own := d.fateOfApplication(was)
	switch {
	case own.state == kept:
		effect.Detail = "The old Application stays, with its objects, since " + own.why + "."
	case !was.HasFinalizer():
		effect.Detail = "The old Application has no finalizer, so its objects keep running when it is deleted."
	case own.state == byHand:
		effect.Detail = "Deleting the old Application is left to a person, since " + own.why + ". Its finalizer then deletes all its objects."
	case f.state == byHand:
		effect.Detail = "The old Application is deleted. Whether its objects go with it is not certain, since " + ownWords(f.why, was) + "."
	default:
		effect.Detail = "The old Application is deleted, since " + own.why + ". Its finalizer deletes all its objects."
	}
	return effect
}

// ownWords leaves an Application's name out of a clause, so that findings with one cause read alike.
func ownWords(clause string, app *deploy.Owner) string {
	if rest, ok := strings.CutPrefix(clause, app.String()+" "); ok {
		return "the Application " + rest
	}
	return clause
}

// fateOfApplication takes one that is gone, or that passes to another parent.
func (d *diff) fateOfApplication(was *deploy.Owner) fate {
	if is := d.other[was]; is != nil {
		if t := d.transferOf(was, is, 0); t != nil {
			return t.fate
		}
	}
	return d.fateOf(was, 0)
}

// withSuccessor turns an uninstall into a reinstall, where head's Application brings the release back by itself.
func (d *diff) withSuccessor(effect *release.Effect, was, is *deploy.Owner) {
	isNew := d.other[was] != is || !effect.ByPrune
	switch {
	case effect.Outcome != release.Uninstalled:
	case isNew && d.failureOf(is) != nil:
		effect.Outcome, effect.Detail = release.Missing, effect.Detail+" The new Application does not render."
	case isNew && !is.SyncsItself():
		effect.Outcome, effect.Detail = release.Missing, effect.Detail+" The new Application makes nothing until someone syncs it."
	default:
		effect.Outcome = release.Reinstalled
	}
}

func (d *diff) move(ch *change) *release.Effect {
	was, is := ch.before.Application, ch.after.Application
	effect := d.objectsOf(ch.before)
	effect.Assumes = ch.assumes
	d.addPruned(effect, ch.before)
	d.withSuccessor(effect, was, is)
	switch fields := ch.Differs &^ release.Owner; {
	case fields.Has(release.Cluster):
		effect.Remedy = "Restore the line. No edit moves data to another cluster: deploy a second release there, copy the data, and then remove the first."
	case fields != release.Name:
		effect.Remedy = "Restore the line. A release cannot change its namespace."
	case d.other[was] == is:
		effect.Remedy = "Restore the line."
		if ch.after.Written.Text(nameKeys(ch.after)...) == "" {
			effect.Remedy = "Set releaseName to the old name."
		}
	case effect.Outcome == release.Orphaned:
		effect.Remedy = "Set releaseName to the old name, so that the new Application takes the objects over."
	default:
		effect.Remedy = "Restore the line. To rename the Application, first merge a change in which you " + dropFinalizer(was) +
			". Once that is synced, rename it, with releaseName set to the old name."
	}
	if ch.Differs&^release.Owner == release.Name && ch.Unresolved == 0 {
		effect.Fixes = d.pinName(ch)
	}
	if cause := ch.Causes[ch.Differs.Each()[0]]; cause.Path != ch.after.Declared.Path {
		effect.Related = []release.Related{{Location: ch.after.Declared, Label: "the release"}}
	}
	return effect
}

func nameKeys(r *deploy.Release) []string {
	if r.Entry != nil {
		return []string{"releaseName"}
	}
	return []string{"helm", "releaseName"}
}

// pinName returns the fix that writes out a name whose default has shifted. Where the author
// took the name out of the same place, it would only undo the edit.
func (d *diff) pinName(ch *change) []release.Fix {
	before, after, keys := ch.before, ch.after, nameKeys(ch.after)
	undoes := before.Written.Text(nameKeys(before)...) != "" && (before.Entry == nil) == (after.Entry == nil)
	if token.In(before.Name) || after.Written.Get(keys...).Node != nil || undoes {
		return nil
	}
	var key yamlnode.Node
	file, mapping := after.Declared.Path, after.Written
	if doc := after.Application.Object.Doc; after.Entry == nil {
		if doc == nil || doc.Get("sops").Exists() {
			return nil
		}
		if key, mapping = doc.Get("spec").Entry("source"); after.Index < len(doc.Items("spec", "sources")) {
			key, mapping = yamlnode.Node{}, doc.Items("spec", "sources")[after.Index]
		}
	}
	if source.IsFetched(file) {
		return nil
	}
	return yamledit.Add("pin releaseName to "+before.Name, file, d.lines.File(file).Head, key, mapping, yamledit.Setting{Path: keys, Value: before.Name})
}

// dropFinalizer says, as a clause, how an Application comes to leave its objects behind.
func dropFinalizer(app *deploy.Owner) string {
	const preserve = "set `preserveResourcesOnDeletion: true` in the ApplicationSet's own spec.syncPolicy"
	switch {
	case app.Generated == nil:
		return "take the resources finalizer off the Application"
	case len(app.Parent.Spec().Items("template", "metadata", "finalizers")) > 0:
		return "take the resources finalizer out of the template, and " + preserve
	default:
		return preserve
	}
}

// handOver states what happens to a release that keeps its identity, if its Application or a parent of that changes.
func (d *diff) handOver(ch *change) {
	was, is := ch.before.Application, ch.after.Application
	if d.other[was] == is {
		if t := d.transferOf(was, is, 0); t != nil {
			ch.Handover = d.newParent(ch, t)
		}
		return
	}
	effect := d.objectsOf(ch.before)
	effect.Cause = d.causeOfOwner(ch.before, ch.after)
	effect.Remedy = "Restore the line. To go ahead, first merge a change in which you " + dropFinalizer(was) + ". Once that is synced, make this one."
	stays := d.other[was] != nil
	switch {
	case stays && effect.Outcome == release.Uninstalled:
		effect.Race, effect.Detail = true, "Unless the new Application takes the objects over first, the old one prunes them."
		effect.Remedy = "Restore the line. To go ahead, first merge a change that turns off the old Application's automated.prune. Turn it on again once the new one has synced."
		d.addPruned(effect, ch.before)
	case stays:
		return
	case d.fateOf(was, 0).state == kept:
		effect.Outcome, effect.Detail = release.UnknownOutcome, effect.Detail+" Both then sync the same objects, and deleting the old one can delete them."
		effect.Remedy = "Restore the line. To go ahead, acknowledge it, and delete the old Application with `argocd app delete --cascade=false`."
		ch.Collision = effect
		return
	case effect.Outcome == release.Orphaned && is.SyncOption("FailOnSharedResource") == "true":
		effect.Outcome, effect.Detail = release.Fails, "The objects still bear the old Application's name, and with FailOnSharedResource=true the new one refuses them."
		effect.Remedy = "Leave FailOnSharedResource out until the new Application has synced once."
	case effect.Outcome == release.Orphaned:
		return
	case effect.Outcome == release.UnknownOutcome:
		effect.Assumes = "the old Application is deleted with its objects"
	default:
		d.addPruned(effect, ch.before)
	}
	if token.Value(was.Name).Compare(token.Value(is.Name)) == release.Unresolved {
		effect.Assumes = cmp.Or(effect.Assumes, fmt.Sprintf("%s is not %s", is, was))
	}
	d.withSuccessor(effect, was, is)
	ch.Handover = effect
}

// newParent returns nil where an Application passes to another parent with its objects unharmed.
func (d *diff) newParent(ch *change, t *transfer) *release.Effect {
	was, is := ch.before.Application, ch.after.Application
	from, to := t.before.Appliers[0], t.after.Parent
	if len(t.after.Appliers) > 0 {
		to = t.after.Appliers[0]
	}
	betweenSets := from.Kind == deploy.ApplicationSet && to.Kind == deploy.ApplicationSet
	f := cascade(was, t.fate, nil)
	if f.state == kept && (t.state != kept || !betweenSets) {
		return nil
	}
	effect := d.effectOf(was, f)
	effect.Summary = fmt.Sprintf("%s, and with it release %s, moves from %s to %s.", t.before, ch.before.Model("").Identity, from, to)
	effect.Cause, effect.Race = d.causeOfTransfer(t, from, to), !betweenSets
	effect.Remedy = "Restore the line. To go ahead, first merge a change in which you " + dropFinalizer(was) + ". Once that is synced, make this one."
	switch {
	case f.state == kept:
		effect.Outcome, effect.Detail = release.Fails, "The old set still owns the Application, since "+t.why+". The new set cannot take it."
		effect.Remedy = "Restore the line. To go ahead, acknowledge it, and take the ownerReferences off the Application in the cluster."
	case f.state == byHand:
		effect.Assumes = "the old Application is deleted with its objects"
	case t.before == was && from.Kind == deploy.Application && !t.cascaded:
		effect.Remedy = "Restore the line. To go ahead, first merge a change that annotates the Application `" + kube.SyncOptions + ": Prune=false`. Once that is synced, make this one."
		fallthrough
	default:
		d.addPruned(effect, ch.before)
	}
	if effect.Race && t.before.Parent.IsTop() && t.after.Parent.IsTop() {
		// Both parents exist only through it, and someone applies it by hand on both sides.
		effect.Assumes = cmp.Or(effect.Assumes, fmt.Sprintf("%s prunes the root before that is applied again", from))
	}
	d.withSuccessor(effect, was, is)
	return effect
}
