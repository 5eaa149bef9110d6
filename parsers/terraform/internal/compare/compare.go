package compare

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Trees states what the change from base to head does to each release. The error
// is for a plan that fits no root, or several.
func Trees(cache *deploy.Cache, trees release.Trees, base, head discover.Options, plans []Plan) (release.Comparison, error) {
	c := &comparer{
		cache: cache, trees: trees, options: base, delta: source.NewDelta(trees.Base, trees.Head),
		base: cache.Open(trees.Base, trees.Checkout, base), head: cache.Open(trees.Head, trees.Checkout, head),
		full: trees.Full || len(plans) > 0, reported: map[reported]bool{},
	}
	c.changed = sync.OnceValue(func() []string { return source.Changed(trees.Base, trees.Head) })
	c.addUnreadFiles(len(plans) > 0)
	if len(plans) == 0 && c.base.Empty() && c.head.Empty() && len(head.Configured) == 0 ||
		!c.full && len(head.Configured) == 0 && len(base.Configured) == 0 && discover.Untouched(c.base.Tree, c.head.Tree) {
		return c.result, nil
	}
	if cache.AgeSnapshots(); c.full {
		cache.AgeSnapshots()
	}
	steps := c.steps()
	for _, plan := range plans {
		var err error
		if steps, err = c.follow(plan, steps); err != nil {
			return release.Comparison{}, err
		}
	}
	return c.conclude(steps), nil
}

// comparer holds the state of one call of Compare.
type comparer struct {
	cache      *deploy.Cache
	trees      release.Trees
	options    discover.Options
	base, head discover.Side
	delta      *source.Delta
	full       bool
	changed    func() []string
	// roots are those of base and of head.
	roots [][]discover.Root

	result release.Comparison
	counts release.Counts
	// unchanged holds the roots that read the same in both trees.
	unchanged []discover.Root
	planned   map[*Step]Plan
	reported  map[reported]bool
}

// steps evaluates both sides of each root that may have changed.
func (c *comparer) steps() []*Step {
	roots := discover.Roots(c.base, c.head)
	c.roots = roots
	inBase, skipped := map[string]bool{}, map[string]bool{}
	for _, root := range roots[0] {
		inBase[fmt.Sprint(root)] = true
	}
	var before, after []*deploy.Snapshot
	for _, root := range roots[1] {
		known := c.cache.Evaluated(c.head.Tree, root)
		if known == nil || c.full {
			known = c.cache.Remember(c.cache.Snapshot(c.head.Tree, root))
		}
		c.cover(known)
		if !c.full && inBase[fmt.Sprint(root)] && known.Inputs.HoldIn(c.base.Tree) {
			c.unchanged, skipped[root.Name()] = append(c.unchanged, root), true
			c.counts.Base += known.Releases
			continue
		}
		after = append(after, c.cache.Snapshot(c.head.Tree, root))
	}
	for _, root := range roots[0] {
		if !skipped[root.Name()] {
			before = append(before, c.cache.Snapshot(c.base.Tree, root))
			c.counts.Base += c.cache.Remember(before[len(before)-1]).Releases
		}
	}
	return Steps(before, after, c.delta)
}

func (c *comparer) cover(known *deploy.Summary) {
	c.counts.Head += known.Releases
	if known.Matters {
		c.result.Roots = append(c.result.Roots, known.Root)
		c.result.Gaps = append(c.result.Gaps, known.Gaps...)
	}
}

func (c *comparer) conclude(steps []*Step) release.Comparison {
	if len(steps) > 0 {
		c.result.Counts = &c.counts
	}
	steps = slices.DeleteFunc(steps, func(step *Step) bool { return !c.judgeable(step) })
	c.result.Changes = Changes(steps, func() (others []*deploy.Snapshot) {
		for _, root := range c.unchanged {
			others = append(others, c.cache.Snapshot(c.head.Tree, root))
		}
		return others
	})
	for _, step := range steps {
		c.add(step.Modules())
		c.addEncrypted(step)
		c.addUnknownPaths(step)
		c.result.Secrets = append(c.result.Secrets, step.Secrets()...)
		c.result.Sensitive = append(c.result.Sensitive, step.Sensitive()...)
	}
	if len(c.planned) == 0 {
		c.addVarFiles()
	}
	c.reportErroredPlans()
	slices.Sort(c.result.Secrets)
	c.result.Secrets = slices.Compact(c.result.Secrets)
	c.result.Gaps = discover.SortedGaps(slices.Concat(c.result.Gaps, c.head.AbsentRoots()))
	return c.result
}

