package locate

import (
	"math"
	"slices"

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
func (l *Locator) scopesOf(object *deploy.AppliedObject, repo *deploy.Repository) []scope {
	scopes := l.buildScopes(nil, object, repo)
	if object.Doc != nil {
		scopes[0].own = true
	}
	for applier := object.Applier(); applier != nil; applier = applier.Parent {
		if applier.Object != nil && applier.Object != object {
			scopes = l.buildScopes(scopes, applier.Object, repo)
		}
		for _, variables := range applier.Variables {
			scopes = l.buildScopes(scopes, variables, repo)
		}
	}
	return scopes
}

func (l *Locator) buildScopes(scopes []scope, object *deploy.AppliedObject, repo *deploy.Repository) []scope {
	if object.Doc != nil {
		scopes = append(scopes, scope{path: object.Path, first: object.Doc.First, last: object.Doc.Last})
	}
	for _, path := range repo.Feeds(object.Object) {
		scopes = append(scopes, wholeFile(path))
	}
	return scopes
}

func (l *Locator) releaseScopes(r *deploy.Release) []scope {
	scopes := l.scopesOf(r.AppliedObject, r.Cluster.Repository)
	if r.Chart.Source != nil {
		scopes = l.buildScopes(scopes, r.Chart.Source, r.Cluster.Repository)
	}
	for _, file := range []string{r.Chart.File, r.Cluster.Repository.ConfigFile()} {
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
func (l *Locator) changedAround(applier *deploy.Applier) []scope {
	if applier == nil {
		return nil
	}
	scopes, known := l.around[applier]
	if !known {
		if applier.Plan != nil {
			applier.Plan.Paths(func(path string) {
				if len(scopes) < crowd && l.changed[path] {
					scopes = append(scopes, wholeFile(path))
				}
			})
		}
		scopes = append(scopes, l.changedAround(applier.Parent)...)
		l.around[applier] = scopes
	}
	return scopes
}
