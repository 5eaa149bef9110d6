//go:build unix

package action

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/published"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	name = filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

// release cuts one with the real scripts, of a program that builds at once and prints its version.
func release(t *testing.T) *published.Release {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("this needs curl")
	}
	dir := t.TempDir()
	scripts, _ := filepath.Glob("../scripts/*")
	for _, name := range append(scripts, "../install.sh", "../action/locate.sh") {
		write(t, dir, strings.TrimPrefix(name, "../"), read(name))
	}
	for name, text := range map[string]string{
		"go.mod": "module example.com/helmguard\n\ngo 1.26.0\n", "go.sum": "", ".gitignore": "/dist/\n",
		"cmd/helmguard/main.go":   "package main\n\nimport \"example.com/helmguard/internal/app/cli\"\n\nfunc main() { cli.Main() }\n",
		"internal/app/cli/cli.go": "package cli\n\nvar stamped string\n\nfunc Main() { println(\"runs\", stamped) }\n",
		"parsers/a.txt":           "", "release/a.txt": "", "rules/a.txt": "",
		"README.md": "uses: OWNER/helmguard@v1.0.0\nrev: v1.0.0\nother@v1.0.0\n",
	} {
		write(t, dir, name, text)
	}
	return published.Cut(t, dir)
}

// run runs a command, and expects success or failure with some texts. Words of the form NAME=VALUE come first.
func run(t *testing.T, r *published.Release, succeeds bool, words []string, texts ...string) string {
	t.Helper()
	out, err := r.Command(t, append([]string{"env"}, words...)...).CombinedOutput()
	for _, text := range texts {
		if (err == nil) != succeeds || !strings.Contains(string(out), text) {
			t.Errorf("%v: want success %v and %q, got %v:\n%s", words, succeeds, text, err, out)
		}
	}
	return string(out)
}

// faults returns download addresses that must not give a binary, by what is said of each.
func faults(t *testing.T) map[string]string {
	var other bytes.Buffer
	packer := gzip.NewWriter(&other)
	_, _ = packer.Write([]byte("#!/bin/sh\necho runs another program\n"))
	_ = packer.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/other/"):
			_, _ = w.Write(other.Bytes())
		case strings.HasPrefix(r.URL.Path, "/page/"):
			_, _ = w.Write([]byte("<html>Sign in</html>"))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	gone := httptest.NewServer(nil)
	gone.Close()
	return map[string]string{
		server.URL + "/other": "another digest", server.URL + "/page": "another digest",
		server.URL: "could not be downloaded", gone.URL: "could not be downloaded",
	}
}

func TestReleaseIsCutAndProved(t *testing.T) {
	t.Parallel()
	r := release(t)
	run(t, r, true, []string{"git", "-C", r.Origin, "show", published.Version + ":install.sh"}, "\nurl https://git.example.com/birch/helmguard/releases/download\n")
	if got := read(filepath.Join(r.Dir, "README.md")); got != "uses: OWNER/helmguard@v9.8.7\nrev: v9.8.7\nother@v1.0.0\n" {
		t.Errorf("the samples are now\n%s", got)
	}
	run(t, r, false, []string{"scripts/release", published.Version}, "exists")
	run(t, r, false, []string{"scripts/release", "latest"}, "give a version")
	run(t, r, false, []string{"scripts/release", "--prove", "v9.8.8"}, "is not the one")

	write(t, r.Dir, "rules/a.txt", "changed")
	run(t, r, false, []string{"scripts/release", "v9.8.8"}, "commit or stash")
	run(t, r, true, []string{"git", "commit", "--all", "--message", "Change"}, "Change")
	run(t, r, false, []string{"scripts/release", "--prove", published.Version}, "is not the one")
	run(t, r, true, []string{"scripts/release", "v9.8.8"}, "v9.8.8")
	run(t, r, true, []string{"scripts/release", "--prove", "v9.8.8"}, "is what its commit records")
	if got := read(filepath.Join(r.Dir, "install.sh")); strings.Contains(got, published.Version) {
		t.Errorf("the old record is still there:\n%s", got)
	}
}

func TestInstall(t *testing.T) {
	t.Parallel()
	r, folder := release(t), filepath.Join(t.TempDir(), "my bin")
	piped := []string{"sh", "-c", `sh -s "$0" <install.sh`, folder}
	run(t, r, true, piped, "installed "+published.Version)
	for url, why := range faults(t) {
		run(t, r, false, append([]string{"HELMGUARD_DOWNLOAD_URL=" + url}, piped...), why)
	}
	run(t, r, true, []string{filepath.Join(folder, "helmguard")}, "runs "+published.Version)
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestHook(t *testing.T) {
	t.Parallel()
	r := release(t)
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	// Go's own cache would move with helmguard's.
	goCache := "GOCACHE=" + cmp.Or(os.Getenv("GOCACHE"), filepath.Join(cache, "go-build"))
	hook := func(cache, url string) []string {
		return []string{goCache, "XDG_CACHE_HOME=" + cache, "HELMGUARD_DOWNLOAD_URL=" + url, "scripts/hook"}
	}
	kept := t.TempDir()
	run(t, r, true, hook(kept, r.URL), "runs "+published.Version)
	for url, why := range faults(t) {
		run(t, r, true, hook(kept, url), "runs "+published.Version)
		cold := t.TempDir()
		run(t, r, true, hook(cold, url), why, "building from source", "runs devel+source.")
		run(t, r, true, hook(cold, url), "this is a build from source", "runs devel+source.")
	}
	write(t, r.Dir, "README.md", "A change to the manual gives the same binary.")
	run(t, r, true, hook(t.TempDir(), r.URL), "runs "+published.Version)
	write(t, r.Dir, "rules/b.txt", "")
	run(t, r, true, hook(kept, r.URL), "this commit is no release", "runs devel+source.")
}

func TestActionDownloadsOrAsksForABuild(t *testing.T) {
	t.Parallel()
	r := release(t)
	locate := func(url string, present bool, texts ...string) {
		t.Helper()
		runner := t.TempDir()
		outputs := filepath.Join(runner, "outputs")
		out := run(t, r, true, []string{
			"HELMGUARD_DOWNLOAD_URL=" + url, "GITHUB_ACTION_PATH=" + r.Dir, "GITHUB_OUTPUT=" + outputs, "ACTION_REF=v9/x",
			"RUNNER_TEMP=" + runner, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "bash", "action/locate.sh",
		}, texts...)
		if strings.Contains(read(outputs), "present=true") != present || strings.Count(out, "\n") != 1 {
			t.Errorf("it says\n%sand its outputs are\n%s", out, read(outputs))
		}
	}
	locate(r.URL, true, "installed "+published.Version)
	for url, why := range faults(t) {
		level := map[string]string{"another digest": "::warning ", "could not be downloaded": "::notice "}[why]
		locate(url, false, level, why, "A build from source is used")
	}
	write(t, r.Dir, "rules/a.txt", "changed")
	locate(r.URL, false, "::notice ", "this commit is no release")
}
