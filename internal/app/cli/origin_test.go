package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// folder is a git repository that a test works in.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, flags ...string) *folder {
	f := &folder{t, t.TempDir()}
	f.git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, flags...)...)
	return f
}

func (f *folder) git(args ...string) string {
	f.t.Helper()
	out, err := casefile.Git(f.dir, args...)
	if err != nil {
		f.t.Fatal(err)
	}
	return out
}

func (f *folder) write(name, text string) {
	f.t.Helper()
	name = filepath.Join(f.dir, name)
	_ = os.MkdirAll(filepath.Dir(name), 0o755)
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		f.t.Fatal(err)
	}
}

func (f *folder) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.dir, name))
	return string(data)
}

// commit takes pairs of a name and a text, and returns the commit's id.
func (f *folder) commit(message string, files ...string) string {
	f.t.Helper()
	for i := 0; i < len(files); i += 2 {
		f.write(files[i], files[i+1])
	}
	f.git("add", "--all")
	f.git("commit", "--quiet", "--allow-empty", "--message", message)
	return f.git("rev-parse", "HEAD")
}

// checkout clones one commit as actions/checkout does.
func (f *folder) checkout(id string, depth int) *folder {
	clone := newFolder(f.t, "--object-format="+f.git("rev-parse", "--show-object-format"))
	clone.git("remote", "add", "origin", "file://"+filepath.ToSlash(f.dir))
	fetch := []string{"fetch", "--quiet", "--no-tags", "origin", id}
	if depth > 0 {
		fetch = append(fetch, fmt.Sprint("--depth=", depth))
	}
	clone.git(fetch...)
	clone.git("checkout", "--quiet", "--detach", id)
	return clone
}

func helmRelease(namespace, name string) string {
	return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: %s
  namespace: %s
spec:
  interval: 1h
  chart:
    spec:
      chart: app
      sourceRef: {kind: HelmRepository, name: charts}
`, name, namespace)
}

// pullRequest is an origin in which a branch moves shop/db, while main has moved
// on: it moves lab/demo, and adds lines above the branch's edit.
type pullRequest struct {
	*folder
	fork, target, head, merge string
}

func newPullRequest(t *testing.T, firstMessage string, flags ...string) *pullRequest {
	p := &pullRequest{folder: newFolder(t, flags...)}
	p.commit("Start", "db.yaml", helmRelease("shop", "db"), "demo.yaml", helmRelease("lab", "demo"))
	p.fork = p.commit("An earlier change\n\nHelmguard-Replace: shop/db")
	p.git("switch", "--quiet", "--create", "topic")
	p.commit(firstMessage, "db.yaml", helmRelease("store", "db"))
	p.head = p.commit("Explain", "README", "The database has moved.\n")
	p.git("switch", "--quiet", "main")
	p.target = p.commit("Another change\n\nHelmguard-Replace: shop/db", "demo.yaml", helmRelease("sandbox", "demo"), "db.yaml", "# Two\n# lines\n"+helmRelease("shop", "db"))
	p.testMerge()
	return p
}

func (p *pullRequest) testMerge() {
	p.git("switch", "--quiet", "--detach", p.target)
	p.git("merge", "--quiet", "--no-ff", "--message", "Test merge", p.head)
	p.merge = p.git("rev-parse", "HEAD")
	p.git("update-ref", "refs/pull/7/merge", p.merge)
	p.git("switch", "--quiet", "main")
}

// payload has the stale base that GitHub can send.
func (p *pullRequest) payload(description string) string {
	return fmt.Sprintf(`{"pull_request": {"number": 7, "commits": %s, "body": %q, "base": {"ref": "main", "sha": %q}, "head": {"sha": %q}}}`,
		p.git("rev-list", "--count", p.target+".."+p.head), description, p.fork, p.head)
}

// event returns the runner's variables.
func event(t *testing.T, name, sha, payload string) []string {
	file := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(file, []byte(payload), 0o644); err != nil {
		t.Fatal(err)
	}
	return []string{"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + name, "GITHUB_EVENT_PATH=" + file, "GITHUB_SHA=" + sha, "GITHUB_REPOSITORY=o/r"}
}

// outcome is a JSON report in short.
type outcome struct {
	code       int
	base, head string
	// findings holds the severity and the pattern of each.
	findings string
}

func (f *folder) check(env []string, args ...string) outcome {
	f.t.Helper()
	got := f.run(env, append([]string{"check", "--format=json"}, args...)...)
	var document struct {
		Base, Head string
		Findings   []struct{ Severity, Acknowledge string }
	}
	if err := json.Unmarshal([]byte(got.stdout), &document); err != nil {
		f.t.Fatalf("exit %d: %s", got.code, got.stderr)
	}
	var findings []string
	for _, finding := range document.Findings {
		findings = append(findings, finding.Severity+strings.TrimPrefix(finding.Acknowledge, "helmguard:replace"))
	}
	return outcome{got.code, document.Base, document.Head, strings.Join(findings, ", ")}
}

func (f *folder) run(env []string, args ...string) result {
	f.t.Helper()
	return run(f.t, f.dir, append(append([]string{}, env...), args...)...)
}

func (o outcome) want(t *testing.T, what string, want outcome) {
	t.Helper()
	if o != want {
		t.Errorf("%s:\n got %+v\nwant %+v", what, o, want)
	}
}

// says fails the test unless the command ended with code and printed every text.
func (r result) says(t *testing.T, code int, texts ...string) {
	t.Helper()
	for _, text := range append(texts, "") {
		if r.code != code || !strings.Contains(r.stdout+r.stderr, text) {
			t.Fatalf("want exit %d and %q, got exit %d:\n%s%s", code, text, r.code, r.stdout, r.stderr)
		}
	}
}
