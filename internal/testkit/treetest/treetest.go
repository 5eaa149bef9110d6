// Package treetest makes git trees for tests, without commits.
package treetest

import (
	"testing"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// New returns a function that makes a tree of the given files, in one empty repository.
func New(t testing.TB) func(files map[string][]byte) *gittree.Tree {
	t.Helper()
	dir := t.TempDir()
	if err := casefile.Import(dir); err != nil {
		t.Fatal(err)
	}
	repo, err := gittree.Open(t.Context(), dir, casefile.Env())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return func(files map[string][]byte) *gittree.Tree {
		tree, err := repo.Empty().With(files)
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
}
