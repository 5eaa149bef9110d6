//go:build unix

package cli_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// giveUp only keeps a broken test from hanging.
const giveUp = 30 * time.Second

func program(t *testing.T, dir string, env []string, args ...string) (*exec.Cmd, *strings.Builder) {
	self, _ := os.Executable()
	command, output := exec.CommandContext(t.Context(), self, args...), &strings.Builder{}
	command.Dir, command.Stdout, command.Stderr = dir, output, output
	command.Env = slices.Concat(casefile.Env(), env, []string{asProgram + "=1"})
	return command, output
}

func await(t *testing.T, what string, done <-chan struct{}) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(giveUp):
		t.Fatal("gave up waiting for", what)
	}
}

// interrupt signals the process alone, as a CI runner does, and expects a clean end.
func interrupt(t *testing.T, command *exec.Cmd, output *strings.Builder, dir string) {
	t.Helper()
	ended := make(chan struct{})
	go func() { _ = command.Wait(); close(ended) }()
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	await(t, "the program to end", ended)
	result{code: command.ProcessState.ExitCode(), stdout: output.String()}.says(t, 2, "helmguard: interrupted")
	for _, pattern := range []string{"out.*", ".helmguard-*", ".git/*.lock"} {
		if left, _ := filepath.Glob(filepath.Join(dir, pattern)); left != nil {
			t.Error("left behind:", left)
		}
	}
}

func TestInterruptDuringAFetch(t *testing.T) {
	t.Parallel()
	asked, hungUp := make(chan struct{}), make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
		close(hungUp)
	}))
	defer silent.Close()
	defer silent.CloseClientConnections()
	p := newPullRequest(t, "Move the database")
	clone := p.checkout(p.merge, 1)
	clone.git("remote", "set-url", "origin", silent.URL)
	env := append(event(t, "pull_request", p.merge, p.payload("")), "no_proxy=127.0.0.1")
	command, output := program(t, clone.dir, env, "check", "--output=sarif=out.sarif")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	await(t, "the fetch", asked)
	interrupt(t, command, output, clone.dir)
	await(t, "git's helper to end", hungUp)
}

func TestInterruptWhileReading(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	command, output := program(t, p.dir, nil, "check", "--pulumi-preview=-", "--output=json=out.json")
	stdin, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start", err)
	}
	// More than a pipe holds, so the program is reading once this returns.
	if _, err := io.WriteString(stdin, strings.Repeat(" ", 1<<20)); err != nil {
		t.Fatal(err)
	}
	interrupt(t, command, output, p.dir)
}

func TestInterruptedHistoryPrintsWhatItHas(t *testing.T) {
	t.Parallel()
	silent, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	asked := make(chan struct{})
	go func() {
		if connection, err := silent.Accept(); err == nil {
			close(asked)
			_, _ = io.Copy(io.Discard, connection)
			_ = connection.Close()
		}
	}()
	f := fleet(t)
	for _, ref := range []string{"v1", "v2"} {
		f.commit(ref, calling("git::https://"+silent.Addr().String()+"/web.git?ref="+ref, "")...)
	}
	f.commit("move", "apps/web.yaml", helmRelease("store", "web"))
	command, output := program(t, f.dir, []string{"no_proxy=127.0.0.1", "XDG_CACHE_HOME=" + t.TempDir()}, "history", "--fetch")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	await(t, "the fetch", asked)
	interrupt(t, command, output, f.dir)
	result{stdout: output.String()}.says(t, 0, "namespace-changed shop/web", "1 of 1 commit would have failed", "interrupted, with 3 more to check")
}
