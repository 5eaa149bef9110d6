package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// stackDiff turns the plan of one stack into changes to releases.
type stackDiff struct {
	*plan.Plan
	root       string
	confidence release.Confidence
	// files are the paths that feed every release of the stack, the project file first.
	files []string
	// delta is needed only to find causes.
	delta *source.Delta
	// previewed is set when the plan comes from a preview.
	previewed bool
	// baseProgram and headProgram hold what a YAML program declares of a preview's resources.
	baseProgram, headProgram map[string]*plan.State

	releases, claimsAndCRDs    []*plan.Step
	oldProviders, newProviders map[plan.URN]*plan.Step
	oldNamespaces              map[release.Value][]*plan.Step
	newObjects                 map[objectKey][]*plan.Step
	namedClaims                map[*plan.State][]string
	settings                   map[providerKey]*plan.Settings
	created                    map[string][]*plan.Object
	replacedClusters           map[plan.URN]plan.URN
	// staying holds the releases that [stackDiff.changes] finds to stay.
	staying []pair.Pair[*releaseState]
}

// newStackDiff indexes the steps. The caller sets the fields from Plan to headProgram.
func newStackDiff(s stackDiff) *stackDiff {
	s.oldProviders, s.newProviders = map[plan.URN]*plan.Step{}, map[plan.URN]*plan.Step{}
	s.oldNamespaces, s.newObjects = map[release.Value][]*plan.Step{}, map[objectKey][]*plan.Step{}
	s.settings, s.created = map[providerKey]*plan.Settings{}, map[string][]*plan.Object{}
	s.replacedClusters, s.namedClaims = map[plan.URN]plan.URN{}, map[*plan.State][]string{}
	for _, step := range s.Steps {
		switch step.Subject().URN.Type() {
		case plan.ReleaseType:
			s.releases = append(s.releases, step)
		case plan.ProviderType:
			s.indexProvider(step)
		case plan.NamespaceType:
			if step.Old != nil {
				s.oldNamespaces[step.Old.Name.Value] = append(s.oldNamespaces[step.Old.Name.Value], step)
			}
		case plan.ClaimType, plan.CRDType:
			s.claimsAndCRDs = append(s.claimsAndCRDs, step)
		}
		if step.Op == plan.Create && step.New.URN.DataKind() != "" {
			s.newObjects[keyOf(step.New)] = append(s.newObjects[keyOf(step.New)], step)
		}
	}
	if slices.ContainsFunc(s.releases, func(step *plan.Step) bool { return step.Op == plan.Delete }) {
		for _, object := range s.Created {
			s.created[object.Name] = append(s.created[object.Name], object)
		}
	}
	return &s
}

// count adds the releases that the plan shows on each side.
func (s *stackDiff) count(counts *release.Counts) {
	counts.Base, counts.Head = counts.Base+s.Unmoved, counts.Head+s.Unmoved
	for _, step := range s.releases {
		if step.Old != nil {
			counts.Base++
		}
		if step.New != nil {
			counts.Head++
		}
	}
}

var custody = release.Custody{
	ToAdopt: "In Pulumi, give the Release the same name and namespace and the option `import: NAMESPACE/NAME`, " +
		"and remove that option after the first `pulumi up`.",
	ToTakeObjects: "In Pulumi, set `takeOwnership: true` on the Release.",
	ToForget:      "In Pulumi, set `retainOnDelete: true` on the Release and run `pulumi up`; only then remove it from the program.",
}

// Model converts the old or the new state of a release.
func (s *stackDiff) Model(state *plan.State, old bool) *release.Release {
	r := &release.Release{
		Tool:       release.Pulumi,
		Root:       s.root,
		Confidence: s.confidence,
		Owner:      string(state.URN),
		Chart:      state.Chart.Shown(),
		Declared:   state.Declared,
		Via:        []string{s.root},
		Files:      s.files,
		Install:    state.Install,
		Custody:    custody,
	}
	r.Cluster = s.cluster(state, old)
	if settings := s.provider(state, old); settings != nil {
		r.StorageDriver = settings.Driver.Shown()
	}
	r.Namespace = shownOr(state.Namespace, "namespace of the current context")
	r.Name, r.StorageNamespace = shownOr(state.Name, "name of the imported release"), r.Namespace
	if reference, ok := state.Chart.Plain(); ok {
		r.Chart = release.Known(kube.ChartName(reference))
	}
	if !slices.Contains(r.Files, state.Declared.Path) {
		r.Files = append(slices.Clip(r.Files), state.Declared.Path)
	}
	return r
}

// cluster names the cluster of a resource, as an identity has it.
func (s *stackDiff) cluster(state *plan.State, old bool) release.Value {
	if settings := s.provider(state, old); settings != nil {
		return settings.Shown()
	}
	return release.ClusterOfProvider(state.Provider.Name())
}

func shownOr(in plan.Input, otherwise string) release.Value {
	if !in.Set {
		return release.Unknown(otherwise)
	}
	return in.Shown()
}

// providerKey is a provider before or after the change.
type providerKey struct {
	provider plan.URN
	old      bool
}

func (s *stackDiff) indexProvider(step *plan.Step) {
	if step.Old != nil {
		s.oldProviders[step.Old.URN] = step
	}
	if step.New != nil {
		s.newProviders[step.New.URN] = step
	}
}

// provider returns the settings of a resource's provider, and nil if the preview hides them.
func (s *stackDiff) provider(state *plan.State, old bool) *plan.Settings {
	key := providerKey{state.Provider, old}
	settings, ok := s.settings[key]
	if !ok {
		settings = s.findProvider(key)
		s.settings[key] = settings
	}
	return settings
}

func (s *stackDiff) findProvider(at providerKey) *plan.Settings {
	if at.old {
		// Pulumi rewrites old references to a provider that has an alias.
		if step := cmp.Or(s.oldProviders[at.provider], s.newProviders[at.provider]); step != nil && step.Old != nil {
			return step.Old.Settings
		}
	} else if step := s.newProviders[at.provider]; step != nil {
		return step.New.Settings
	}
	if !at.provider.IsDefault() {
		return nil
	}
	settings := s.NewDefault
	if at.old {
		settings = s.OldDefault
	}
	settings.Version = at.provider.DefaultVersion()
	return &settings
}

func (s *stackDiff) upserts(state *plan.State) bool {
	settings := s.provider(state, false)
	return settings != nil && settings.Upserts()
}
