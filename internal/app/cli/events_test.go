package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	moved        = "error shop/db"
	acknowledged = "note shop/db"
	trailer      = "Move the database\n\nHelmguard-Replace: shop/db"
)

func TestPullRequestEvent(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		p := newPullRequest(t, "Move the database", "--object-format="+format)
		env := event(t, "pull_request", p.merge, p.payload("<!-- For example:\nHelmguard-Replace: shop/db\n-->"))
		want := outcome{1, p.target, p.merge, moved}
		p.checkout(p.merge, 1).check(env).want(t, "the merge at depth 1", want)
		p.checkout(p.head, 1).check(env).want(t, "the branch at depth 1", want)
		p.checkout(p.head, 1).check(env, "--head=HEAD").want(t, "the branch as head", outcome{1, p.fork, p.head, moved})

		complete := p.checkout(p.head, 0)
		complete.check(env).want(t, "a complete clone", want)
		if complete.git("rev-parse", "--is-shallow-repository") != "false" || complete.git("for-each-ref") != "" {
			t.Error("fetching made the clone shallow, or made a ref")
		}

		env = event(t, "pull_request", p.merge, p.payload("Planned.\r\n\r\nHelmguard-Replace: shop/db\r\n"))
		p.checkout(p.merge, 1).check(env).want(t, "the description", outcome{0, p.target, p.merge, acknowledged})
	}
}

func TestPullRequestCommitMessages(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]outcome{trailer: {findings: acknowledged}, "Move": {code: 1, findings: moved}} {
		p := newPullRequest(t, message)
		want.base, want.head = p.target, p.merge
		p.checkout(p.merge, 1).check(event(t, "pull_request", p.merge, p.payload(""))).want(t, "an earlier commit", want)

		// The trailers that the branch gets from main are not its own.
		p.git("switch", "--quiet", "topic")
		p.git("merge", "--quiet", "--message", "Catch up", "main")
		p.head = p.commit("Go on")
		p.git("switch", "--quiet", "main")
		for range 20 {
			p.target = p.commit("Later")
		}
		p.testMerge()
		want.base, want.head = p.target, p.merge
		p.checkout(p.merge, 1).check(event(t, "pull_request", p.merge, p.payload(""))).want(t, "after merging main", want)
	}
}

func TestBaseThatCannotBeFetched(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, trailer)
	env := event(t, "pull_request", p.merge, p.payload(""))
	offline := func(depth int) *folder {
		clone := p.checkout(p.merge, depth)
		clone.git("remote", "remove", "origin")
		return clone
	}
	clone := offline(1)
	clone.run(env, "check", "--format=github", "--output=sarif=out.sarif").says(t, 2, "::error title=helmguard could not check::", "fetch-depth: 2")
	if clone.read("out.sarif") != "" {
		t.Error("SARIF was written after exit 2")
	}
	offline(2).run(env, "check").says(t, 1, "Some commit messages could not be read")
	offline(3).run(env, "check").says(t, 0, "1 intended change")
}

func TestPullRequestTargetEvent(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	p.git("switch", "--quiet", "topic")
	p.head = p.commit("Allow it", ".helmguard.yaml", "replace: [shop/*]\n")
	p.git("switch", "--quiet", "main")
	clone := p.checkout(p.target, 1)
	env := event(t, "pull_request_target", p.target, p.payload(""))
	clone.check(env).want(t, "head's own configuration", outcome{1, p.fork, p.head, moved})
	clone.check(env, "--base", p.fork, "--head", p.head).want(t, "with revisions given", outcome{1, p.fork, p.head, moved})
	if clone.git("rev-parse", "HEAD") != p.target || clone.git("status", "--porcelain") != "" {
		t.Error("the checkout changed")
	}
	p.commit("Allow it", ".helmguard.yaml", "replace: [shop/db]\n")
	clone.check(env).want(t, "the target's configuration", outcome{0, p.fork, p.head, acknowledged})
}

func TestPushEvent(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	none := strings.Repeat("0", 40)
	push := func(ref, before, after string) []string {
		return event(t, "push", after, fmt.Sprintf(`{"ref": %q, "before": %q, "after": %q, "repository": {"default_branch": "main"}}`, ref, before, after))
	}
	for what, c := range map[string]struct {
		env  []string
		want outcome
	}{
		"two commits":  {push("refs/heads/topic", p.fork, p.head), outcome{1, p.fork, p.head, moved}},
		"forced":       {push("refs/heads/main", p.target, p.head), outcome{1, p.target, p.head, moved + ", error sandbox/demo"}},
		"a new branch": {push("refs/heads/topic", none, p.head), outcome{1, p.fork, p.head, moved}},
		"the first":    {push("refs/heads/main", none, p.head), outcome{0, "empty tree", p.head, ""}},
	} {
		p.checkout(p.head, 1).check(c.env).want(t, what, c.want)
	}
	clone := p.checkout(p.head, 1)
	clone.run(push("refs/heads/topic", p.head, none), "check").says(t, 0, "Nothing to compare: the branch was deleted")
	clone.run(push("refs/tags/v1", none, p.head), "check").says(t, 0, "Nothing to compare: a tag")
	clone.run(push("refs/heads/main", strings.Repeat("1", 40), p.head), "check").says(t, 2, "cannot be had", "--base")
	clone.run(push("refs/heads/main", "--upload-pack=false", p.head), "check").says(t, 2, "is not a commit id")
}

