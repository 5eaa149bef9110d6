package compare

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/beside"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// objectKey is an object in its cluster.
type objectKey struct{ cluster, kind, namespace, name string }

func keyOf(owner *deploy.Owner, object *kustomize.Object) objectKey {
	key := objectKey{cluster: owner.Cluster().Key(), kind: object.Kind, name: object.Name}
	if !kube.ClusterScoped(object.Kind) {
		key.namespace = cmp.Or(object.Namespace, owner.DestinationNamespace())
	}
	return key
}

func (k objectKey) model() release.Object {
	return release.Object{Kind: k.kind, Namespace: token.Show(k.namespace), Name: token.Show(k.name)}
}

func namespaceKey(cluster deploy.Cluster, name string) objectKey {
	return objectKey{cluster: cluster.Key(), kind: kube.Namespace, name: name}
}

// objectsOf returns all that an owner, which may be nil, applies outside the charts that are not rendered.
func objectsOf(owner *deploy.Owner) (all []*kustomize.Object) {
	for i := 0; owner != nil && i < len(owner.Outputs); i++ {
		objects, _ := owner.Outputs[i].Complete()
		all = append(all, objects...)
	}
	return all
}

func holdsData(object *kustomize.Object) bool {
	isHook := object.Node.Text("metadata", "annotations", kube.SyncHook) != ""
	return !isHook && (object.IsCore(kube.Claim) || object.Kind == kube.CRD || object.IsCore(kube.Namespace) && !kube.Undeletable(object.Name))
}

// loss is the deletion of a PVC, a CRD or a Namespace that base applies as a manifest.
type loss struct {
	objectKey
	fate
	object *kustomize.Object
	owner  *deploy.Owner
	// taker is the owner that has it in head, if any.
	taker   *deploy.Owner
	assumes string
}

type losses struct {
	all        []*loss
	namespaces map[objectKey]*loss
	// beside gives each release of base those that belong to it.
	beside map[*deploy.Release][]*loss
}

func (d *diff) findLosses() *losses {
	found := &losses{namespaces: map[objectKey]*loss{}}
	inHead := sync.OnceValue(func() map[objectKey]*deploy.Owner {
		holders := map[objectKey]*deploy.Owner{}
		for _, p := range d.owners {
			for _, object := range objectsOf(p.After) {
				holders[keyOf(p.After, object)] = p.After
			}
		}
		return holders
	})
	for _, p := range d.owners {
		if p.Before != nil && p.Before.Kind != deploy.ApplicationSet {
			found.all = append(found.all, d.lossesOf(p.Before, p.After, inHead)...)
		}
	}
	for _, l := range found.all {
		if l.kind == kube.Namespace && (found.namespaces[l.objectKey] == nil || l.assumes == "") {
			found.namespaces[l.objectKey] = l
		}
	}
	found.beside = d.lostBeside(found.all)
	return found
}

// lossesOf takes an owner of base, and its counterpart or nil.
func (d *diff) lossesOf(was, is *deploy.Owner, inHead func() map[objectKey]*deploy.Owner) (all []*loss) {
	madeAnew := is != nil && !was.IsTop() && d.transferOf(was, is, 0) != nil
	if !madeAnew && !d.isTouched(was, is) || d.blockedBy(was) != nil || d.isHidden(was) {
		return nil
	}
	stays := map[objectKey]bool{}
	for _, object := range objectsOf(is) {
		key := keyOf(is, object)
		if was.Cluster().Compare(is.Cluster()) != release.Different {
			key.cluster = was.Cluster().Key()
		}
		stays[key] = true
	}
	for _, object := range objectsOf(was) {
		if !holdsData(object) || stays[keyOf(was, object)] && !madeAnew || was.IsTop() && object.Kind != kube.Namespace {
			continue
		}
		l := &loss{objectKey: keyOf(was, object), fate: d.leaving(was, object, 0), object: object, owner: was}
		if l.state == kept || stays[l.objectKey] && !l.cascaded {
			continue
		}
		switch l.taker = inHead()[l.objectKey]; {
		case l.state == byHand && l.taker != nil:
			continue
		case l.state == byHand:
			l.assumes = "someone deletes it"
		case l.taker != nil && !l.cascaded:
			l.assumes = fmt.Sprintf("%s acts before %s", was, l.taker)
		case is != nil && len(is.Releases()) > len(was.Releases()) || is != nil && object.Kind != kube.Namespace && d.chartMayMake(is):
			l.assumes = "no chart of " + is.String() + " makes it instead"
		}
		l.assumes = cmp.Or(l.assumes, was.Assumes(), was.Outputs[0].Assumes)
		all = append(all, l)
	}
	return all
}

// chartMayMake reports whether a chart of an Application of head gets other values, or is another.
func (d *diff) chartMayMake(is *deploy.Owner) bool {
	return !slices.EqualFunc(d.other[is].Releases(), is.Releases(), func(a, b *deploy.Release) bool { return !d.installs.Differs(a.Install(), b.Install()) })
}

