package compare

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// isComparable reports whether the releases of both sides are known, and otherwise why not. Either may be nil.
func (c *comparison) isComparable(was, is *deploy.Root) bool {
	var before, after *source.Error
	if was != nil {
		before = was.Failure()
	}
	if is != nil {
		after = is.Failure()
	}
	// What base lacks too is supplied from outside, and a new file may be meant for that.
	if is != nil && is.Err == nil && (was == nil || before != nil) {
		after = nil
	}
	switch {
	case before.IsLimit():
		c.reportUnrendered(was, is, before)
		return false
	case after != nil && (after.Unreadable || !after.Limit && was != nil && was.Err != nil):
		c.reportUnrendered(was, is, after)
		return false
	case after != nil:
		c.reportFailure(was, is, after)
		return false
	case before == nil, was.Err == nil && (is == nil || is.Lacks != nil):
		return true
	case is == nil || before.Unreadable:
		c.reportUnrendered(was, is, before)
		return false
	default:
		return c.useAncestor(was, is)
	}
}

func (c *comparison) reportFailure(was, is *deploy.Root, err *source.Error) {
	at := c.edit(err.At, false)
	if at.Path == "" {
		at = (&diff{comparison: c, was: was, is: is}).nearestEdit(err.At, false)
	}
	if was == nil && at.Path == "" {
		// It was broken before, and only comes into sight.
		return
	}
	at = cmp.Or(at, err.At)
	problem := release.Problem{
		Owner: is.Name, Location: at, Files: is.Paths, Confidence: is.Confidence,
		NoRelease: !err.Limit && (len(was.Releases()) == 0 || !slices.ContainsFunc(was.Releases(), func(e *deploy.Entry) bool { return !c.base.Others.AreSeededBy(e.State) })),
	}
	if c.head.IsUnused(is) {
		problem.Assumes = "the default environment is synced"
	}
	problem.Message, _ = prose.Failure(release.Helmfile, is.Name, "does not render", prose.Reason(err, at), err.Limit)
	c.addFailure(problem, err)
}

// addFailure reports a line once, however many environments share it.
func (c *comparison) addFailure(problem release.Problem, err *source.Error) {
	c.touched, c.reported[[2]string{err.At.Path, err.Reason}] = true, true
	if problem.Tool, problem.Remedy = release.Helmfile, prose.Mend; err.Limit {
		problem.Remedy = prose.Shrink
	}
	i := slices.IndexFunc(c.result.Failures, func(other release.Problem) bool { return other.Location == problem.Location })
	if i < 0 {
		c.result.Failures = append(c.result.Failures, problem)
	} else if other := c.result.Failures[i]; (other.NoRelease || other.Assumes != "") && !problem.NoRelease {
		c.result.Failures[i] = problem
	}
}

// reportUnrendered reports an edit to a root that cannot be compared. Either side may be nil.
func (c *comparison) reportUnrendered(was, is *deploy.Root, err *source.Error) {
	root, name := cmp.Or(is, was), c.editedFile(is, was)
	if name == "" {
		return
	}
	at := c.delta.FirstEdit(name)
	edit := release.Unread{Owner: root.Name, Edit: name, Location: at, Files: root.Paths}
	switch edit.Reason, edit.Remedy = prose.StillFailing(root.Name, "did not render", err, at); {
	case err.Limit:
		edit.Limit = cmp.Or(err.At.Path, name)
	case err.Unreadable:
		edit.Reason, edit.Remedy = fmt.Sprintf("It feeds %s, which does not render offline: %s.", root.Name, prose.Reason(err, at)), compareLists
	}
	c.addUnread(edit)
}

// useAncestor compares a repaired root with the last ancestor in which it rendered, since nothing was synced meanwhile.
// It reports whether base is to be compared after all.
func (c *comparison) useAncestor(was, is *deploy.Root) bool {
	earlier := func(tree fs.FS) (*comparison, *deploy.Root) {
		trees := c.trees
		trees.Base, trees.WantUpdates = tree, false
		since := newComparison(trees, c.base.evaluate(tree, c.base.remotes), c.head)
		return since, since.other[is]
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		_, root := earlier(tree)
		return root == nil || root.Err == nil && (root.Lacks == nil || is.Lacks != nil)
	})
	var since *comparison
	var root *deploy.Root
	if tree != nil {
		since, root = earlier(tree)
	}
	switch {
	case root == nil && was.Err == nil:
		return true
	case tree == nil && err != nil:
		c.reportUnrendered(was, is, source.NewError(was.Err.At, err))
	case tree == nil:
		c.reportUnrendered(was, is, was.Err)
	case root != is:
		newDiff(since, root, is).run()
		for _, change := range since.result.Changes {
			for _, effect := range change.Effects() {
				effect.Detail += prose.SinceAncestor
			}
			c.result.Changes = append(c.result.Changes, change)
		}
	}
	return false
}
