package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const token = "ghs_sample"

// api answers GET requests from a table of paths, and every other one with a status.
type api struct {
	mu     sync.Mutex
	posted []string
	env    []string
}

func newAPI(t *testing.T, status int, answers map[string]string) *api {
	a := &api{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		path := strings.TrimPrefix(r.URL.Path, "/repos/o/r/")
		if answer, known := answers[path]; known && r.Method == http.MethodGet {
			_, _ = io.WriteString(w, answer)
			return
		}
		body, _ := io.ReadAll(r.Body)
		a.posted = append(a.posted, path+" "+string(body))
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	a.env = []string{"GITHUB_API_URL=" + server.URL, "GITHUB_SERVER_URL=" + server.URL, "GITHUB_TOKEN=" + token}
	return a
}

func TestGitHubFormat(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	clone, runner := p.checkout(p.merge, 1), &folder{t, t.TempDir()}
	env := append(event(t, "pull_request", p.merge, p.payload("")),
		"GITHUB_OUTPUT="+filepath.Join(runner.dir, "outputs"), "GITHUB_STEP_SUMMARY="+filepath.Join(runner.dir, "summary"))
	sarif := filepath.Join(runner.dir, "out.sarif")
	// The line is 7 in the test merge, and 5 in the commit that reviewers see.
	clone.run(env, "check", "--format=github", "--output=sarif="+sarif).says(t, 1, "db.yaml:7:", "::error file=db.yaml,line=5,")
	if got := runner.read("outputs"); got != "errors=1\nwarnings=0\nnotes=0\nsarif="+sarif+"\n" {
		t.Errorf("the outputs are %q", got)
	}
	if !strings.Contains(runner.read("summary"), "### helmguard: 1 error") || !strings.Contains(runner.read("out.sarif"), `"startLine": 7`) {
		t.Errorf("the summary and SARIF are\n%s\n%s", runner.read("summary"), runner.read("out.sarif"))
	}
}

func TestOutputFiles(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	check := func(args ...string) result {
		return p.run(nil, append([]string{"check", "--base", p.fork, "--head", p.head}, args...)...)
	}
	for _, format := range []string{"text", "json", "sarif", "markdown", "github", "gitlab"} {
		got := check("--format="+format, "--output="+format+"=out")
		if got.says(t, 1, "shop/db"); p.read("out") != got.stdout {
			t.Errorf("the %s file differs from standard output", format)
		}
	}
	for value, text := range map[string]string{"json": "FORMAT=FILE", "xml=out": "unknown format", "json=missing/out": "does not exist", "json=.": "is a folder"} {
		if check("--output=sarif=out.sarif", "--output="+value).says(t, 2, text); p.read("out.sarif") != "" {
			t.Errorf("SARIF was written beside --output=%s", value)
		}
	}
}

func TestComment(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	clone := p.checkout(p.merge, 1)
	env := event(t, "pull_request", p.merge, p.payload(""))
	answers := map[string]string{"issues/7/comments": "[]", "pulls/7/files": "[]", "pulls/7/comments": "[]"}

	server := newAPI(t, http.StatusCreated, answers)
	clone.run(slices.Concat(env, server.env), "check").says(t, 1)
	clone.run(slices.Concat(env, server.env), "check", "--comment").says(t, 1)
	if len(server.posted) != 1 || !strings.HasPrefix(server.posted[0], "issues/7/comments ") || !strings.Contains(server.posted[0], "shop/db") {
		t.Errorf("posted %q", server.posted)
	}

	fork := newAPI(t, http.StatusForbidden, answers)
	got := clone.run(slices.Concat(env, fork.env), "check", "--comment", "--format=github", "--fail-on=never")
	if got.says(t, 0, "pull-requests: write"); strings.Count(got.stdout, "::notice") != 1 || len(fork.posted) != 1 {
		t.Errorf("posted %q, and printed\n%s", fork.posted, got.stdout)
	}
}

func TestMergedPullRequestStaysAcknowledged(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	p.git("merge", "--quiet", "--squash", "topic")
	squashed := p.commit("Move the database (#7)")
	events := map[string]string{
		"push":        fmt.Sprintf(`{"ref": "refs/heads/main", "before": %q, "after": %q}`, p.target, squashed),
		"merge_group": fmt.Sprintf(`{"merge_group": {"base_sha": %q, "head_sha": %q, "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-%[1]s"}}`, p.target, squashed),
	}
	for name, payload := range events {
		clone, env := p.checkout(squashed, 1), event(t, name, squashed, payload)
		clone.check(env).want(t, name, outcome{1, p.target, squashed, moved})
		clone.run(slices.Concat(env, newAPI(t, http.StatusForbidden, nil).env), "check").says(t, 1, "pull-requests: read")
		for _, texts := range [][2]string{{trailer, ""}, {"", trailer}} {
			server := newAPI(t, http.StatusNotFound, map[string]string{
				"commits/" + squashed + "/pulls": fmt.Sprintf(`[{"number": 8}, {"number": 7, "merged_at": "2026-01-01", "merge_commit_sha": %q}]`, squashed),
				"pulls/7":                        fmt.Sprintf(`{"body": %q}`, texts[0]),
				"pulls/7/commits":                fmt.Sprintf(`[{"commit": {"message": %q}}]`, texts[1]),
			})
			clone.check(slices.Concat(env, server.env)).want(t, name, outcome{0, p.target, squashed, acknowledged})
		}
	}
}

func TestFetchWithTheToken(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	backend := filepath.Join(p.git("--exec-path"), "git-http-backend")
	if _, err := os.Stat(backend); err != nil {
		t.Skip(err)
	}
	header := "basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.Equal(r.Header.Values("Authorization"), []string{header}) {
			http.Error(w, "no access", http.StatusForbidden)
			return
		}
		(&cgi.Handler{Path: backend, Env: []string{"GIT_PROJECT_ROOT=" + p.dir, "GIT_HTTP_EXPORT_ALL=1"}}).ServeHTTP(w, r)
	}))
	defer private.Close()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to another server")
		}
		http.Error(w, "no access", http.StatusForbidden)
	}))
	defer other.Close()
	env := append(event(t, "pull_request", p.merge, p.payload("")), "GITHUB_SERVER_URL="+private.URL, "GITHUB_TOKEN="+token, "no_proxy=127.0.0.1")

	clone := p.checkout(p.merge, 1)
	clone.git("remote", "set-url", "origin", other.URL+"/.git")
	got := clone.run(env, "check")
	if got.says(t, 2, "fetch-depth: 2"); strings.Contains(got.stderr, token) {
		t.Error(got.stderr)
	}
	clone.git("remote", "set-url", "origin", private.URL+"/.git")
	clone.git("config", "http."+private.URL+"/.extraheader", "AUTHORIZATION: basic expired")
	clone.check(env).want(t, "a private repository", outcome{1, p.target, p.merge, moved})
}

