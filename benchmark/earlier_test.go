//go:build unix

package benchmark

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/testkit/fluxsample"
)

var (
	earlier = flag.String("earlier", "", "another helmguard program, to compare with")
	history = flag.String("history", "", "a repository with 500 commits, as PATH or PATH@REVISION; by default one is generated")
)

// BenchmarkAgainstEarlier reports the processor time of some work against that of another program.
func BenchmarkAgainstEarlier(b *testing.B) {
	if *earlier == "" {
		b.Skip("-earlier names no program")
	}
	program := buildProgram(b)
	compare := func(b *testing.B, runs int, dir, want string, args ...string) {
		b.Helper()
		for b.Loop() {
			var sums [2]time.Duration
			// In turns, so that a busy moment hits both.
			for i := range 2 * runs {
				c := once(b, dir, append([]string{[]string{program, *earlier}[i%2]}, args...)...)
				if sums[i%2] += c.cpu; !strings.Contains(c.output, want) {
					b.Fatalf("want %q, got:\n%s", want, c.output)
				}
			}
			b.ReportMetric(float64(sums[0])/float64(runs), "ns/op")
			b.ReportMetric(ratio(sums[0], sums[1]), "of-earlier")
		}
	}
	b.Run("edit", func(b *testing.B) {
		dir := checkout(b, *repository, func() []map[string][]byte { return []map[string][]byte{fluxsample.Sample{Apps: 70}.Files()} })
		releases, kustomizations, _ := fluxFiles(b, program, dir)
		b.Run("bump", func(b *testing.B) {
			defer rewrite(b, dir, releases, " tag: ", " tag: 9")()
			compare(b, 31, dir, "No findings", "check", "--base", "HEAD")
		})
		b.Run("move", func(b *testing.B) {
			defer rewrite(b, dir, kustomizations, "targetNamespace: ", "targetNamespace: new-")()
			compare(b, 15, dir, "namespace-changed", "check", "--base", "HEAD")
		})
	})
	for _, name := range []string{"one", "all"} {
		b.Run("overlays/patch-for-"+name, func(b *testing.B) {
			base := fluxsample.Fleet{Clusters: 100, Apps: 100, PatchesAll: name == "all"}
			head := base
			head.Suffix = "-new"
			dir := checkout(b, "", func() []map[string][]byte { return []map[string][]byte{base.Files(), head.Files()} })
			compare(b, 3, dir, "100 errors", "check", "--base", "HEAD~1", "--head", "HEAD")
		})
	}
	b.Run("history", func(b *testing.B) {
		compare(b, 3, checkout(b, *history, generatedHistory), "500 commits", "history", "-n", "500")
	})
}
