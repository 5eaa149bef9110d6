//go:build unix

package benchmark

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/published"
)

// BenchmarkColdStart reports how many times more processor time the hook takes from empty caches to its
// verdict when it builds from source, than when it downloads. It releases the project's last commit, and takes minutes.
func BenchmarkColdStart(b *testing.B) {
	project := b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "sh", "-c", `git -C .. archive HEAD | tar -x -C "$0"`, project).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	release := published.Cut(b, project)
	repository := checkout(b, "", func() []map[string][]byte {
		return []map[string][]byte{{"main.tf": releases("app", 20, "shop")}, {"main.tf": releases("app", 20, "store")}}
	})
	start := func(url, want string) cost {
		command := release.Command(b, filepath.Join(project, "scripts/hook"), "check", "--base=HEAD~1", "--head=HEAD")
		// The modules stay where they are, so the build is not charged for getting them.
		command.Dir, command.Env = repository, append(command.Env, "XDG_CACHE_HOME="+b.TempDir(), "GOCACHE="+b.TempDir(), "HELMGUARD_DOWNLOAD_URL="+url)
		out, _ := command.CombinedOutput()
		if !strings.Contains(string(out), "1 error.") || !strings.HasPrefix(string(out), want) {
			b.Fatalf("want a verdict after %q, got\n%s", want, out)
		}
		return cost{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}
	}
	for b.Loop() {
		downloaded, built := start(release.URL, "Reinstalls "), start(release.URL+"/nowhere", "curl: ")
		b.ReportMetric(ratio(built.cpu, downloaded.cpu), "times-less")
		b.ReportMetric(built.cpu.Seconds(), "s-to-build")
		b.ReportMetric(float64(downloaded.cpu), "ns/op")
	}
}
