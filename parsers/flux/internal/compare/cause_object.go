package compare

import (
	"cmp"
	"iter"
	"path"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// removal returns the line whose loss took an object of base out of its cluster.
func (f *causeFinder) removal(object *deploy.AppliedObject, in *deploy.Cluster) release.Location {
	for link := range links(object) {
		if f.Differs(link.Path) && f.Dropped(link) {
			return f.InHead(link)
		}
	}
	// Every link is still there, so a patch deletes the object, or something renames it.
	q := cause.Query{Old: []string{object.Name}, Keys: objectKeys, Base: objectSpans(object, in.Repository)}
	if object.Ref.Namespace == "" {
		q.Keys = namespaceKeys
	}
	for _, name := range cause.Paths(q.Base) {
		q.Head = append(q.Head, cause.WholeFile(name))
	}
	if at, found := f.findFor(q, object); found {
		return at
	}
	for _, name := range f.Changed() {
		if path.Base(name) != ".sourceignore" {
			continue
		}
		if at, found := f.FirstAdded(name); found {
			return at
		}
	}
	return f.InHead(object.Location())
}

// links yields the lines that put an object into its cluster, the nearest first.
func links(object *deploy.AppliedObject) iter.Seq[release.Location] {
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

// handover returns the line that gave an object another name or another applier.
func (f *causeFinder) handover(before, after *deploy.AppliedObject, base, head *deploy.Cluster) release.Location {
	// An applier that is new in head, instead of one that is gone, has been renamed.
	was, is := before.Applier(), after.Applier()
	if before.Ref == after.Ref && !was.IsEntryPoint() && !is.IsEntryPoint() && head.Applier(was.ID) == nil && base.Applier(is.ID) == nil {
		before, after = was.Object, is.Object
	}
	if before.Ref != after.Ref {
		q := cause.Query{
			Old: []string{before.Name}, New: []string{after.Name}, Keys: objectKeys, MustExplain: true,
			Base: objectSpans(before, base.Repository), Head: objectSpans(after, head.Repository),
		}
		if before.Name == after.Name {
			q.Old, q.New, q.Keys = []string{before.Ref.Namespace}, []string{after.Ref.Namespace}, namespaceKeys
		}
		if at, found := f.findFor(q, before, after); found {
			return at
		}
	}
	for link := range links(after) {
		if f.Edited(link) {
			return link
		}
	}
	return f.removal(before, base)
}

// failure returns the line of an applier's error. Where kustomize gives none, an
// edited one of the file or of the build stands in.
func (f *causeFinder) failure(applier *deploy.Applier) release.Location {
	at, object := applier.Err.At, applier.Object
	switch {
	case f.Edited(applier.Err.Duplicate) && !f.Edited(at):
		return applier.Err.Duplicate
	case at.Line > 0:
		return at
	case object != nil && applier.Plan != nil && applier.Plan.File == "" && len(applier.Plan.Resources) == 0:
		return object.Location("spec", "path")
	}
	spans := []cause.Span{cause.WholeFile(at.Path)}
	if object != nil && object.Doc != nil {
		if spans = append(spans, documentSpan(object)); at.Path == object.Path {
			spans = spans[1:]
		}
	}
	for _, span := range append(spans, f.changedFilesOf(applier)...) {
		// The reason often names the wrong value.
		if edit, found := f.Find(cause.Query{New: []string{applier.Err.Reason}, Base: []cause.Span{span}, Head: []cause.Span{span}}); found {
			edit.EndColumn = 0
			return edit
		}
	}
	if object != nil && at.Path == object.Path {
		return object.Location()
	}
	return release.Location{Path: at.Path, Line: 1}
}

// inputSpans lists what feeds an input that is not read.
func (f *causeFinder) inputSpans(input *deploy.UnreadInput, repo *deploy.Repository) []cause.Span {
	var spans []cause.Span
	if object := cmp.Or(input.Object, input.Applier.Object); object != nil {
		spans = objectSpans(object, repo)
	}
	spans = append(spans, buildSpans(repo, input.Applier.Variables...)...)
	if input.At.Path != "" {
		spans = append(spans, cause.WholeFile(input.At.Path))
	}
	return append(spans, f.changedFilesOf(input.Applier)...)
}
