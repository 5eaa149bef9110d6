// Package pulumi finds what a change does to the Helm releases of Pulumi stacks.
//
// It judges previews, in any language. Without one it evaluates programs of the
// YAML runtime, and compares the stack files of all others.
package pulumi

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/compare"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/preview"
	"github.com/helmguard/helmguard/release"
)

// Parser reads Pulumi projects. It remembers files by content, so one Parser
// should serve many commits. The zero Parser is ready, and safe for concurrent use.
type Parser struct {
	cache discover.Cache
}

// Preview is the output of `pulumi preview --json`, in any of its forms.
type Preview struct {
	// Dir is the project's folder in the repository. When it is empty, the
	// project is found by its name.
	Dir string

	name string
	file *preview.File
}

// ReadPreview decodes a preview as a stream. Name stands for it in errors.
func ReadPreview(name string, from io.Reader) (Preview, error) {
	file, err := preview.Read(from)
	if err != nil {
		return Preview{}, fmt.Errorf("%s cannot be read as a Pulumi preview: %w", name, err)
	}
	return Preview{name: name, file: file}, nil
}

// List returns the releases of a tree's YAML programs. Programs in other
// languages that use releases are gaps.
func (p *Parser) List(tree fs.FS) release.Inventory {
	var inventory release.Inventory
	for _, proj := range p.projects(tree) {
		if releases, _ := deploy.Inspect(proj); !releases {
			if proj.UsesReleases() {
				inventory.Gaps = append(inventory.Gaps, unreadable(proj))
			}
			continue
		}
		for _, name := range stackNames(proj) {
			stack, err := deploy.Evaluate(proj, name, nil)
			if err != nil {
				inventory.Gaps = append(inventory.Gaps, broken(err))
				continue
			}
			root := stackRoot(proj, name)
			judged := compare.New(compare.Stack{Plan: deploy.Plan(&deploy.Stack{}, stack), Root: root.Name, Files: stack.Files})
			inventory.Releases = append(inventory.Releases, judged.Releases()...)
			inventory.Roots = append(inventory.Roots, root)
			inventory.Gaps = append(inventory.Gaps, imports(proj, stack)...)
			inventory.Secrets = append(inventory.Secrets, stack.Secrets...)
		}
	}
	inventory.Gaps, inventory.Secrets = distinct(inventory.Gaps), distinct(inventory.Secrets)
	return inventory
}

// Compare returns what the step from base to head does to releases. A preview
// takes the place of its stack's program. The error is for a preview whose
// project cannot be told.
func (p *Parser) Compare(trees release.Trees, previews ...Preview) (release.Comparison, error) {
	if len(previews) == 0 && p.cache.Find(trees.Base) == nil && p.cache.Find(trees.Head) == nil {
		return release.Comparison{}, nil
	}
	c := &comparison{
		parser: p, trees: trees, delta: source.NewDelta(trees.Base, trees.Head),
		projects:  pairProjects(p.projects(trees.Base), p.projects(trees.Head)),
		previewed: map[stackKey]map[string]bool{},
	}
	c.allChanged = sync.OnceValue(func() []string { return source.Changed(trees.Base, trees.Head) })
	c.changed = sync.OnceValue(func() []string {
		return slices.DeleteFunc(slices.Clone(c.allChanged()), func(name string) bool {
			return !discover.FeedsProgram(name) && !source.IsSubmodule(trees.Head, name)
		})
	})
	for _, given := range previews {
		if err := c.addPreview(given); err != nil {
			return release.Comparison{}, err
		}
	}
	if len(previews) > 0 || trees.Full || slices.ContainsFunc(c.projects, c.touchesProgram) {
		c.Counts = &c.counts
		for _, sides := range c.projects {
			c.addProgram(sides)
		}
	}
	c.addUnreadable()
	c.Gaps, c.Roots, c.Secrets = distinct(c.Gaps), distinct(c.Roots), distinct(c.Secrets)
	slices.Sort(c.Secrets)
	return c.Comparison, nil
}

func (p *Parser) projects(tree fs.FS) []*discover.Project {
	var projects []*discover.Project
	for _, file := range p.cache.Find(tree) {
		projects = append(projects, p.cache.Load(tree, file))
	}
	return projects
}

// distinct drops repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
