// Package compare says what `pulumi up` does to each release between two trees.
// Previews and evaluated programs both become a [plan.Plan], and so share one decision table.
package compare

import (
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Trees returns what the step from base to head does to releases. A preview
// takes the place of its stack's program. The error is for a preview whose
// project cannot be told.
func Trees(cache *discover.Cache, trees release.Trees, previews []Preview) (release.Comparison, error) {
	if len(previews) == 0 && cache.Find(trees.Base) == nil && cache.Find(trees.Head) == nil {
		return release.Comparison{}, nil
	}
	c := &comparison{
		cache: cache, trees: trees, delta: source.NewDelta(trees.Base, trees.Head),
		projects:  pairProjects(projects(cache, trees.Base), projects(cache, trees.Head)),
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

// comparison is one call of Trees.
type comparison struct {
	release.Comparison
	cache    *discover.Cache
	trees    release.Trees
	delta    *source.Delta
	projects []sides
	counts   release.Counts
	// allChanged returns every changed path, and changed those that a program may read.
	allChanged, changed func() []string
	// previewed holds, for each stack with a preview, the resources that it shows, by [plan.URN.Local].
	previewed map[stackKey]map[string]bool
}

// addProgram compares each stack of a YAML program.
func (c *comparison) addProgram(s sides) {
	if releases, _ := s.inspect(); !releases || !s.evaluable() {
		return
	}
	if s.base != nil && s.head != nil && s.base.Err == nil && s.head.Err == nil && s.base.Name != s.head.Name {
		c.Gaps = append(c.Gaps, release.Gap{
			Path: s.head.File, Current: true,
			Reason: "the project has a new name; its stacks are taken to follow with `pulumi stack rename`",
		})
	}
	for _, name := range stackNames(s.base, s.head) {
		shown, previewed := c.shown(s.subject(), name)
		judged := c.compareStack(s, name, previewed)
		if judged == nil {
			continue
		}
		changes := judged.Changes()
		if previewed {
			changes = slices.DeleteFunc(changes, func(change release.Change) bool {
				return !needsNoStep(&change) || shown[plan.URN(change.After.Owner).Local()]
			})
		} else {
			c.count(judged.Counts())
		}
		if !has(s.head, name) {
			abandon(changes)
		}
		c.Changes = append(c.Changes, changes...)
	}
}

func (c *comparison) count(counts release.Counts) {
	c.counts.Base += counts.Base
	c.counts.Head += counts.Head
}

// compareStack returns nil, and notes why, if a side cannot be evaluated.
func (c *comparison) compareStack(s sides, name string, previewed bool) *Stack {
	base, head, root := &deploy.Stack{}, &deploy.Stack{}, stackRoot(s.subject(), name)
	var baseErr, headErr *discover.Error
	if has(s.base, name) {
		base, baseErr = deploy.Evaluate(s.base, name, nil)
	}
	wasBroken := baseErr
	if baseErr != nil && !baseErr.Limit {
		base, baseErr = c.ancestor(s.base.File, name, baseErr)
	}
	if has(s.head, name) {
		head, headErr = deploy.Evaluate(s.head, name, base)
	}
	switch {
	case previewed && (headErr != nil || base == nil):
		return nil
	case headErr != nil:
		c.unjudged(s, name, wasBroken, headErr)
		return nil
	case base == nil:
		c.unjudged(s, name, baseErr, nil)
		return nil
	}
	p := deploy.Plan(base, head)
	if has(s.base, name) && has(s.head, name) && (s.base.Stacks[name] == "") != (s.head.Stacks[name] == "") {
		p.Assumes = "the stack is deployed from the side that has no file for it"
	}
	if has(s.head, name) && !previewed {
		c.Roots, c.Gaps = append(c.Roots, root), append(c.Gaps, imports(s.head, head)...)
	}
	c.Secrets = append(append(c.Secrets, base.Secrets...), head.Secrets...)
	return New(Stack{Plan: p, Root: root.Name, Files: distinct(slices.Concat(head.Files, base.Files)), Delta: c.delta})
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
