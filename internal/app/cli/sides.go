package cli

import (
	"fmt"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/report"
)

// chooseSides sets base and head, and the commit messages between them. Merging
// holds what an unfinished merge brings into the work tree.
func chooseSides(repo *gittree.Repo, f *requestFlags, request *check.Request, merging []*gittree.Commit) error {
	// tip is the commit that head is, or sits on; nil before the first commit.
	var tip *gittree.Commit
	var err error
	if f.head == "" {
		if tip, err = repo.Head(); err != nil {
			return err
		}
	}
	switch {
	case f.head != "":
		if tip, err = repo.Commit(f.head); err != nil {
			return fmt.Errorf("--head: %w", err)
		}
		request.Head = sideOf(repo, tip)
	case f.staged:
		request.Head.Name = report.Index
		request.Head.Tree, err = repo.Index()
	case repo.Bare:
		request.Head = sideOf(repo, tip)
	default:
		request.Head.Name = report.WorkTree
		request.Head.Tree, err = repo.WorkTree()
	}
	if err != nil {
		return err
	}
	base, err := chooseBase(repo, f, tip, merging)
	if err != nil {
		return err
	}
	request.Base = sideOf(repo, base)
	if base == nil || tip == nil {
		return nil
	}
	var commits []*gittree.Commit
	for _, parent := range append(merging, tip) {
		own, err := repo.Between(base, parent)
		if err != nil {
			return err
		}
		commits = append(commits, own...)
	}
	request.Statements = append(request.Statements, messagesOf(commits...)...)
	return nil
}

// chooseBase returns nil for the empty tree.
func chooseBase(repo *gittree.Repo, f *requestFlags, tip *gittree.Commit, merging []*gittree.Commit) (*gittree.Commit, error) {
	if f.base != "" {
		base, err := repo.Commit(f.base)
		if err != nil {
			return nil, fmt.Errorf("--base: %w", err)
		}
		return base, nil
	}
	if f.staged || tip == nil {
		return tip, nil
	}
	target, err := repo.DefaultBranch()
	if err != nil {
		return nil, err
	}
	return repo.MergeBase(target, tip, merging...)
}

// sideOf takes nil for the empty tree.
func sideOf(repo *gittree.Repo, commit *gittree.Commit) check.Side {
	if commit == nil {
		return check.Side{Name: report.EmptyTree, Tree: repo.Empty()}
	}
	return check.Side{Name: commit.ID, Tree: commit.Tree}
}

func messagesOf(commits ...*gittree.Commit) []policy.Statement {
	all := make([]policy.Commit, len(commits))
	for i, commit := range commits {
		all[i] = policy.Commit{ID: commit.ID, Parents: commit.Parents, Message: commit.Message}
	}
	var statements []policy.Statement
	for _, commit := range policy.Unreverted(all) {
		statements = append(statements, policy.Statement{Source: fmt.Sprintf("commit %.7s", commit.ID), Text: commit.Message})
	}
	return statements
}
