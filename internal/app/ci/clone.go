package ci

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/app/gittree"
)

// deepenBy are the numbers of commits by which a shallow clone grows in turn, until it holds what is needed.
var deepenBy = []int{16, 128, 1024, 16384}

// clone is a repository that fetches from origin what it lacks. It moves no ref.
type clone struct {
	*gittree.Repo
	login login
}

func (c *clone) fetchCommit(id string) (*gittree.Commit, error) {
	if err := c.fetchMissing(1, id); err != nil {
		return nil, err
	}
	return c.Commit(id)
}

func (c *clone) fetchMissing(depth int, ids ...string) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, err := c.Commit(id)
		return err == nil
	})
	if len(ids) == 0 {
		return nil
	}
	// A depth would make a complete clone shallow.
	if shallow, _ := c.Git("rev-parse", "--is-shallow-repository"); shallow != "true" {
		return c.fetch(nil, ids)
	}
	return c.fetch([]string{"--depth=" + strconv.Itoa(depth)}, ids)
}

func (c *clone) fetch(flags, ids []string) error {
	for _, id := range ids {
		if len(id) != 40 && len(id) != 64 || strings.Trim(id, "0123456789abcdef") != "" {
			return fmt.Errorf("%q is not a commit id", id)
		}
	}
	quietly := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"}
	if _, err := c.remote(slices.Concat(quietly, flags, []string{"--end-of-options", "origin"}, ids)...); err != nil {
		return fmt.Errorf("fetching %s: %w", strings.Join(ids, " and "), err)
	}
	return nil
}

// tip returns the newest commit of a branch of origin, where HEAD is the default one.
func (c *clone) tip(branch, fallback string) (*gittree.Commit, error) {
	ref := "refs/heads/" + branch
	if branch == "HEAD" {
		ref = branch
	}
	listing, err := c.remote("ls-remote", "--end-of-options", "origin", ref)
	for line := range strings.SplitSeq(listing, "\n") {
		if id, name, _ := strings.Cut(line, "\t"); name == ref {
			return c.fetchCommit(id)
		}
	}
	for _, revision := range []string{"refs/remotes/origin/" + branch, fallback} {
		if commit, err := c.Commit(revision); err == nil {
			return commit, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("origin has no branch %s", branch))
}

// connected reports whether the clone holds every commit that only one of a and b has.
func (c *clone) connected(a, b *gittree.Commit) bool {
	// Git shows the edge of a shallow clone as commits without parents.
	roots, err := c.Git("rev-list", "--max-parents=0", a.ID+"..."+b.ID, "--")
	return err == nil && !slices.ContainsFunc(strings.Fields(roots), func(id string) bool {
		root, err := c.Commit(id)
		return err != nil || len(root.Parents) > 0
	})
}

// deepen fetches more of the history of a and b until they are connected, or enough says so.
func (c *clone) deepen(a, b *gittree.Commit, enough func() bool) error {
	for attempt := 0; !enough() && !c.connected(a, b); attempt++ {
		if attempt == len(deepenBy) {
			return errors.New("the two commits are too far apart")
		}
		if err := c.fetch([]string{"--deepen=" + strconv.Itoa(deepenBy[attempt])}, []string{a.ID, b.ID}); err != nil {
			return err
		}
	}
	return nil
}

func (c *clone) mergeBase(a, b *gittree.Commit) (*gittree.Commit, error) {
	if slices.Contains(b.Parents, a.ID) {
		return a, nil
	}
	if err := c.deepen(a, b, func() bool { return false }); err != nil {
		return nil, err
	}
	return c.MergeBase(a, b)
}

// between returns the commits that head has and base lacks, of which there are
// count unless that is zero. With an error it returns those that certainly are:
// a shallow clone shows older ones too, whose acknowledgements must not count again.
func (c *clone) between(base, head *gittree.Commit, count int) ([]*gittree.Commit, error) {
	err := c.deepen(base, head, func() bool {
		_, whole := c.linearHistory(base, head, count)
		return whole
	})
	if err == nil && c.connected(base, head) {
		return c.Between(base, head)
	}
	line, whole := c.linearHistory(base, head, count)
	if !whole && count == 0 {
		line = line[:min(1, len(line))]
	}
	return line, err
}

// linearHistory follows head's parents up to a merge, and reports whether it has then
// seen all of the change: up to base, or count commits.
func (c *clone) linearHistory(base, head *gittree.Commit, count int) ([]*gittree.Commit, bool) {
	var line []*gittree.Commit
	for commit := head; commit.ID != base.ID; {
		if line = append(line, commit); len(line) == count {
			break
		}
		if len(commit.Parents) != 1 {
			return line, false
		}
		var err error
		if commit, err = c.Commit(commit.Parents[0]); err != nil {
			return line, false
		}
	}
	return line, true
}

// withHead returns what another head changes since it parted from the base.
func (c *clone) withHead(change *Range, head *gittree.Commit) (*Range, error) {
	other := &Range{Head: head, PullHead: change.PullHead}
	if change.Base == nil {
		return other, nil
	}
	var err error
	if other.Base, err = c.mergeBase(change.Base, head); err != nil {
		return nil, err
	}
	other.Commits, other.Incomplete = c.between(other.Base, head, 0)
	return other, nil
}
