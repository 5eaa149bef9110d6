package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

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

// Failure returns what makes Terraform refuse head and did not in base, or nil.
func (s *Step) Failure() *config.Fault {
	if s.Head.Fault != nil || !s.Head.Exists() {
		return s.Head.Fault
	}
	for _, address := range slices.Sorted(maps.Keys(s.Head.Calls)) {
		if call, was := s.Head.Calls[address], s.Base.Calls[address]; call.Missing && was != nil && was.Module != nil {
			return &config.Fault{
				Reason: fmt.Sprintf("the source of %s, %s, is no folder with Terraform files", address, call.Source),
				At:     config.Attr(call.Instance.Block, "source").Range(),
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(s.Head.Moves)) {
		move := s.Head.Moves[from]
		stays := s.Head.Has(move.From) || move.From.Last().Key == "" && move.To.Last().Key == "" && s.Head.Declares(move.From)
		nested := strings.HasPrefix(move.To.String(), from+".")
		if stays && !nested && s.Base.Moves[from] == nil && move.At.Filename != "" && !s.Head.Root.Library {
			return &config.Fault{Reason: "a moved block moves from " + from + ", which is still declared", At: move.At}
		}
	}
	return nil
}

// Fails reports whether a change is certain to make Terraform fail.
func Fails(change *release.Change) bool {
	facts := effects(change)
	return len(facts) > 0 && (change.Subject().Refused != "" || facts[0].Outcome == release.Fails && facts[0].Assumes == "" && !facts[0].Harmless)
}

// reportErroredPlans fails each plan that did, unless a finding explains why.
func (c *comparer) reportErroredPlans() {
	for _, step := range slices.SortedFunc(maps.Keys(c.planned), func(a, b *Step) int { return cmp.Compare(c.planned[a].Name, c.planned[b].Name) }) {
		root := step.Head.Root
		explained := slices.ContainsFunc(c.result.Failures, func(p release.Problem) bool { return p.Owner == root.Name() }) ||
			slices.ContainsFunc(c.result.Changes, func(change release.Change) bool {
				return change.Subject().Root == root.Name() && Fails(&change)
			})
		if plan := c.planned[step]; plan.Errored && !explained {
			c.result.Failures = append(c.result.Failures, release.Problem{
				Tool: release.Terraform, Owner: root.Name(), Location: step.Head.Start(),
				Message: fmt.Sprintf("The plan %s failed, so it may leave releases out.", plan.Name),
				Remedy:  "Correct what `terraform plan` reports, and plan again.",
			})
		}
	}
}
