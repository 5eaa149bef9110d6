package compare

import (
	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
)

// maxChangedFiles bounds the files of one build in which a copied value is looked for.
const maxChangedFiles = 64

// objectSpans lists what feeds an object, from the nearest outwards: its own
// build, its applier's variables, and then the same for the applier's object.
func objectSpans(object *deploy.AppliedObject, repo *deploy.Repository) []cause.Span {
	spans := buildSpans(repo, object)
	if object.Doc != nil {
		spans[0].Own = true
	}
	for applier := object.Applier(); applier != nil; applier = applier.Parent {
		if applier.Object != nil && applier.Object != object {
			spans = append(spans, buildSpans(repo, applier.Object)...)
		}
		spans = append(spans, buildSpans(repo, applier.Variables...)...)
	}
	return spans
}

// buildSpans lists each object's document, and the files by which its build may change it.
func buildSpans(repo *deploy.Repository, objects ...*deploy.AppliedObject) []cause.Span {
	var spans []cause.Span
	for _, object := range objects {
		if object.Doc != nil {
			spans = append(spans, documentSpan(object))
		}
		spans = append(spans, chartSpans(object)...)
		for _, path := range repo.Feeds(object.Object) {
			spans = append(spans, cause.WholeFile(path))
		}
	}
	return spans
}

func documentSpan(object *deploy.AppliedObject) cause.Span {
	return cause.Span{Path: object.Path, First: object.Doc.First, Last: object.Doc.Last}
}

func releaseSpans(r *deploy.Release) []cause.Span {
	repo := r.Cluster.Repository
	spans := objectSpans(r.AppliedObject, repo)
	if installed := r.Cluster.Root.Installed; installed != nil {
		spans = append(spans, cause.Spans(installed.Install.Sources)...)
	}
	if r.Chart.Source != nil {
		spans = append(spans, buildSpans(repo, r.Chart.Source)...)
	}
	for _, file := range []string{r.Chart.File, repo.ConfigFile()} {
		if file != "" {
			spans = append(spans, cause.WholeFile(file))
		}
	}
	return spans
}

// changedFilesOf returns every changed file that the builds of an applier and its
// parents read. A replacement can take its value from any of them.
func (f *causeFinder) changedFilesOf(applier *deploy.Applier) []cause.Span {
	spans, known := f.changedInBuilds[applier]
	if known || applier == nil {
		return spans
	}
	if applier.Plan != nil {
		applier.Plan.Paths(func(path string) {
			if len(spans) < maxChangedFiles && f.Differs(path) {
				spans = append(spans, cause.WholeFile(path))
			}
		})
	}
	f.changedInBuilds[applier] = append(spans, f.changedFilesOf(applier.Parent)...)
	return f.changedInBuilds[applier]
}
