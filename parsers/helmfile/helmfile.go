// Package helmfile reads the Helm releases that Helmfile syncs from a repository, in each of its
// environments. It runs no command and no hook, reads no variable of the process, and opens no connection.
package helmfile

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/compare"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// Options supply what a repository does not say. None is needed, and each function may be nil.
type Options struct {
	// Roots, if any, are the only entry points.
	Roots []Root
	// Ignore reports the files in which no entry point is looked for.
	Ignore func(path string) bool
	// Fetch gets the git repositories that sub-helmfiles, bases and values are in.
	Fetch release.Fetch
	// Others returns the releases that Flux and Argo CD deploy from the same tree. With it, a file
	// that only seeds a cluster for them stays quiet. It is called only where that matters.
	Others func() []release.Release
}

// Root holds the flags that Helmfile is run with.
type Root struct {
	// Path is that of -f: a file or a folder.
	Path string
	// Environments are those of -e. Without any, all that the file declares are taken.
	Environments []string
	// StateValuesFiles are those of --state-values-file, from the top of the repository.
	StateValuesFiles []string
	// Namespace and KubeContext are those of -n and --kube-context.
	Namespace, KubeContext string
}

// Parser reads trees, and keeps what it has rendered, so that a tree like an
// earlier one is cheap. The zero Parser is ready. It is not safe for concurrent use.
type Parser struct {
	evaluator *deploy.Evaluator
	ageing    memo.Schedule
}

func (p *Parser) shared() *deploy.Evaluator {
	if p.evaluator == nil {
		p.evaluator = deploy.NewEvaluator()
	}
	return p.evaluator
}

// List returns what a tree deploys. It leaves out what only seeds a cluster.
func (p *Parser) List(tree fs.FS, options Options) (inventory release.Inventory) {
	session, others := remote.NewSession(options.Fetch, options.Fetch), deploy.NewOthers(options.Others)
	var repo *deploy.Repository
	for round := 0; round == 0 || session.Settle(everySource(repo), round-1); round++ {
		repo = p.shared().Evaluate(tree, options.internal(), session.Base)
	}
	inventory.Gaps = repo.Gaps()
	for _, root := range repo.Roots {
		listed, seeds := len(inventory.Releases), false
		for _, e := range root.Releases() {
			if others.AreSeededBy(e.State) {
				seeds = true
			} else if others.Declare(e) == nil && !repo.IsUnused(root) {
				inventory.Releases = append(inventory.Releases, e.Model())
			}
		}
		gap := release.Gap{Path: root.Path, Reason: "it only seeds a cluster for Flux or Argo CD"}
		if seeds && !slices.Contains(inventory.Unreached, gap) {
			inventory.Unreached = append(inventory.Unreached, gap)
		}
		if !repo.IsUnused(root) && (!seeds || len(inventory.Releases) > listed) {
			inventory.Roots = append(inventory.Roots, root.Root)
		}
	}
	return inventory
}

func everySource(repo *deploy.Repository) (pairs []remote.Pair) {
	for _, root := range repo.Roots {
		for _, content := range root.Remotes {
			pairs = append(pairs, remote.Pair{Before: content, Needed: true})
		}
	}
	return pairs
}

// Compare returns what the change from base to head does to releases. Each side
// is evaluated with its own options. It fails if a configured root is on neither side.
func (p *Parser) Compare(trees release.Trees, base, head Options) (release.Comparison, error) {
	for _, root := range head.Roots {
		for _, name := range append([]string{root.Path}, root.StateValuesFiles...) {
			if source.ID(trees.Base, name) == "" && source.ID(trees.Head, name) == "" {
				return release.Comparison{}, fmt.Errorf("helmfile.roots names %s, which is not in the repository: correct the path", name)
			}
		}
	}
	if scans := p.shared().Scans; head.Roots == nil && scans.Scan(trees.Base) == nil && scans.Scan(trees.Head) == nil {
		return release.Comparison{}, nil
	}
	if p.ageing.Due() {
		p.evaluator.Age()
	}
	side := func(options Options) compare.Side {
		s := compare.Side{Evaluator: p.evaluator, Options: options.internal(), Fetch: options.Fetch, Others: deploy.NewOthers(options.Others)}
		if trees.Full {
			// Neither side takes anything from the other, or from an earlier comparison.
			s.Evaluator = deploy.NewEvaluator()
		}
		return s
	}
	return compare.Trees(trees, side(base), side(head)), nil
}

func (o Options) internal() deploy.Options {
	options := deploy.Options{Ignore: o.Ignore}
	for _, root := range o.Roots {
		options.Roots = append(options.Roots, deploy.EntryPoint(root))
	}
	return options
}
