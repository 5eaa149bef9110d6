// Package terraform finds the Helm releases of Terraform and OpenTofu
// configurations, and states what a change does to them. It evaluates HCL
// itself, and needs no program, state, credentials or network.
package terraform

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Parser reads trees. It keeps what it has parsed and evaluated, by content, so
// that neighbouring commits are cheap. The zero Parser is ready to use. It is not
// safe for concurrent use, and serves one repository.
type Parser struct {
	cache     discover.Cache
	summaries discover.Memo[string, []*summary]
	// snapshots holds those of the last comparison: in a history, one of its
	// trees is a side of the next.
	snapshots discover.Memo[[2]string, *deploy.Snapshot]
	uses      int
}

// Options say what a tree does not tell about itself.
type Options struct {
	// Roots take the place of the environments that would be found in their folders.
	Roots []Root
	// Ignore leaves out the folders and variable files that it returns true for. It may be nil.
	Ignore func(path string) bool
}

// Root is a root module in one environment.
type Root struct {
	// Path is relative to the repository.
	Path string
	// VarFiles are relative to Path, or else to the repository. They are applied in order, as by -var-file.
	VarFiles []string
}

// generation is the number of calls after which what they did not use is forgotten.
const generation = 32

func (p *Parser) open(tree, checkout fs.FS, options Options) discover.Side {
	if p.uses++; p.uses%generation == 0 {
		p.cache.Age()
		p.summaries.Age()
	}
	side := discover.Side{Tree: p.cache.Open(tree, checkout), Ignore: options.Ignore}
	for _, given := range options.Roots {
		root := discover.Root{Dir: path.Clean(given.Path), FoundBy: "the configuration"}
		for _, name := range given.VarFiles {
			if inRoot := path.Join(root.Dir, name); source.ID(tree, inRoot) != "" || source.ID(tree, path.Clean(name)) == "" {
				name = inRoot
			}
			root.VarFiles = append(root.VarFiles, path.Clean(name))
		}
		side.Configured = append(side.Configured, root)
	}
	return side
}

// List returns what a tree deploys. Checkout, which may be nil, is the work tree,
// where `terraform init` has put remote modules.
func (p *Parser) List(tree, checkout fs.FS, options Options) release.Inventory {
	side := p.open(tree, checkout, options)
	inventory := release.Inventory{Gaps: append(absentRoots(side), unreadGaps(side.Terragrunt(), side.Stacks())...)}
	for _, root := range discover.Roots(side)[0] {
		snapshot := deploy.Take(side.Tree, root)
		if known := summarise(snapshot); known.matters {
			inventory.Roots = append(inventory.Roots, known.root)
			inventory.Gaps = append(inventory.Gaps, known.gaps...)
		}
		inventory.Secrets = append(inventory.Secrets, snapshot.Secrets...)
		for _, r := range snapshot.Releases {
			inventory.Releases = append(inventory.Releases, snapshot.Model(r))
		}
	}
	inventory.Gaps = sortedGaps(inventory.Gaps)
	return inventory
}

func absentRoots(side discover.Side) []release.Gap {
	var gaps []release.Gap
	for _, root := range side.Configured {
		if !side.Has(root.Dir) {
			gaps = append(gaps, release.Gap{Path: root.Dir, Reason: "the configured root has no Terraform files"})
		}
	}
	return gaps
}

func sortedGaps(gaps []release.Gap) []release.Gap {
	slices.SortFunc(gaps, func(a, b release.Gap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(gaps)
}

// summary is what is kept of an evaluation, for the trees in which it holds.
type summary struct {
	inputs   discover.Inputs
	root     release.Root
	releases int
	gaps     []release.Gap
	// matters is false for a root that neither has a release nor may hide one.
	matters bool
}

func summarise(snapshot *deploy.Snapshot) *summary {
	root := snapshot.Root
	s := &summary{
		inputs: snapshot.Inputs, releases: len(snapshot.Releases), gaps: slices.Clip(snapshot.Gaps),
		root: release.Root{Tool: release.Terraform, Name: root.Name(), Path: root.Dir, FoundBy: root.FoundBy},
	}
	if fault := snapshot.Fault; fault != nil {
		s.gaps = append(s.gaps, release.Gap{
			Path:   cmp.Or(fault.At.Filename, root.Dir),
			Reason: fmt.Sprintf("%s cannot be loaded: %s", root.Name(), fault),
		})
	}
	s.matters = s.releases > 0 || len(s.gaps) > 0
	return s
}

func (p *Parser) snapshot(tree *discover.Tree, root discover.Root) *deploy.Snapshot {
	return p.snapshots.Load([2]string{tree.ID, fmt.Sprint(root)}, func() *deploy.Snapshot { return deploy.Take(tree, root) })
}

// keptSummaries covers both sides of a change, and a revert of it.
const keptSummaries = 3

// evaluated returns a summary that holds in the tree, or nil.
func (p *Parser) evaluated(tree *discover.Tree, root discover.Root) *summary {
	known, _ := p.summaries.Get(fmt.Sprint(root))
	if i := slices.IndexFunc(known, func(s *summary) bool { return s.inputs.HoldIn(tree) }); i >= 0 {
		return known[i]
	}
	return nil
}

func (p *Parser) remember(snapshot *deploy.Snapshot) *summary {
	key, s := fmt.Sprint(snapshot.Root), summarise(snapshot)
	known, _ := p.summaries.Get(key)
	p.summaries.Put(key, append([]*summary{s}, known[:min(len(known), keptSummaries-1)]...))
	return s
}
