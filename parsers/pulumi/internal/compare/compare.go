// Package compare says what `pulumi up` does to each release between two trees.
// Previews and evaluated programs both become a [plan.Plan], and so share one decision table.
package compare

import (
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Trees returns what the change from base to head does to releases. A preview
// takes the place of its stack's program. The error is for a preview whose
// project cannot be told.
func Trees(cache *discover.Cache, trees release.Trees, previews []Preview) (release.Comparison, error) {
	base, head := cache.Projects(trees.Base), cache.Projects(trees.Head)
	if len(base)+len(head)+len(previews) == 0 {
		return release.Comparison{}, nil
	}
	c := &comparison{
		cache: cache, trees: trees, delta: source.NewDelta(trees.Base, trees.Head),
		projects:  pairProjects(base, head),
		previewed: map[stackKey]map[string]bool{},
	}
	c.installs = install.NewComparer(trees.Base, trees.Head, c.delta)
	c.changedSources = sync.OnceValue(func() []string {
		return slices.DeleteFunc(slices.Clone(c.delta.Changed()), func(name string) bool {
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
		for _, project := range c.projects {
			c.addProgram(project)
		}
	}
	for _, project := range c.projects {
		c.addNamespacesAlone(project)
	}
	c.addProgramsNotRun()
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
	installs *install.Comparer
	projects []projectPair
	counts   release.Counts
	// changedSources returns the changed paths that a program may read.
	changedSources func() []string
	// previewed holds, for each stack with a preview, the resources that it shows, by [plan.URN.Local].
	previewed map[stackKey]map[string]bool
}

// addProgram compares each stack of a YAML program.
func (c *comparison) addProgram(project projectPair) {
	if !project.hasReleases || !project.evaluable() {
		return
	}
	if loaded(project.base) && loaded(project.head) && project.base.Name != project.head.Name {
		c.Gaps = append(c.Gaps, release.Gap{
			Path: project.head.File, Current: true,
			Reason: "the project has a new name; its stacks are taken to follow with `pulumi stack rename`",
		})
	}
	for _, name := range stackNames(project.sides()...) {
		shown, previewed := c.previewedResources(project.subject(), name)
		diff := c.compareStack(project, name, previewed)
		if diff == nil {
			continue
		}
		changes := diff.changes()
		updates := c.updates(diff, project)
		if previewed {
			changes = slices.DeleteFunc(changes, func(change release.Change) bool {
				return !hiddenFromPreview(&change) || shown[plan.URN(change.After.Owner).Local()]
			})
			// A preview may hide the unchanged release of an edited chart.
			updates = slices.DeleteFunc(updates, func(update release.Update) bool {
				return update.Deferred == "" || shown[plan.URN(update.After.Owner).Local()]
			})
		} else {
			diff.count(&c.counts)
		}
		if !hasStack(project.head, name) {
			markStackRemoved(changes)
		} else if !previewed {
			c.markLeftInOldProgram(changes, project)
			c.DeletedNamespaces = append(c.DeletedNamespaces, diff.deletedNamespaces()...)
			c.addUnjudged(diff)
		}
		c.Changes, c.Updates = append(c.Changes, changes...), append(c.Updates, updates...)
	}
}

// addUnjudged leaves out what another stack of the program has reported.
func (c *comparison) addUnjudged(diff *stackDiff) {
	for _, edit := range diff.unjudged() {
		if !slices.ContainsFunc(c.Unread, func(other release.Unread) bool { return other.Edit == edit.Edit && other.Location == edit.Location }) {
			c.Unread = append(c.Unread, edit)
		}
	}
}

// compareStack returns nil, and reports why, if a side cannot be evaluated.
func (c *comparison) compareStack(project projectPair, name string, previewed bool) *stackDiff {
	base, baseErr := evaluate(project.base, name, nil)
	wasBroken := baseErr
	if baseErr.Invalid() {
		base, baseErr = c.ancestor(project.base.File, name, baseErr)
	}
	head, headErr := evaluate(project.head, name, base)
	switch {
	case previewed && (headErr != nil || base == nil):
		return nil
	case headErr != nil:
		c.addUnevaluated(project, name, wasBroken, headErr)
		return nil
	case base == nil:
		c.addUnevaluated(project, name, baseErr, nil)
		return nil
	}
	if hasStack(project.head, name) && !previewed {
		c.Roots, c.Gaps = append(c.Roots, stackRoot(project.head, name)), append(c.Gaps, head.Gaps...)
	}
	return c.diffStack(project, name, base, head)
}

func (c *comparison) diffStack(project projectPair, name string, base, head *deploy.Stack) *stackDiff {
	p, root := deploy.Plan(base, head), stackRoot(project.subject(), name)
	onBothSides := hasStack(project.base, name) && hasStack(project.head, name)
	if onBothSides && (project.base.Stacks[name] == "") != (project.head.Stacks[name] == "") {
		p.Assumes = "the stack is deployed from the side that has no file for it"
	}
	c.Secrets = append(append(c.Secrets, base.Secrets...), head.Secrets...)
	return newStackDiff(stackDiff{Plan: p, root: root.Name, confidence: root.Confidence, files: distinct(slices.Concat(head.Files, base.Files)), delta: c.delta})
}

// evaluate is [deploy.Evaluate] with an empty stack for a side that lacks it.
func evaluate(side *discover.Project, name string, base *deploy.Stack) (*deploy.Stack, *source.Error) {
	if !hasStack(side, name) {
		return &deploy.Stack{}, nil
	}
	return deploy.Evaluate(side, name, base)
}

func loaded(side *discover.Project) bool { return side != nil && side.Err == nil }

// distinct drops repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
