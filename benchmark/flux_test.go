//go:build unix

package benchmark

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/fluxsample"
)

var (
	repository = flag.String("repository", "", "a Flux repository with one cluster, as PATH or PATH@REVISION; by default one is generated")
	fleet      = flag.String("fleet", "", "a repository with many clusters, likewise")
)

const historyLength = 1000

// checkout returns a work tree of the repository that a flag names, or else of a generated one.
func checkout(b *testing.B, named string, generate func() []map[string][]byte) string {
	b.Helper()
	dir := b.TempDir()
	// Git reads every file again that is as new as its index, which no user's checkout is.
	defer git(b, dir, "update-index", "--refresh")
	defer time.Sleep(1100 * time.Millisecond)
	if named == "" {
		must(b, casefile.Import(dir, generate()...))
		git(b, dir, "reset", "--quiet", "--hard")
		return dir
	}
	path, revision, _ := strings.Cut(named, "@")
	git(b, ".", "clone", "--quiet", "--shared", "--no-checkout", path, dir)
	git(b, dir, "checkout", "--quiet", "--detach", cmp.Or(revision, "HEAD"))
	return dir
}

// generatedHistory has nine image bumps to each commit that needs a build.
func generatedHistory() []map[string][]byte {
	const apps = 70
	commits := []map[string][]byte{fluxsample.Sample{Apps: apps}.Files()}
	for i := range historyLength {
		files, name := maps.Clone(commits[i]), fmt.Sprintf("apps/team%d/app%d/app/release.yaml", i%apps/25, i%apps)
		edit := fmt.Sprintf("tag: %d.", i)
		if i%10 == 0 {
			edit = fmt.Sprintf("setting%d: x\n      tag: ", i)
		}
		files[name] = []byte(strings.Replace(string(files[name]), "tag: ", edit, 1))
		commits = append(commits, files)
	}
	return commits
}

// fluxFiles returns the file of each release, that of its Kustomization, and the first root.
func fluxFiles(b *testing.B, program, dir string) (releases, kustomizations []string, root string) {
	b.Helper()
	var listed struct {
		Roots    []struct{ Path string }
		Releases []struct{ Location struct{ Path string } }
	}
	must(b, json.Unmarshal([]byte(once(b, dir, program, "list", "--format", "json").output), &listed))
	for _, r := range listed.Releases {
		releases = append(releases, r.Location.Path)
		kustomizations = append(kustomizations, filepath.Join(r.Location.Path, "../../ks.yaml"))
	}
	return releases, kustomizations, listed.Roots[0].Path
}

// rewrite replaces text in the first file that holds it, and returns the way back.
func rewrite(b *testing.B, dir string, files []string, old, replacement string) (undo func()) {
	b.Helper()
	for _, name := range files {
		name = filepath.Join(dir, name)
		if data, _ := os.ReadFile(name); strings.Contains(string(data), old) {
			must(b, os.WriteFile(name, []byte(strings.Replace(string(data), old, replacement, 1)), 0o644))
			return func() { must(b, os.WriteFile(name, data, 0o644)) }
		}
	}
	b.Fatalf("no file holds %q", old)
	return nil
}

// renderTwice is what a user can do without helmguard: build both commits with flux.
func renderTwice(b *testing.B, dir, root string) cost {
	b.Helper()
	entry := filepath.Join(b.TempDir(), "entry.yaml")
	must(b, os.WriteFile(entry, fmt.Appendf(nil, "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"+
		"metadata: {name: flux-system, namespace: flux-system}\nspec: {path: %q, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}\n", root), 0o644))
	one := median(b, 3, dir, "flux", "build", "kustomization", "flux-system", "--dry-run", "--recursive", "--path", root,
		"--kustomization-file", entry, "--local-sources", "GitRepository/flux-system/flux-system=.")
	if !strings.Contains(one.output, "kind: HelmRelease") {
		b.Fatal("flux renders no release")
	}
	one.cpu *= 2
	return one
}

