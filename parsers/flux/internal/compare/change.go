package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// clusterDiff compares one entry point. Either side is nil where it lacks the cluster.
type clusterDiff struct {
	*comparison
	base, head *deploy.Cluster
	causes     *causeFinder
	changes    []change
	secrets    []string
	// failureMayHide is set when a failure may hide the source of a variable or a successor.
	failureMayHide bool
	references     map[deploy.Ref][]release.Related
	updates        []update
	// editedData holds the namespaces in which a ConfigMap or a Secret may differ.
	editedData map[deploy.Ref]bool
	// The next four are made when they are first needed.
	lostBeside      func() map[*deploy.Release][]*loss
	successors      func() map[deploy.Ref][]release.Object
	namespaceLosses func() map[deploy.Ref]*loss
	origins         func() *originPairs
	bumps           memo.Map[*deploy.Origin, release.Location]
	existing        map[deploy.Ref]bool
	keys            map[storageKey]bool
	names           map[namedIn]bool
}

// change is a Change with the releases that it was made from.
type change struct {
	release.Change
	before, after *deploy.Release
	// remotes is set where what a kubeConfig holds names another cluster, or may.
	remotes [2]deploy.Remote
}

// update is an Update with the release of head that it was made from.
type update struct {
	*release.Update
	after *deploy.Release
}

func newClusterDiff(c *comparison, base, head *deploy.Cluster, causes *causeFinder) *clusterDiff {
	if base != nil && head != nil {
		base.BuildChanged(head)
	}
	if head != nil {
		head.BuildChanged(base)
	}
	return diffAsBuilt(c, base, head, causes)
}

// diffAsBuilt starts no further build, and so may pair the clusters of two roots.
func diffAsBuilt(c *comparison, base, head *deploy.Cluster, causes *causeFinder) *clusterDiff {
	d := &clusterDiff{comparison: c, base: base, head: head, causes: causes}
	d.lostBeside, d.successors, d.namespaceLosses = sync.OnceValue(d.findLostBeside), sync.OnceValue(d.findSuccessors), sync.OnceValue(d.findNamespaceLosses)
	d.origins = sync.OnceValue(d.pairOrigins)
	return d
}

// counterpart returns the applier of a cluster that is the given applier of the other side.
func counterpart(applier *deploy.Applier, in *deploy.Cluster) *deploy.Applier {
	if in == nil {
		return nil
	}
	if found := in.Applier(applier.ID); found != nil {
		return found
	}
	if entry := in.Appliers[0]; entry.Object != nil && entry.Object.Ref == applier.ID {
		return entry
	}
	return nil
}

func (d *clusterDiff) inBase(applier *deploy.Applier) *deploy.Applier {
	return counterpart(applier, d.base)
}

// comparableReleases returns the releases of a cluster about which the other side is certain.
func comparableReleases(c, other *deploy.Cluster) []*deploy.Release {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Releases), func(r *deploy.Release) bool {
		return (failsIn(r.Applier(), other) || unrenderedIn(r, other)) && other.Find(r.Ref) == nil
	})
}

func (d *clusterDiff) run() {
	newlyBroken := false
	for _, applier := range failed(d.head) {
		was := d.inBase(applier)
		newlyBroken = newlyBroken || was == nil
		d.failureMayHide = d.failureMayHide || was == nil || was.Failure() == nil
	}
	d.failureMayHide = d.failureMayHide || len(d.repaired()) > 0
	pairs := pairReleases(comparableReleases(d.base, d.head), comparableReleases(d.head, d.base))
	collisions := d.collisions(pairs)
	for _, p := range pairs {
		ch := change{before: p.Before, after: p.After}
		switch {
		case p.After == nil && (newlyBroken || d.nowUnfetched(p.Before)):
			// Its successor may be in the new applier that does not build, or in the source that cannot be had.
			continue
		case p.After == nil:
			ch.Removal = d.removal(p.Before, p.Candidates)
		case p.Before == nil:
			ch.Causes = map[release.Field]release.Location{}
			for _, field := range (release.Namespace | release.Name | release.StorageNamespace).Each() {
				ch.Causes[field] = ownLocation(p.After, field)
			}
		default:
			ch.PairedBy = p.By
			d.compareRelease(&ch)
			if u := d.updateOf(&ch); u != nil {
				u.Assumes = cmp.Or(d.sameClusterAssumption(), valuesAssumed(p.After))
				d.updates = append(d.updates, update{u, p.After})
			}
		}
		if p.After != nil {
			ch.Collision, ch.StorageMissing = collision(p.After, collisions[p.After]), d.storageMissing(p.Before, p.After)
		}
		if p.Before == nil || p.After == nil || ch.reportable() {
			ch.Before, ch.After = d.model(p.Before, true), d.model(p.After, false)
			ch.showRemotes()
			d.blameBumps(&ch)
			d.assumeSameCluster(&ch)
			ch.assumeValues()
			d.changes = append(d.changes, ch)
		}
	}
}

// sameClusterAssumption is set where two entry points are taken for one cluster, although both
// the folder and the way of syncing it differ. That may as well be a new cluster.
func (d *clusterDiff) sameClusterAssumption() string {
	if was, is := d.base.Root, d.head.Root; was.Folder() != is.Folder() && was.Kind != is.Kind && was.IsDeclared() && is.IsDeclared() {
		return "the new entry point is the same cluster"
	}
	return ""
}

func (d *clusterDiff) assumeSameCluster(ch *change) {
	if ch.before != nil && ch.after != nil {
		for _, effect := range ch.Effects() {
			effect.Assumes = cmp.Or(d.sameClusterAssumption(), effect.Assumes)
		}
	}
}

