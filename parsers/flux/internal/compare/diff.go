package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/locate"
	"github.com/helmguard/helmguard/release"
)

// diff compares one entry point. Either side is nil where it lacks the cluster.
type diff struct {
	*comparer
	base, head *deploy.Cluster
	locator    func() *locate.Locator
	changes    []change
	secrets    []string
	// unsettled is set when a failure may hide the source of a variable or a successor.
	unsettled  bool
	references map[deploy.Ref][]release.Related
	claims     map[*deploy.Unit][]release.Object
	given      map[deploy.Ref]bool
	keys       map[storageKey]bool
	names      map[namedIn]bool
}

// change is a Change with the releases that it was made from.
type change struct {
	release.Change
	before, after *deploy.Release
}

func newDiff(c *comparer, base, head *deploy.Cluster, locator func() *locate.Locator) *diff {
	if base != nil && head != nil {
		base.Verify(head)
	}
	if head != nil {
		head.Verify(base)
	}
	return &diff{comparer: c, base: base, head: head, locator: locator}
}

// counterpart returns the unit of a cluster that is the given unit of the other side.
func counterpart(unit *deploy.Unit, in *deploy.Cluster) *deploy.Unit {
	if in == nil {
		return nil
	}
	if found := in.Unit(unit.ID); found != nil {
		return found
	}
	if entry := in.Units[0]; entry.Object != nil && entry.Object.Ref == unit.ID {
		return entry
	}
	return nil
}

func (d *diff) inBase(unit *deploy.Unit) *deploy.Unit { return counterpart(unit, d.base) }

// failsIn reports whether the other side cannot tell what a unit holds, because
// that unit or one above it does not build there.
func failsIn(unit *deploy.Unit, other *deploy.Cluster) bool { return failureIn(unit, other) != nil }

// failureIn returns why not, or nil.
func failureIn(unit *deploy.Unit, other *deploy.Cluster) *kustomize.Error {
	for ; unit != nil; unit = unit.Parent {
		if found := counterpart(unit, other); found != nil && found.Failure() != nil {
			return found.Failure().Err
		} else if found != nil {
			break
		}
	}
	return nil
}

// certain returns the releases of a cluster about which the other side is certain.
func certain(c, other *deploy.Cluster) []*deploy.Release {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Releases), func(r *deploy.Release) bool {
		return failsIn(r.Unit(), other) && other.Find(r.Ref) == nil
	})
}

func (d *diff) run() {
	newlyBroken := false
	for _, unit := range failed(d.head) {
		was := d.inBase(unit)
		newlyBroken = newlyBroken || was == nil
		d.unsettled = d.unsettled || was == nil || was.Failure() == nil
	}
	d.unsettled = d.unsettled || len(d.repaired()) > 0
	pairs := pairReleases(certain(d.base, d.head), certain(d.head, d.base))
	rivals := d.rivals(pairs)
	for _, p := range pairs {
		ch := change{before: p.Before, after: p.After}
		switch {
		case p.After == nil && newlyBroken:
			// Its successor may be in the new unit that does not build.
			continue
		case p.After == nil:
			ch.Removal = d.removal(p.Before, p.Candidates)
		case p.Before == nil:
			ch.Causes = map[release.Field]release.Location{}
			for _, field := range (release.Namespace | release.Name | release.StorageNamespace).Each() {
				ch.Causes[field] = locate.Own(p.After, field)
			}
		default:
			ch.PairedBy = p.By
			d.compare(&ch)
		}
		if p.After != nil {
			ch.Collision, ch.StorageMissing = collision(p.After, rivals[p.After]), d.storageMissing(p.Before, p.After)
		}
		if p.Before == nil || p.After == nil || ch.isNews() {
			ch.Before, ch.After = d.describe(p.Before, true), d.describe(p.After, false)
			d.hedge(&ch)
			d.changes = append(d.changes, ch)
		}
	}
}

// hedge marks what rests on taking two entry points for one cluster, where both
// the folder and the way of syncing it differ. That may as well be a new cluster.
func (d *diff) hedge(ch *change) {
	if ch.before == nil || ch.after == nil {
		return
	}
	if was, is := d.base.Root, d.head.Root; was.Folder() != is.Folder() && was.Kind != is.Kind && max(was.Kind, is.Kind) < deploy.Inferred {
		for _, effect := range ch.effects() {
			effect.Assumes = "the new entry point is the same cluster"
		}
	}
}

func (ch *change) isNews() bool {
	return ch.after.Refused != "" && ch.before.Refused == "" || len(ch.effects()) > 0
}

