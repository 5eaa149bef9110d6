// Package published cuts a release with the project's own script, and serves it on loopback.
package published

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// Version is that of every release made here.
const Version = "v9.8.7"

// Release is a repository whose HEAD is a release for this platform.
type Release struct {
	// Dir is the work tree, and Origin the bare repository that the release was pushed to.
	Dir, Origin string
	// URL is what HELMGUARD_DOWNLOAD_URL takes.
	URL string
}

// Cut commits the files of a folder, releases them, and serves what the proof packs.
func Cut(t testing.TB, dir string) *Release {
	t.Helper()
	r := &Release{Dir: dir, Origin: t.TempDir()}
	for _, args := range [][]string{
		{"git", "init", "--quiet", "--bare", r.Origin},
		{"git", "init", "--quiet", "--initial-branch=main"},
		{"git", "remote", "add", "origin", "git@git.example.com:birch/helmguard.git"},
		{"git", "remote", "set-url", "--push", "origin", r.Origin},
		{"git", "add", "--all"},
		{"git", "commit", "--quiet", "--message", "Start"},
		{"scripts/release", Version},
		{"scripts/release", "--prove", Version},
	} {
		if out, err := r.Command(t, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	server := httptest.NewServer(http.StripPrefix("/"+Version, http.FileServer(http.Dir(filepath.Join(dir, "dist")))))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Command returns a command that runs in the work tree, with Go's own settings and none of git's.
func (r *Release) Command(t testing.TB, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir = r.Dir
	command.Env = append(casefile.Env(), "no_proxy=127.0.0.1", "HELMGUARD_PLATFORMS="+runtime.GOOS+"-"+runtime.GOARCH, "HELMGUARD_DOWNLOAD_URL="+r.URL)
	return command
}
