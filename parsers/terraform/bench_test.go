//go:build unix

package terraform_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

// cpuTime returns the processor time of this process so far.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// shapes give the files of a repository with n releases in one namespace.
var shapes = map[string]func(n int, namespace string) map[string]string{
	"blocks": func(n int, namespace string) map[string]string {
		files := map[string]string{}
		for i := range n {
			files[fmt.Sprintf("infra/part%d.tf", i/100)] += strings.ReplaceAll(releaseIn(strconv.Quote(namespace)), "web", fmt.Sprint("web", i))
		}
		return files
	},
	"catalogue": func(n int, namespace string) map[string]string {
		var apps strings.Builder
		for i := range n {
			fmt.Fprintf(&apps, "web%d:\n  namespace: %s\n", i, namespace)
		}
		return map[string]string{
			"infra/apps.yaml": apps.String(),
			"infra/main.tf":   "module \"app\" {\n  source = \"../app\"\n  for_each = yamldecode(file(\"apps.yaml\"))\n  name = each.key\n  namespace = each.value.namespace\n}\n",
			"app/main.tf":     "variable \"name\" {}\nvariable \"namespace\" {}\n" + strings.Replace(releaseIn("var.namespace"), `name = "web"`, "name = var.name", 1),
		}
	},
	"roots": func(n int, namespace string) map[string]string {
		files := map[string]string{}
		for i := range n {
			files[fmt.Sprintf("stacks/s%d/main.tf", i/10)] += strings.ReplaceAll(releaseIn(strconv.Quote(namespace)), "web", fmt.Sprint("web", i))
		}
		return files
	},
	"labels": func(n int, label string) map[string]string {
		files := map[string]string{}
		for i := range n {
			files[fmt.Sprintf("infra/part%d.tf", i/100)] += fmt.Sprintf("resource \"helm_release\" \"%s%d\" {\n  name = \"web%[2]d\"\n}\n", label, i)
		}
		return files
	},
}

// commits makes a repository of the sets of files, and returns its folder.
func commits(b *testing.B, sets ...map[string]string) string {
	b.Helper()
	contents := make([]map[string][]byte, len(sets))
	for i, files := range sets {
		contents[i] = map[string][]byte{}
		for name, text := range files {
			contents[i][name] = []byte(text)
		}
	}
	dir := b.TempDir()
	if err := casefile.Import(dir, contents...); err != nil {
		b.Fatal(err)
	}
	return dir
}

func treesOf(b *testing.B, repo *gittree.Repo, base, head string) release.Trees {
	b.Helper()
	before, err := repo.Commit(base)
	after, err2 := repo.Commit(head)
	if err := errors.Join(err, err2); err != nil {
		b.Fatal(err)
	}
	return release.Trees{Base: before.Tree, Head: after.Tree}
}

func open(b *testing.B, dir string) *gittree.Repo {
	b.Helper()
	repo, err := gittree.Open(b.Context(), dir, casefile.Env())
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(repo.Close)
	return repo
}

// cost returns the least CPU time of a few cold comparisons, and the bytes that one allocates.
func cost(b *testing.B, dir string, changes int) (least time.Duration, allocated uint64) {
	b.Helper()
	// A collection's cost depends on where the last one ended, which is noise here.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	least = time.Hour
	for range 7 {
		trees := treesOf(b, open(b, dir), "HEAD~1", "HEAD")
		trees.Full = true
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := cpuTime()
		got := compare(b, &terraform.Parser{}, trees)
		least = min(least, cpuTime()-start)
		runtime.ReadMemStats(&after)
		if allocated = after.TotalAlloc - before.TotalAlloc; len(got.Changes) != changes {
			b.Fatalf("got %d changes, want %d", len(got.Changes), changes)
		}
	}
	return least, allocated
}

