// Package flux reads the Helm releases that a Flux repository deploys, by
// running kustomize in process through its chains of Kustomizations. It runs no
// program and opens no connection.
//
// kustomize keeps its OpenAPI schema in global state, which this package sets.
// A program should not run kustomize builds of its own beside it.
package flux

import (
	"fmt"
	"io/fs"
	"reflect"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/parsers/flux/internal/compare"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/shortcut"
	"github.com/helmguard/helmguard/release"
)

// Options supply what a repository does not say. None is needed.
type Options struct {
	// Roots, if any, are the only entry points.
	Roots []Root
	// Vars are the postBuild variables that only the clusters know.
	Vars map[string]string
	// Version is that of Flux, such as "2.4".
	Version string
	// File is where these options are written, if in the tree, so that a change which they cause is reported there.
	File string
	// Ignore reports the files in which no entry point is looked for. It may be nil.
	Ignore func(path string) bool
	// Render renders a chart of the tree for a release, and must be safe for concurrent use. With it, the
	// HelmReleases that such a chart makes are followed. A Parser keeps its results.
	Render func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error)
	// Installed are releases of other tools, each with an Install, whose charts may make HelmReleases.
	Installed []release.Release
	// Fetch gets other repositories, and this one at a tag or on another branch. It may be nil.
	Fetch release.Fetch
}

// Root is the folder that one cluster syncs.
type Root struct {
	Name, Path string
	// Source is the folder that the cluster's source is made from, if not the top.
	Source string
	// Vars and Version override those of the Options.
	Vars    map[string]string
	Version string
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
func (p *Parser) List(tree fs.FS, options Options) release.Inventory {
	complete := options.internal()
	complete.NeedsCompleteBuild = func(*kustomize.Kustomization) bool { return true }
	session := remote.NewSession(options.Fetch, options.Fetch)
	complete.Remotes = session.Base
	repo := p.shared().Evaluate(tree, complete)
	for round := 0; session.Settle(everyBuild(repo), round); round++ {
		repo = p.shared().Evaluate(tree, complete)
	}
	inventory := release.Inventory{Gaps: repo.Gaps, Unreached: repo.Unreached()}
	for _, c := range repo.Clusters {
		inventory.Roots = append(inventory.Roots, c.Root.Model())
		inventory.Gaps = append(inventory.Gaps, c.Gaps...)
		inventory.Secrets = append(inventory.Secrets, c.Secrets...)
		for _, applier := range c.Appliers {
			if applier.Failure() == applier {
				inventory.Gaps = append(inventory.Gaps, compare.FailureGap(applier))
			}
		}
		for _, r := range c.Releases {
			inventory.Releases = append(inventory.Releases, r.Model())
		}
	}
	return inventory
}

// everyBuild asks for the sources that are applied. Those of charts decide no identity.
func everyBuild(repo *deploy.Repository) (pairs []remote.Pair) {
	for _, c := range repo.Clusters {
		for _, o := range c.Origins() {
			pairs = append(pairs, remote.Pair{Before: o.Content, Needed: o.Release == nil})
		}
	}
	return pairs
}

// Compare returns what the change from base to head does to releases. Each side
// is evaluated with its own options. It fails if a configured root is not in head.
func (p *Parser) Compare(trees release.Trees, base, head Options) (release.Comparison, error) {
	for _, root := range head.Roots {
		_, inBase := fs.Stat(trees.Base, root.Path)
		if _, inHead := fs.Stat(trees.Head, root.Path); inHead != nil && inBase != nil {
			return release.Comparison{}, fmt.Errorf("flux.roots names %s, which is not in the repository: correct the path", root.Path)
		}
	}
	change := shortcut.New(p.shared(), trees)
	change.Fetch = head.Fetch
	if !trees.Full && base.equal(head) && (len(head.Installed) == 0 || !change.HasReleaseTemplates()) && change.Harmless() {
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
	return compare.Trees(trees, side(base), side(head), change), nil
}

func (o Options) equal(other Options) bool {
	for _, options := range []*Options{&o, &other} {
		options.Ignore, options.Render, options.Installed, options.Fetch, options.File = nil, nil, nil, nil, ""
	}
	return reflect.DeepEqual(o, other)
}

func (o Options) internal() deploy.Options {
	options := deploy.Options{File: o.File, Vars: o.Vars, Version: o.Version, Ignore: o.Ignore, Render: o.Render, Installed: o.Installed}
	for _, root := range o.Roots {
		options.Roots = append(options.Roots, deploy.Root{Name: root.Name, Path: root.Path, Prefix: root.Source, Vars: root.Vars, Version: root.Version})
	}
	return options
}
