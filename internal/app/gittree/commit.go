package gittree

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"
)

// Commit is one commit with its files.
type Commit struct {
	ID string
	// Parents are as the commit records them, even where a shallow clone lacks them.
	Parents []string
	Message string
	Tree    *Tree
}

// Subject returns the first line of the message.
func (c *Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Commit resolves a revision. The text never reaches git's command line.
func (r *Repo) Commit(revision string) (*Commit, error) {
	unknown := fmt.Errorf("%q is not a commit in this repository: check the name, or fetch it if the clone is shallow (fetch-depth: 0)", revision)
	if revision == "" || strings.ContainsAny(revision, "\r\n\x00") {
		return nil, unknown
	}
	r.objects.mu.Lock()
	objects, err := r.objects.catFile(revision + "^{commit}")
	r.objects.mu.Unlock()
	if err != nil {
		return nil, fmt.Errorf("git cannot look up %q, check the name: %w", revision, err)
	}
	if objects[0].err != nil {
		return nil, unknown
	}
	header, message, _ := strings.Cut(string(objects[0].data), "\n\n")
	commit := &Commit{ID: objects[0].id, Message: message}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			commit.Tree = &Tree{objects: r.objects, root: value}
		case "parent":
			commit.Parents = append(commit.Parents, value)
		}
	}
	if commit.Tree == nil {
		return nil, unknown
	}
	return commit, nil
}

// Head returns the commit that is checked out, and nil on a branch that has none yet.
func (r *Repo) Head() (*Commit, error) {
	commit, err := r.Commit("HEAD")
	if err == nil {
		return commit, nil
	}
	// An empty branch file fails the first, and one that names a lost commit passes the second.
	if _, err := r.Git("symbolic-ref", "--quiet", "HEAD"); err == nil {
		if _, err := r.Git("rev-parse", "--quiet", "--verify", "HEAD"); err != nil {
			return nil, nil
		}
	}
	return nil, fmt.Errorf("HEAD cannot be read: run git fsck, and see `git reflog` for the branch's last commit (%w)", err)
}

// FirstParents lists up to limit commits of a revision or range, newest first.
// A limit of zero lists all.
func (r *Repo) FirstParents(revisions string, limit int) ([]string, error) {
	args := []string{"rev-list", "--first-parent"}
	if limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(limit))
	}
	out, err := r.Git(append(args, "--end-of-options", revisions, "--")...)
	if err != nil {
		return nil, fmt.Errorf("%q is not a revision or range in this repository: check the name, or fetch it (%w)", revisions, err)
	}
	return strings.Fields(out), nil
}

// Ancestors yields the trees of up to limit first parents of a commit, as far
// as the clone holds them.
func (r *Repo) Ancestors(id string, limit int) iter.Seq[fs.FS] {
	return func(yield func(fs.FS) bool) {
		ids, err := r.FirstParents(id, limit+1)
		if err != nil || len(ids) == 0 {
			return
		}
		for _, ancestor := range ids[1:] {
			commit, err := r.Commit(ancestor)
			if err != nil || !yield(commit.Tree) {
				return
			}
		}
	}
}

// Between returns the commits that head has and base lacks.
func (r *Repo) Between(base, head *Commit) ([]*Commit, error) {
	if base.ID == head.ID {
		return nil, nil
	}
	if len(head.Parents) == 1 && head.Parents[0] == base.ID {
		return []*Commit{head}, nil
	}
	out, err := r.Git("rev-list", head.ID, "^"+base.ID, "--")
	if err != nil {
		return nil, fmt.Errorf("listing the commits since base: %w", err)
	}
	var commits []*Commit
	for id := range strings.FieldsSeq(out) {
		commit, err := r.Commit(id)
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// MergeBase returns the best common ancestor of a and b, with further commits merged into b.
func (r *Repo) MergeBase(a, b *Commit, merged ...*Commit) (*Commit, error) {
	if a.ID == b.ID {
		return a, nil
	}
	args := []string{"merge-base", a.ID, b.ID}
	for _, commit := range merged {
		args = append(args, commit.ID)
	}
	id, err := r.Git(args...)
	if err != nil {
		return nil, fmt.Errorf("%.12s and %.12s have no common ancestor here: in a shallow clone run `git fetch --unshallow` (fetch-depth: 0), or give --base", a.ID, b.ID)
	}
	return r.Commit(id)
}

// defaultRefs are where the default branch is looked for, in order.
var defaultRefs = []string{
	"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master",
	"refs/heads/main", "refs/heads/master", "refs/remotes/upstream/HEAD", "refs/heads/trunk",
}

// DefaultBranchTips returns the default branch's name, and its tip in the clone and on
// each usual remote. It returns no tips if the branch is not known.
func (r *Repo) DefaultBranchTips() (name string, tips []*Commit) {
	for _, ref := range defaultRefs {
		if _, err := r.Commit(ref); err != nil {
			continue
		}
		ref, _ = r.Git("rev-parse", "--symbolic-full-name", ref)
		places := []string{"refs/remotes/origin/", "refs/remotes/upstream/", "refs/heads/"}
		for _, place := range places {
			if rest, ok := strings.CutPrefix(ref, place); ok && rest != "HEAD" {
				name = rest
			}
		}
		if name == "" {
			continue
		}
		for _, place := range places {
			if tip, err := r.Commit(place + name); err == nil {
				tips = append(tips, tip)
			}
		}
		break
	}
	return name, tips
}

// DefaultBranch returns the tip of the branch that changes are merged into.
func (r *Repo) DefaultBranch() (*Commit, error) {
	for _, ref := range defaultRefs {
		if commit, err := r.Commit(ref); err == nil {
			return commit, nil
		}
	}
	// for-each-ref passes over a damaged branch, which may be the default one.
	if _, err := r.Git("show-ref"); err != nil {
		return nil, fmt.Errorf("the default branch is not known here: give --base, or run git fsck (%w)", err)
	}
	refs, err := r.Git("for-each-ref", "--count=2", "--format=%(refname)", "refs/heads", "refs/remotes")
	if only := strings.Fields(refs); err == nil && len(only) == 1 && strings.HasPrefix(only[0], "refs/heads/") {
		return r.Commit(only[0])
	}
	return nil, errors.New("the default branch is not known here: give --base, or run `git fetch origin && git remote set-head origin --auto`")
}

// RemoteURLs returns the addresses of the repository's remotes.
func (r *Repo) RemoteURLs() (urls []string) {
	// It fails where there is none.
	text, _ := r.Git("config", "--get-regexp", `^remote\..*\.url$`)
	for line := range strings.Lines(text) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		urls = append(urls, url)
	}
	return urls
}
