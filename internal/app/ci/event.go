// Package ci finds the change that a CI job or a git hook runs for: its base,
// its head and its commits. It fetches what a shallow clone lacks.
package ci

import (
	"errors"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/app/gittree"
)

// Kind is what started a job.
type Kind int

// The kinds of event.
const (
	// Other events, such as a schedule, imply no change.
	Other Kind = iota
	// PullRequest covers GitLab's merge requests too.
	PullRequest
	MergeQueue
	Push
)

// Event is what a CI system says about the job.
type Event struct {
	Kind Kind
	// Number is that of the GitHub pull request, or zero.
	Number int
	// Description is the pull request's, as its readers see it.
	Description string
	// OtherTarget is the branch that a pull request is for, unless that is the default one.
	OtherTarget string
	// Truncated says why Description lacks its end.
	Truncated error
	// Privileged is set when the job holds a write token though a stranger
	// wrote head, so that head must not bring its own configuration.
	Privileged bool

	name    string
	skipped string
	// head is the commit under review, and merge the test merge made of it, if any.
	head, merge string
	// base is compared as it is. Without one, the merge base with branch is.
	base, branch string
	// branchTip is a commit of branch, for when the remote cannot be asked.
	branchTip string
	// commits is how many commits a pull request has, or zero.
	commits int
	// depthHint names the setting that makes the clone deep enough.
	depthHint string
	login     login
}

// Detect returns the event of a GitHub Actions or GitLab CI job, and nil elsewhere.
func Detect(getenv func(string) string) (*Event, error) {
	switch {
	case getenv("GITHUB_ACTIONS") == "true":
		return gitHubEvent(getenv)
	case getenv("GITLAB_CI") != "" || getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA") != "" || getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") != "":
		return gitLabEvent(getenv), nil
	default:
		return nil, nil
	}
}

// Range is one change.
type Range struct {
	// Base is nil for the empty tree.
	Base, Head *gittree.Commit
	// PullHead is the pull request's own head where Head is a test merge of it,
	// and nil if that cannot be had.
	PullHead *gittree.Commit
	// Commits are those whose messages belong to the change.
	Commits []*gittree.Commit
	// Incomplete says why Commits may lack some.
	Incomplete error
	// Skipped says why there is nothing to compare. The other fields are then empty.
	Skipped string
}

// Range returns the change of the event. A head other than nil takes the place
// of the event's own.
func (e *Event) Range(repo *gittree.Repo, head *gittree.Commit) (*Range, error) {
	if e.skipped != "" {
		return &Range{Skipped: e.skipped}, nil
	}
	if e.Kind == Other {
		return nil, fmt.Errorf("a %s event does not say what to compare with: give a revision with --base (the action's `base` input)", e.name)
	}
	c := &clone{Repo: repo, login: e.login}
	change, err := e.ownRange(c)
	if err == nil && head != nil && head.ID != change.Head.ID {
		change, err = c.withHead(change, head)
	}
	if old, isOld := errors.AsType[*gittree.OldGitError](err); isOld {
		return nil, fmt.Errorf("the base of this %s event must be fetched, and %w; or %s", e.name, old, e.depthHint)
	}
	if err != nil {
		return nil, fmt.Errorf("the base of this %s event cannot be had: %s, or give --base (%w)", e.name, e.depthHint, err)
	}
	return change, nil
}

func (e *Event) ownRange(c *clone) (*Range, error) {
	if change, err := e.testMerge(c); change != nil || err != nil {
		return change, err
	}
	head, err := c.fetchCommit(e.head)
	if err != nil {
		return nil, err
	}
	change := &Range{Head: head, PullHead: head}
	switch {
	case e.base != "":
		change.Base, err = c.fetchCommit(e.base)
	case e.branch != "":
		var tip *gittree.Commit
		if tip, err = c.tip(e.branch, e.branchTip); err == nil {
			change.Base, err = c.mergeBase(tip, head)
		}
	default:
		change.Commits = []*gittree.Commit{head}
		return change, nil
	}
	if err != nil {
		return nil, err
	}
	change.Commits, change.Incomplete = c.between(change.Base, head, e.commits)
	return change, nil
}

// testMerge compares a pull request's test merge with its first parent. The
// payload's own base can be older, and would charge the pull request with what
// others merged since. It returns nil if the job's commit is no such merge.
func (e *Event) testMerge(c *clone) (*Range, error) {
	if e.merge == "" || e.merge == e.head {
		return nil, nil
	}
	merge, err := c.fetchCommit(e.merge)
	if err != nil || len(merge.Parents) != 2 || merge.Parents[1] != e.head {
		return nil, nil
	}
	// One request for both sides is the usual case. Each is asked for alone if it fails.
	_ = c.fetchMissing(max(1, e.commits), merge.Parents...)
	change := &Range{Head: merge}
	if change.Base, err = c.fetchCommit(merge.Parents[0]); err != nil {
		return nil, err
	}
	if change.PullHead, change.Incomplete = c.fetchCommit(e.head); change.Incomplete == nil {
		change.Commits, change.Incomplete = c.between(change.Base, change.PullHead, e.commits)
	}
	return change, nil
}

// Target returns the commit whose configuration a Privileged job obeys: the tip
// of the branch that the pull request targets.
func (e *Event) Target(repo *gittree.Repo) (*gittree.Commit, error) {
	tip, err := (&clone{Repo: repo, login: e.login}).tip(e.branch, e.branchTip)
	if err != nil {
		return nil, fmt.Errorf("the configuration of %s cannot be had: %s, or give --config (%w)", e.branch, e.depthHint, err)
	}
	return tip, nil
}

// isNone reports whether id is empty, or the zeros that stand for no commit.
func isNone(id string) bool { return strings.Trim(id, "0") == "" }
