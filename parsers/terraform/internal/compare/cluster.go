package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// lostCluster is a cluster that the apply replaces.
type lostCluster struct {
	// address is the cluster's in head, and reason a clause.
	address, reason string
	cause           release.Location
	// assumes is set where the replacement is not certain.
	assumes string
	// changed holds the arguments whose values change.
	changed []string
	// unverified is set where it is not known what the cloud provider plans.
	unverified bool
}

// lostCluster returns how a cluster is replaced, or nil.
func (d *rootDiff) lostCluster(before, after *deploy.Cluster) *lostCluster {
	moved := d.moved(before.Address)
	if moved.String() == after.Owner {
		return d.replacedCluster(before, after)
	}
	if d.Head.RemovedAt(moved).Forgets || d.Head.Has(moved) {
		return nil
	}
	return &lostCluster{
		address: after.Owner, cause: d.addressCause(&before.Resource, moved, &after.Resource),
		reason: fmt.Sprintf("%s becomes %s without a moved block", before.Owner, after.Owner),
	}
}

func (d *rootDiff) replacedCluster(before, after *deploy.Cluster) *lostCluster {
	if before.Address.Last().Type() != after.Address.Last().Type() {
		return nil
	}
	lost, worst := &lostCluster{address: after.Owner}, cloud.Keeps
	for i, attribute := range after.Kind.Attributes {
		impact := d.attributeImpact(attribute, before.Values[i], after.Values[i])
		if impact == cloud.Keeps || after.Lifecycle.Ignores(attribute.Path) {
			continue
		}
		name := strings.TrimSuffix(attribute.Path, ".#")
		lost.changed = append(lost.changed, name[strings.LastIndexByte(name, '.')+1:])
		if impact > worst {
			worst, lost.reason = impact, fmt.Sprintf("%s of %s changes", name, after.Owner)
			lost.cause = cmp.Or(d.fieldCause(before.Values[i], after.Values[i]), after.Declared())
		}
	}
	switch setting := d.relate(before.Setting, after.Setting); {
	case worst == cloud.Replaces:
	case before.Setting.Set && after.Setting.Set && setting == release.Different:
		lost.unverified, lost.cause = true, cmp.Or(d.fieldCause(before.Setting, after.Setting), after.Declared())
		lost.reason = fmt.Sprintf("%s of the provider of %s changes", after.Kind.Setting, after.Owner)
	case worst == cloud.MayReplace:
		lost.assumes = "the edit does not just restate the cluster's present setting, and cannot be made in place"
	default:
		return nil
	}
	return lost
}

func (d *rootDiff) attributeImpact(attribute cloud.Attribute, before, after deploy.Field) cloud.Impact {
	relation := d.relate(before, after)
	from, knownFrom := before.Text.Known()
	to, knownTo := after.Text.Known()
	switch {
	case relation == release.Same:
		return cloud.Keeps
	case knownFrom && knownTo:
		return attribute.ImpactOf(from, to)
	case relation == release.Different && attribute.Replaces == nil && attribute.Normal == nil:
		return cloud.Replaces
	case attribute.Normal != nil && knownFrom != knownTo && sameResource(before.Trace, after.Trace):
		// A network's name, id and self link are one value to the provider.
		return cloud.Keeps
	case attribute.Replaces != nil && !before.Set:
		return attribute.ImpactOf("", "?")
	default:
		return cloud.MayReplace
	}
}

func sameResource(a, b *value.Trace) bool {
	return len(a.Refs()) > 0 && slices.EqualFunc(a.Refs(), b.Refs(), func(x, y value.Ref) bool { return x.Address == y.Address })
}

const twoAppliesRemedy = "Restore the line. If the new cluster is intended, run `terraform apply -target=%s` and then `terraform apply`, which installs every release."

