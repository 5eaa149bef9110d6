// Package deploy works out what Flux applies: it finds the entry points of a
// tree, and follows each through its chains of Kustomizations.
package deploy

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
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
	// Thorough picks the plans that are built in full at once. The others are
	// sketched, until Verify asks for more. It may be nil.
	Thorough func(*kustomize.Layer) bool
	// Ignore may be nil.
	Ignore func(path string) bool
}

// Loader loads trees, and shares all it can between them. The zero Loader is ready.
type Loader struct {
	Builder  kustomize.Builder
	Surveys  discover.Cache
	texts    subst.Cache
	listings memo.Map[string, *artifact.Listings]
	applied  memo.Map[appliedKey, *applied]
}

// Age forgets what has not been used since the call before.
func (l *Loader) Age() {
	l.Builder.Age()
	l.Surveys.Age()
	l.texts.Age()
	l.applied.Age()
	// Listings are cheap to make again, and have no age of their own.
	l.listings.Age()
	l.listings.Age()
}

func (l *Loader) listingsFor(source string) *artifact.Listings {
	return l.listings.Get(source, func() *artifact.Listings { return &artifact.Listings{} })
}

// Fleet is all that one tree deploys.
type Fleet struct {
	Tree     fs.FS
	Files    []discover.File
	Clusters []*Cluster
	// Gaps are about entry points; each cluster has its own too.
	Gaps []release.Gap

	loader     *Loader
	options    Options
	planners   memo.Map[string, *kustomize.Planner]
	lines      memo.Map[string, []string]
	declared   func() []declaration
	ownSources func() map[string]bool
}

// Open returns a fleet whose clusters are not yet loaded.
func (l *Loader) Open(tree fs.FS, options Options) *Fleet {
	f := &Fleet{Tree: tree, Files: l.Surveys.Survey(tree), loader: l, options: options}
	f.declared, f.ownSources = sync.OnceValue(f.declarations), sync.OnceValue(f.guessOwnSources)
	return f
}

// Load finds and loads every cluster of a tree.
func (l *Loader) Load(tree fs.FS, options Options) *Fleet {
	f := l.Open(tree, options)
	f.discover()
	return f
}

// Over returns a fleet like f for another tree, with no cluster loaded.
func (f *Fleet) Over(tree fs.FS) *Fleet { return f.loader.Open(tree, f.options) }

// Discovered returns a fleet like f, with every cluster of its tree loaded.
func (f *Fleet) Discovered() *Fleet { return f.loader.Load(f.Tree, f.options) }

// ConfigFile returns the file that the options come from, or "".
func (f *Fleet) ConfigFile() string { return f.options.File }

// Read parses a file of the tree.
func (f *Fleet) Read(name string) *manifest.File { return f.loader.Builder.Files.Read(f.Tree, name) }

// Survey returns what the text of any file shows.
func (f *Fleet) Survey(name string) discover.File { return f.loader.Surveys.File(f.Tree, name) }

// Lines returns the lines of a file of the tree.
func (f *Fleet) Lines(name string) []string {
	return f.lines.Get(name, func() []string { return source.Lines(f.Tree, name) })
}

func (f *Fleet) parse(file discover.File) *manifest.File {
	return f.loader.Builder.Files.ReadID(f.Tree, file.Path, file.ID)
}

// marked returns the files with any of the marks that the configuration does not ignore.
func (f *Fleet) marked(marks discover.Mark) []discover.File {
	var files []discover.File
	for _, file := range f.Files {
		if file.Has(marks) && (f.options.Ignore == nil || !f.options.Ignore(file.Path)) {
			files = append(files, file)
		}
	}
	return files
}

func (f *Fleet) isFolder(name string) bool {
	info, err := fs.Stat(f.Tree, name)
	return err == nil && info.IsDir()
}

// rawPlanner sees every file under a prefix, as if nothing were ignored.
func (f *Fleet) rawPlanner(prefix string) *kustomize.Planner {
	return f.planners.Get("raw "+prefix, func() *kustomize.Planner {
		return f.loader.Builder.Planner(f.Tree, &artifact.Source{Tree: f.Tree, Prefix: prefix, Listings: f.loader.listingsFor("raw " + prefix)})
	})
}

// sourcePlanner sees what a source with the given spec holds of this repository.
func (f *Fleet) sourcePlanner(prefix string, spec yamlnode.Node) *kustomize.Planner {
	view := &artifact.Source{Tree: f.Tree, Prefix: prefix}
	for _, dir := range spec.Texts("sparseCheckout") {
		view.Sparse = append(view.Sparse, artifact.Clean(dir))
	}
	for _, include := range spec.Items("include") {
		to := include.Text("toPath")
		if to == "" {
			to = include.Text("repository", "name")
		}
		view.Included = append(view.Included, artifact.Clean(to))
	}
	key := strings.Join([]string{prefix, spec.Text("ignore"), strings.Join(view.Sparse, " "), strings.Join(view.Included, " ")}, "\x00")
	return f.planners.Get(key, func() *kustomize.Planner {
		var rules []artifact.Rules
		for _, file := range f.Files {
			if file.Has(discover.Ignore) && source.Under(file.Path, prefix) {
				rules = append(rules, artifact.Rules{Dir: relative(path.Dir(file.Path), prefix), Text: file.Text})
			}
		}
		rules = append(rules, artifact.Rules{Dir: ".", Text: spec.Text("ignore")})
		view.Ignore, view.Listings = artifact.NewMatcher(rules), f.loader.listingsFor(fmt.Sprintf("%q %q", key, rules))
		return f.loader.Builder.Planner(f.Tree, view)
	})
}

// relative returns a path that lies under dir as seen from there.
func relative(name, dir string) string {
	if dir == "." {
		return name
	}
	return artifact.Clean(strings.TrimPrefix(name, dir))
}
