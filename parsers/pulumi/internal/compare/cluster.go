package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

func sameProvider(a, b *plan.State) bool {
	return a.Provider.Local() == b.Provider.Local() || a.Provider.IsDefault() && b.Provider.IsDefault()
}

// sameCluster tells whether an old resource and another, old or new, are in one cluster.
func (s *stackDiff) sameCluster(old, other *plan.State, otherIsOld bool) release.Relation {
	if sameProvider(old, other) {
		return release.Same
	}
	first, second := s.provider(old, true), s.provider(other, otherIsOld)
	if first == nil || second == nil {
		return release.Unresolved
	}
	return plan.SameCluster(first, second)
}

// replacedForProvider reports whether a release is replaced because its provider is.
func (s *stackDiff) replacedForProvider(step *plan.Step) bool {
	provider := s.newProviders[step.New.Provider]
	return step.Op == plan.Replace && (slices.Contains(step.ReplaceReasons, plan.ForProvider) || provider != nil && provider.Op == plan.Replace)
}

// replacedCluster returns the replaced cluster that feeds a provider, or "".
func (s *stackDiff) replacedCluster(provider plan.URN) plan.URN {
	cluster, ok := s.replacedClusters[provider]
	step := s.newProviders[provider]
	if ok || step == nil {
		return cluster
	}
	seen := map[plan.URN]bool{}
	queue := slices.Clone(step.New.Needs)
	if s.Streamed && step.New.Settings.Pending() {
		// Events do not say what a resource depends on.
		queue = slices.Sorted(maps.Keys(s.Others))
	}
	for ; len(queue) > 0 && cluster == ""; queue = queue[1:] {
		urn, other := queue[0], s.Others[queue[0]]
		switch {
		case seen[urn]:
		case !other.Cluster:
			seen[urn], queue = true, append(queue, other.Needs...)
		case other.Op == plan.Replace || other.Op == plan.Create && step.Op == plan.Replace:
			cluster = urn
		}
	}
	s.replacedClusters[provider] = cluster
	return cluster
}

// unjudged returns the edits that may replace a cluster or a release, and that no change accounts for.
func (s *stackDiff) unjudged() (edits []release.Unread) {
	if len(s.releases)+s.Unmoved+s.Hidden == 0 {
		return nil
	}
	followed := map[plan.URN]bool{}
	for _, step := range s.releases {
		followed[s.replacedCluster(step.Subject().Provider)] = true
	}
	for _, urn := range slices.Sorted(maps.Keys(s.Others)) {
		other := s.Others[urn]
		edit := release.Unread{
			Tool: release.Pulumi, Owner: string(urn), Edit: cmp.Or(other.Edit.What, urn.Name()+" is replaced"), Files: s.files,
			Location: cmp.Or(s.editCause(other.Edit), release.Location{Path: s.files[0]}),
			Reason:   fmt.Sprintf("It is not known whether that replaces %s.", urn.Name()), Remedy: "Pass a preview with `--pulumi-preview`.",
		}
		if other.Cluster && other.Op == plan.Replace && !followed[urn] {
			edit.Reason = fmt.Sprintf("That replaces the cluster %s, and no release's provider is seen to come from it.", urn.Name())
			edit.Remedy = "Make sure that no release runs in that cluster."
		} else if !other.Unlisted {
			continue
		}
		edits = append(edits, edit)
	}
	return edits
}

// compareProviders tells what a provider's change does to a release that it does not replace.
func (s *stackDiff) compareProviders(change *release.Change, step *plan.Step) {
	old, now := s.provider(step.Old, true), s.provider(step.New, false)
	if old == nil || now == nil {
		if !sameProvider(step.Old, step.New) {
			addDoubt(change, release.Cluster, "The release passes to another provider, whose settings the preview hides. "+staysBehind, showSames)
			change.Doubt.Harmless = step.Old.Provider.IsDefault() || step.New.Provider.IsDefault()
		}
		return
	}
	if cluster := s.replacedCluster(step.New.Provider); cluster != "" && step.Op != plan.Replace {
		change.ClusterLoss = &release.Effect{
			Outcome: release.Missing, Assumes: s.Others[cluster].Assumes, Cause: s.editCause(s.Others[cluster].Edit),
			Detail: fmt.Sprintf("Pulumi replaces %s but not the provider, so the release goes with the old cluster "+
				"while the stack still lists it.", cluster.Name()),
			Remedy: "Set the provider's `clusterIdentifier` to an output that changes with the cluster, such as its id.",
		}
		return
	}
	s.compareClusters(change, step, old, now)
	compareDrivers(change, step, old, now)
}

