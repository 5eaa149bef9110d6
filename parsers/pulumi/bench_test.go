package pulumi_test

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/release"
)

// BenchmarkLargePreview reads and compares 200 MB made of one recorded step,
// and reports its time as a share of what `jq empty` takes on the same file.
func BenchmarkLargePreview(b *testing.B) {
	jq, err := exec.LookPath("jq")
	if err != nil {
		b.Skip("jq is not installed")
	}
	recorded, err := casefile.Load("../../testdata/cases/pulumi/provider-default-namespace-changed.txtar")
	if err != nil {
		b.Fatal(err)
	}
	// Every tenth step replaces a release. The rest are unchanged, and of this type.
	for _, rest := range []string{"aws:s3/bucket:Bucket", "kubernetes:helm.sh/v3:Release"} {
		b.Run(rest[strings.LastIndex(rest, ":")+1:], func(b *testing.B) {
			file, moves := writeLargePreview(b, string(recorded.Head["preview.json"]), rest)
			var own, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				if got := len(compareFile(b, file).Changes); got != moves {
					b.Fatalf("saw %d moves of %d", got, moves)
				}
				own += time.Since(start)
				start = time.Now()
				if err := exec.Command(jq, "empty", file).Run(); err != nil {
					b.Fatal(err)
				}
				theirs += time.Since(start)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(own.Seconds()/theirs.Seconds(), "x-jq")
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}

func writeLargePreview(b *testing.B, recorded, rest string) (name string, moves int) {
	b.Helper()
	const opening, closing = "\n        {\n", "\n        }"
	at := strings.Index(recorded, opening+`            "op": "replace"`)
	step := recorded[at : at+strings.Index(recorded[at:], closing)+len(closing)]
	other := strings.NewReplacer("kubernetes:helm.sh/v3:Release", rest, `"replace"`, `"same"`, "saddle-live", "saddle-stage").Replace(step)
	name = filepath.Join(b.TempDir(), "preview.json")
	file, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out, separator := bufio.NewWriter(file), `{"steps": [`
	for i, size := 0, 0; size < 200e6; i, separator = i+1, "," {
		text := other
		if i%10 == 0 {
			text, moves = step, moves+1
		}
		n, _ := out.WriteString(separator + strings.ReplaceAll(text, "saddle", fmt.Sprint("app", i)))
		size += n
	}
	_, _ = out.WriteString("]}")
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return name, moves
}

func compareFile(b *testing.B, name string) release.Comparison {
	b.Helper()
	file, err := os.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	preview, err := pulumi.ReadPreview(name, file)
	if err != nil {
		b.Fatal(err)
	}
	comparison, err := new(pulumi.Parser).Compare(release.Trees{Base: nodeProject(), Head: nodeProject()}, preview)
	if err != nil {
		b.Fatal(err)
	}
	return comparison
}

// BenchmarkHistoryWithoutPulumi compares 1,000 commits in a row, each of which
// changes one of 500 files. Git's own trees are read before the clock starts.
func BenchmarkHistoryWithoutPulumi(b *testing.B) {
	const commits, files = 1000, 500
	path := func(i int) string { return fmt.Sprintf("apps/team%d/app%d/file%d.yaml", i%10, i%100, i%files) }
	history := []map[string][]byte{{}}
	for i := range files {
		history[0][path(i)] = []byte(path(i))
	}
	for i := range commits {
		next := maps.Clone(history[i])
		next[path(i)] = fmt.Append(nil, i)
		history = append(history, next)
	}
	dir := b.TempDir()
	if err := casefile.Import(dir, history...); err != nil {
		b.Fatal(err)
	}
	repo, err := gittree.Open(b.Context(), dir, casefile.Env())
	if err != nil {
		b.Fatal(err)
	}
	defer repo.Close()
	head, err := repo.Commit("HEAD")
	if err != nil {
		b.Fatal(err)
	}
	trees := slices.Collect(repo.Ancestors(head.ID, commits))
	pass := func() {
		var parser pulumi.Parser
		for i := 1; i < len(trees); i++ {
			if comparison, err := parser.Compare(release.Trees{Base: trees[i], Head: trees[i-1]}); err != nil || comparison.Counts != nil {
				b.Fatalf("got %+v and %v, want the shortcut", comparison, err)
			}
		}
	}
	pass()
	for b.Loop() {
		pass()
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*(len(trees)-1)), "µs/commit")
}
