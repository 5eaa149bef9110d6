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

// Close stops the git process that serves objects.
func (r *Repo) Close() {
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
	return output(command)
}

func output(command *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		if message := strings.TrimSpace(stderr.String()); message != "" {
			return "", fmt.Errorf("git: %s", message)
		}
		return "", fmt.Errorf("git: %w", err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

func (r *Repo) command(args ...string) *exec.Cmd {
	// A file system monitor is a program that the repository's settings name.
	command := exec.CommandContext(r.ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	command.Dir = r.Dir
	command.Env = r.env
	return command
}