const (
	staysBehind = "Pulumi does not replace a release for that: if the cluster is another, the release stays in the old one and is not installed in the new."
	showSames   = "Make the preview with `--show-sames --show-replacement-steps`."
)

func (s *stackDiff) compareClusters(change *release.Change, step *plan.Step, old, now *plan.Settings) {
	identified := old.Identifier.Set && now.Identifier.Set
	relation := plan.SameCluster(old, now)
	switch {
	case old.Endpoint != nil && now.Endpoint != nil:
	case old.Kubeconfig.Set && now.Kubeconfig.Set && !identified:
		// The provider has compared the two, and would have replaced the release.
		relation = release.Same
	case step.Old.Provider.IsDefault() == step.New.Provider.IsDefault():
		relation = plan.SameContext(old, now)
	}
	madeExplicit := step.Old.Provider.IsDefault() && !step.New.Provider.IsDefault()
	switch {
	case relation == release.Same || relation == release.Unresolved && identified:
	case relation == release.Unresolved:
		addDoubt(change, release.Cluster, "The provider chooses its cluster in another way. "+staysBehind,
			"Check that both settings mean the same cluster.")
		change.Doubt.Harmless = step.Old.Provider.IsDefault() != step.New.Provider.IsDefault()
	case identified:
		change.Differs |= release.Cluster
		change.Move = &release.Effect{
			Outcome:  release.Orphaned,
			Detail:   "The provider's `clusterIdentifier` says that this is the same cluster, so Pulumi moves nothing.",
			Remedy:   "If it is another cluster, change `clusterIdentifier` too.",
			Harmless: true,
		}
	default:
		change.Differs |= release.Cluster
		change.Move = &release.Effect{
			Outcome: release.Orphaned,
			Detail: "Pulumi compares clusters only by a provider's `kubeconfig` input, so it does not move the release: " +
				"it keeps running in the old cluster, unmanaged.",
			Remedy: "Restore the context. To move the release, first give it an explicit provider with a `kubeconfig` " +
				"for the old cluster, run `pulumi up`, and then change that provider.",
			Harmless: madeExplicit,
			Assumes:  cmp.Or(now.Context.Assumes, old.Context.Assumes),
		}
		if step.Op == plan.Update {
			change.Move.Outcome = release.Fails
			change.Move.Detail += " The upgrade in the new cluster fails with \"has no deployed releases\"."
		}
	}
}

func compareDrivers(change *release.Change, step *plan.Step, old, now *plan.Settings) {
	before, after := old.Driver, now.Driver
	before.Set, after.Set = true, true
	switch plan.Relate(before, after) {
	case release.Different:
		change.Differs |= release.StorageDriver
		effect := &release.Effect{
			Outcome: release.Orphaned,
			Detail: "Helm does not find the release's record under the new `helmReleaseSettings.driver`. " +
				"The release keeps running, and an upgrade fails with \"has no deployed releases\".",
			Remedy: "Restore the driver.",
		}
		if step.Op == plan.Update {
			effect.Outcome = release.Fails
		}
		if change.Move == nil || change.Move.Harmless {
			change.Move = effect
		}
	case release.Unresolved:
		addDoubt(change, release.StorageDriver, unknownInput, usePlainValue)
	case release.Same:
	}
}

// compareReplacedProvider tells where a release goes that is replaced for its provider.
func (s *stackDiff) compareReplacedProvider(change *release.Change, step *plan.Step) {
	if !s.mayKeepCluster(step) {
		change.Differs |= release.Cluster
		return
	}
	addDoubt(change, release.Cluster, "The provider's new kubeconfig cannot be known yet. If it names another cluster, Pulumi installs the release "+
		"there and uninstalls the old one; if not, it replaces nothing.",
		"Set the provider's `clusterIdentifier`, so that only another cluster replaces it.")
	change.Doubt.InstallsFirst = !step.DeleteFirst
}

// mayKeepCluster reports whether a replacement for the provider waits on what cannot be known yet.
func (s *stackDiff) mayKeepCluster(step *plan.Step) bool {
	now := s.provider(step.New, false)
	return step.Unsure || now != nil && now.Pending() && s.replacedCluster(step.New.Provider) == ""
}

// sameServer reports whether both providers are seen to talk to one API server.
func (s *stackDiff) sameServer(step *plan.Step) bool {
	old, now := s.provider(step.Old, true), s.provider(step.New, false)
	return old != nil && now != nil && old.Endpoint != nil && now.Endpoint != nil && plan.SameCluster(old, now) == release.Same
}