// BenchmarkEverydayChecks reports how many times less processor time a check
// takes than rendering both commits, and what a fleet and a history cost in checks.
func BenchmarkEverydayChecks(b *testing.B) {
	if _, err := exec.LookPath("flux"); err != nil {
		b.Skip("flux is not on PATH")
	}
	program, dir := buildProgram(b), checkout(b, *repository, generatedHistory)
	large := checkout(b, *fleet, func() []map[string][]byte {
		return []map[string][]byte{fluxsample.Sample{Apps: 799}.Files(), fluxsample.Sample{Apps: 800}.Files()}
	})
	releases, kustomizations, root := fluxFiles(b, program, dir)
	check := func(dir string, runs int, want string, flags ...string) cost {
		c := median(b, runs, dir, append([]string{program, "check", "--base", "HEAD"}, flags...)...)
		if !strings.Contains(c.output, want) {
			b.Fatalf("want %q, got:\n%s", want, c.output)
		}
		return c
	}
	for b.Loop() {
		rendering := renderTwice(b, dir, root)
		undo := rewrite(b, dir, releases, " tag: ", " tag: 9")
		bump := check(dir, 15, "No findings")
		undo()
		undo = rewrite(b, dir, kustomizations, "targetNamespace: ", "targetNamespace: new-")
		move, full := check(dir, 7, "namespace-changed"), check(dir, 7, "namespace-changed", "--full")
		undo()
		many := check(large, 3, "releases before", "--full", "--base", "HEAD~1")
		replayed := once(b, dir, program, "history", "-n", fmt.Sprint(historyLength))
		b.ReportMetric(ratio(rendering.cpu, bump.cpu), "x-less-bump")
		b.ReportMetric(ratio(rendering.cpu, move.cpu), "x-less-move")
		b.ReportMetric(ratio(rendering.cpu, full.cpu), "x-less-full")
		b.ReportMetric(ratio(many.cpu, full.cpu), "fulls-per-fleet")
		b.ReportMetric(ratio(many.memory, 1<<20), "fleet-MiB")
		b.ReportMetric(ratio(many.cpu, many.wall), "fleet-cores")
		b.ReportMetric(ratio(replayed.cpu, full.cpu), "fulls-per-history")
		b.ReportMetric(float64(full.cpu), "ns/op")
	}
}

// BenchmarkGrowth reports how a list, and a check in which all move, grow from 1,000 releases to 10,000.
func BenchmarkGrowth(b *testing.B) {
	program := buildProgram(b)
	for _, shape := range []struct {
		name         string
		flat, moving bool
	}{{"nested/list", false, false}, {"nested/moved", false, true}, {"flat/list", true, false}, {"flat/moved", true, true}} {
		b.Run(shape.name, func(b *testing.B) {
			command, each := []string{program, "list", "--rev", "HEAD", "--format", "json"}, `"owner":`
			if shape.moving {
				command, each = []string{program, "check", "--base", "HEAD~1", "--head", "HEAD", "--format", "gitlab"}, `"check_name": "namespace-changed"`
			}
			measure := func(apps, runs int) cost {
				base := fluxsample.Sample{Apps: apps, Flat: shape.flat}
				head := base
				head.Suffix = "-new"
				dir := b.TempDir()
				must(b, casefile.Import(dir, base.Files(), head.Files()))
				c := median(b, runs, dir, command...)
				if got := strings.Count(c.output, each); got != apps {
					b.Fatalf("%d times %s, want %d", got, each, apps)
				}
				return c
			}
			for b.Loop() {
				small, large := measure(1_000, 3), measure(10_000, 1)
				b.ReportMetric(ratio(large.cpu, small.cpu), "x-time")
				b.ReportMetric(ratio(large.memory, small.memory), "x-memory")
				b.ReportMetric(ratio(large.memory, 1<<20), "MiB")
				b.ReportMetric(float64(large.cpu), "ns/op")
			}
		})
	}
}