func TestSuggestion(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	p.git("switch", "--quiet", "topic")
	p.head = p.commit("Name the target", "db.yaml", prefixed)
	p.testMerge()
	server := newAPI(t, http.StatusOK, map[string]string{
		"issues/7/comments": "[]", "pulls/7/comments": "[]",
		"pulls/7/files": fmt.Sprintf(`[{"filename": "db.yaml", "patch": %q}]`, p.git("diff", p.fork, p.head, "--", "db.yaml")),
	})
	p.checkout(p.merge, 1).run(slices.Concat(event(t, "pull_request", p.merge, p.payload("")), server.env), "check", "--comment").says(t, 1)
	var review struct {
		Commit   string `json:"commit_id"`
		Comments []struct {
			Line int
			Body string
		}
	}
	body, _ := strings.CutPrefix(server.posted[len(server.posted)-1], "pulls/7/reviews ")
	if err := json.Unmarshal([]byte(body), &review); err != nil || review.Commit != p.head || len(review.Comments) != 1 {
		t.Fatalf("posted %q", server.posted)
	}

	// Committing the suggestion as GitHub would must make the check pass.
	lines := strings.SplitAfter(prefixed, "\n")
	_, suggested, _ := strings.Cut(strings.TrimSuffix(review.Comments[0].Body, "```\n"), "```suggestion\n")
	lines[review.Comments[0].Line-1] = suggested
	p.git("switch", "--quiet", "topic")
	p.head = p.commit("Apply the suggestion", "db.yaml", strings.Join(lines, ""))
	p.check(nil).want(t, suggested, outcome{0, p.fork, "work tree", ""})
}
