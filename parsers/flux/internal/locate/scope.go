package locate

import (
	"math"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
)

// scope is a stretch of a file that feeds an object.
type scope struct {
	path        string
	first, last int
	// own is set for the object's own document.
	own bool
}

func wholeFile(path string) scope { return scope{path: path, first: 1, last: math.MaxInt} }

// scopesOf lists what feeds an object, from the nearest outwards: its document,
// the kustomizations that include it with their patches, its unit's variables,
// and then the same for the object of that unit.
func (l *Locator) scopesOf(object *deploy.Placed, fleet *deploy.Fleet) []scope {
	scopes := l.buildScopes(nil, object, fleet)
	if object.Doc != nil {
		scopes[0].own = true
	}
	for unit := object.Unit(); unit != nil; unit = unit.Parent {
		if unit.Object != nil && unit.Object != object {
			scopes = l.buildScopes(scopes, unit.Object, fleet)
		}
		for _, variables := range unit.Variables {
			scopes = l.buildScopes(scopes, variables, fleet)
		}
	}
	return scopes
}

func (l *Locator) buildScopes(scopes []scope, object *deploy.Placed, fleet *deploy.Fleet) []scope {
	name := ""
	if object.Doc != nil {
		scopes, name = append(scopes, scope{path: object.Path, first: object.Doc.First, last: object.Doc.Last}), object.Doc.Name
	}
	for trail := object.Trail; trail != nil; trail = trail.Up {
		steps := l.stepsOf(trail.Layer, fleet)
		for _, path := range slices.Concat(steps.general, steps.named[[2]string{object.Kind, name}], steps.named[[2]string{object.Kind, object.Name}]) {
			scopes = append(scopes, wholeFile(path))
		}
	}
	return scopes
}

// steps are the files by which a layer and its components change objects.
type steps struct {
	general []string
	// named holds the patches that name their object, by its kind and name.
	named map[[2]string][]string
}

func (l *Locator) stepsOf(layer *kustomize.Layer, fleet *deploy.Fleet) *steps {
	if known := l.steps[layer]; known != nil {
		return known
	}
	s := &steps{named: map[[2]string][]string{}}
	s.add(layer, fleet)
	l.steps[layer] = s
	return s
}

func (s *steps) add(layer *kustomize.Layer, fleet *deploy.Fleet) {
	if layer.File != "" {
		s.general = append(s.general, layer.File)
	}
	naming := layer.NamingPatches()
	for _, input := range layer.Inputs {
		if !naming[input.Reference] {
			s.general = append(s.general, input.File.Path)
			continue
		}
		for _, doc := range fleet.Read(input.File.Path).Docs {
			key := [2]string{doc.Kind, doc.Name}
			s.named[key] = append(s.named[key], input.File.Path)
		}
	}
	for _, entry := range layer.Entries {
		if entry.Component && !slices.Contains(s.general, entry.Layer.File) {
			s.add(entry.Layer, fleet)
		}
	}
}

func (l *Locator) releaseScopes(r *deploy.Release) []scope {
	scopes := l.scopesOf(r.Placed, r.In.Fleet)
	if r.Chart.Source != nil {
		scopes = l.buildScopes(scopes, r.Chart.Source, r.In.Fleet)
	}
	for _, file := range []string{r.Chart.File, r.In.Fleet.ConfigFile()} {
		if file != "" {
			scopes = append(scopes, wholeFile(file))
		}
	}
	return scopes
}

// Files returns the paths that feed a release.
func (l *Locator) Files(r *deploy.Release) []string {
	return pathsOf(l.releaseScopes(r))
}

func pathsOf(scopes []scope) []string {
	paths := make([]string, len(scopes))
	for i, s := range scopes {
		paths[i] = s.path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// changedAround returns every changed file that the builds of a unit and its
// parents read. A replacement can take its value from any of them.
func (l *Locator) changedAround(unit *deploy.Unit) []scope {
	if unit == nil {
		return nil
	}
	scopes, known := l.around[unit]
	if !known {
		if unit.Plan != nil {
			unit.Plan.Paths(func(path string) {
				if len(scopes) < crowd && l.changed[path] {
					scopes = append(scopes, wholeFile(path))
				}
			})
		}
		scopes = append(scopes, l.changedAround(unit.Parent)...)
		l.around[unit] = scopes
	}
	return scopes
}
