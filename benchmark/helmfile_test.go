//go:build unix

package benchmark

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/testkit/helmfilesample"
	"github.com/helmguard/helmguard/internal/testkit/terragruntsample"
)

func generated(b *testing.B, files map[string]string) string {
	b.Helper()
	contents := map[string][]byte{}
	for name, text := range files {
		contents[name] = []byte(text)
	}
	return checkout(b, "", func() []map[string][]byte { return []map[string][]byte{contents} })
}

// moveIn returns the cost of checking an edit to one file that moves many releases.
func moveIn(b *testing.B, program, dir, file, old string) cost {
	b.Helper()
	defer rewrite(b, dir, []string{file}, old, old+"-new")()
	c := median(b, 5, dir, program, "check", "--base", "HEAD")
	if !strings.Contains(c.output, "namespace-changed") {
		b.Fatalf("no move is found:\n%s", c.output)
	}
	return c
}

// reportGrowth reports what ten times the releases cost.
func reportGrowth(b *testing.B, small, large cost) {
	b.Helper()
	b.ReportMetric(float64(small.cpu), "ns/op")
	b.ReportMetric(ratio(large.cpu, small.cpu), "time-x10")
	b.ReportMetric(ratio(large.memory, small.memory), "memory-x10")
}

// BenchmarkHelmfile reports the processor time of a check of 200 releases against `helmfile list` for each environment at both commits.
func BenchmarkHelmfile(b *testing.B) {
	if _, err := exec.LookPath("helmfile"); err != nil {
		b.Skip("helmfile is not on PATH")
	}
	program := buildProgram(b)
	dir, large := generated(b, helmfilesample.Sample{Seed: 1, Releases: 200}.Files()), generated(b, helmfilesample.Sample{Seed: 1, Releases: 2000}.Files())
	for b.Loop() {
		var both time.Duration
		for _, environment := range helmfilesample.Environments {
			both += 2 * median(b, 3, dir, "env", "HELMFILE_UPGRADE_NOTICE_DISABLED=true", "helmfile", "-e", environment, "list", "--skip-charts").cpu
		}
		move := func(dir string) cost { return moveIn(b, program, dir, "values/east.yaml", "name: east") }
		small := move(dir)
		b.ReportMetric(ratio(small.cpu, both), "of-helmfile")
		reportGrowth(b, small, move(large))
	}
}

// BenchmarkTerragrunt reports the processor time of a check of 200 units against `terragrunt render` for each at both commits.
func BenchmarkTerragrunt(b *testing.B) {
	if _, err := exec.LookPath("terragrunt"); err != nil {
		b.Skip("terragrunt is not on PATH")
	}
	program := buildProgram(b)
	files, units := terragruntsample.Sample{Seed: 1, Units: 200}.Files()
	more, _ := terragruntsample.Sample{Seed: 1, Units: 2000}.Files()
	// Generating the stack adds files, so the real tool gets a copy.
	dir, copied, large := generated(b, files), generated(b, files), generated(b, more)
	terragrunt := func(unit string, args ...string) time.Duration {
		return once(b, filepath.Join(copied, unit), append([]string{"env", "HOME=" + copied, "CHECKPOINT_DISABLE=1", "terragrunt", "--non-interactive"}, args...)...).cpu
	}
	terragrunt(terragruntsample.Stack, "stack", "generate")
	for b.Loop() {
		var both time.Duration
		for _, unit := range units {
			both += 2 * terragrunt(unit, "render", "--json")
		}
		move := func(dir string) cost { return moveIn(b, program, dir, "live/_common/app.hcl", "${local.here}") }
		small := move(dir)
		b.ReportMetric(ratio(small.cpu, both), "of-terragrunt")
		reportGrowth(b, small, move(large))
	}
}
