// Package deploy works out what Flux applies: it finds the entry points of a
// tree, and follows each through its chains of Kustomizations.
package deploy

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// Options are what the configuration says.
type Options struct {
	// Roots, if any, are the only entry points.
	Roots   []Root
	Vars    map[string]string
	Version string
	File    string
	// NeedsCompleteBuild picks the plans that get a complete build at once. The others get an
	// identity build, until [Cluster.BuildChanged] needs more. It may be nil.
	NeedsCompleteBuild func(*kustomize.Kustomization) bool
	// Render may be nil, and charts then make nothing. Installed are the releases of other tools.
	Render    RenderFunc
	Installed []release.Release
	// Ignore may be nil.
	Ignore func(path string) bool
	// Remotes opens other repositories.
	Remotes *remote.Side
	// atNextTag takes this commit for what each source holds that follows a tag of this repository.
	atNextTag bool
}

// Evaluator evaluates trees, and shares all it can between them.
type Evaluator struct {
	Builder    *kustomize.Builder
	Scans      *discover.Cache
	texts      subst.Cache
	listings   artifact.Listings
	results    memo.Map[applyKey, *applyResult]
	renderings memo.Map[[sha256.Size]byte, *Rendering]
}

// NewEvaluator returns an Evaluator with empty caches. Full turns off the builder's savings.
func NewEvaluator(full bool) *Evaluator {
	e := &Evaluator{Builder: kustomize.NewBuilder(kinds.Profile), Scans: discover.NewCache()}
	e.Builder.Full = full
	return e
}

// Age forgets what has not been used since the call before.
func (e *Evaluator) Age() {
	e.Builder.Age()
	e.Scans.Age()
	e.texts.Age()
	e.results.Age()
	e.renderings.Age()
	e.listings.Age()
}

// Repository is all that one tree deploys.
type Repository struct {
	Tree     fs.FS
	Files    []discover.File
	Clusters []*Cluster
	// HasEntryPoint is false for a repository of bases or charts, which clusters elsewhere pick from.
	HasEntryPoint bool
	// Gaps are about entry points; each cluster has its own too.
	Gaps []release.Gap

	evaluator  *Evaluator
	options    Options
	planners   memo.Map[string, *kustomize.Planner]
	declared   func() []declaration
	ownSources func() map[string]bool
	// reachedByAll must not be called until the clusters are found.
	reachedByAll func() map[string]bool
	// releaseTemplates are the files of charts that may make a HelmRelease.
	releaseTemplates func() []string
	chartPaths       memo.Map[string, []string]
	// submodules holds those under each prefix.
	submodules memo.Map[string, []submodule]
	// AtNextTag returns the Repository in which this repository's tags have caught up with the tree.
	AtNextTag func() *Repository
	// terraformTemplates holds, for a folder, the text of its Terraform files that use templates.
	terraformTemplates memo.Map[string, string]
}

// open returns a Repository whose clusters are not yet evaluated.
func (e *Evaluator) open(tree fs.FS, options Options) *Repository {
	repo := &Repository{Tree: tree, Files: e.Scans.Scan(tree), evaluator: e, options: options}
	repo.declared, repo.ownSources = sync.OnceValue(repo.declarations), sync.OnceValue(repo.guessOwnSources)
	repo.releaseTemplates, repo.reachedByAll = sync.OnceValue(repo.findReleaseTemplates), sync.OnceValue(repo.reached)
	options.atNextTag = true
	repo.AtNextTag = sync.OnceValue(func() *Repository { return e.open(tree, options) })
	return repo
}

// Evaluate finds and evaluates every cluster of a tree.
func (e *Evaluator) Evaluate(tree fs.FS, options Options) *Repository {
	repo := e.open(tree, options)
	repo.findClusters()
	return repo
}

// WithTree returns the Repository of another tree, with the same options and no cluster evaluated.
func (repo *Repository) WithTree(tree fs.FS) *Repository {
	return repo.evaluator.open(tree, repo.options)
}

// EvaluateAll returns the same Repository with every cluster evaluated.
func (repo *Repository) EvaluateAll() *Repository {
	return repo.evaluator.Evaluate(repo.Tree, repo.options)
}

