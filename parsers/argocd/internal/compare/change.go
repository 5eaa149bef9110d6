package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// change is a release's facts while they are gathered.
type change struct {
	release.Change
	before, after *deploy.Release
	// assumes is what the fields that differ rest on.
	assumes string
}

func (d *diff) run() {
	pairs := slices.DeleteFunc(d.pairReleases(), d.isUndecided)
	d.losses = d.findLosses()
	collisions := pair.Collisions(pairs, nil, collisionKey)
	for _, p := range pairs {
		ch := &change{Change: release.Change{PairedBy: p.By}, before: p.Before, after: p.After}
		switch {
		case p.After == nil:
			ch.Removal = d.removal(p.Before, p.Candidates)
		case p.Before != nil:
			d.compare(ch)
		}
		if p.After != nil && ch.Collision == nil {
			ch.Collision = d.collision(ch, collisions[p.After])
		}
		if p.Before != nil && p.After != nil {
			d.addUpdate(ch)
		}
		if p.Before == nil || len(ch.Effects()) > 0 {
			d.add(ch)
		}
	}
}

// isUndecided reports whether nothing can be said of a pair, or it is no release.
func (d *diff) isUndecided(p releasePair) bool {
	switch {
	case cmp.Or(p.Before, p.After).OnlyArgoCD:
		return true
	case p.Before != nil && d.blockedBy(p.Before.Application) != nil, p.After != nil && d.blockedBy(p.After.Application) != nil:
		return true
	default:
		return p.After == nil && d.isHidden(p.Before.Application)
	}
}

func (d *diff) add(ch *change) {
	ch.Before, ch.After = d.model(ch.before), d.model(ch.after)
	if ch.before == nil {
		ch.Causes = map[release.Field]release.Location{release.Name: written(ch.after, release.Name), release.Namespace: written(ch.after, release.Namespace)}
	} else if ch.after != nil && ch.Differs.Has(release.Cluster) && ch.Before.Cluster == ch.After.Cluster {
		// Only the address behind the name has changed.
		ch.Before.Cluster, ch.After.Cluster = token.Value(ch.before.Application.Cluster().Server), token.Value(ch.after.Application.Cluster().Server)
	}
	for _, effect := range ch.Effects() {
		for _, r := range []*deploy.Release{ch.before, ch.after} {
			// An assumption would make a warning of a removal that loses nothing.
			if r != nil && (effect != ch.Removal || effect.StillDeclared) {
				effect.Assumes = cmp.Or(effect.Assumes, r.Assumes())
			}
		}
	}
	d.changes = append(d.changes, ch.Change)
}

// model returns nil for nil.
func (d *diff) model(r *deploy.Release) *release.Release {
	if r == nil {
		return nil
	}
	model, app := r.Model(d.name), r.Application
	spans := r.Spans()
	for _, name := range slices.Backward(r.ValueFiles()) {
		spans = slices.Insert(spans, 0, cause.WholeFile(name))
	}
	model.Files = slices.DeleteFunc(append(cause.Paths(spans), r.ChartPath, homeOf(r)), func(name string) bool { return name == "" || source.IsFetched(name) })
	model.Install = r.Install()
	for _, span := range spans {
		if d.lines.Differs(span.Path) {
			model.Install.Sources = append(model.Install.Sources, release.Lines{Path: span.Path, First: span.First, Last: span.Last})
		}
	}
	model.Install.Bump = d.bumpOf(app)
	model.Custody = release.Custody{
		Adopts: true, TakesObjects: true,
		ToForget: "In an earlier merge, " + dropFinalizer(app) + ". Then remove the whole Application, and let the new owner take over what runs.",
	}
	d.subjects[&model] = app
	return &model
}

