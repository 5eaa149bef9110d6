package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// newlyFails reports whether the change brings head's error. An invalid base does
// not excuse a head that is past a limit, since Pulumi may deploy that head.
func newlyFails(baseErr, headErr *source.Error) bool {
	return headErr != nil && (baseErr == nil || headErr.Limit && baseErr.Invalid())
}

// addUnevaluated reports why two sides of a stack cannot be compared. Either error may be nil.
func (c *comparison) addUnevaluated(project projectPair, stack string, baseErr, headErr *source.Error) {
	root := stackRoot(project.subject(), stack).Name
	if newlyFails(baseErr, headErr) {
		c.addFailure(project.head, root, headErr)
		return
	}
	err := cmp.Or(headErr, baseErr)
	if baseErr.Limit {
		err = baseErr
	}
	c.Gaps = append(c.Gaps, brokenGap(err))
	edited := cmp.Or(c.editedSource(project, stack), c.editedData(project.subject()))
	if edited == "" {
		return
	}
	edit := c.unread(root, edited, fmt.Sprintf("Stack %s cannot be evaluated: %s.", root, err), "Mend that file, or "+makePreview+".")
	if err.Limit {
		edit.Limit, edit.Remedy = err.At.Path, "Make that file smaller, or "+makePreview+"."
	}
	c.Unread = append(c.Unread, edit)
}

// addFailure reports an error once, however many stacks share it.
func (c *comparison) addFailure(p *discover.Project, root string, err *source.Error) {
	if slices.ContainsFunc(c.Failures, func(known release.Problem) bool { return known.Location == err.At }) {
		return
	}
	problem := release.Problem{
		Tool: release.Pulumi, Owner: root, Confidence: confidenceOf(p), Location: err.At, Files: distinct([]string{p.File, cmp.Or(p.Program, p.File), err.At.Path}),
	}
	problem.Message, problem.Remedy = prose.Failure(release.Pulumi, "Pulumi stack "+root, "cannot be evaluated", err.Reason, err.Limit)
	c.Failures = append(c.Failures, problem)
}

// previewFailure returns the problem of a failed preview, unless a change explains it.
// It does not quote the preview's messages, which may hold credentials.
func (s *stackDiff) previewFailure(changes []release.Change) (release.Problem, bool) {
	explained := map[plan.URN]bool{}
	for i := range changes {
		fails := func(e *release.Effect) bool { return e.Outcome == release.Fails && !e.Harmless }
		for _, r := range []*release.Release{changes[i].Before, changes[i].After} {
			if r != nil && slices.ContainsFunc(changes[i].Effects(), fails) {
				explained[plan.URN(r.Owner)] = true
			}
		}
	}
	message := fmt.Sprintf("The preview of %s failed, so it does not show every step.", s.root)
	if i := slices.IndexFunc(s.Errors, func(urn plan.URN) bool { return urn != "" && !explained[urn] }); i >= 0 {
		message = fmt.Sprintf("The preview of %s failed at %s, so it does not show every step.", s.root, s.Errors[i])
	} else if len(s.Errors) == 0 || slices.ContainsFunc(s.Errors, func(urn plan.URN) bool { return explained[urn] }) {
		return release.Problem{}, false
	}
	return s.problem(release.Location{Path: s.files[0]}, message, "Fix the error in the preview's diagnostics, which `pulumi preview` prints too, and make the preview again."), true
}