// BenchmarkGrowth reports how time and memory grow from 1,000 to 10,000 releases.
func BenchmarkGrowth(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, edit := range []string{"still", "moved"} {
			b.Run(name+"/"+edit, func(b *testing.B) {
				measure := func(n int) (time.Duration, uint64) {
					if edit == "still" {
						return cost(b, commits(b, shapes[name](n, "shop"), shapes[name](n, "shop")), 0)
					}
					return cost(b, commits(b, shapes[name](n, "shop"), shapes[name](n, "store")), n)
				}
				for b.Loop() {
					smallTime, smallMemory := measure(1_000)
					largeTime, largeMemory := measure(10_000)
					b.ReportMetric(float64(largeTime)/float64(smallTime), "x-time")
					b.ReportMetric(float64(largeMemory)/float64(smallMemory), "x-memory")
					b.ReportMetric(float64(largeTime), "ns/op")
				}
			})
		}
	}
}

// BenchmarkWithoutTerraform reports what one commit of a history costs in a
// repository of 500 other files.
func BenchmarkWithoutTerraform(b *testing.B) {
	history := []map[string]string{{}}
	for i := range 500 {
		history[0][fmt.Sprintf("apps/group%d/app%d/file%d.yaml", i%10, i%100, i)] = strconv.Itoa(i)
	}
	for i := range 200 {
		history = append(history, maps.Clone(history[i]))
		history[i+1][fmt.Sprintf("apps/group%d/app%d/file%d.yaml", i%10, i%100, i)] = "edited"
	}
	dir := commits(b, history...)
	for b.Loop() {
		repo := open(b, dir)
		var parser terraform.Parser
		var spent time.Duration
		for back := len(history) - 1; back > 0; back-- {
			trees := treesOf(b, repo, fmt.Sprint("HEAD~", back), fmt.Sprint("HEAD~", back-1))
			// Every check lists the changed files first.
			source.Changed(trees.Base, trees.Head)
			start := cpuTime()
			compare(b, &parser, trees)
			spent += cpuTime() - start
		}
		b.ReportMetric(float64(spent)/float64(len(history)-1), "ns/op")
	}
}

// BenchmarkAgainstFmt compares a whole `helmguard check --full` of a repository's
// last commit with `terraform fmt -check -recursive` on its files. It takes the
// repository from HELMGUARD_BENCH_REPO, and otherwise generates one.
func BenchmarkAgainstFmt(b *testing.B) {
	if _, err := exec.LookPath("terraform"); err != nil {
		b.Skip("terraform is not on PATH")
	}
	repository := os.Getenv("HELMGUARD_BENCH_REPO")
	if repository == "" {
		base, head := shapes["roots"](1_000, "shop"), shapes["roots"](1_000, "shop")
		maps.Copy(head, shapes["roots"](10, "store"))
		repository = commits(b, base, head)
	}
	program, files := filepath.Join(b.TempDir(), "helmguard"), b.TempDir()
	for _, command := range [][]string{
		{"go", "build", "-o", program, "../../cmd/helmguard"},
		{"git", "clone", "--quiet", "--shared", "--no-checkout", repository, files},
		{"git", "-C", files, "checkout", "HEAD", "--", "*.tf*"},
	} {
		if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	for b.Loop() {
		ours, theirs, peak := time.Hour, time.Hour, int64(0)
		for range 5 {
			spent, memory := process(b, files, []int{0, 1}, program, "check", "--full", "--base", "HEAD~1", "--head", "HEAD")
			ours, peak = min(ours, spent), max(peak, memory)
			spent, _ = process(b, files, []int{0, 3}, "terraform", "fmt", "-check", "-recursive")
			theirs = min(theirs, spent)
		}
		b.ReportMetric(float64(ours)/float64(theirs), "x-fmt")
		b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
		b.ReportMetric(float64(ours), "ns/op")
	}
}

// process returns the CPU time of a program with its children, and its peak memory in bytes.
func process(b *testing.B, dir string, codes []int, program string, args ...string) (time.Duration, int64) {
	b.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(casefile.Env(), "CHECKPOINT_DISABLE=1")
	if out, err := command.CombinedOutput(); !slices.Contains(codes, command.ProcessState.ExitCode()) {
		b.Fatalf("%s: %v: %s", program, err, out)
	}
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), peak
}
