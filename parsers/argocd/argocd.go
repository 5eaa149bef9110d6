// Package argocd reads the Helm releases that Argo CD deploys from a repository: the charts of
// Applications and ApplicationSets, through any depth of parents. It runs no program and no
// plugin, and opens no connection.
//
// kustomize keeps its OpenAPI schema in global state, which this package sets.
// A program should not run kustomize builds of its own beside it.
package argocd

import (
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/compare"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/parsers/argocd/internal/shortcut"
	"github.com/helmguard/helmguard/release"
)

// Options supply what a repository does not say. None is needed, and each function may be nil.
type Options struct {
	// Roots, if any, are the only ones.
	Roots []Root
	// URLs, if any, stand for this repository, and no other is looked for.
	URLs []string
	// Branches mean the commit under test, as HEAD, main and master do.
	Branches []string
	// Remotes and LocalBranches return what git knows of those two. They are called only where that matters, and may be called often.
	Remotes, LocalBranches func() []string
	// Ignore reports the files in which no root is looked for.
	Ignore func(path string) bool
	// Render renders a chart of the tree, and must be safe for concurrent use. With it, the
	// Applications that such a chart makes are followed. A Parser keeps its results.
	Render func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error)
	// Fetch gets other repositories, and this one at another revision.
	Fetch release.Fetch
}

// Root is a file, a folder, a kustomization or a chart that something outside the repository applies.
type Root struct {
	Path string
	// ValueFiles are for a chart, and relative to it.
	ValueFiles []string
}

// Parser reads trees, and keeps what it has built, so that a tree like an
// earlier one is cheap. The zero Parser is ready. It is not safe for concurrent use.
type Parser struct {
	evaluator *deploy.Evaluator
	ageing    memo.Schedule
}

func (p *Parser) shared() *deploy.Evaluator {
	if p.evaluator == nil {
		p.evaluator = deploy.NewEvaluator(false)
	}
	return p.evaluator
}

// List returns what a tree deploys.
func (p *Parser) List(tree fs.FS, options Options) (inventory release.Inventory) {
	if !discover.HasArgoCD(p.shared().Scans.Scan(tree)) && options.Roots == nil {
		return inventory
	}
	repo, session := p.shared().Open(tree, options.internal()), remote.NewSession(options.Fetch, options.Fetch)
	facts := repo.Facts()
	for round := 0; round == 0 || session.Settle(everySource(repo), round-1); round++ {
		repo.Evaluate(facts, session.Base)
	}
	inventory.Gaps = repo.Gaps()
	inventory.Secrets, _ = repo.Secrets()
	for _, root := range repo.Roots {
		inventory.Roots = append(inventory.Roots, root.Model())
		for _, r := range root.Releases() {
			if !r.OnlyArgoCD {
				inventory.Releases = append(inventory.Releases, r.Model(root.Installation()))
			}
		}
	}
	for _, root := range repo.Dormant {
		if root.Follow(); slices.ContainsFunc(root.Releases(), func(r *deploy.Release) bool { return !r.OnlyArgoCD }) {
			inventory.Unreached = append(inventory.Unreached, release.Gap{Path: root.Name, Reason: "no root applies its Applications"})
		}
	}
	return inventory
}

// everySource asks for the sources that may hold Applications, or tell whether they are a chart.
func everySource(repo *deploy.Repository) (pairs []remote.Pair) {
	for _, root := range repo.Roots {
		for output := range root.Outputs() {
			for _, content := range output.Remotes {
				pairs = append(pairs, remote.Pair{Before: content, Needed: output.Unread != nil})
			}
		}
	}
	return pairs
}

// Compare returns what the change from base to head does to releases. Each side
// is evaluated with its own options. It fails if a configured root is on neither side.
func (p *Parser) Compare(trees release.Trees, base, head Options) (release.Comparison, error) {
	for _, root := range head.Roots {
		for _, name := range append([]string{"."}, root.ValueFiles...) {
			if name = path.Join(root.Path, name); source.ID(trees.Base, name) == "" && source.ID(trees.Head, name) == "" {
				return release.Comparison{}, fmt.Errorf("argocd.roots names %s, which is not in the repository: correct the path", name)
			}
		}
	}
	change := shortcut.New(p.shared(), trees)
	if !change.HasArgoCD() && head.Roots == nil {
		return release.Comparison{}, nil
	}
	if !trees.Full && reflect.DeepEqual(base.settings(), head.settings()) && change.Harmless() {
		return release.Comparison{SkippedUpdates: change.SkippedUpdates()}, nil
	}
	if p.ageing.Due() {
		p.evaluator.Age()
	}
	side := func(options Options) compare.Side {
		if trees.Full {
			// Neither side takes anything from the other, or from an earlier comparison.
			return compare.Side{Evaluator: deploy.NewEvaluator(true), Options: options.internal(), Fetch: options.Fetch}
		}
		return compare.Side{Evaluator: p.evaluator, Options: options.internal(), Fetch: options.Fetch}
	}
	return compare.Trees(trees, side(base), side(head), change.Matters), nil
}

// settings are the options that are no functions.
func (o Options) settings() Options {
	return Options{Roots: o.Roots, URLs: o.URLs, Branches: o.Branches}
}

func (o Options) internal() deploy.Options {
	options := deploy.Options{URLs: o.URLs, Remotes: o.Remotes, Ignore: o.Ignore, Render: o.Render}
	options.Branches = func() []string {
		if o.LocalBranches == nil {
			return o.Branches
		}
		return slices.Concat(o.Branches, o.LocalBranches())
	}
	for _, root := range o.Roots {
		options.Roots = append(options.Roots, deploy.Configured(root))
	}
	return options
}