// clusterLoss states what happens to a release when its cluster is replaced, and
// reports whether it is. The effect is nil if the release follows its cluster.
func (d *rootDiff) clusterLoss(before, after *instance) (*release.Effect, bool) {
	if d.plan != nil {
		return d.plannedClusterLoss(after)
	}
	old, target := before.Target.Cluster, after.Target
	if old == nil || target.Cluster == nil {
		return nil, false
	}
	lost := d.lostClusters.Get([2]*deploy.Cluster{old, target.Cluster}, func() *lostCluster { return d.lostCluster(old, target.Cluster) })
	if lost == nil {
		return nil, false
	}
	effect := &release.Effect{
		Cause: lost.cause, Assumes: lost.assumes, Remedy: fmt.Sprintf(twoAppliesRemedy, shellWord(lost.address)),
		Related: []release.Related{{Location: target.Cluster.Declared(), Label: "the cluster"}},
	}
	var triggerHelps bool
	switch {
	case lost.unverified:
		effect.Outcome, effect.Detail = release.UnknownOutcome, "The cluster cannot move, and only a plan shows what Terraform does about it."
		effect.Remedy = "Restore the line, or pass a plan with --terraform-plan."
	case target.Cluster.PreventDestroy && lost.changed != nil:
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids replacing the cluster, so the plan fails."
	case old.DeletionProtection:
		effect.Outcome, effect.Detail = release.Fails, "deletion_protection makes the cluster's deletion fail."
	default:
		effect.Outcome, effect.Detail, triggerHelps = clusterOutcome(target, d.triggerResult(after, lost))
	}
	if effect.Outcome == release.NoOutcome {
		return nil, lost.assumes == ""
	}
	effect.Detail = "The cause is that " + lost.reason + ". " + effect.Detail
	switch {
	case lost.changed == nil && !lost.unverified:
		if old.Instance.Type() == target.Cluster.Instance.Type() {
			effect.Remedy, effect.Fixes = movedRemedy(old.Owner, lost.address), movedFix(d, d.moved(old.Address), &target.Cluster.Resource)
		}
	case triggerHelps:
		effect.Remedy, effect.Fixes = d.triggerRemedy(after, target.Cluster)
	}
	return effect, lost.assumes == ""
}

// clusterOutcome is what each major version of the provider does. It also
// reports whether a trigger on the cluster's id would bring the release back.
func clusterOutcome(target *deploy.Target, trigger triggerResult) (outcome release.Outcome, detail string, triggerHelps bool) {
	const missing = "The release stays in the state and is not installed on the new cluster. depends_on does not change that."
	computed := target.Connection == deploy.ByAttributes
	switch {
	case target.Major == 1 && trigger == notTriggered || target.Connection == deploy.ByStaleHost:
		return release.Missing, missing, false
	case computed && target.Major == 2:
		return release.Fails, "Provider 2 cannot reach a cluster whose address is not known yet, so the plan fails, with or without replace_triggered_by.", false
	case trigger == triggerCycle && !computed && len(target.Dependencies) > 0:
		return release.Fails, "The trigger passes through a resource that is itself replaced, so the plan fails with a cycle. Pass the id as the input of a terraform_data instead.", false
	case trigger != notTriggered:
		return release.NoOutcome, "", false
	case computed && target.Major >= 3:
		return release.Reinstalled, "Provider 3 drops the release from the state and installs it on the new cluster, without its data.", true
	default:
		return release.Missing, missing, !computed
	}
}

func (d *rootDiff) triggerRemedy(after *instance, cluster *deploy.Cluster) (string, []release.Fix) {
	const intended = "Restore the line. If the new cluster is intended, "
	if after.Instance.Scope != cluster.Instance.Scope {
		return intended + "first merge a terraform_data beside the release whose input is the cluster's id, and name it in the release's replace_triggered_by. " +
			"Added in the same apply, it does not fire.", nil
	}
	last := cluster.Address.Last()
	id := last.Block + last.Key + ".id"
	return intended + "add `replace_triggered_by = [" + id + "]` to the release's lifecycle block.",
		fix("tie the release to "+id, triggerEdit(d, after, id))
}