// assume gives an assumption to each effect that has none.
func (ch *change) assume(assumes string) {
	for _, effect := range ch.Effects() {
		effect.Assumes = cmp.Or(effect.Assumes, assumes)
	}
}

func (ch *change) reportable() bool {
	return ch.after.Refused != "" && ch.before.Refused == "" || len(ch.Effects()) > 0
}

// compareRelease states the facts about a release that both sides have.
func (d *clusterDiff) compareRelease(ch *change) {
	before, after := ch.before, ch.after
	if before.Refused != "" {
		// It never reached the cluster in this form; useAncestor finds the one that did.
		return
	}
	ch.Differs, ch.Unresolved = release.Diff(before.Comparable(), after.Comparable())
	// One side of a kubeConfig's name may be unknown, but its coming or going is certain.
	if (before.KubeConfig == "") != (after.KubeConfig == "") {
		ch.Differs, ch.Unresolved = ch.Differs|release.Cluster, ch.Unresolved&^release.Cluster
	}
	compareRemotes(ch)
	// A default name that is not known may be shortened to the other.
	if before.Shortened && token.In(after.Text(release.Name)) || after.Shortened && token.In(before.Text(release.Name)) {
		ch.Differs, ch.Unresolved = ch.Differs&^release.Name, ch.Unresolved|release.Name
	}
	ch.Unresolved &^= release.Chart
	ch.Converted = before.Kind != after.Kind && after.Kind.IsRelease() && before.IsOperator()
	renamed := before.Ref.Name != after.Ref.Name || before.Ref.Namespace != after.Ref.Namespace && !ch.Differs.Has(release.Namespace)
	if renamed && !mayBeSameObject(before.Ref, after.Ref) {
		ch.Differs |= release.Owner
	}
	switch {
	case ch.Differs.Has(release.IdentityFields):
		ch.Move = d.move(ch)
	case ch.Unresolved != 0:
		ch.Doubt = d.unresolved(ch)
	default:
		ch.ChartSwap = d.chartSwap(ch)
		d.addHandover(ch)
	}
	if ch.Move == nil {
		ch.NamespaceLoss, ch.DataLoss = d.namespaceLoss(after), d.dataLoss(before, after)
	}
	if ch.reportable() {
		ch.Causes = map[release.Field]release.Location{}
		located := (ch.Differs | ch.Unresolved) &^ release.Owner
		if located == 0 && after.Refused != "" {
			located = release.Name
		}
		for _, field := range located.Each() {
			if field == release.StorageNamespace && after.ID.StoresInOwnNamespace() && located.Has(release.Namespace) {
				ch.Causes[field] = ch.Causes[release.Namespace]
			} else {
				ch.Causes[field] = d.causes.field(before, after, field, d.bumpOf(before, after))
			}
		}
		if at, found := d.remoteCause(ch); found {
			ch.Causes[release.Cluster] = at
		}
	}
}

// model returns a release in the shared model, with what only a change needs.
func (d *clusterDiff) model(r *deploy.Release, installed bool) *release.Release {
	if r == nil {
		return nil
	}
	model := r.Model()
	model.Files = slices.DeleteFunc(cause.Paths(releaseSpans(r)), source.IsFetched)
	model.Custody = release.Custody{
		Adopts: true, TakesObjects: !r.Spec().True("install", "disableTakeOwnership"),
		ToTakeObjects: "Take spec.install.disableTakeOwnership out of the HelmRelease.",
		ToForget: "In an earlier change, turn on the HelmRelease's spec.suspend (`suspend: true` under `spec`), so that deleting it uninstalls nothing. " +
			"Then remove it, and let the new owner adopt what runs.",
	}
	if installed {
		var secrets []string
		model.Install, secrets = r.Install()
		model.Install.Sources, model.Install.Bump = d.valueSources(r), d.bumpOf(r)
		d.secrets = append(d.secrets, secrets...)
	}
	return &model
}

const giveVariable = "Give the variable under flux.vars in .helmguard.yaml, or list the cluster under flux.roots. Or make sure that the value is the same, and acknowledge."

func (d *clusterDiff) unresolved(ch *change) *release.Effect {
	if d.failureMayHide {
		return nil
	}
	if ch.Unresolved == release.Cluster && ch.remotes[0].Key != "" {
		return &release.Effect{
			Outcome: release.UnknownOutcome, Remedy: "Make sure that it is the same cluster, and acknowledge.",
			Detail: "Its kubeConfig now names the cluster in another way. If that is another cluster, Flux installs there and uninstalls nothing from the old one.",
		}
	}
	var unknowns []string
	for _, field := range ch.Unresolved.Each() {
		unknowns = slices.Concat(unknowns, ch.before.Value(field).Unknowns(), ch.after.Value(field).Unknowns())
	}
	slices.Sort(unknowns)
	if slices.ContainsFunc(unknowns, deploy.IsProviderID) {
		return &release.Effect{
			Outcome: release.UnknownOutcome, Remedy: "Restore the line, or write the id that the release has now in place of inputs.id.",
			Detail: "The id of a static provider comes from its UID, so another provider has another id. If the result differs, Flux reinstalls the release.",
		}
	}
	return &release.Effect{
		Outcome: release.UnknownOutcome,
		Detail: fmt.Sprintf("The repository does not give the value of ${%s}. If the result differs, Flux reinstalls the release.",
			strings.Join(slices.Compact(unknowns), "}, ${")),
		Remedy: giveVariable,
	}
}

func (ch *change) addDetail(sentence string) {
	for _, effect := range ch.Effects() {
		effect.Detail += sentence
	}
}
