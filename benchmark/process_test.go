//go:build unix

package benchmark

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// cost is what one process took, with its children.
type cost struct {
	cpu, wall time.Duration
	memory    int64
	output    string
}

func ratio[T time.Duration | int64](a, b T) float64 { return float64(a) / float64(b) }

func once(b *testing.B, dir string, args ...string) cost {
	b.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, append(casefile.Env(), "KUBECONFIG="+os.DevNull), &stdout, &stderr
	start := time.Now()
	// Exit code 1 is a finding, which leaves standard error empty.
	if err := command.Run(); err != nil && (stderr.Len() > 0 || command.ProcessState.ExitCode() != 1) {
		b.Fatalf("%v: %v: %s", args, err, &stderr)
	}
	state := command.ProcessState
	c := cost{cpu: state.UserTime() + state.SystemTime(), wall: time.Since(start), output: stdout.String()}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		if c.memory = usage.Maxrss; runtime.GOOS != "darwin" {
			c.memory *= 1024
		}
	}
	return c
}

// median returns the middle one of several runs, by processor time.
func median(b *testing.B, runs int, dir string, args ...string) cost {
	b.Helper()
	costs := make([]cost, runs)
	for i := range costs {
		costs[i] = once(b, dir, args...)
	}
	slices.SortFunc(costs, func(x, y cost) int { return int(x.cpu - y.cpu) })
	return costs[runs/2]
}

func buildProgram(b *testing.B) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "helmguard")
	// As a release is built, whose start takes less time.
	if out, err := exec.Command("../scripts/build", "v0.0.0", program).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func git(b *testing.B, dir string, args ...string) string {
	b.Helper()
	out, err := casefile.Git(dir, args...)
	must(b, err)
	return out
}
