package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

// replacedFeeder returns the replaced resource behind a release's provider, or nil.
func (p *planned) replacedFeeder(after *item) *planfile.Resource {
	if len(p.replaced) == 0 {
		return nil
	}
	feeders := slices.Clone(after.Target.Feeders)
	if after.Target.Cluster != nil {
		feeders = append(feeders, after.Target.Cluster.Owner)
	}
	if after.Target.Block == nil {
		_, feeders = p.ProviderOf(after.Address)
	}
	var unlisted *planfile.Resource
	for _, resource := range p.replaced {
		_, listed := catalog.Clusters[resource.Type]
		for _, feeder := range feeders {
			direct := resource.Name == feeder || after.Target.Block == nil && resource.Address.Blocks().String() == feeder
			// Of a module that was not read, only its cluster counts.
			if listed && (direct || strings.HasPrefix(resource.Name, feeder+".")) {
				return resource
			} else if direct && !strings.HasPrefix(resource.Type, "local_") {
				unlisted = cmp.Or(unlisted, resource)
			}
		}
	}
	return unlisted
}

func (s *Step) plannedClusterLoss(after *item) (*release.Effect, bool) {
	cluster := s.plan.replacedFeeder(after)
	if cluster == nil {
		return s.plannedClusterSwap(after)
	}
	if after.planned.Triggered() {
		return nil, true
	}
	effect := &release.Effect{
		Outcome: release.Missing, Cause: cmp.Or(s.plannedCause(cluster), after.declared()),
		Detail: "The plan replaces " + cluster.Name + " and leaves the release in the state, so it is not installed on the new cluster.",
		Remedy: fmt.Sprintf(twoApplies, shellWord(cluster.Name)),
	}
	if _, listed := catalog.Clusters[cluster.Type]; !listed {
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "The plan replaces " + cluster.Name + ", which feeds the provider. If that is a new cluster, the release's data is lost; if not, its install may fail."
	} else if after.planned.Does("create") {
		effect.Outcome = release.Reinstalled
		effect.Detail = "The plan replaces " + cluster.Name + ", and installs the release on the new cluster without its data."
	}
	if managed := after.Target.Cluster; managed != nil && managed.Owner == cluster.Name && after.Instance != nil && after.Instance.Name == after.Owner {
		if _, _, helps := clusterOutcome(after.Target, untied); helps {
			effect.Remedy, effect.Fixes = s.triggerRemedy(after, managed)
		}
	}
	return effect, true
}

// plannedClusterSwap finds a cluster that is deleted at one address and created at another.
func (s *Step) plannedClusterSwap(after *item) (*release.Effect, bool) {
	cluster := after.Target.Cluster
	if cluster == nil || s.Base.Has(cluster.Address) {
		return nil, false
	}
	var created, deleted *planfile.Resource
	for _, resource := range s.plan.Changes {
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
		Outcome: release.Missing, Cause: deploy.Location(cluster.Declared()),
		Detail: "The plan deletes " + deleted.Name + " and creates " + created.Name + ". The release's data is lost.",
		Remedy: movedRemedy(deleted.Name, created.Name),
		Fixes:  movedFix(s, deleted.Address, &cluster.Resource),
	}
	if after.planned.Does("create") {
		effect.Outcome = release.Reinstalled
	}
	return effect, true
}

// plannedCause returns the edit for which a plan replaces a resource, or else its block.
func (s *Step) plannedCause(resource *planfile.Resource) release.Location {
	before, after := s.Base.Nearest(resource.Previous), s.Head.Nearest(resource.Address)
	for _, name := range resource.ReplacedBy() {
		if at := s.edit(s.Base.Argument(before, name), s.Head.Argument(after, name)); at.Path != "" {
			return at
		}
	}
	return deploy.Location((&deploy.Resource{Instance: after}).Declared())
}

func (s *Step) findPlannedNamespaces() {
	// The configuration knows the successor of a deleted resource, and so the remedy.
	s.findLostNamespaces()
	declared := s.lostNamespaces
	s.lostNamespaces = map[release.Value][]*lostNamespace{}
	targets := map[string]*deploy.Target{}
	for _, namespace := range s.Base.Namespaces {
		targets[namespace.Owner] = namespace.Target
	}
	for _, resource := range s.plan.Changes {
		if !eval.IsNamespaceType(resource.Type) || !resource.Does("delete") {
			continue
		}
		name := release.Known(resource.Change.Before.Name.Text)
		lost := &lostNamespace{target: targets[resource.Previous.String()], effect: release.Effect{
			Outcome: release.Missing, Cause: s.plannedCause(resource),
			Detail: "The plan deletes " + resource.Name + ". " + namespaceGone,
			Remedy: "Plan again without deleting or replacing the Namespace.",
		}}
		if known := declared[name]; len(known) > 0 && known[0].effect.Outcome == release.Missing {
			lost.effect, lost.effect.Assumes = known[0].effect, ""
		}
		if resource.Replaced() {
			lost.replaced = resource.Name
		}
		s.lostNamespaces[name] = append(s.lostNamespaces[name], lost)
	}
}
