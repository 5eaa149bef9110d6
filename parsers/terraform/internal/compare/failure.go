package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// canCompare reports whether both sides of a root are known. It adds a failure for a
// head that newly fails, and puts an ancestor in the place of a base that fails.
func (c *comparison) canCompare(diff *rootDiff) bool {
	if diff.plan != nil {
		return true
	}
	switch was, is := diff.Base.Err, diff.Head.Err; {
	case was.IsLimit():
		c.addUncompared(diff, was)
		return false
	case was != nil && is != nil && !is.Limit:
		return c.skipBrokenFiles(diff)
	}
	if err := diff.newError(); err != nil {
		c.addFailure(diff, err)
		return false
	}
	c.noteUnitFailure(diff)
	deleted := func(name string) bool { return c.delta.File(name).Deleted }
	if !diff.Head.Exists() && !diff.isUnit() && c.head.Has(diff.Base.Root.Dir) && !slices.ContainsFunc(diff.Base.Root.VarFiles, deleted) {
		// The folder is still there, and is now compared in other environments.
		return false
	}
	return diff.Base.Err == nil || diff.Head.Exists() && c.useAncestor(diff)
}

// skipBrokenFiles compares the rest of a root in which the same files are broken on both sides.
func (c *comparison) skipBrokenFiles(diff *rootDiff) bool {
	base, head := diff.Base.WithoutBrokenFiles(), diff.Head.WithoutBrokenFiles()
	if head.Err.IsLimit() && !base.Err.IsLimit() {
		c.addFailure(diff, head.Err)
		return false
	}
	if err := cmp.Or(base.Err, head.Err); err != nil {
		c.addUncompared(diff, err)
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(head.Skipped)) {
		if err := head.Skipped[name].Err; err != nil && base.Skipped[name] == nil {
			c.addFailure(diff, err)
			return false
		}
		if len(c.delta.File(name).Hunks) > 0 {
			diff.Assumes = name + ", which cannot be read, has no part in it"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(base.Skipped)) {
		if err := base.Skipped[name].Err; err != nil && c.delta.Differs(name) {
			c.addUnloadable(diff, name, err)
		}
	}
	if len(base.Skipped) != len(head.Skipped) {
		c.addUncompared(diff, diff.Head.Err)
		return false
	}
	// What only a skipped file names was not read either.
	read := slices.Concat(base.Files(), head.Files())
	if i := slices.IndexFunc(c.delta.Changed(), func(name string) bool { return diff.Head.MayRead(name) && !slices.Contains(read, name) }); i >= 0 {
		c.addUnloadable(diff, c.delta.Changed()[i], diff.Head.Err)
	}
	diff.Base, diff.Head = base, head
	return true
}

// addFailure reports an error once, however many roots read the file.
func (c *comparison) addFailure(diff *rootDiff, err *source.Error) {
	head := diff.Head
	confidence, holds := head.Root.Confidence(), diff.Base.HoldsRelease() || head.HoldsRelease()
	// A folder that has deployed a release is a root, whatever text strays into it.
	if len(diff.Base.Releases) == 0 && !c.head.IsConfigured(head.Root.Dir) && c.head.IsTemplate(head.Root, err) {
		return
	}
	at := release.Location{Path: cmp.Or(err.At.Path, head.Root.Path()), Line: err.At.Line, Column: err.At.Column}
	if files := slices.Concat(head.Files(), diff.Base.Files()); diff.isUnit() && !c.delta.Differs(at.Path) {
		// What a unit reads has changed under it.
		if i := slices.IndexFunc(files, c.delta.Differs); i >= 0 {
			at = c.delta.FirstEdit(files[i])
		}
	}
	if lines := len(c.delta.File(at.Path).Head); at.Line > lines && !at.InBase {
		at.Line, at.Column = lines, 0
	}
	c.result.Secrets = append(c.result.Secrets, head.Secrets...)
	c.result.Gaps = slices.DeleteFunc(c.result.Gaps, func(gap release.Gap) bool { return strings.HasSuffix(gap.Reason, err.Error()) })
	for i, reported := range c.result.Failures {
		if reported.Location == at {
			c.result.Failures[i].Files = slices.Concat(reported.Files, head.Files())
			if holds && (reported.NoRelease || confidence < reported.Confidence) {
				c.result.Failures[i].NoRelease, c.result.Failures[i].Confidence = false, confidence
			}
			return
		}
	}
	problem := release.Problem{Tool: release.Terraform, Owner: head.Root.Name(), Location: at, Files: head.Files(), NoRelease: !holds, Confidence: confidence}
	problem.Message, problem.Remedy = prose.Failure(release.Terraform, "The configuration of "+head.Root.Name(), "cannot be loaded", err.Reason, err.Limit)
	c.result.Failures = append(c.result.Failures, problem)
}

// newError returns what makes Terraform refuse head and did not in base, or nil.
func (d *rootDiff) newError() *source.Error {
	if d.Head.Err != nil || !d.Head.Exists() {
		return d.Head.Err
	}
	for _, call := range d.Head.SortedCalls() {
		if was := d.Base.Calls[call.Owner]; call.Missing && was != nil && was.Module != nil {
			return &source.Error{
				Reason: fmt.Sprintf("the source of %s, %s, is no folder with Terraform files", strings.Replace(call.Owner, eval.SourceBlock, "the unit", 1), call.Source),
				At:     config.Location(config.Attr(call.Instance.Block, "source").Range()),
			}
		}
	}
	if d.hasFailedRelease() {
		if err := d.Head.UnitFailure(d.Base); err != nil {
			return err
		}
	}
	for _, from := range slices.Sorted(maps.Keys(d.Head.Moves)) {
		move := d.Head.Moves[from]
		stays := d.Head.Has(move.From) || move.MovesAll() && d.Head.Declares(move.From)
		nested := strings.HasPrefix(move.To.String(), from+".")
		if stays && !nested && d.Base.Moves[from] == nil && move.At.Filename != "" && !d.Head.Root.Library {
			return &source.Error{Reason: "a moved block moves from " + from + ", which is still declared", At: config.Location(move.At)}
		}
	}
	return nil
}

// certainlyFails reports whether a change is certain to make Terraform fail.
func certainlyFails(change *release.Change) bool {
	facts := change.Effects()
	certain := func(fact *release.Effect) bool {
		return fact.Outcome == release.Fails && fact.Assumes == "" && !fact.Harmless
	}
	return len(facts) > 0 && (change.Subject().Refused != "" || certain(facts[0]))
}

// reportErroredPlans adds a failure for each plan that errored, unless a finding explains why.
func (c *comparison) reportErroredPlans() {
	for _, diff := range slices.SortedFunc(maps.Keys(c.planned), func(a, b *rootDiff) int { return cmp.Compare(c.planned[a].Name, c.planned[b].Name) }) {
		root := diff.Head.Root
		explained := slices.ContainsFunc(c.result.Failures, func(p release.Problem) bool { return p.Owner == root.Name() }) ||
			slices.ContainsFunc(c.result.Changes, func(change release.Change) bool {
				return change.Subject().Root == root.Name() && certainlyFails(&change)
			})
		if plan := c.planned[diff]; plan.Errored && !explained {
			c.result.Failures = append(c.result.Failures, release.Problem{
				Tool: release.Terraform, Owner: root.Name(), Location: diff.Head.Location(),
				Message: fmt.Sprintf("The plan %s failed, so it may leave releases out.", plan.Name),
				Remedy:  "Correct what `terraform plan` reports, and plan again.",
			})
		}
	}
}
