package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// failureOf returns why an owner of either side, which may be nil, applies nothing. Only one that the change touches is built completely.
func (d *diff) failureOf(owner *deploy.Owner) *source.Error {
	if owner == nil {
		return nil
	}
	return d.failures.Get(owner, func() *source.Error {
		err := owner.Err()
		for i := 0; err == nil && i < len(owner.Outputs) && d.isTouched(owner, d.other[owner]); i++ {
			_, err = owner.Outputs[i].Complete()
		}
		return err
	})
}

// blockedBy returns the owner whose failure, on either side, keeps an edit from reaching an Application's objects, or nil.
// The children of a parent that fails go on syncing as they were.
func (d *diff) blockedBy(app *deploy.Owner) *deploy.Owner {
	fails := func(owner *deploy.Owner) bool {
		return d.other[owner] != nil && (d.failureOf(owner) != nil || d.failureOf(d.other[owner]) != nil)
	}
	if fails(app) {
		return app
	}
	for child := app; !child.IsTop(); child = child.Parent {
		for _, parent := range append([]*deploy.Owner{child.Parent}, child.Appliers...) {
			if other := d.other[child]; fails(parent) && (other == nil || other.Spec().Flow() != child.Spec().Flow() || d.other[parent] != other.Parent && !slices.Contains(other.Appliers, d.other[parent])) {
				return parent
			}
		}
	}
	return nil
}

// holdsRelease reports whether an owner of either side, which may be nil, leads to a release.
func (d *diff) holdsRelease(owner *deploy.Owner) bool {
	if d.holders == nil {
		d.holders = map[*deploy.Owner]bool{}
		var mark func(*deploy.Owner)
		mark = func(at *deploy.Owner) {
			if at != nil && !d.holders[at] {
				d.holders[at] = true
				for _, above := range append([]*deploy.Owner{at.Parent}, at.Appliers...) {
					mark(above)
				}
			}
		}
		for _, p := range d.owners {
			for _, at := range []*deploy.Owner{p.Before, p.After} {
				if at != nil && slices.ContainsFunc(at.Releases(), func(r *deploy.Release) bool { return !r.OnlyArgoCD }) {
					mark(at)
				}
			}
		}
	}
	return d.holders[owner]
}

// reportFailures gives one failure for each line and each error, however many owners share it. What was broken
// before is a gap, and an edit that feeds it is not checked.
func (c *comparison) reportFailures(diffs []*diff) {
	var problems []release.Problem
	byLine, byError := map[release.Location]int{}, map[source.Error]int{}
	reported := map[release.Gap]bool{}
	for _, d := range diffs {
		for _, p := range d.owners {
			problem, isNew := d.problemOf(p.Before, p.After)
			if !isNew {
				continue
			}
			err := *cmp.Or(d.failureOf(p.After), outdated(p.After))
			reported[deploy.FailureGap(p.After, &err)] = true
			i, known := byLine[problem.Location]
			if !known {
				i, known = byError[err]
			}
			if !known {
				i, problems = len(problems), append(problems, problem)
			} else if weight(problem) > weight(problems[i]) {
				problems[i] = problem
			}
			byLine[problem.Location], byError[err] = i, i
		}
	}
	c.result.Failures = problems
	c.result.Gaps = append(c.result.Gaps, slices.DeleteFunc(c.head.Gaps(), func(gap release.Gap) bool { return reported[gap] })...)
}

// weight orders problems by how sure it is that they keep a release from being synced.
func weight(problem release.Problem) float64 {
	return 4*pair.ScoreIf(!problem.NoRelease) + 2*pair.ScoreIf(problem.Confidence == release.Declared) + pair.ScoreIf(problem.Assumes == "")
}

func (d *diff) problemOf(was, is *deploy.Owner) (release.Problem, bool) {
	before, after, assumes := d.failureOf(was), d.failureOf(is), ""
	if before == nil && after == nil && is != nil && was != nil && outdated(was) == nil {
		after, assumes = outdated(is), "Argo CD has kustomize 5, as it does from version 2.7"
	}
	switch {
	case before.IsLimit(), before != nil && after != nil && !after.Limit:
		d.reportUnrendered(was, is, cmp.Or(before, after))
		return release.Problem{}, false
	case after == nil:
		return release.Problem{}, false
	case is.IsTop() && !d.holdsRelease(was) && layout.IsTemplate(source.Lines(d.trees.Head, after.At.Path), after.At.Line):
		return release.Problem{}, false
	case was == nil && after.At.Path != is.Location().Path && !d.lines.Differs(after.At.Path) && !d.lines.Edited(is.Location()) && !after.Limit:
		// It was broken before, and only comes into sight.
		return release.Problem{}, false
	}
	problem := release.Problem{
		Tool: release.ArgoCD, Owner: is.ID(), Location: d.causeOfFailure(was, is, after), NoRelease: !d.holdsRelease(was) && !after.Limit,
		Files: filesOf(is),
	}
	for _, output := range is.Outputs {
		assumes = cmp.Or(assumes, output.Assumes)
	}
	if problem.Assumes = cmp.Or(assumes, is.Assumes()); is.IsTop() && !after.Limit {
		problem.Confidence = is.Root.Confidence()
	}
	if after.Limit {
		problem.Assumes = ""
	}
	subject := strings.Replace(is.String(), "the root", "The root", 1)
	problem.Message, problem.Remedy = prose.Failure(release.ArgoCD, subject, "does not render", prose.Reason(after, problem.Location), after.Limit)
	return problem, true
}

func outdated(owner *deploy.Owner) (err *source.Error) {
	for _, output := range owner.Outputs {
		err = cmp.Or(err, output.Outdated)
	}
	return err
}

// filesOf returns the paths that an owner, which may be nil, is made from and reads.
func filesOf(owner *deploy.Owner) (files []string) {
	if owner == nil {
		return nil
	}
	for _, output := range owner.Outputs {
		files = append(files, output.Files...)
	}
	return append(files, cause.Paths(owner.Spans())...)
}

// reportUnrendered reports an edit to an owner that does not render in base. Is may be nil.
func (d *diff) reportUnrendered(was, is *deploy.Owner, err *source.Error) {
	owner := cmp.Or(is, was)
	d.result.Gaps = append(d.result.Gaps, deploy.FailureGap(owner, cmp.Or(d.failureOf(is), err)))
	name := ""
	for _, output := range slices.Concat(was.Outputs, owner.Outputs) {
		if i := slices.IndexFunc(output.Files, func(file string) bool { return d.lines.Differs(file) && d.matters(file) }); i >= 0 {
			name = cmp.Or(name, output.Files[i])
		}
		for _, r := range output.Releases {
			name = cmp.Or(name, d.editUnder(r.ChartPath))
		}
	}
	at := release.Location{}
	switch {
	case name != "":
		at = d.lines.FirstEdit(name)
	case is == nil || was.Spec().Flow() != is.Spec().Flow():
		name, at = owner.String(), d.firstEdit(was, is)
	default:
		return
	}
	edit := release.Unread{Owner: owner.ID(), Edit: name, Location: at, Files: filesOf(owner)}
	if edit.Reason, edit.Remedy = prose.StillFailing(owner.String(), "did not render", err, at); err.Limit {
		edit.Limit = cmp.Or(err.At.Path, at.Path)
	}
	d.addUnread(edit)
}
