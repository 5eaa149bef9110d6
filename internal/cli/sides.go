package cli

import (
	"fmt"

	"github.com/helmguard/helmguard/internal/check"
	"github.com/helmguard/helmguard/internal/gittree"
	"github.com/helmguard/helmguard/internal/policy"
	"github.com/helmguard/helmguard/internal/report"
)

// chooseSides sets base and head, and the commit messages between them.
func chooseSides(repo *gittree.Repo, f *requestFlags, request *check.Request) error {
	// tip is the commit that head is, or sits on; nil before the first commit.
	var tip *gittree.Commit
	var err error
	if f.head == "" {
		tip, _ = repo.Commit("HEAD")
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
	base, err := chooseBase(repo, f, tip)
	if err != nil {
		return err
	}
	request.Base = sideOf(repo, base)
	if base == nil || tip == nil {
		return nil
	}
	commits, err := repo.Between(base, tip)
	request.Statements = append(request.Statements, messagesOf(commits...)...)
	return err
}

// chooseBase returns nil for the empty tree.
func chooseBase(repo *gittree.Repo, f *requestFlags, tip *gittree.Commit) (*gittree.Commit, error) {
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
	return repo.MergeBase(target, tip)
}

// sideOf takes nil for the empty tree.
func sideOf(repo *gittree.Repo, commit *gittree.Commit) check.Side {
	if commit == nil {
		return check.Side{Name: report.EmptyTree, Tree: repo.Empty()}
	}
	return check.Side{Name: commit.ID, Tree: commit.Tree}
}

func messagesOf(commits ...*gittree.Commit) []policy.Statement {
	var statements []policy.Statement
	for _, commit := range commits {
		statements = append(statements, policy.Statement{Source: fmt.Sprintf("commit %.7s", commit.ID), Text: commit.Message})
	}
	return statements
}
