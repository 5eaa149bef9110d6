package ci

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/helmguard/helmguard/internal/app/gittree"
)

// HookRange returns the commits that pre-commit was asked to check, as on a
// push. It returns nil when the hook is about the index.
func HookRange(repo *gittree.Repo, getenv func(string) string) (*Range, error) {
	from, to := getenv("PRE_COMMIT_FROM_REF"), getenv("PRE_COMMIT_TO_REF")
	if from == "" || to == "" {
		if getenv("PRE_COMMIT_REMOTE_NAME") != "" {
			return &Range{Skipped: "the remote has none of this history yet"}, nil
		}
		return nil, nil
	}
	base, err := repo.Commit(from)
	if err != nil {
		return nil, fmt.Errorf("PRE_COMMIT_FROM_REF: %w", err)
	}
	head, err := repo.Commit(to)
	if err != nil {
		return nil, fmt.Errorf("PRE_COMMIT_TO_REF: %w", err)
	}
	if common, err := repo.MergeBase(base, head); err == nil {
		base = common
	}
	commits, err := repo.Between(base, head)
	return &Range{Base: base, Head: head, Commits: commits}, err
}

// HookBranch returns the branch that a commit or a push goes to, and "" if that is not known.
func HookBranch(repo *gittree.Repo, getenv func(string) string, pushes bool) string {
	ref := getenv("PRE_COMMIT_REMOTE_BRANCH")
	if !pushes {
		ref, _ = repo.Git("symbolic-ref", "--quiet", "HEAD")
	}
	if name, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
		return name
	}
	return ""
}

// Merging returns the commits that an unfinished merge brings into HEAD.
func Merging(repo *gittree.Repo) ([]*gittree.Commit, error) {
	if _, err := repo.Commit("MERGE_HEAD"); err != nil {
		return nil, nil
	}
	// As a revision, MERGE_HEAD is only the first of them.
	file, err := repo.Git("rev-parse", "--git-path", "MERGE_HEAD")
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(repo.Dir, file)
	}
	ids, err := os.ReadFile(file)
	if err != nil {
		// A branch or tag of that name is no merge.
		return nil, nil
	}
	var parents []*gittree.Commit
	for id := range strings.FieldsSeq(string(ids)) {
		parent, err := repo.Commit(id)
		if err != nil {
			return nil, fmt.Errorf("MERGE_HEAD: %w", err)
		}
		parents = append(parents, parent)
	}
	return parents, nil
}