// ConfigFile returns the file that the options come from, or "".
func (repo *Repository) ConfigFile() string { return repo.options.File }

// Read parses a file of the tree.
func (repo *Repository) Read(name string) *manifest.File {
	return repo.evaluator.Builder.Files.Read(repo.Tree, name)
}

// Feeds returns the files by which its build may change an object.
func (repo *Repository) Feeds(object *Object) []string {
	return repo.evaluator.Builder.Feeds(object.Object)
}

// Scan returns what the text of any file shows.
func (repo *Repository) Scan(name string) discover.File {
	return repo.evaluator.Scans.File(repo.Tree, name)
}

func (repo *Repository) parse(file discover.File) *manifest.File {
	return repo.evaluator.Builder.Files.ReadID(repo.Tree, file.Path, file.ID)
}

// filesWith returns the files with any of the hints that the configuration does not ignore.
func (repo *Repository) filesWith(hints discover.Hint) []discover.File {
	var files []discover.File
	for _, file := range repo.Files {
		if file.Has(hints) && (repo.options.Ignore == nil || !repo.options.Ignore(file.Path)) {
			files = append(files, file)
		}
	}
	return files
}

// filesBeside returns the files with a hint in the repository that a path lies in.
func (repo *Repository) filesBeside(name string) []discover.File {
	if dir := source.FetchedDirOf(name); dir != "" {
		return repo.evaluator.Scans.Folder(repo.Tree, dir)
	}
	return repo.Files
}

func (repo *Repository) isFolder(name string) bool {
	info, err := fs.Stat(repo.Tree, name)
	return err == nil && info.IsDir()
}

// rawPlanner sees every file under a prefix, as if nothing were ignored.
func (repo *Repository) rawPlanner(prefix string) *kustomize.Planner {
	return repo.rawPlannerFor(prefix, kustomize.Current)
}

func (repo *Repository) rawPlannerFor(prefix string, dialect kustomize.Dialect) *kustomize.Planner {
	return repo.planners.Get(fmt.Sprint(dialect, " raw ", prefix), func() *kustomize.Planner {
		return repo.newPlanner(&artifact.Source{Tree: repo.Tree, Prefix: prefix, Key: "raw " + prefix, Listings: &repo.evaluator.listings}, dialect)
	})
}

func (repo *Repository) newPlanner(view kustomize.View, dialect kustomize.Dialect) *kustomize.Planner {
	return repo.evaluator.Builder.Planner(view, dialect).WithRemotes(repo.Tree, repo.options.Remotes)
}

// sourcePlanner sees what a source with the given spec holds of a folder, of this repository or a fetched one.
func (repo *Repository) sourcePlanner(prefix string, spec yamlnode.Node, dialect kustomize.Dialect) *kustomize.Planner {
	view := &artifact.Source{Tree: repo.Tree, Prefix: prefix, Listings: &repo.evaluator.listings}
	for _, dir := range spec.Texts("sparseCheckout") {
		view.Sparse = append(view.Sparse, artifact.Clean(dir))
	}
	key := strings.Join([]string{prefix, spec.Text("ignore"), strings.Join(view.Sparse, " ")}, "\x00")
	return repo.planners.Get(fmt.Sprint(dialect, " ", key), func() *kustomize.Planner {
		var rules []artifact.Rules
		for _, file := range repo.filesBeside(prefix) {
			if file.Has(discover.SourceIgnore) && source.Under(file.Path, prefix) {
				rules = append(rules, artifact.Rules{Dir: relative(path.Dir(file.Path), prefix), Text: file.Text})
			}
		}
		rules = append(rules, artifact.Rules{Dir: ".", Text: spec.Text("ignore")})
		view.Ignore, view.Key = artifact.NewMatcher(rules), fmt.Sprintf("%q %q", key, rules)
		return repo.newPlanner(view, dialect)
	})
}

// relative returns a path that lies under dir as seen from there.
func relative(name, dir string) string {
	if dir == "." {
		return name
	}
	return artifact.Clean(strings.TrimPrefix(name, dir))
}
