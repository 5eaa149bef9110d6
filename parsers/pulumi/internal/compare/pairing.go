package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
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

// sides is a project in base and head. One of them may be nil.
type sides struct{ base, head *discover.Project }

func (s sides) subject() *discover.Project { return cmp.Or(s.head, s.base) }

func pairProjects(base, head []*discover.Project) []sides {
	type way = pair.Criterion[*discover.Project, string]
	var paired []sides
	for _, p := range pair.Match(base, head,
		way{Key: func(p *discover.Project) (string, bool) { return p.Dir + "\x00" + p.Name, true }},
		way{Key: func(p *discover.Project) (string, bool) { return p.Name, p.Name != "" }},
		way{Key: func(p *discover.Project) (string, bool) { return p.Dir, true }},
	) {
		paired = append(paired, sides{p.Before, p.After})
	}
	return paired
}

// inspect is [deploy.Inspect] for either side.
func (s sides) inspect() (releases, readsFiles bool) {
	for _, side := range []*discover.Project{s.base, s.head} {
		if side != nil {
			has, reads := deploy.Inspect(side)
			releases, readsFiles = releases || has, readsFiles || reads
		}
	}
	return releases, readsFiles
}

// evaluable reports whether each side that exists is a YAML program, or is too broken to tell.
func (s sides) evaluable() bool {
	return !slices.ContainsFunc([]*discover.Project{s.base, s.head}, func(p *discover.Project) bool {
		return p != nil && p.Program == "" && p.Err == nil
	})
}
