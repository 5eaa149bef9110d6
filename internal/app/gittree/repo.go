// Package gittree presents commits, the index and the work tree of a git
// repository as file systems. It reads through the git program, so that every
// kind of clone works, and it reads an object only when it is needed.
package gittree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	// Dir is the top of the work tree, or the repository itself when it is Bare.
	Dir  string
	Bare bool
	// Prefix is the folder that Open was given, relative to Dir.
	Prefix string

	ctx      context.Context
	env      []string
	objects  *store
	checkout *os.Root
	onClose  []func()
}

// Open finds the repository that holds dir. Git runs with the given
// environment, and is stopped when ctx ends. The caller must Close the result.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("finding %s: %w", dir, err)
	}
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give -C the folder of a git repository", dir)
	}
	repo := &Repo{Dir: absolute, ctx: ctx, env: append(withAbsolutePaths(env, absolute), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")}
	out, err := repo.Git("rev-parse", "--is-inside-work-tree", "--show-object-format", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the git program was not found: install git and put it on PATH")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a git repository that can be read: run helmguard inside one, or name one with -C (%w)", dir, err)
	}
	answers := append(strings.SplitN(out, "\n", 3), "", "")
	// An old git prints back an option that it does not know.
	if strings.HasPrefix(answers[1], "--") {
		return nil, cmp.Or(repo.Require(oldestGit), errors.New("git does not say how this repository names its objects"))
	}
	repo.Bare = answers[0] != "true"
	repo.Prefix = strings.TrimSuffix(answers[2], "/")
	repo.objects = newStore(repo, answers[1])
	if repo.Bare {
		return repo, nil
	}
	if repo.Prefix != "" {
		if repo.Dir, err = repo.Git("rev-parse", "--show-toplevel"); err != nil {
			return nil, err
		}
	}
	if repo.checkout, err = os.OpenRoot(repo.Dir); err != nil {
		return nil, fmt.Errorf("opening the work tree: %w", err)
	}
	return repo, nil
}

// Init makes dir a bare repository without hooks, if it is none yet, and opens it.
func Init(ctx context.Context, dir string, env []string) (*Repo, error) {
	if _, err := (&Repo{Dir: filepath.Dir(dir), ctx: ctx, env: env}).Git("init", "--quiet", "--bare", "--template=", dir); err != nil {
		return nil, err
	}
	return Open(ctx, dir, append(slices.Clip(env), "GIT_DIR="+dir))
}

// withAbsolutePaths keeps git's own variables true when it runs in another folder than dir.
func withAbsolutePaths(env []string, dir string) []string {
	env = slices.Clone(env)
	for i, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); (name == "GIT_DIR" || name == "GIT_WORK_TREE") && value != "" && !filepath.IsAbs(value) {
			env[i] = name + "=" + filepath.Join(dir, value)
		}
	}
	return env
}

// OnClose has Close also end what serves a mounted tree.
func (r *Repo) OnClose(end func()) { r.onClose = append(r.onClose, end) }

// Close stops the git process that serves objects.
func (r *Repo) Close() {
	for _, end := range r.onClose {
		end()
	}
	r.objects.close()
	if r.checkout != nil {
		_ = r.checkout.Close()
	}
}

// Err returns the first failure to read an object. Parsers take an unreadable
// file for an error in the repository's content, so a caller must check Err
// before it believes them.
func (r *Repo) Err() error {
	r.objects.mu.Lock()
	defer r.objects.mu.Unlock()
	return r.objects.err
}

func (r *Repo) isPartial() bool {
	// git config fails when nothing matches.
	settings, _ := r.Git("config", "--get-regexp", `^(extensions\.partialclone|remote\..*\.promisor)$`)
	return settings != ""
}

// Git runs git in the repository, and returns its output without the last newline.
func (r *Repo) Git(args ...string) (string, error) {
	return output(r.command(args...))
}

// GitRemote is Git for a command that talks to a remote, with further environment variables.
func (r *Repo) GitRemote(env []string, args ...string) (string, error) {
	command := r.command(args...)
	command.Env = append(slices.Clone(command.Env), env...)
	stopAsGroup(command)
	out := &boundedBuffer{}
	command.Stdout = out
	if err := run(command); err != nil {
		return "", err
	}
	return strings.TrimSuffix(out.text.String(), "\n"), nil
}

// boundedBuffer ends a listing that a server makes without end.
type boundedBuffer struct{ text strings.Builder }

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.text.Len() > source.MaxFileSize {
		return 0, source.ErrTooLarge
	}
	return b.text.Write(data)
}

func output(command *exec.Cmd) (string, error) {
	var out strings.Builder
	command.Stdout = &out
	if err := run(command); err != nil {
		return "", err
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

func run(command *exec.Cmd) error {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	err := command.Run()
	if message := strings.TrimSpace(stderr.String()); err != nil && message != "" {
		return fmt.Errorf("git: %s", message)
	}
	if err != nil {
		return fmt.Errorf("git: %w", err)
	}
	return nil
}

func (r *Repo) command(args ...string) *exec.Cmd {
	// A file system monitor is a program that the repository's settings name.
	command := exec.CommandContext(r.ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	command.Dir = r.Dir
	command.Env = r.env
	return command
}

// repositoryVariables point git at one repository. A hook is given them.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR",
	"GIT_PREFIX", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_DEFAULT_HASH",
}

// ForOtherRepository returns an environment without what ties git to the one under check.
func ForOtherRepository(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
}
