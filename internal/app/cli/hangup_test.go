//go:build unix

package cli_test

import (
	"io"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
)

// A closed terminal must end `fix` in order, as an interrupt does, and not kill it between two files.
func TestHangupIsAnInterrupt(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the program would inherit that SIGHUP is ignored")
	}
	f := prefixedRelease(t, strings.Clone)
	before := f.state()
	command, output := program(t, f.dir, nil, "fix", "--pulumi-preview=-")
	stdin, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start", err)
	}
	// More than a pipe holds, so the program is reading once this returns.
	if _, err := io.WriteString(stdin, strings.Repeat(" ", 1<<20)); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = command.Wait(); close(ended) }()
	await(t, "the program to end", ended)
	result{code: command.ProcessState.ExitCode(), stdout: output.String()}.says(t, cli.ExitFailure, "helmguard: interrupted")
	if f.state() != before {
		t.Errorf("left behind:\n%s", f.state())
	}
}