// judgeable reports whether both sides of a step are known. It reports a head
// that newly fails, and looks past a base that does.
func (c *comparer) judgeable(step *Step) bool {
	if step.Planned() {
		return true
	}
	switch was, is := step.Base.Fault, step.Head.Fault; {
	case was != nil && was.Limit:
		c.unjudged(step, was)
		return false
	case was != nil && is != nil && !is.Limit:
		return c.lookAround(step)
	}
	if fault := step.Failure(); fault != nil {
		c.fail(step, fault)
		return false
	}
	deleted := func(name string) bool { return c.delta.File(name).Deleted }
	if !step.Head.Exists() && c.head.Has(step.Base.Root.Dir) && !slices.ContainsFunc(step.Base.Root.VarFiles, deleted) {
		// The folder is still there, and is now judged in other environments.
		return false
	}
	return step.Base.Fault == nil || step.Head.Exists() && c.lookPast(step)
}

// lookAround compares the rest of a root in which the same files are broken on both sides.
func (c *comparer) lookAround(step *Step) bool {
	base, head := step.Base.Lenient(), step.Head.Lenient()
	if head.Fault != nil && head.Fault.Limit && (base.Fault == nil || !base.Fault.Limit) {
		c.fail(step, head.Fault)
		return false
	}
	if fault := cmp.Or(base.Fault, head.Fault); fault != nil {
		c.unjudged(step, fault)
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(head.Skipped)) {
		if fault := head.Skipped[name].Fault; fault != nil && base.Skipped[name] == nil {
			c.fail(step, fault)
			return false
		}
		if len(c.delta.File(name).Hunks) > 0 {
			step.Assumes = name + ", which cannot be read, has no part in it"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(base.Skipped)) {
		if fault := base.Skipped[name].Fault; fault != nil && c.isChanged(name) {
			c.unread(step, name, fault)
		}
	}
	if len(base.Skipped) != len(head.Skipped) {
		c.unjudged(step, step.Head.Fault)
		return false
	}
	// What only a skipped file names was not read either.
	read := slices.Concat(base.Files(), head.Files())
	if i := slices.IndexFunc(c.changed(), func(name string) bool { return step.Head.MayRead(name) && !slices.Contains(read, name) }); i >= 0 {
		c.unread(step, c.changed()[i], step.Head.Fault)
	}
	step.Base, step.Head = base, head
	return true
}

// lookPast puts the last ancestor that evaluates in the place of a broken base.
func (c *comparer) lookPast(step *Step) bool {
	root, fault := step.Base.Root, step.Base.Fault
	take := func(tree fs.FS) *deploy.Snapshot {
		if side := c.cache.Open(tree, c.trees.Checkout, c.options); side.Has(root.Dir) {
			return deploy.Take(side.Tree, root)
		}
		return deploy.Empty(root)
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		fault := take(tree).Fault
		return fault == nil || fault.Limit
	})
	if err != nil {
		fault = config.NewFault(err, fault.At)
	} else if tree != nil {
		snapshot := take(tree)
		if fault = snapshot.Fault; fault == nil {
			step.Base, step.Delta = snapshot, source.NewDelta(tree, c.trees.Head)
			return true
		}
	}
	c.result.Gaps = append(c.result.Gaps, release.Gap{
		Path:   cmp.Or(fault.At.Filename, root.Dir),
		Reason: fmt.Sprintf("%s has no earlier state to be compared with, since base is broken: %s", root.Name(), fault),
	})
	c.unjudged(step, fault)
	return false
}

// fail reports a fault once, however many roots read the file.
func (c *comparer) fail(step *Step, fault *config.Fault) {
	head := step.Head
	at := release.Location{Path: cmp.Or(fault.At.Filename, head.Root.Dir), Line: fault.At.Start.Line, Column: fault.At.Start.Column}
	if lines := len(c.delta.File(at.Path).Head); at.Line > lines {
		at.Line, at.Column = lines, 0
	}
	c.result.Secrets = append(c.result.Secrets, head.Secrets...)
	c.result.Gaps = slices.DeleteFunc(c.result.Gaps, func(gap release.Gap) bool { return strings.HasSuffix(gap.Reason, fault.String()) })
	for i, reported := range c.result.Failures {
		if reported.Location == at {
			c.result.Failures[i].Files = slices.Concat(reported.Files, head.Files())
			c.result.Failures[i].NoRelease = reported.NoRelease && !head.MentionsHelm()
			return
		}
	}
	c.result.Failures = append(c.result.Failures, release.Problem{
		Tool: release.Terraform, Owner: head.Root.Name(), Location: at, Files: head.Files(), NoRelease: !step.Base.MentionsHelm() && !head.MentionsHelm(),
		Message: fmt.Sprintf("The configuration of %s cannot be loaded: %s.", head.Root.Name(), fault.Reason),
		Remedy:  "Correct the file. Until then, the releases of this root are not checked.",
	})
}
