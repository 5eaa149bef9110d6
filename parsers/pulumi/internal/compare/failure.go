package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// unjudged reports why two sides of a stack cannot be compared. Either error may be nil.
func (c *comparison) unjudged(s sides, stack string, baseErr, headErr *discover.Error) {
	root := stackRoot(s.subject(), stack).Name
	if headErr != nil && (baseErr == nil || headErr.Limit && !baseErr.Limit) {
		c.fail(s.head, root, headErr)
		return
	}
	fault := cmp.Or(headErr, baseErr)
	if baseErr.Limit {
		fault = baseErr
	}
	c.Gaps = append(c.Gaps, broken(fault))
	edited := s.edited(c.changed(), stack)
	if edited == "" {
		edited = c.editedData(s.subject())
	}
	if edited == "" {
		return
	}
	edit := c.unread(root, edited, fmt.Sprintf("Stack %s cannot be evaluated: %s.", root, fault), "Correct that file, or "+makePreview+".")
	if fault.Limit {
		edit.Limit, edit.Remedy = fault.At.Path, "Make that file smaller, or "+makePreview+"."
	}
	c.Unread = append(c.Unread, edit)
}

// fail reports a fault once, however many stacks share it.
func (c *comparison) fail(p *discover.Project, root string, err *discover.Error) {
	if slices.ContainsFunc(c.Failures, func(known release.Problem) bool { return known.Location == err.At }) {
		return
	}
	c.Failures = append(c.Failures, release.Problem{
		Tool: release.Pulumi, Owner: root, Location: err.At, Files: distinct([]string{p.File, cmp.Or(p.Program, p.File), err.At.Path}),
		Message: fmt.Sprintf("Pulumi stack %s cannot be evaluated: %s.", root, err.Cause),
		Remedy:  "Fix the file. Until then, nothing is known of the stack's releases.",
	})
}

// Failure returns the problem of a failed preview, unless a change explains it.
// It does not quote the preview's messages, which may hold credentials.
func (s *Stack) Failure(changes []release.Change) (release.Problem, bool) {
	explained := map[plan.URN]bool{}
	for i := range changes {
		fails := func(e *release.Effect) bool { return e.Outcome == release.Fails && !e.Harmless }
		for _, r := range []*release.Release{changes[i].Before, changes[i].After} {
			if r != nil && slices.ContainsFunc(facts(&changes[i]), fails) {
				explained[plan.URN(r.Owner)] = true
			}
		}
	}
	message := fmt.Sprintf("The preview of %s failed, so it does not show every step.", s.Root)
	if i := slices.IndexFunc(s.Errors, func(urn plan.URN) bool { return urn != "" && !explained[urn] }); i >= 0 {
		message = fmt.Sprintf("The preview of %s failed at %s, so it does not show every step.", s.Root, s.Errors[i])
	} else if len(s.Errors) == 0 || slices.ContainsFunc(s.Errors, func(urn plan.URN) bool { return explained[urn] }) {
		return release.Problem{}, false
	}
	return s.problem(message, "Fix the error in the preview's diagnostics, which `pulumi preview` prints too, and make the preview again."), true
}
