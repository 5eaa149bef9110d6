// Package deploy works out what Argo CD deploys from one tree: its roots, the Applications
// and ApplicationSets that those lead to, and their releases.
package deploy

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Options are those of the API.
type Options struct {
	Roots             []Configured
	URLs              []string
	Remotes, Branches func() []string
	Ignore            func(path string) bool
	Render            func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error)
}

// Configured is a root that the configuration names.
type Configured struct {
	Path       string
	ValueFiles []string
}

// Evaluator holds what trees share. All but Age is safe for concurrent use.
type Evaluator struct {
	Builder    *kustomize.Builder
	Scans      *discover.Cache
	renderings memo.Map[string, *rendering]
	// onlyArgo holds, by a chart's content id, whether its templates name only Argo CD's kinds.
	onlyArgo memo.Map[string, bool]
}

// NewEvaluator returns an Evaluator. With full, kustomize gets every object.
func NewEvaluator(full bool) *Evaluator {
	e := &Evaluator{Builder: kustomize.NewBuilder(profile), Scans: discover.NewCache()}
	e.Builder.Full = full
	return e
}

// Age forgets what has not been used since the call before.
func (e *Evaluator) Age() {
	e.Builder.Age()
	e.Scans.Age()
	e.renderings.Age()
	e.onlyArgo.Age()
}

// Repository is one tree.
type Repository struct {
	*Evaluator
	Tree fs.FS
	// Roots are the ones that are applied, and Dormant those that only lie in the repository.
	Roots, Dormant []*Root

	options Options
	files   []discover.File
	// templates are the files of charts that may make an Application, sorted.
	templates  []string
	chartPaths memo.Map[string, []string]
	facts      Facts
	remotes    *remote.Side
	planners   map[kustomize.Dialect]*kustomize.Planner
}

// Facts are what one side of a change shows, and holds for the other too, where a broken file may hide it.
type Facts struct {
	// URLs holds the keys of the addresses of this repository.
	URLs map[string]bool
	// Kustomizations holds the folders of those that build Applications.
	Kustomizations map[string]bool
}

// With returns the facts of both.
func (f Facts) With(other Facts) Facts {
	both := Facts{maps.Clone(f.URLs), maps.Clone(f.Kustomizations)}
	maps.Copy(both.URLs, other.URLs)
	maps.Copy(both.Kustomizations, other.Kustomizations)
	return both
}

// Open scans a tree. It has no roots before [Repository.Evaluate].
func (e *Evaluator) Open(tree fs.FS, options Options) *Repository {
	repo := &Repository{Evaluator: e, Tree: tree, options: options, files: e.Scans.Scan(tree)}
	repo.templates = repo.templatesAmong(repo.files)
	repo.setRemotes(nil)
	return repo
}

// WithTree opens another tree with the same options, facts and sources.
func (repo *Repository) WithTree(tree fs.FS) *Repository {
	other := repo.Open(tree, repo.options)
	other.Evaluate(repo.facts, repo.remotes)
	return other
}

func (repo *Repository) setRemotes(remotes *remote.Side) {
	repo.remotes, repo.planners = remotes, map[kustomize.Dialect]*kustomize.Planner{}
	for _, dialect := range []kustomize.Dialect{kustomize.Current, kustomize.Version4} {
		repo.planners[dialect] = repo.Builder.Planner(kustomize.Checkout{Tree: repo.Tree}, dialect).WithRemotes(repo.Tree, remotes)
	}
}

// Facts returns what this tree shows.
func (repo *Repository) Facts() Facts {
	facts := Facts{Kustomizations: map[string]bool{}}
	candidates := slices.DeleteFunc(repo.candidates(), func(root *Root) bool { return root.sample })
	for _, root := range candidates {
		if root.kind == kustomizationRoot {
			facts.Kustomizations[root.Path] = true
		}
	}
	facts.URLs = repo.ownURLs(candidates)
	return facts
}

// maxPasses bounds how often the roots are followed again with what the last time has shown.
const maxPasses = 4

// Evaluate finds the roots, and all that they lead to. Remotes may be nil.
func (repo *Repository) Evaluate(facts Facts, remotes *remote.Side) {
	repo.facts = facts
	repo.setRemotes(remotes)
	candidates, clusters := repo.candidates(), repo.declaredClusters()
	for _, root := range candidates {
		root.clusters = clusters
	}
	for pass, again := 0, true; again && pass < maxPasses; pass++ {
		repo.chooseRoots(candidates)
		again = repo.shareClusters(clusters) || slices.ContainsFunc(candidates, func(root *Root) bool { return root.outdated })
	}
}

// Read parses a file of the tree.
func (repo *Repository) Read(name string) *manifest.File {
	return repo.Builder.Files.Read(repo.Tree, name)
}

func (repo *Repository) templatesAmong(files []discover.File) (templates []string) {
	for _, file := range files {
		if file.Has(discover.Application|discover.ClusterSecret) && install.IsTemplate(repo.Tree, file.Path) {
			templates = append(templates, file.Path)
		}
	}
	slices.Sort(templates)
	return templates
}

// Gaps returns what could not be read of the roots that are applied.
func (repo *Repository) Gaps() (gaps []release.Gap) {
	for _, root := range repo.Roots {
		for _, owner := range root.Owners {
			for _, output := range owner.Outputs {
				gaps = append(gaps, output.gaps(owner)...)
			}
		}
	}
	return gaps
}

// Secrets returns the values that a build may have copied into a name, and those of cluster Secrets.
func (repo *Repository) Secrets() (copied, sensitive []string) {
	for _, root := range repo.Roots {
		sensitive = append(sensitive, root.credentials...)
		for _, owner := range root.Owners {
			for _, output := range owner.Outputs {
				copied = append(copied, output.secrets...)
			}
		}
	}
	return copied, sensitive
}
