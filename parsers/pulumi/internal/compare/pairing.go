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

// releaseState is the old or the new side of a release's step.
type releaseState struct {
	*plan.State
	step *plan.Step
}

func (r *releaseState) isOld() bool { return r.State == r.step.Old }

// pairKey groups releases. Each criterion fills the parts that it compares.
type pairKey struct {
	cluster, driver, namespace, name, chart release.Value
	values                                  string
}

// pairs returns every release, with each deleted one joined to the new one that succeeds it.
func (s *stackDiff) pairs() []pair.Pair[*releaseState] {
	var pairs []pair.Pair[*releaseState]
	var deleted, created []*releaseState
	for _, step := range s.releases {
		old, now := &releaseState{step.Old, step}, &releaseState{step.New, step}
		switch {
		case step.New == nil:
			deleted = append(deleted, old)
		case step.Old == nil:
			created = append(created, now)
		case step.Old.URN.Local() == step.New.URN.Local():
			pairs = append(pairs, pair.Pair[*releaseState]{Before: old, After: now, By: "same URN"})
		default:
			pairs = append(pairs, pair.Pair[*releaseState]{Before: old, After: now, By: "alias"})
		}
	}
	type criterion = pair.Criterion[*releaseState, pairKey]
	return append(pairs, pair.Match(deleted, created,
		criterion{Name: "same Helm identity", Key: s.helmKey},
		criterion{Name: "same name and namespace", Key: func(r *releaseState) (pairKey, bool) {
			return pairKey{namespace: r.Namespace.Value, name: r.Name.Value}, hasKnownName(r)
		}},
		criterion{Name: "same chart, namespace and values", Key: func(r *releaseState) (pairKey, bool) {
			return pairKey{cluster: s.clusterKey(r), namespace: r.Namespace.Value, chart: r.Chart.Value, values: r.Values}, r.Values != ""
		}},
		criterion{Name: "generated names, same chart and namespace", Score: sameValues, Key: func(r *releaseState) (pairKey, bool) {
			return pairKey{cluster: s.clusterKey(r), namespace: r.Namespace.Value, chart: r.Chart.Value}, r.Name.Generated
		}},
		criterion{Name: "same name and chart", Key: func(r *releaseState) (pairKey, bool) {
			return pairKey{cluster: s.clusterKey(r), name: r.Name.Value, chart: r.Chart.Value}, hasKnownName(r)
		}},
	)...)
}

// sameValues scores a pair with equal values higher, and rules none out.
func sameValues(before, after *releaseState) float64 {
	if before.Values == after.Values {
		return 2
	}
	return 1
}

// hasKnownName reports whether a release's name and namespace can be compared with others'.
func hasKnownName(r *releaseState) bool {
	_, known := r.Name.Value.Text()
	return r.Name.Set && !r.Name.Pending && !r.Namespace.Pending && (known || !r.Name.Generated)
}

// helmKey is equal for two releases that Helm takes for one.
func (s *stackDiff) helmKey(r *releaseState) (pairKey, bool) {
	k := pairKey{cluster: s.clusterKey(r), namespace: r.Namespace.Value, name: r.Name.Value}
	if settings := s.provider(r.State, false); settings != nil {
		k.driver = settings.Driver.Value
	}
	return k, hasKnownName(r)
}

// clusterKey is equal for releases that are known to be in one cluster. A
// provider that stays is taken with its new settings on both sides.
func (s *stackDiff) clusterKey(r *releaseState) release.Value {
	settings := s.provider(r.State, false)
	if r.isOld() && (settings == nil || s.providerChangesCluster(r)) {
		settings = s.provider(r.State, true)
	}
	switch {
	case settings == nil || settings.Pending():
		return release.Unknown(r.Provider.Local())
	case settings.Endpoint != nil:
		return settings.Endpoint.Server.Value
	default:
		return release.Join(settings.Kubeconfig.Value, release.Unknown("context"), settings.Context.Value,
			release.Unknown("cluster"), settings.Cluster.Value)
	}
}

func (s *stackDiff) providerChangesCluster(r *releaseState) bool {
	provider := s.newProviders[r.Provider]
	return provider != nil && provider.Op == plan.Replace && !provider.Unsure && !provider.New.Settings.Pending()
}

// projectPair is a project in base and head. One of them may be nil.
type projectPair struct {
	base, head *discover.Project
	// hasReleases and readsFiles are what [deploy.Inspect] says of either side.
	hasReleases, readsFiles bool
}

// sides returns those that exist.
func (project projectPair) sides() []*discover.Project {
	return slices.DeleteFunc([]*discover.Project{project.base, project.head}, func(side *discover.Project) bool { return side == nil })
}

func (project projectPair) subject() *discover.Project { return cmp.Or(project.head, project.base) }

func pairProjects(base, head []*discover.Project) []projectPair {
	type criterion = pair.Criterion[*discover.Project, string]
	var paired []projectPair
	for _, p := range pair.Match(base, head,
		criterion{Key: func(p *discover.Project) (string, bool) { return p.Dir + "\x00" + p.Name, true }},
		criterion{Key: func(p *discover.Project) (string, bool) { return p.Name, p.Name != "" }},
		criterion{Key: func(p *discover.Project) (string, bool) { return p.Dir, true }},
	) {
		project := projectPair{base: p.Before, head: p.After}
		for _, side := range project.sides() {
			releases, reads := deploy.Inspect(side)
			project.hasReleases, project.readsFiles = project.hasReleases || releases, project.readsFiles || reads
		}
		paired = append(paired, project)
	}
	return paired
}

// evaluable reports whether each side that exists is a YAML program, or is too broken to tell.
func (project projectPair) evaluable() bool {
	return !slices.ContainsFunc(project.sides(), func(p *discover.Project) bool { return p.Program == "" && p.Err == nil })
}
