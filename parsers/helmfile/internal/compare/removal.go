package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

const toDropUninstall = "Delete the entry with `installed: false`. A release belongs to no file, so moving its entry needs nothing more."

// addRemoval states a release that head no longer installs.
func (d *diff) addRemoval(before *deploy.Entry, candidates []*deploy.Entry) {
	uninstall, rest := d.uninstalling(before), d.now[before.Key()]
	if !before.Installs() && len(rest) > 0 {
		// Nothing shows that it was ever installed.
		return
	}
	effect := &release.Effect{
		Outcome: release.Orphaned, Assumes: assumption(before),
		Detail: "Helmfile keeps no state, so it does not uninstall the release. It runs on, unmanaged.",
		Remedy: "Restore it. To uninstall it, keep the entry with `installed: false` for one sync, which deletes its volumes. Or run `helm uninstall` yourself.",
	}
	other, isNew := d.stillDeclaring(before)
	switch {
	case uninstall != nil:
		effect.Outcome, effect.Detail = release.Uninstalled, "Its entry has `installed: false`, so the sync uninstalls it."
		effect.Remedy = "To leave it running without Helmfile, delete the entry instead."
		effect.Cause = d.causeOf(trace{before.State, before.Installed.From, ""}, trace{uninstall.State, uninstall.Installed.From, ""})
		if other != nil {
			d.addUninstallOfOther(before, other, effect)
			return
		}
		// Whoever writes it means it, whatever else is in doubt.
		if effect.Assumes = ""; uninstall.Doubt().InDoubt() {
			effect.Assumes = cmp.Or(uninstall.Doubt().Assumes, "the entry is run, which is not known offline")
		}
	case other != nil && isNew:
		if d.touched = true; before.Installs() && other.Installs() {
			d.addUpdate(before, other, sameIdentity)
		}
		return
	case other != nil:
		effect.Harmless, effect.Outcome, effect.Remedy = true, release.NoOutcome, ""
		effect.Detail = fmt.Sprintf("%s still declares it, and no context tells their clusters apart.", other.Root.Name)
	case len(rest) > 0 && !rest[0].Condition.On:
		effect.Detail, effect.StillDeclared = "Its condition is false, so Helmfile skips the entry. The release runs on, unmanaged.", true
		effect.Remedy = "To uninstall it, let the condition be true and set `installed: false`. That deletes its volumes."
		effect.Assumes = cmp.Or(effect.Assumes, rest[0].Condition.Assumes)
		effect.Cause = d.causeOf(trace{before.State, before.Condition.From, ""}, trace{rest[0].State, rest[0].Condition.From, ""})
	case d.mayBeUnread(before):
		effect.Assumes = cmp.Or(effect.Assumes, "nothing that was not read declares it")
	default:
		effect.Detail += d.aboutSuccessors(before, candidates)
	}
	if effect.Cause.Path == "" {
		var dropped bool
		effect.Cause, dropped = d.causeOfRemoval(before)
		effect.StillDeclared = effect.StillDeclared || !dropped && effect.Outcome == release.Orphaned
	}
	d.add(release.Change{Removal: effect}, before, nil)
}

// addUninstallOfOther states an entry that uninstalls what another entry point installs.
func (d *diff) addUninstallOfOther(before, other *deploy.Entry, effect *release.Effect) {
	effect.Outcome = release.Missing
	effect.Summary = fmt.Sprintf("%s installs release %s, and %s has `installed: false` for it.", other.Root.Name, before.Model().Identity, d.is.Name)
	effect.Detail = "Each sync of that entry uninstalls the release, until the other installs it anew."
	effect.Remedy = toDropUninstall
	if before.Context.String() == "" || other.Context.String() == "" {
		effect.Assumes = cmp.Or(effect.Assumes, "both are synced to the same cluster")
	}
	d.add(release.Change{PairedBy: sameIdentity, Handover: effect}, before, other)
}

// mayBeUnread reports whether head newly names something that may declare a release.
func (d *diff) mayBeUnread(before *deploy.Entry) bool {
	return d.is != nil && slices.ContainsFunc(d.is.Unread, func(part deploy.Unread) bool { return !part.OnlyValues && !isAmong(part, before.Root.Unread) })
}

func (d *diff) aboutSuccessors(before *deploy.Entry, candidates []*deploy.Entry) string {
	for i := 0; d.is != nil && len(candidates) == 0 && i < len(d.is.Entries); i++ {
		if e := d.is.Entries[i]; e.Uninstalls() && d.old[e.Key()] == nil && e.Name.String() == before.Name.String() {
			return " The entry with `installed: false` names another release, " + e.Model().String() + "."
		}
	}
	return pair.Undecided(candidates, func(e *deploy.Entry) string { return e.Model().String() })
}

// causeOfRemoval also reports whether the lines that name the release are gone.
func (d *diff) causeOfRemoval(before *deploy.Entry) (_ release.Location, dropped bool) {
	for _, at := range []release.Location{d.placeOf(before), before.Written.At} {
		if edit := d.edit(at, true); edit.Path != "" && (!edit.InBase || before.State.Guard == nil) {
			return edit, true
		} else if edit.Path != "" {
			return cmp.Or(d.edit(before.State.Guard.At, true), edit), true
		}
	}
	was := trace{before.State, []*render.Origin{&before.Written.Origin}, before.Name.String()}
	if d.is == nil {
		if environment := before.State.Environment(); environment != nil {
			was.origins = append(was.origins, environment)
		}
	}
	return cmp.Or(d.causeOf(was, trace{state: d.states[stem(before.State.Path)]}), d.nearestEdit(before.Written.At, true)), false
}
