package compare

import (
	"cmp"
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// lostCluster is a cluster that the apply replaces.
type lostCluster struct {
	// address is the cluster's in head, and reason a clause.
	address, reason string
	cause           release.Location
	// assumes is set where the replacement is not certain.
	assumes string
	// edited is set where it keeps its address.
	edited bool
	// unverified is set where it is not known what the cloud provider plans.
	unverified bool
}

// lostCluster returns how a cluster is replaced, or nil.
func (d *rootDiff) lostCluster(before, after *deploy.Cluster) *lostCluster {
	moved := d.moved(before.Address)
	if moved.String() == after.Owner {
		return d.replacedCluster(before, after)
	}
	if d.forgets(&before.Resource, moved) || d.Head.Has(moved) {
		return nil
	}
	return &lostCluster{
		address: after.Owner, cause: d.addressCause(&before.Resource, moved, &after.Resource),
		reason: fmt.Sprintf("%s becomes %s without a moved block", before.Owner, after.Owner),
	}
}

func (d *rootDiff) replacedCluster(before, after *deploy.Cluster) *lostCluster {
	edits := d.editsOf(after.Owner)
	worst := worstEdit(edits)
	lost := &lostCluster{address: after.Owner, reason: worst.reason, cause: cmp.Or(worst.cause, after.Declared()), edited: worst.impact >= cloud.MayReplace}
	switch setting := d.relate(before.Setting, after.Setting); {
	case worst.impact == cloud.Replaces:
	case before.Setting.Set && after.Setting.Set && setting == release.Different:
		lost.unverified, lost.cause = true, cmp.Or(d.fieldCause(before.Setting, after.Setting), after.Declared())
		lost.reason = fmt.Sprintf("%s of the provider of %s changes", cloud.Describe(after.Instance.Type()).Setting, after.Owner)
	case worst.impact == cloud.MayReplace:
		lost.assumes = "the edit does not just restate the cluster's present setting, and cannot be made in place"
	default:
		d.addUnlisted(edits, after.Owner, fmt.Sprintf("It is not known whether that replaces %s, with every release in it.", after.Owner))
		return nil
	}
	return lost
}

// lostClusterOf returns how the cluster under a release is replaced, or nil.
func (d *rootDiff) lostClusterOf(before, after *instance) *lostCluster {
	old, now := before.Target.Cluster, after.Target.Cluster
	if old != nil && now != nil {
		return d.lostClusters.Get([2]*deploy.Cluster{old, now}, func() *lostCluster { return d.lostCluster(old, now) })
	}
	for _, address := range after.Target.Dependencies {
		// A call that was not read is reported as such.
		if d.Head.Calls[address] == nil {
			d.addUnlisted(d.editsOf(address), address, fmt.Sprintf("The Helm provider is set up from %s. It is not known whether that is a cluster, and is replaced.", address))
		}
	}
	return nil
}

const twoAppliesRemedy = "Restore the line. If the new cluster is intended, run `terraform apply -target=%s` and then `terraform apply`, which installs every release."

// clusterLoss states what happens to a release when its cluster is replaced, and
// reports whether it is. The effect is nil if the release follows its cluster.
func (d *rootDiff) clusterLoss(before, after *instance) (*release.Effect, bool) {
	if d.plan != nil {
		return d.plannedClusterLoss(after)
	}
	old, target := before.Target.Cluster, after.Target
	lost := d.lostClusterOf(before, after)
	if lost == nil {
		return nil, false
	}
	effect := &release.Effect{
		Cause: lost.cause, Assumes: lost.assumes, Remedy: fmt.Sprintf(twoAppliesRemedy, prose.ShellWord(lost.address)),
		Related: []release.Related{{Location: target.Cluster.Declared(), Label: "the cluster"}},
	}
	var triggerHelps bool
	switch {
	case lost.unverified:
		effect.Outcome, effect.Detail = release.UnknownOutcome, "The cluster cannot move, and only a plan shows what Terraform does about it."
		effect.Remedy = "Restore the line, or pass a plan with --terraform-plan."
	case target.Cluster.PreventDestroy && lost.edited:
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
	case !lost.edited && !lost.unverified:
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
