package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// diff compares one root. Either side may be nil.
type diff struct {
	*comparison
	was, is *deploy.Root
	// old and now hold the entries of each side by the release that they name.
	old, now map[deploy.Key][]*deploy.Entry
	// loops counts the entries of base that have their name from each line.
	loops  map[release.Location]int
	lines  map[*deploy.Entry]map[string]int
	places map[*deploy.Entry]release.Location
	states map[string]*deploy.State
}

func newDiff(c *comparison, was, is *deploy.Root) *diff {
	d := &diff{
		comparison: c, was: was, is: is, old: was.ByKey(), now: is.ByKey(), loops: map[release.Location]int{},
		lines: map[*deploy.Entry]map[string]int{}, places: map[*deploy.Entry]release.Location{}, states: map[string]*deploy.State{},
	}
	for _, e := range was.Releases() {
		d.loops[e.Name.At]++
	}
	for i := 0; is != nil && i < len(is.States); i++ {
		d.states[stem(is.States[i].Path)] = is.States[i]
	}
	return d
}

func (d *diff) run() {
	for _, p := range d.pairEntries(d.was.Releases(), d.is.Releases()) {
		switch {
		case p.After == nil:
			d.addRemoval(p.Before, p.Candidates)
		case p.Before == nil:
			d.addNew(p.After)
		default:
			d.addPair(p.Before, p.After, p.By)
		}
	}
}

// fields gives the value behind each part of an identity.
var fields = map[release.Field]func(*deploy.Entry) *render.Value{
	release.Cluster:   func(e *deploy.Entry) *render.Value { return cmp.Or(e.Context, e.Kubeconfig) },
	release.Namespace: func(e *deploy.Entry) *render.Value { return e.Namespace },
	release.Name:      func(e *deploy.Entry) *render.Value { return e.Name },
}

func (d *diff) addNew(after *deploy.Entry) {
	if !after.Installs() {
		return
	}
	change := release.Change{Causes: map[release.Field]release.Location{}}
	for _, field := range []release.Field{release.Namespace, release.Name} {
		if v := fields[field](after); v != nil {
			change.Causes[field] = cmp.Or(d.causeOf(trace{}, traceOf(after, v)), v.At)
		}
	}
	d.addRivals(&change, after)
	d.add(change, nil, after)
	d.checkValues(nil, after)
}

func (d *diff) addPair(before, after *deploy.Entry, by string) {
	change := release.Change{PairedBy: by, Causes: map[release.Field]release.Location{}}
	change.Differs, change.Unresolved = differences(before, after)
	for _, field := range (change.Differs | change.Unresolved).Each() {
		value := fields[field]
		if field == release.Cluster && before.Kubeconfig.String() != after.Kubeconfig.String() && before.Context.String() == after.Context.String() {
			value = func(e *deploy.Entry) *render.Value { return e.Kubeconfig }
		}
		if value != nil {
			change.Causes[field] = d.causeOfField(before, after, value)
		}
	}
	switch {
	case change.Differs != 0:
		change.Move = d.move(before, after, change.Differs)
	case change.Unresolved != 0:
		change.Doubt = &release.Effect{
			Outcome: release.UnknownOutcome, Detail: "If it does, the sync installs a second release, and the old one runs on.",
			Remedy: compareLists,
		}
	case before.Installs() && !after.Installs():
		d.addRemoval(before, nil)
		return
	default:
		d.reportUndecided(before, after)
	}
	if d.addRivals(&change, after); len(change.Effects()) > 0 {
		d.add(change, before, after)
	}
	if change.Move == nil && change.Doubt == nil && change.Handover == nil {
		d.addUpdate(before, after, by)
	} else {
		d.checkValues(before, after)
	}
}

// differences is [release.Diff] for an identity. A context that is first spelt out is taken for the one that was current.
func differences(before, after *deploy.Entry) (differs, unresolved release.Field) {
	was, is := before.Model(), after.Model()
	differs, unresolved = release.Diff(&was, &is)
	differs, unresolved = differs&release.IdentityFields, unresolved&release.IdentityFields
	switch old, now := before.Key(), after.Key(); {
	case old.Kubeconfig != now.Kubeconfig && old.Kubeconfig != "" && !differs.Has(release.Cluster):
		unresolved |= release.Cluster
	case old.Context == "":
		differs, unresolved = differs&^release.Cluster, unresolved&^release.Cluster
	}
	return differs, unresolved
}

func (d *diff) move(before, after *deploy.Entry, differs release.Field) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Orphaned, Assumes: assumption(before, after),
		Detail: "Helmfile keeps no state, so the sync installs a second release, with empty volumes, and the old one runs on unmanaged. " +
			"If the chart has cluster-wide objects, the install fails.",
		Remedy: "Restore the line. To move the release, keep the old entry beside the new one with `installed: false`, sync, and delete that entry later. " +
			"That uninstalls the old release, with its volumes.",
	}
	if differs.Has(release.Cluster) {
		effect.Detail = "The sync installs it in the other cluster, with empty volumes, and the old one runs on unmanaged."
	}
	for _, field := range differs.Each() {
		if value := fields[field]; value != nil {
			effect.Assumes = cmp.Or(effect.Assumes, valueAssumes(value(after)), valueAssumes(value(before)))
		}
	}
	if differs&^release.StorageNamespace == release.Namespace && (before.Namespace == nil || after.Namespace == nil) {
		effect.Assumes = cmp.Or(effect.Assumes, "neither -n nor the kubeconfig supplies the namespace that the file leaves out")
	}
	if uninstall := d.uninstalling(before); uninstall != nil {
		effect.Outcome, effect.Policy, effect.Remedy = release.Reinstalled, "installed: false", ""
		effect.Detail = "The old entry is kept with `installed: false`, so the sync uninstalls the old release and installs the new one."
		effect.Related = []release.Related{{Location: uninstall.Installed.From[0].At, Label: "the old entry"}}
		first, certain := uninstall.State.Before(after.State)
		effect.InstallsFirst = uninstall.State != after.State && (!first || !certain)
	} else if other, _ := d.stillDeclaring(before); other != nil {
		effect.Harmless, effect.Outcome, effect.Remedy = true, release.NoOutcome, ""
		effect.Detail = fmt.Sprintf("%s still declares the old release, and no context tells their clusters apart.", other.Root.Name)
	}
	return effect
}

