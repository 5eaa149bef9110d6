// Package compare says what `pulumi up` does to each release of a plan. It is one
// decision table, for previews and for evaluated programs alike.
package compare

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Stack is a plan and its place in the repository.
type Stack struct {
	*plan.Plan
	Root string
	// Files are the paths that feed every release of the stack, the project file first.
	Files []string
	// Delta is needed only for Changes.
	Delta *source.Delta
	// Previewed is set when the plan comes from a preview.
	Previewed bool

	releases                   []*plan.Step
	oldProviders, newProviders map[plan.URN]*plan.Step
	oldNamespaces              map[release.Value][]*plan.Step
	newNamespaces              map[release.Value][]*plan.Step
	settings                   map[side]*plan.Settings
	created                    map[string][]*plan.Object
	lostClusters               map[plan.URN]plan.URN
}

// New prepares a stack for judging.
func New(s Stack) *Stack {
	s.oldProviders, s.newProviders = map[plan.URN]*plan.Step{}, map[plan.URN]*plan.Step{}
	s.oldNamespaces, s.newNamespaces = map[release.Value][]*plan.Step{}, map[release.Value][]*plan.Step{}
	s.settings, s.created = map[side]*plan.Settings{}, map[string][]*plan.Object{}
	s.lostClusters = map[plan.URN]plan.URN{}
	for _, step := range s.Steps {
		switch step.Subject().URN.Type() {
		case plan.ReleaseType:
			s.releases = append(s.releases, step)
		case plan.ProviderType:
			s.indexProvider(step)
		case plan.NamespaceType:
			s.indexNamespace(step)
		}
	}
	if slices.ContainsFunc(s.releases, func(step *plan.Step) bool { return step.Op == plan.Delete }) {
		for _, object := range s.Created {
			s.created[object.Name] = append(s.created[object.Name], object)
		}
	}
	return &s
}

// Counts returns the number of releases that the plan shows on each side.
func (s *Stack) Counts() release.Counts {
	counts := release.Counts{Base: s.Idle, Head: s.Idle}
	for _, step := range s.releases {
		if step.Old != nil {
			counts.Base++
		}
		if step.New != nil {
			counts.Head++
		}
	}
	return counts
}

// Releases returns those of the new side.
func (s *Stack) Releases() []release.Release {
	var releases []release.Release
	for _, step := range s.releases {
		if step.New != nil {
			releases = append(releases, *s.release(step.New, false))
		}
	}
	return releases
}

// Changes returns one change for each release that is added, removed or at risk.
func (s *Stack) Changes() []release.Change {
	pairs := s.pairs()
	rivals := pair.Collisions(pairs, s.lingering(), s.helmKey)
	var changes []release.Change
	for _, p := range pairs {
		var change release.Change
		switch {
		case p.After == nil:
			s.removed(&change, p.Before.State)
		case p.Before == nil:
			change.BadImport = badImport(p.After.step)
		case p.Before.step == p.After.step:
			s.kept(&change, p.After.step)
		default:
			s.succeeded(&change, p.Before.State, p.After.step)
		}
		if rival := rivals[p.After]; rival != nil {
			s.collide(&change, p.After, rival)
		}
		if len(facts(&change)) > 0 || p.Before == nil {
			s.describe(&change, p)
			changes = append(changes, change)
		}
	}
	return changes
}

// facts returns the effects that are set.
func facts(c *release.Change) []*release.Effect {
	all := []*release.Effect{
		c.BadImport, c.Move, c.Handover, c.ClusterLoss, c.NamespaceLoss, c.Collision, c.Replacement, c.Doubt, c.Removal,
	}
	return slices.DeleteFunc(all, func(e *release.Effect) bool { return e == nil })
}

// describe adds the two releases to a change's facts.
func (s *Stack) describe(change *release.Change, p pair.Pair[*end]) {
	change.PairedBy = p.By
	if p.Before != nil {
		change.Before = s.release(p.Before.State, true)
	}
	if p.After != nil {
		change.After = s.release(p.After.State, false)
		change.After.Custody.Adopts = p.After.step.Imports
		change.Causes = s.causes(change, p)
	} else if change.After != nil {
		// Plain objects take the release's place, and only their owner is known.
		successor := *change.Before
		successor.Owner = change.After.Owner
		change.After = &successor
	}
	if change.Differs.Has(release.Namespace) {
		change.Differs |= release.StorageNamespace
	}
	if change.Unresolved.Has(release.Namespace) {
		change.Unresolved |= release.StorageNamespace
	}
	if change.Before != nil && change.After != nil {
		differs, _ := release.Diff(change.Before, change.After)
		change.Differs |= differs & (release.Chart | release.Owner)
		for _, fact := range facts(change) {
			fact.Assumes = cmp.Or(fact.Assumes, s.Assumes)
		}
	}
}

var custody = release.Custody{
	ToAdopt: "In Pulumi, give the Release the same name and namespace and the option `import: NAMESPACE/NAME`, " +
		"and remove that option after the first `pulumi up`.",
	ToForget: "In Pulumi, set `retainOnDelete: true` on the Release and run `pulumi up`; only then remove it from the program.",
}

func (s *Stack) release(state *plan.State, old bool) *release.Release {
	r := &release.Release{
		Identity: s.identity(state, old),
		Tool:     release.Pulumi,
		Root:     s.Root,
		Owner:    string(state.URN),
		Chart:    chartName(state.Chart),
		Declared: state.Declared,
		Via:      []string{s.Root},
		Files:    s.Files,
		Install:  state.Install,
		Custody:  custody,
	}
	if !slices.Contains(r.Files, state.Declared.Path) {
		r.Files = append(slices.Clip(r.Files), state.Declared.Path)
	}
	return r
}

func (s *Stack) identity(state *plan.State, old bool) release.Identity {
	id := release.Identity{
		Cluster:   release.Unknown("cluster of provider " + state.Provider.Name()),
		Namespace: shown(state.Namespace, "namespace of the current context"),
		Name:      shown(state.Name, "name of the imported release"),
	}
	id.StorageNamespace = id.Namespace
	if settings := s.provider(state, old); settings != nil {
		id.Cluster, id.StorageDriver = settings.Shown(), settings.Driver.Shown()
	}
	return id
}

func shown(in plan.Input, otherwise string) release.Value {
	if !in.Set {
		return release.Unknown(otherwise)
	}
	return in.Shown()
}

// chartName drops the repository, folder, tag or archive suffix from a reference to a chart.
func chartName(chart plan.Input) release.Value {
	text, ok := chart.Plain()
	if !ok {
		return chart.Shown()
	}
	text, _, _ = strings.Cut(text, "?")
	name := path.Base(text)
	return release.Known(strings.TrimSuffix(name[:strings.IndexAny(name+":", ":@")], ".tgz"))
}