// compare states the facts of a release that both sides have.
func (d *diff) compare(ch *change) {
	before, after := ch.before, ch.after
	was, is := before.Application, after.Application
	for field, relation := range map[release.Field]release.Relation{
		release.Cluster: was.Cluster().Compare(is.Cluster()),
		release.Namespace | release.StorageNamespace: token.Value(before.Namespace).Compare(token.Value(after.Namespace)),
		release.Name: token.Value(before.Name).Compare(token.Value(after.Name)),
	} {
		switch relation {
		case release.Different:
			ch.Differs |= field
		case release.Unresolved:
			ch.Unresolved |= field
		default:
		}
	}
	if name := was.Cluster().Name; ch.Differs.Has(release.Cluster) && name != "" && name == is.Cluster().Name {
		ch.assumes = "the new address of cluster " + token.Show(name) + " is another cluster"
	}
	moved := ch.Differs != 0
	if d.other[was] != is {
		ch.Differs |= release.Owner
	}
	ch.Causes = map[release.Field]release.Location{}
	for _, field := range ((ch.Differs | ch.Unresolved) &^ (release.StorageNamespace | release.Owner)).Each() {
		ch.Causes[field] = d.causeOf(before, after, field)
	}
	switch {
	case moved:
		ch.Move = d.move(ch)
	case ch.Unresolved != 0:
		ch.Doubt = doubt(ch)
	default:
		d.handOver(ch)
	}
	if !moved {
		ch.NamespaceLoss, ch.DataLoss = d.namespaceLoss(before, after), d.dataLoss(before)
	}
	if len(ch.Effects()) == 0 {
		d.moveOfUnnamed(ch)
	}
}

func doubt(ch *change) *release.Effect {
	effect := &release.Effect{
		Outcome: release.UnknownOutcome, Detail: "If the value differs, Argo CD deploys the release anew, and the old objects are pruned or left behind.",
		Remedy: "Make sure that both expressions have the same value in every cluster.",
	}
	if ch.Unresolved == release.Cluster {
		effect.Detail = "If that is another cluster, Argo CD deploys the release there, and leaves the old objects running."
		effect.Remedy = "Make sure that both mean one cluster. A cluster Secret in the repository would tell."
	}
	return effect
}

// moveOfUnnamed warns of a namespace that changes beside the release's own, and that some of its objects may follow.
func (d *diff) moveOfUnnamed(ch *change) {
	before, after := ch.before, ch.after
	old, now := before.Application.DestinationNamespace(), after.Application.DestinationNamespace()
	what, assumes := "destination", "the chart has objects that name no namespace"
	if was, is := cmp.Or(before.Overridden, before.Namespace), cmp.Or(after.Overridden, after.Namespace); was != is {
		old, now, what, assumes = was, is, "kustomization", "Argo CD has a kustomize before 5.8, which sets that namespace on all of a chart's objects"
	} else if before.Overridden != "" || after.Overridden != "" {
		// Then the destination is mostly a filler, such as argocd.
		return
	}
	if old == now || old == "" || now == "" {
		return
	}
	ch.Differs |= release.Namespace
	ch.Move = &release.Effect{
		Outcome: release.UnknownOutcome, Assumes: assumes, ByPrune: true,
		Summary: fmt.Sprintf("Release %s keeps its namespace, but that of its %s changes from %s to %s.",
			before.Model("").Identity, what, token.Show(old), token.Show(now)),
		Detail: "Objects that follow it are made anew there.", Remedy: "Restore the line, or make sure that no object of the chart follows it.",
		Cause: d.find(query(release.Namespace, old, now, before.Spans(), after.Spans()), after),
	}
}

type helmKey struct{ cluster, namespace, name, chart string }

func collisionKey(r *deploy.Release) (helmKey, bool) {
	key := helmKey{r.Application.Cluster().Key(), r.Namespace, r.Name, r.Chart}
	return key, !token.In(key.cluster + key.namespace + key.name)
}

// collision returns nil unless a release newly shares its objects, or its Application's name, with another.
func (d *diff) collision(ch *change, holder *deploy.Release) *release.Effect {
	app := ch.after.Application
	effect := &release.Effect{Outcome: release.UnknownOutcome, Cause: cmp.Or(ch.Causes[release.Name], ch.Causes[release.Namespace], written(ch.after, release.Name))}
	switch rival := app.Rival; {
	case holder != nil && holder.Application != app:
		effect.Detail = "Two Applications render the same objects. Each sync takes them from the other, and deleting either Application can delete them."
		effect.Remedy = "Give one of them another release name or namespace, or remove it."
		effect.Related = []release.Related{{Location: holder.Declared, Label: holder.Application.String() + " has it too"}}
	case rival != nil && d.other[app] == nil && (d.other[rival] != nil || rival.Rival == app && slices.Index(app.Root.Owners, rival) < slices.Index(app.Root.Owners, app)):
		effect.Detail = fmt.Sprintf("%s and %s each apply their own version of one Application. Each sync of it can prune what the other version made.", rival.Parent, app.Parent)
		effect.Remedy, effect.Cause = "Give the new Application another name.", app.Location()
		effect.Related = []release.Related{{Location: rival.Location(), Label: "the other version"}}
	default:
		return nil
	}
	return effect
}
