package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/ci"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

// job is one change to check, as the flags, the CI event or the git hook define it.
type job struct {
	repo    *gittree.Repo
	checker *check.Checker
	request check.Request
	// event is nil outside CI.
	event *ci.Event
	// change is empty unless the event or the hook chose base and head.
	change ci.Range
	// merging holds the other parents of a merge that is being committed.
	merging []*gittree.Commit
	next    report.Next
}

// newJob chooses base and head. With onDisk, head is the work tree unless a flag
// says otherwise, and an event gives only the base.
func (a *app) newJob(ctx context.Context, repo *gittree.Repo, f *requestFlags, paths []string, onDisk bool) (*job, error) {
	request, err := a.request(repo, f, paths)
	if err != nil {
		return nil, err
	}
	request.Fixes = true
	j := &job{repo: repo, request: request}
	if j.checker, err = a.newChecker(ctx, repo, &f.fetch, true); err != nil {
		return nil, err
	}
	if !f.staged {
		if j.event, err = ci.Detect(a.getenv); err != nil && f.base == "" {
			return nil, err
		}
	}
	change, err := j.impliedChange(f, a.getenv, onDisk)
	if err != nil {
		return nil, err
	}
	if change != nil {
		err = j.setChange(change, onDisk && f.head == "")
	} else {
		err = j.setSides(f)
	}
	if err != nil {
		return nil, err
	}
	if j.next = a.next(j, f, paths); j.event == nil {
		if f.base == "" && (change != nil || f.staged) {
			j.request.Merged = sync.OnceValue(func() []*gittree.Tree { return j.mergedTrees(ci.HookBranch(repo, a.getenv, change != nil)) })
		}
		return j, nil
	}
	j.request.Statements = append(j.request.Statements, policy.Statement{Source: "the pull request's description", Text: j.event.Description})
	if j.event.Privileged && j.request.Config == nil {
		target, err := j.event.Target(repo)
		if err != nil {
			return nil, err
		}
		j.request.Config, err = config.Load(target.Tree)
		return j, err
	}
	return j, nil
}

// setSides follows the flags. In the middle of a merge, head already holds what is merged.
func (j *job) setSides(f *requestFlags) (err error) {
	var merging []*gittree.Commit
	if f.head == "" && !j.repo.Bare {
		if merging, err = ci.Merging(j.repo); err != nil {
			return err
		}
	}
	if f.staged && f.base == "" {
		j.merging, merging = merging, nil
	}
	return chooseSides(j.repo, f, &j.request, merging)
}

// impliedChange returns what the hook or the event says, and nil where the flags decide.
func (j *job) impliedChange(f *requestFlags, getenv func(string) string, onDisk bool) (*ci.Range, error) {
	if f.base != "" {
		return nil, nil
	}
	if f.head == "" && !onDisk {
		if change, err := ci.HookRange(j.repo, getenv); change != nil || err != nil {
			return change, err
		}
	}
	if j.event == nil {
		return nil, nil
	}
	revision := f.head
	if revision == "" && onDisk {
		revision = "HEAD"
	}
	if revision == "" {
		return j.event.Range(j.repo, nil)
	}
	head, err := j.repo.Commit(revision)
	if err != nil {
		return nil, fmt.Errorf("--head: %w", err)
	}
	return j.event.Range(j.repo, head)
}

func (j *job) setChange(change *ci.Range, onDisk bool) (err error) {
	if change.Skipped != "" && j.hasPlans() {
		// A plan or preview has two sides of its own.
		change = &ci.Range{}
		if change.Head, err = j.repo.Head(); err != nil {
			return err
		}
		change.Base = change.Head
	}
	j.change = *change
	j.request.Base, j.request.Head = sideOf(j.repo, change.Base), sideOf(j.repo, change.Head)
	j.request.Statements = messagesOf(change.Commits...)
	if onDisk {
		j.request.Head.Name = report.WorkTree
		j.request.Head.Tree, err = j.repo.WorkTree()
	}
	return err
}

func (j *job) hasPlans() bool { return len(j.request.Plans)+len(j.request.Previews) > 0 }

// check runs the job's request, or one derived from it.
func (j *job) check(ctx context.Context, request check.Request) (*report.Report, error) {
	if j.change.Skipped != "" {
		coverage := report.Coverage{Skipped: j.change.Skipped}
		return &report.Report{Base: report.EmptyTree, Head: report.EmptyTree, Coverage: coverage, Redact: strings.Clone, Quote: func(_, line string) string { return line }}, nil
	}
	heap.SetTrees(request.Base.Tree, request.Head.Tree)
	result, err := j.checker.Check(ctx, request)
	if err != nil {
		return nil, err
	}
	result.Next = j.next
	for _, parent := range j.merging {
		request.Base, request.Fixes = sideOf(j.repo, parent), false
		other, err := j.checker.Check(ctx, request)
		if err != nil {
			return nil, err
		}
		result.Findings = commonFindings(result.Findings, other.Findings)
		result.Coverage.Unchecked = min(result.Coverage.Unchecked, len(result.Unread()))
	}
	if result.Coverage.ChangedFiles == 0 && !j.hasPlans() {
		result.Coverage.Skipped = "no file changed"
	}
	if j.change.Incomplete != nil && result.HasErrorsOrWarnings() {
		addGap(result, "Some commit messages", j.change.Incomplete)
	}
	if j.event != nil && j.event.Truncated != nil && result.HasErrorsOrWarnings() {
		addGap(result, "The end of the merge request's description", j.event.Truncated)
	}
	return result, nil
}

// mergedTrees returns the default branch as each remote and the clone have it, and as it was
// when base left it. It returns none where that branch is the hook's own, or either is not known.
func (j *job) mergedTrees(hookBranch string) []*gittree.Tree {
	name, tips := j.repo.DefaultBranchTips()
	base, err := j.repo.Commit(j.request.Base.Name)
	if hookBranch == "" || hookBranch == name || err != nil {
		return nil
	}
	var trees []*gittree.Tree
	seen := map[string]bool{}
	for _, tip := range tips {
		fork, err := j.repo.MergeBase(tip, base)
		if err != nil {
			return nil
		}
		for _, commit := range []*gittree.Commit{fork, tip} {
			if !seen[commit.ID] {
				seen[commit.ID], trees = true, append(trees, commit.Tree)
			}
		}
	}
	return trees
}

// commonFindings keeps what holds against both parents of a merge. The rest was
// done on one of the branches, and is not the merge's doing.
func commonFindings(ours, theirs []release.Finding) []release.Finding {
	type subject struct {
		release.Identity
		root, owner, rule string
	}
	subjectOf := func(f *release.Finding) subject {
		if r := cmp.Or(f.After, f.Before); r != nil {
			return subject{Identity: r.Identity, root: r.Root, owner: f.Owner}
		}
		return subject{root: f.Location.Path, owner: f.Owner, rule: f.Rule}
	}
	worst := map[subject]release.Severity{}
	for i := range theirs {
		worst[subjectOf(&theirs[i])] = max(worst[subjectOf(&theirs[i])], theirs[i].Severity)
	}
	return slices.DeleteFunc(ours, func(f release.Finding) bool {
		return worst[subjectOf(&f)] < min(f.Severity, release.Warning)
	})
}

// addGap says that acknowledgements may have been missed.
func addGap(r *report.Report, what string, err error) {
	r.Coverage.Gaps = append(r.Coverage.Gaps, release.Gap{
		Path: ".", Current: true, Reason: fmt.Sprintf("%s could not be read, so acknowledgements there do not count: %v", what, err),
	})
}
