package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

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
		listed := cloud.IsCluster(resource.Type)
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
		Remedy: fmt.Sprintf(twoAppliesRemedy, prose.ShellWord(cluster.Name)),
	}
	if !cloud.IsCluster(cluster.Type) {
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
