package deploy

import (
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/release"
)

// Others are the releases of Flux and Argo CD in the same tree. Helmfile often only installs them first, in a new cluster.
type Others struct {
	byName func() map[[2]string]*release.Release
	seeds  map[*State]bool
	flux   bool
}

// NewOthers calls list, which may be nil, once it matters.
func NewOthers(list func() []release.Release) *Others {
	o := &Others{seeds: map[*State]bool{}}
	o.byName = sync.OnceValue(func() map[[2]string]*release.Release {
		byName := map[[2]string]*release.Release{}
		if list != nil {
			for _, r := range list() {
				if r.Confidence != release.Sample {
					byName[[2]string{r.Namespace.String(), r.Name.String()}], o.flux = &r, o.flux || r.Tool == release.Flux
				}
			}
		}
		return byName
	})
	return o
}

// Declare returns the one with the namespace and name of an entry, or nil.
func (o *Others) Declare(e *Entry) *release.Release {
	return o.byName()[[2]string{e.Key().Namespace, e.Name.String()}]
}

// AreSeededBy reports whether a file only prepares a cluster for them.
func (o *Others) AreSeededBy(state *State) bool {
	if len(o.byName()) == 0 {
		return false
	}
	seeds, known := o.seeds[state]
	if !known {
		theirs, installsFlux := 0, false
		for _, e := range state.entries {
			if installsFlux = installsFlux || slices.Contains(fluxCharts, e.Chart()); o.Declare(e) != nil {
				theirs++
			}
		}
		seeds = state.IsBootstrap() || installsFlux && o.flux || 2*theirs > len(state.entries)
		o.seeds[state] = seeds
	}
	return seeds
}

var fluxCharts = []string{"flux2", "flux2-sync", "flux-operator", "flux-instance"}

// IsBootstrap reports whether the path of a file says that it prepares a cluster.
func (s *State) IsBootstrap() bool { return strings.Contains(strings.ToLower(s.Path), "bootstrap") }