// uninstalling returns the entry of head that uninstalls the release of another, or nil.
func (d *diff) uninstalling(e *deploy.Entry) *deploy.Entry {
	if i := slices.IndexFunc(d.now[e.Key()], (*deploy.Entry).Uninstalls); i >= 0 {
		return d.now[e.Key()][i]
	}
	// The context may be first spelt out with this change.
	if key := e.Key(); key.Context == "" && d.is != nil {
		key.Context = d.is.Context()
		if i := slices.IndexFunc(d.now[key], (*deploy.Entry).Uninstalls); i >= 0 {
			return d.now[key][i]
		}
	}
	return nil
}

// assumption names, as a clause, what it takes for a sync to run the entries. An entry may be nil.
func assumption(entries ...*deploy.Entry) string {
	for _, e := range entries {
		switch {
		case e == nil:
		case e.Doubt().InDoubt() && e.Installs() && e.Doubt().Unknown == "":
			return e.Doubt().Assumes
		case e.Doubt().InDoubt():
			return "the release is installed, which is not known offline"
		case e.Root.Lacks != nil:
			return "a flag or a parent supplies the values that the file lacks"
		}
	}
	return ""
}

// valueAssumes names what had to be assumed for a value, which may be nil. Unknowns in its text need no assumption.
func valueAssumes(v *render.Value) string {
	if v == nil {
		return ""
	}
	doubt := v.Guarded()
	if doubt.Assumes = cmp.Or(v.Assumes, doubt.Assumes); !token.In(v.String()) {
		doubt.Unknown = cmp.Or(v.Unknown, doubt.Unknown)
	}
	if doubt.Unknown != "" {
		return "what is not known offline makes no difference: " + doubt.Unknown
	}
	return doubt.Assumes
}

// addRivals states the entries that newly name the same release as one that installs it.
func (d *diff) addRivals(change *release.Change, e *deploy.Entry) {
	rival, had := rivalOf(e, d.now[e.Key()]), false
	for _, old := range d.old[e.Key()] {
		if other := rivalOf(old, d.old[e.Key()]); rival != nil && other != nil && other.Installs() == rival.Installs() {
			had = true
		}
	}
	if rival == nil || had {
		return
	}
	effect := &release.Effect{Assumes: assumption(e, rival), Remedy: "Delete one of the entries."}
	newer, older := rival, e
	if rival.Installs() && (d.edit(rival.Name.At, false).Path == "" || d.edit(e.Written.At, false).Path != "") {
		newer, older = e, rival
	}
	effect.Cause = cmp.Or(d.causeOf(trace{}, trace{origins: []*render.Origin{&newer.Name.Origin, &cmp.Or(newer.Namespace, newer.Name).Origin}}), newer.Name.At)
	if !d.delta.Differs(effect.Cause.Path) {
		effect.Cause = cmp.Or(d.nearestEdit(effect.Cause, false), effect.Cause)
	}
	effect.Related = []release.Related{{Location: older.Model().Declared, Label: "the other entry"}}
	switch first, certain := rival.State.Before(e.State); {
	case rival.State == e.State:
		effect.Outcome, effect.Detail = release.Fails, "Helmfile refuses a file that has one release twice, and syncs nothing of it."
	case rival.Installs():
		effect.Outcome, effect.Detail = release.UnknownOutcome, "Each sync upgrades it twice, and the later entry overwrites the chart and the values of the other."
	default:
		effect.Summary = fmt.Sprintf("One entry installs release %s, and another has `installed: false` for it.", e.Model().Identity)
		effect.Remedy = toDropUninstall
		effect.Cause = cmp.Or(d.causeOf(trace{}, trace{origins: rival.Installed.From}), effect.Cause)
		effect.Outcome, effect.Detail = release.Missing, "Every sync installs it and then uninstalls it."
		if !certain {
			effect.Outcome, effect.Race, effect.Detail = release.UnknownOutcome, true, "The files of a folder run in parallel, so every sync uninstalls it, and may or may not install it again."
		} else if first {
			effect.Outcome, effect.Detail = release.Reinstalled, "Every sync uninstalls it and then installs it anew."
		}
		if change.PairedBy != "" {
			change.Handover = effect
			return
		}
	}
	change.Collision = effect
}

// rivalOf returns another entry that a sync runs for the release that e installs, or nil. Of two in branches of one `if`, only one is run.
func rivalOf(e *deploy.Entry, all []*deploy.Entry) (rival *deploy.Entry) {
	for _, other := range all {
		if other != e && e.Installs() && (other.Installs() || other.Uninstalls()) && other.Doubt().Unknown == "" && e.Doubt().Unknown == "" && (rival == nil || other.Uninstalls()) {
			rival = other
		}
	}
	return rival
}
