package ci

import (
	"cmp"
	"errors"
	"strings"
)

var errTruncated = errors.New("GitLab gives a job only its first 2,700 characters; move them to the top, or into a commit message")

func gitLabEvent(getenv func(string) string) *Event {
	e := &Event{
		Kind:      Push,
		name:      getenv("CI_PIPELINE_SOURCE"),
		head:      cmp.Or(getenv("CI_COMMIT_SHA"), "HEAD"),
		depthHint: "set `GIT_DEPTH: 0` for the job",
		login:     login{token: getenv("CI_JOB_TOKEN")},
	}
	// Only a merged results pipeline has the first of these, and its commit is a merge into it.
	base := cmp.Or(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
	switch {
	case base != "":
		e.Kind, e.name, e.base = PullRequest, "merge request", base
		if target := getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"); target != getenv("CI_DEFAULT_BRANCH") {
			e.OtherTarget = target
		}
		description := getenv("CI_MERGE_REQUEST_DESCRIPTION")
		if getenv("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED") == "true" {
			// Half an acknowledgement could name another release.
			description, e.Truncated = description[:strings.LastIndexByte(description, '\n')+1], errTruncated
		}
		e.Description = WithoutHTMLComments(description)
	case getenv("CI_COMMIT_TAG") != "":
		e.skipped = "a tag was pushed"
	case e.name != "push":
		e.Kind = Other
	case !isNone(getenv("CI_COMMIT_BEFORE_SHA")):
		e.base = getenv("CI_COMMIT_BEFORE_SHA")
	case getenv("CI_COMMIT_BRANCH") != getenv("CI_DEFAULT_BRANCH"):
		e.branch = getenv("CI_DEFAULT_BRANCH")
	}
	return e
}