// compare states the facts about a release that both sides have.
func (d *diff) compare(ch *change) {
	before, after := ch.before, ch.after
	if before.Refused != "" {
		// It never reached the cluster in this form; lookBack finds the one that did.
		return
	}
	for _, field := range (release.IdentityFields | release.Chart).Each() {
		switch before.Value(field).Compare(after.Value(field)) {
		case release.Different:
			ch.Differs |= field
		case release.Unresolved:
			ch.Unresolved |= field
		case release.Same:
		}
	}
	// One side of a kubeConfig's name may be unknown, but its coming or going is certain.
	if (before.Remote == "") != (after.Remote == "") {
		ch.Differs, ch.Unresolved = ch.Differs|release.Cluster, ch.Unresolved&^release.Cluster
	}
	ch.Unresolved &^= release.Chart
	ch.Converted = before.Role != after.Role && after.Role.IsRelease() && before.IsOperator()
	if before.Ref.Name != after.Ref.Name || before.Ref.Namespace != after.Ref.Namespace && !ch.Differs.Has(release.Namespace) {
		ch.Differs |= release.Owner
	}
	switch {
	case ch.Differs.Has(release.IdentityFields):
		ch.Move = d.move(ch)
	case ch.Unresolved != 0:
		ch.Doubt = d.doubt(ch)
	default:
		ch.Handover, ch.ChartSwap = d.handover(ch), d.chartSwap(ch)
	}
	if ch.Move == nil {
		ch.NamespaceLoss = d.namespaceLoss(before, after)
	}
	if ch.isNews() {
		ch.Causes = map[release.Field]release.Location{}
		located := (ch.Differs | ch.Unresolved) &^ release.Owner
		if located == 0 && after.Refused != "" {
			located = release.Name
		}
		for _, field := range located.Each() {
			if field == release.StorageNamespace && after.ID.StorageNamespace == after.ID.Namespace && located.Has(release.Namespace) {
				ch.Causes[field] = ch.Causes[release.Namespace]
			} else {
				ch.Causes[field] = d.locator().Field(before, after, field)
			}
		}
	}
}

// describe returns a release in the shared model, with what only a change needs.
func (d *diff) describe(r *deploy.Release, installed bool) *release.Release {
	if r == nil {
		return nil
	}
	described := r.Describe()
	described.Files = d.locator().Files(r)
	described.Custody = release.Custody{
		Adopts: true,
		ToForget: "In an earlier change, turn on the HelmRelease's spec.suspend (`suspend: true` under `spec`), so that deleting it uninstalls nothing. " +
			"Then remove it, and let the new tool adopt the release.",
	}
	if installed {
		var secrets []string
		described.Install, secrets = r.Install()
		d.secrets = append(d.secrets, secrets...)
	}
	return &described
}

type storageKey struct {
	remote        string
	storage, name release.Value
}

func helmKey(r *deploy.Release) (storageKey, bool) {
	return storageKey{r.Remote, r.ID.StorageNamespace, r.ID.Name}, r.Refused == "" && !r.IsOperator()
}

// rivals finds the collisions. An old object that head no longer declares, and
// that Flux does not delete, is still an owner, even against its own successor.
func (d *diff) rivals(pairs []releasePair) map[*deploy.Release]*deploy.Release {
	pairs = slices.Clone(pairs)
	var lingering []*deploy.Release
	for i, p := range pairs {
		if r := p.Before; r != nil && d.head != nil && d.head.Find(r.Ref) == nil && !r.Suspended() && !d.fateOf(r.Placed).deleted {
			lingering, pairs[i].Before = append(lingering, r), nil
		}
	}
	return pair.Collisions(pairs, lingering, helmKey)
}

func collision(newcomer, rival *deploy.Release) *release.Effect {
	if rival == nil || rival.Ref == newcomer.Ref {
		return nil
	}
	related := release.Related{Location: rival.Place(), Label: "HelmRelease " + rival.Ref.String() + " has the same name and storage namespace"}
	detail := "Both HelmReleases keep upgrading or reinstalling over each other, and deleting either uninstalls the release."
	if rival.In != newcomer.In {
		related.Location.InBase = true
		detail = "The old HelmRelease is not pruned, so it stays an owner. " + detail
	}
	return &release.Effect{
		Outcome: release.UnknownOutcome, Detail: detail, Cause: locate.Own(newcomer, release.Name), Related: []release.Related{related},
		Remedy: "Give the newcomer another releaseName or storageNamespace, or suspend the other HelmRelease in an earlier change and then delete it.",
	}
}

func (d *diff) doubt(ch *change) *release.Effect {
	if d.unsettled {
		return nil
	}
	var unknowns []string
	for _, field := range ch.Unresolved.Each() {
		unknowns = slices.Concat(unknowns, ch.before.Value(field).Unknowns(), ch.after.Value(field).Unknowns())
	}
	slices.Sort(unknowns)
	return &release.Effect{
		Outcome: release.UnknownOutcome,
		Detail: fmt.Sprintf("The repository does not give the value of ${%s}. If the result differs, Flux reinstalls the release.",
			strings.Join(slices.Compact(unknowns), "}, ${")),
		Remedy: "Give the variable under flux.vars in .helmguard.yaml, or list the cluster under flux.roots. Or make sure that the value is the same, and acknowledge.",
	}
}
