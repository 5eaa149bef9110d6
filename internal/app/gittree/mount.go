package gittree

import (
	"io/fs"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// mounts holds the trees of other repositories, by their [release.FetchedDir].
type mounts struct {
	mu    sync.RWMutex
	trees map[string]*Tree
}

// Mount makes every tree of the repository show another tree, and returns the folder.
func (r *Repo) Mount(address, version string, tree *Tree) string {
	m := &r.objects.mounts
	m.mu.Lock()
	defer m.mu.Unlock()
	dir := release.FetchedDir(address, version)
	if there := m.trees[dir]; there != nil && there.root != tree.root {
		// A tag and a branch can have one name.
		dir = release.FetchedDir(address, version+"-"+tree.root[:7])
	}
	if m.trees == nil {
		m.trees = map[string]*Tree{}
	}
	if m.trees[dir] == nil {
		m.trees[dir] = tree
	}
	return dir
}

// holder returns the tree that holds a path, and the path in it.
func (t *Tree) holder(name string) (*Tree, string) {
	dir, rest := source.CutFetched(name)
	if dir == "" {
		return t, name
	}
	m := &t.objects.mounts
	m.mu.RLock()
	defer m.mu.RUnlock()
	if tree := m.trees[dir]; tree != nil && !source.IsFetched(rest) {
		return tree, rest
	}
	return t, name
}

// File is one entry of a tree that is not in git's database.
type File struct {
	// ID is equal for equal content. That of a submodule is its commit.
	ID string
	// Type is zero, [fs.ModeSymlink], or [fs.ModeDir] for a submodule.
	Type fs.FileMode
	Read func() ([]byte, error)
}

// TreeOf returns a tree of files, by their paths.
func (r *Repo) TreeOf(files map[string]File) (*Tree, error) {
	objects := newStore(r, "")
	objects.foreign = true
	changes := make(map[string]entry, len(files))
	for name, file := range files {
		objects.addLocal(file.ID, file.Read)
		changes[name] = entry{id: file.ID, kind: map[fs.FileMode]kind{fs.ModeSymlink: symlink, fs.ModeDir: submodule}[file.Type]}
	}
	return (&Tree{objects: objects, root: objects.hash("tree", nil)}).overlay(changes)
}
