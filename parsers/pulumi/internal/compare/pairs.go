package compare

import (
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// end is the old or the new side of a release's step.
type end struct {
	*plan.State
	step *plan.Step
}

func (e *end) old() bool { return e.State == e.step.Old }

// key groups releases. Each way of pairing fills the parts that it compares.
type key struct {
	cluster, driver, namespace, name, chart release.Value
	values                                  string
}

// pairs returns every release, with each deleted one joined to the new one that succeeds it.
func (s *Stack) pairs() []pair.Pair[*end] {
	var pairs []pair.Pair[*end]
	var deleted, created []*end
	for _, step := range s.releases {
		old, now := &end{step.Old, step}, &end{step.New, step}
		switch {
		case step.New == nil:
			deleted = append(deleted, old)
		case step.Old == nil:
			created = append(created, now)
		case step.Old.URN.Local() == step.New.URN.Local():
			pairs = append(pairs, pair.Pair[*end]{Before: old, After: now, By: "same URN"})
		default:
			pairs = append(pairs, pair.Pair[*end]{Before: old, After: now, By: "alias"})
		}
	}
	type way = pair.Criterion[*end, key]
	return append(pairs, pair.Match(deleted, created,
		way{Name: "same Helm identity", Key: s.helmKey},
		way{Name: "same name and namespace", Key: func(e *end) (key, bool) {
			return key{namespace: e.Namespace.Value, name: e.Name.Value}, named(e)
		}},
		way{Name: "same chart, namespace and values", Key: func(e *end) (key, bool) {
			return key{cluster: s.clusterKey(e), namespace: e.Namespace.Value, chart: e.Chart.Value, values: e.Values}, e.Values != ""
		}},
		way{Name: "generated names, same chart and namespace", Score: sameValues, Key: func(e *end) (key, bool) {
			return key{cluster: s.clusterKey(e), namespace: e.Namespace.Value, chart: e.Chart.Value}, e.Name.Generated
		}},
		way{Name: "same name and chart", Key: func(e *end) (key, bool) {
			return key{cluster: s.clusterKey(e), name: e.Name.Value, chart: e.Chart.Value}, named(e)
		}},
	)...)
}

// sameValues prefers equal values, and does not ask for them.
func sameValues(before, after *end) float64 {
	if before.Values == after.Values {
		return 2
	}
	return 1
}

// named reports whether a release's name and namespace can be compared with others'.
func named(e *end) bool {
	_, drawn := e.Name.Value.Text()
	return e.Name.Set && !e.Name.Pending && !e.Namespace.Pending && (drawn || !e.Name.Generated)
}

// helmKey is equal for two releases that Helm takes for one.
func (s *Stack) helmKey(e *end) (key, bool) {
	k := key{cluster: s.clusterKey(e), namespace: e.Namespace.Value, name: e.Name.Value}
	if settings := s.provider(e.State, false); settings != nil {
		k.driver = settings.Driver.Value
	}
	return k, named(e)
}

// clusterKey is equal for releases that are known to be in one cluster. A
// provider that stays is taken with its new settings on both sides.
func (s *Stack) clusterKey(e *end) release.Value {
	settings := s.provider(e.State, false)
	if e.old() && (settings == nil || s.movesAway(e)) {
		settings = s.provider(e.State, true)
	}
	switch {
	case settings == nil || settings.Pending():
		return release.Unknown(e.Provider.Local())
	case settings.Endpoint != nil:
		return settings.Endpoint.Server.Value
	default:
		return release.Join(settings.Kubeconfig.Value, release.Unknown("context"), settings.Context.Value,
			release.Unknown("cluster"), settings.Cluster.Value)
	}
}

func (s *Stack) movesAway(e *end) bool {
	provider := s.newProviders[e.Provider]
	return provider != nil && provider.Op == plan.Replace && !provider.Unsure && !provider.New.Settings.Pending()
}

// lingering returns the old releases that are still there while new ones are installed.
func (s *Stack) lingering() []*end {
	var ends []*end
	for _, step := range s.releases {
		if step.Op == plan.Delete || step.Op == plan.Replace && (!step.DeleteFirst || step.Old.Retain) {
			ends = append(ends, &end{step.Old, step})
		}
	}
	return ends
}

// collide states that a release takes the Helm identity of another.
func (s *Stack) collide(change *release.Change, newcomer, rival *end) {
	if rival.step == newcomer.step {
		return
	}
	effect := &release.Effect{
		Outcome: release.Fails,
		Detail:  "Another resource of the stack holds that name in that namespace, so Helm refuses the install.",
		Remedy:  "Give the release another name or namespace.",
		Related: s.related(rival.step, "the other owner, "+rival.URN.Name()),
	}
	if rival.old() {
		effect.Detail = "Pulumi deletes last, so the release that gives up this name is still there, and Helm refuses the install."
		effect.Remedy = "Free the name in an earlier `pulumi up`, or use another."
	}
	if newcomer.step.Imports {
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "Another resource of the stack manages the imported release. They overwrite each other, and deleting either uninstalls it."
		effect.Remedy = "Keep one of the two resources."
	}
	change.Collision = effect
	if move := change.Move; move != nil && move.Outcome == release.Reinstalled && move.InstallsFirst {
		move.Outcome, move.Detail, move.Remedy, move.Policy = effect.Outcome, effect.Detail, effect.Remedy, ""
	}
}