// lostBeside gives each PVC, CRD and spare Namespace to the releases that it belongs to.
func (d *diff) lostBeside(all []*loss) map[*deploy.Release][]*loss {
	if all == nil {
		return nil
	}
	byNamespace, lost := map[objectKey][]*deploy.Release{}, map[*deploy.Release][]*loss{}
	for _, p := range d.owners {
		for _, r := range realReleases(p.Before) {
			key := namespaceKey(p.Before.Cluster(), r.Namespace)
			byNamespace[key] = append(byNamespace[key], r)
		}
	}
	var mentions memo.Map[*deploy.Release, beside.Mentions]
	for _, l := range all {
		if l.kind == kube.Namespace && byNamespace[l.objectKey] != nil {
			continue
		}
		q := beside.Query[*deploy.Release]{
			Name: l.name, Dir: path.Dir(l.object.Path), Beside: realReleases(l.owner),
			Describe: func(r *deploy.Release) ([]string, string) { return []string{r.Name}, path.Dir(r.Declared.Path) },
			Mentions: func(r *deploy.Release) beside.Mentions {
				return mentions.Get(r, func() beside.Mentions {
					named := beside.Mentions{}
					r.Values().Walk(named.Add)
					return named
				})
			},
		}
		if q.Candidates = q.Beside; l.kind == kube.Claim {
			q.Candidates = byNamespace[namespaceKey(l.owner.Cluster(), l.namespace)]
		}
		releases, named := beside.Owners(q)
		if l.kind == kube.Namespace && !named {
			assumed := *l
			assumed.assumes = cmp.Or(l.assumes, "the Namespace holds something")
			l = &assumed
		}
		for _, r := range releases {
			lost[r] = append(lost[r], l)
		}
	}
	return lost
}

// realReleases takes nil too.
func realReleases(owner *deploy.Owner) []*deploy.Release {
	if owner == nil {
		return nil
	}
	return slices.DeleteFunc(owner.Releases(), func(r *deploy.Release) bool { return r.OnlyArgoCD })
}

func (l *loss) pruned() release.Object {
	object := l.model()
	object.Fate, object.Size = release.Pruned, token.Show(l.object.WithBody(l.object.Body()).Text("spec", "resources", "requests", "storage"))
	return object
}

func (l *loss) detail() string {
	what := release.KindNoun(l.kind) + " " + token.Show(l.name)
	if l.state == byHand {
		return fmt.Sprintf("%s is no longer applied. Deleting it is left to a person, since %s.", what, l.why)
	}
	return fmt.Sprintf("%s is deleted, since %s.", what, l.why)
}

// addPruned names all that goes beside an old release, and its Namespace.
func (d *diff) addPruned(effect *release.Effect, r *deploy.Release) {
	for _, l := range d.losses.beside[r] {
		if l.state == deleted || effect.Outcome == release.UnknownOutcome {
			effect.Pruned = append(effect.Pruned, l.pruned())
		}
	}
	if l := d.losses.namespaces[namespaceKey(r.Application.Cluster(), r.Namespace)]; l != nil && l.state == deleted && (l.taker == nil || l.cascaded) {
		effect.Pruned = append(effect.Pruned, l.pruned())
		effect.Detail += " Its Namespace is deleted too, with everything in it."
		if effect.Outcome == release.Orphaned || effect.Outcome == release.UnknownOutcome {
			effect.Outcome, effect.Detail = release.Uninstalled, l.detail()+" Everything in it goes too."
		}
	}
}

// namespaceLoss returns nil unless a Namespace is deleted under a release that stays, or under its Application.
func (d *diff) namespaceLoss(before, after *deploy.Release) *release.Effect {
	was, is := before.Application, after.Application
	l, own := d.losses.namespaces[namespaceKey(was.Cluster(), before.Namespace)], true
	if l == nil {
		l, own = d.losses.namespaces[namespaceKey(was.Home, was.Namespace)], false
	}
	if l == nil || !own && (l.state != deleted || was.NamespaceAssumed) {
		return nil
	}
	effect := d.namespaceEffect(l)
	effect.Related = []release.Related{{Location: after.Declared, Label: "the release"}}
	comesBack := l.taker != nil || is.SyncOption("CreateNamespace") == "true" && is.DestinationNamespace() == after.Namespace
	switch {
	case !own:
		effect.Detail += " The Application is in it, so the release is deleted or is left without a manager."
	case l.state == deleted && comesBack && is.Automated("selfHeal"):
		effect.Outcome, effect.Detail = release.Reinstalled, effect.Detail+" All in it goes too, and the Application then heals into a new, empty one."
	default:
		effect.Detail += " All in it goes too."
	}
	return effect
}

func (d *diff) namespaceEffect(l *loss) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Missing, Cause: d.causeOfLoss(l), Assumes: l.assumes, Detail: l.detail(), Pruned: []release.Object{l.pruned()},
		Remedy: "Restore the Namespace. To stop applying it, first annotate it `" + kube.KeepInArgoCD + "` in an earlier merge. CreateNamespace=true does not keep it.",
	}
	if l.state == byHand {
		effect.Outcome = release.UnknownOutcome
	}
	return effect
}

// deletedNamespaces are for the releases of other tools.
func (d *diff) deletedNamespaces() (all []release.DeletedNamespace) {
	for _, l := range d.losses.all {
		if l.kind == kube.Namespace && l.state == deleted && !token.In(l.name) {
			all = append(all, release.DeletedNamespace{
				Name: l.name, Tool: release.ArgoCD, Root: l.owner.Root.Name, Cluster: l.owner.Cluster().Value(d.name), Effect: *d.namespaceEffect(l),
			})
		}
	}
	return all
}

// dataLoss finds the PVCs, CRDs and Namespaces that are deleted beside a release that stays.
func (d *diff) dataLoss(before *deploy.Release) *release.Effect {
	lost := d.losses.beside[before]
	if lost == nil {
		return nil
	}
	first := lost[max(0, slices.IndexFunc(lost, func(l *loss) bool { return l.assumes == "" }))]
	effect := &release.Effect{Outcome: release.DataDeleted, Cause: d.causeOfLoss(first), Assumes: first.assumes, Detail: first.detail(), Remedy: "Restore the line."}
	for _, l := range lost {
		effect.Pruned = append(effect.Pruned, l.pruned())
	}
	return effect
}
