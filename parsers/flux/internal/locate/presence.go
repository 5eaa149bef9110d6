package locate

import (
	"cmp"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// Removal returns the line whose loss took an object of base out of its
// cluster: the nearest link of the chain from its document to the entry point.
func (l *Locator) Removal(object *deploy.AppliedObject, in *deploy.Cluster) release.Location {
	for link := range links(object) {
		if l.changed[link.Path] && l.delta.Dropped(link) {
			return l.delta.InHead(link)
		}
	}
	// The chain is whole, so a patch deletes the object, or something renames it.
	q := question{keys: objectKeys}
	if object.Ref.Namespace == "" {
		q.keys = namespaceKeys
	}
	q.texts[inBase] = []string{object.Name}
	scopes := l.scopesOf(object, in.Repository)
	var files []scope
	for _, name := range pathsOf(scopes) {
		files = append(files, wholeFile(name))
	}
	if ranked := l.rank(q, scopes, files); len(ranked) > 0 {
		return l.place(ranked[0])
	}
	for _, file := range l.ignoreFiles() {
		if added := l.editsIn(wholeFile(file), inHead, nil); len(added) > 0 {
			return added[0].at
		}
	}
	return l.delta.InHead(object.Location())
}

func (l *Locator) edited(at release.Location) bool { return l.changed[at.Path] && l.delta.Edited(at) }

// links yields the lines that put an object into its cluster, the nearest first.
func links(object *deploy.AppliedObject) func(func(release.Location) bool) {
	return func(yield func(release.Location) bool) {
		for at := object; at != nil; {
			if !yield(at.Location()) || at != object && !yield(at.Location("spec", "path")) {
				return
			}
			for inclusion := at.Inclusion; inclusion != nil; inclusion = inclusion.Parent {
				if inclusion.Resource == nil {
					continue
				}
				link := inclusion.Kustomization.Location(inclusion.Resource.Reference)
				if link.Line == 0 && inclusion.Resource.Component && at.Applier().Object != nil {
					link = at.Applier().Object.Location("spec", "components")
				}
				if link.Line > 0 && !yield(link) {
					return
				}
			}
			if at.Applier().IsEntryPoint() {
				return
			}
			at = at.Applier().Object
		}
	}
}

// Handover returns the line that gave an object another name or another unit.
func (l *Locator) Handover(before, after *deploy.AppliedObject, base, head *deploy.Cluster) release.Location {
	// A unit that is new in head, in the place of one that is gone, has been renamed.
	was, is := before.Applier(), after.Applier()
	if before.Ref == after.Ref && !was.IsEntryPoint() && !is.IsEntryPoint() && head.Applier(was.ID) == nil && base.Applier(is.ID) == nil {
		before, after = was.Object, is.Object
	}
	if before.Ref != after.Ref {
		q := question{keys: objectKeys, texts: [2][]string{{before.Name}, {after.Name}}}
		if before.Name == after.Name {
			q = question{keys: namespaceKeys, texts: [2][]string{{before.Ref.Namespace}, {after.Ref.Namespace}}}
		}
		if ranked := l.rank(q, l.scopesOf(before, base.Repository), l.scopesOf(after, head.Repository)); len(ranked) > 0 && ranked[0].score >= explains {
			return l.place(ranked[0])
		}
	}
	for link := range links(after) {
		if l.edited(link) {
			return link
		}
	}
	return l.Removal(before, base)
}

// Failure returns the place of a unit's error. Where kustomize gives no line, an
// edited one of the file or of the build stands in.
func (l *Locator) Failure(applier *deploy.Applier) release.Location {
	at := applier.Err.At
	if twin := applier.Err.Duplicate; l.edited(twin) && !l.edited(at) {
		return twin
	}
	if at.Line > 0 {
		return at
	}
	if applier.Object != nil && applier.Plan != nil && applier.Plan.File == "" && len(applier.Plan.Resources) == 0 {
		return applier.Object.Location("spec", "path")
	}
	scopes := []scope{wholeFile(at.Path)}
	if object := applier.Object; object != nil && object.Doc != nil {
		own := scope{path: object.Path, first: object.Doc.First, last: object.Doc.Last}
		if scopes = append(scopes, own); at.Path == object.Path {
			scopes = scopes[1:]
		}
	}
	// The reason often names the value at fault.
	q := question{texts: [2][]string{inHead: {applier.Err.Reason}}}
	for _, s := range append(scopes, l.changedAround(applier)...) {
		if ranked := l.rank(q, []scope{s}, []scope{s}); len(ranked) > 0 {
			found := l.place(ranked[0])
			found.EndColumn = 0
			return found
		}
	}
	if applier.Object != nil && at.Path == applier.Object.Path {
		return applier.Object.Location()
	}
	return release.Location{Path: at.Path, Line: cmp.Or(at.Line, 1)}
}

// ignoreFiles returns the .sourceignore files that changed.
func (l *Locator) ignoreFiles() []string {
	return slices.Sorted(func(yield func(string) bool) {
		for name := range l.changed {
			if path.Base(name) == ".sourceignore" && !yield(name) {
				return
			}
		}
	})
}

// Setting returns the edited line that gives a key another value, among what feeds
// something unseen. It returns the zero Location if there is none.
func (l *Locator) Setting(before, after *deploy.UnreadInput, base, head *deploy.Repository, key string, texts [2]string) release.Location {
	scopes := func(u *deploy.UnreadInput, repo *deploy.Repository) []scope {
		var scopes []scope
		if object := cmp.Or(u.Object, u.Applier.Object); object != nil {
			scopes = l.scopesOf(object, repo)
		}
		for _, variables := range u.Applier.Variables {
			scopes = l.buildScopes(scopes, variables, repo)
		}
		if u.At.Path != "" {
			scopes = append(scopes, wholeFile(u.At.Path))
		}
		return append(scopes, l.changedAround(u.Applier)...)
	}
	q := question{keys: map[string]int{key: 6}, variables: []string{key}, texts: [2][]string{{texts[inBase]}, {texts[inHead]}}}
	if key == "namespace" {
		q.keys = namespaceKeys
	}
	if ranked := l.rank(q, scopes(before, base), scopes(after, head)); len(ranked) > 0 {
		return l.place(ranked[0])
	}
	return release.Location{}
}

// Delta returns the lines that the change edits.
func (l *Locator) Delta() *source.Delta { return l.delta }