func shellWord(address string) string {
	if strings.Contains(address, "[") {
		return "'" + address + "'"
	}
	return address
}

// replacedCluster returns the replaced resource behind a release's provider, or nil.
func (p *planState) replacedCluster(after *instance) *planfile.Resource {
	if len(p.replaced) == 0 {
		return nil
	}
	dependencies := slices.Clone(after.Target.Dependencies)
	if after.Target.Cluster != nil {
		dependencies = append(dependencies, after.Target.Cluster.Owner)
	}
	if after.Target.Block == nil {
		_, dependencies = p.ProviderOf(after.Address)
	}
	var unlisted *planfile.Resource
	for _, resource := range p.replaced {
		_, listed := cloud.Clusters[resource.Type]
		for _, dependency := range dependencies {
			direct := resource.Name == dependency || after.Target.Block == nil && resource.Address.Blocks().String() == dependency
			// Of a module that was not read, only its cluster counts.
			if listed && (direct || strings.HasPrefix(resource.Name, dependency+".")) {
				return resource
			} else if direct && !strings.HasPrefix(resource.Type, "local_") {
				unlisted = cmp.Or(unlisted, resource)
			}
		}
	}
	return unlisted
}

func (d *rootDiff) plannedClusterLoss(after *instance) (*release.Effect, bool) {
	cluster := d.plan.replacedCluster(after)
	if cluster == nil {
		return d.plannedClusterSwap(after)
	}
	if after.planned.Triggered() {
		return nil, true
	}
	effect := &release.Effect{
		Outcome: release.Missing, Cause: cmp.Or(d.plannedCause(cluster), after.declared()),
		Detail: "The plan replaces " + cluster.Name + " and leaves the release in the state, so it is not installed on the new cluster.",
		Remedy: fmt.Sprintf(twoAppliesRemedy, shellWord(cluster.Name)),
	}
	if _, listed := cloud.Clusters[cluster.Type]; !listed {
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "The plan replaces " + cluster.Name + ", which feeds the provider. If that is a new cluster, the release's data is lost; if not, its install may fail."
	} else if after.planned.Does("create") {
		effect.Outcome = release.Reinstalled
		effect.Detail = "The plan replaces " + cluster.Name + ", and installs the release on the new cluster without its data."
	}
	if managed := after.Target.Cluster; managed != nil && managed.Owner == cluster.Name && after.Instance != nil && after.Instance.Name == after.Owner {
		if _, _, helps := clusterOutcome(after.Target, notTriggered); helps {
			effect.Remedy, effect.Fixes = d.triggerRemedy(after, managed)
		}
	}
	return effect, true
}

// plannedClusterSwap finds a cluster that is deleted at one address and created at another.
func (d *rootDiff) plannedClusterSwap(after *instance) (*release.Effect, bool) {
	cluster := after.Target.Cluster
	if cluster == nil || d.Base.Has(cluster.Address) {
		return nil, false
	}
	var created, deleted *planfile.Resource
	for _, resource := range d.plan.Changes {
		if resource.Name == cluster.Owner && resource.Does("create") {
			created = resource
		} else if resource.Type == cluster.Address.Last().Type() && resource.Does("delete") {
			deleted = resource
		}
	}
	if created == nil || deleted == nil {
		return nil, false
	}
	effect := &release.Effect{
		Outcome: release.Missing, Cause: cluster.Declared(),
		Detail: "The plan deletes " + deleted.Name + " and creates " + created.Name + ". The release's data is lost.",
		Remedy: movedRemedy(deleted.Name, created.Name),
		Fixes:  movedFix(d, deleted.Address, &cluster.Resource),
	}
	if after.planned.Does("create") {
		effect.Outcome = release.Reinstalled
	}
	return effect, true
}