func TestEventsWithoutABase(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	env := event(t, "schedule", p.target, "{}")
	p.run(env, "check").says(t, 2, "schedule", "--base")
	p.check(env, "--base", p.fork, "--head", p.head).want(t, "a given base", outcome{1, p.fork, p.head, moved})
	p.run(event(t, "pull_request", p.merge, "{"), "check").says(t, 2, "GITHUB_EVENT_PATH")
}

func TestGitLabPipelines(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	request := []string{"CI_PIPELINE_SOURCE=merge_request_event", "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.fork, "CI_COMMIT_BEFORE_SHA=" + strings.Repeat("0", 40)}
	for what, c := range map[string]struct {
		env  []string
		want outcome
	}{
		"merge request":  {request, outcome{1, p.fork, p.head, moved}},
		"merged results": {slices.Concat(request, []string{"CI_MERGE_REQUEST_TARGET_BRANCH_SHA=" + p.target}), outcome{1, p.target, p.merge, moved}},
		"description":    {slices.Concat(request, []string{"CI_MERGE_REQUEST_DESCRIPTION=" + trailer}), outcome{0, p.fork, p.head, acknowledged}},
		"push":           {[]string{"CI_PIPELINE_SOURCE=push", "CI_COMMIT_BEFORE_SHA=" + p.fork}, outcome{1, p.fork, p.head, moved}},
		"a new branch":   {[]string{"CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=topic", "CI_DEFAULT_BRANCH=main"}, outcome{1, p.fork, p.head, moved}},
	} {
		p.checkout(c.want.head, 1).check(append([]string{"GITLAB_CI=true", "CI_COMMIT_SHA=" + c.want.head}, c.env...)).want(t, what, c.want)
	}
	cut := slices.Concat(request, []string{"GITLAB_CI=true", "CI_COMMIT_SHA=" + p.head, "CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED=true"})
	p.run(append(cut, "CI_MERGE_REQUEST_DESCRIPTION=Why\n"+trailer), "check").says(t, 1, "The end of the merge request's description could not be read")
	p.check(append(cut, "CI_MERGE_REQUEST_DESCRIPTION="+trailer+"\nWh")).want(t, "above the cut", outcome{0, p.fork, p.head, acknowledged})
}

func TestOldGit(t *testing.T) {
	p := newPullRequest(t, "Move the database")
	clone := p.checkout(p.head, 1)
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	// Each script answers as that version of git does.
	for script, want := range map[string]string{
		`*version) echo git version 2.28.0;; *--no-write-fetch-head*) exit 129;;`:                               "git 2.28.0 is too old: install git 2.29 or later",
		`*version) echo git version 2.20.1;; *--show-object-format*) printf 'true\n--show-object-format\n\n';;`: "git 2.20.1 is too old: install git 2.25 or later",
	} {
		text := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in %s *) exec %q \"$@\";; esac\n", script, git)
		if err := os.WriteFile(filepath.Join(dir, "git"), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
		clone.run([]string{"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.fork}, "check").says(t, 2, want)
	}
}

func TestPushHook(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	p.check([]string{"PRE_COMMIT_FROM_REF=main", "PRE_COMMIT_TO_REF=topic"}, "--staged").want(t, "a range", outcome{1, p.fork, p.head, moved})
	p.run([]string{"PRE_COMMIT_FROM_REF=nowhere", "PRE_COMMIT_TO_REF=topic"}, "check", "--staged").says(t, 2, "PRE_COMMIT_FROM_REF")
	p.run([]string{"PRE_COMMIT_REMOTE_NAME=origin"}, "check", "--staged").says(t, 0, "Nothing to compare")
	p.run(nil, "check", "--staged").says(t, 0, "Nothing to compare")
}

func TestCommitHook(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("db.yaml", helmRelease("shop", "db"))
	f.git("add", "--all")
	f.check(nil, "--staged").want(t, "the first commit", outcome{0, "empty tree", "index", ""})

	p := newPullRequest(t, "Move the database")
	p.git("merge", "--quiet", "--no-commit", "--no-ff", "topic")
	p.check(nil, "--staged").want(t, "what a merge brings in", outcome{0, p.target, "index", ""})
	p.write("demo.yaml", helmRelease("elsewhere", "demo"))
	p.git("add", "--all")
	p.check(nil, "--staged").want(t, "what a merge adds", outcome{1, p.target, "index", "error sandbox/demo"})
}
