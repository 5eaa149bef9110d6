//go:build unix

package benchmark

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/server"
)

// releases returns some resources of one file, of which the first has a namespace.
func releases(prefix string, count int, namespace string) []byte {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "resource \"helm_release\" \"%s%d\" {\n  name      = \"%[1]s%[2]d\"\n  chart     = \"app\"\n  namespace = %q\n}\n", prefix, i, namespace)
		namespace = "apps"
	}
	return []byte(text.String())
}

// BenchmarkModuleBump reports the processor time of checking a module's bump with a warm cache, against the same with both versions in the repository.
func BenchmarkModuleBump(b *testing.B) {
	program := buildProgram(b)
	for _, size := range []struct{ inRoot, inModule int }{{0, 1}, {20, 20}, {200, 5}} {
		b.Run(fmt.Sprintf("root=%d,module=%d", size.inRoot, size.inModule), func(b *testing.B) {
			s := server.New(b)
			versions := []casefile.Version{
				{Tag: "v1", Files: map[string][]byte{"main.tf": releases("addon", size.inModule, "shop")}},
				{Tag: "v2", Files: map[string][]byte{"main.tf": releases("addon", size.inModule, "store")}},
			}
			url, _ := s.Repository("addons", versions...)
			bump := func(source string, beside map[string][]byte) string {
				return checkout(b, "", func() (commits []map[string][]byte) {
					for _, v := range versions {
						files := map[string][]byte{
							"root/apps.tf": releases("app", size.inRoot, "apps"),
							"root/main.tf": fmt.Appendf(nil, "provider \"helm\" {}\nmodule \"addons\" {\n  source = \"%s%s\"\n}\n", source, v.Tag),
						}
						maps.Copy(files, beside)
						commits = append(commits, files)
					}
					return commits
				})
			}
			local := bump("../modules/", map[string][]byte{"modules/v1/main.tf": versions[0].Files["main.tf"], "modules/v2/main.tf": versions[1].Files["main.tf"]})
			remote := bump("git::"+url+"?ref=", nil)
			check := slices.Concat([]string{"env"}, s.Env(), []string{program, "check", "--base=HEAD~1", "--head=HEAD", "--fetch"})
			once(b, remote, check...)
			s.Close()
			for b.Loop() {
				fetched, inRepository := median(b, 31, remote, check...), median(b, 31, local, check...)
				for _, c := range []cost{fetched, inRepository} {
					if !strings.Contains(c.output, "1 error.") {
						b.Fatalf("the move is not found:\n%s", c.output)
					}
				}
				b.ReportMetric(ratio(fetched.cpu, inRepository.cpu), "of-local")
				b.ReportMetric(float64(fetched.cpu), "ns/op")
			}
		})
	}
}
